/* Reads the definitions, and then the locations side by side. Each location gets a reader of its
 * own: the library searches lists of a reader's locations, and holds a chunk for each open one. */
#include "archive.h"

#ifdef LAYUP_HAVE_OTF2
#include "extent.h"
#include "layup/base/file.h"
#include "layup/base/workers.h"
#include "location.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>

enum { EVENTS_AT_ONCE = 1 << 16 }; /* between checks for a stop */

struct archive {
    const struct reading *reading;
    struct text stem; /* the anchor's path without its ending */
    uint64_t event_chunk_size, definition_chunk_size;
    struct definitions definitions;
    location_rows rows;
    struct task_log *tasks;
};

/* The library would print its errors. Of a chain of them, the first names the cause. */
static _Thread_local OTF2_ErrorCode first_error;
static _Thread_local int system_error; /* errno, from the first call to the system that failed */

static OTF2_ErrorCode keep_error(void *data, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS)
        first_error = code;
    if (!system_error && code >= OTF2_ERROR_E2BIG && code <= OTF2_ERROR_EXDEV &&
        code != OTF2_ERROR_ENOENT)
        system_error = errno ? errno : EIO;
    return code;
}

static void register_error_callback(void)
{
    OTF2_Error_RegisterCallback(keep_error, NULL);
}

static const char *cause(void)
{
    return first_error == OTF2_SUCCESS ? "its times or its nesting make no sense"
                                       : OTF2_Error_GetDescription(first_error);
}

/* The library does not always say so, and what it could not hold must not pass for damage. */
static bool lacked_memory(void)
{
    return errno == ENOMEM || first_error == OTF2_ERROR_MEM_ALLOC_FAILED ||
           first_error == OTF2_ERROR_MEM_FAULT;
}

/* A file that the system failed to give must not pass for a damaged one, whose rest is cached. */
static bool check_system(const struct archive *archive, struct error *err)
{
    return !system_error ||
           fail_as(err, ERROR_SYSTEM, "a file of the archive %.*s cannot be read: %s",
                   TEXT_ARGS(archive->stem), strerror(system_error));
}

static OTF2_Reader *open_reader(const struct archive *archive)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_error_callback);
    first_error = OTF2_SUCCESS;
    errno = system_error = 0;
    OTF2_Reader *reader = OTF2_Reader_Open(archive->reading->path);
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader) != OTF2_SUCCESS) {
        OTF2_Reader_Close(reader);
        return NULL;
    }
    return reader;
}

/* Measures a location's file or, without a row, the global definitions. */
static bool measure(const struct archive *archive, const struct location_row *row,
                    enum file_content content, struct extent *extent, struct error *err)
{
    struct buffer path = {0};
    buffer_add_text(&path, archive->stem);
    if (row)
        buffer_printf(&path, "/%" PRIu64, row->location);
    buffer_add_string(&path, content == OF_EVENTS ? ".evt" : ".def");
    uint64_t chunk =
        content == OF_EVENTS ? archive->event_chunk_size : archive->definition_chunk_size;
    bool ok = extent_measure(buffer_string(&path), chunk, content, extent, err);
    buffer_free(&path);
    return ok;
}

/* ---- One location ---- */

/* They need no callbacks: the library keeps their id mappings and clock offsets. */
static bool read_local_definitions(OTF2_Reader *reader, OTF2_LocationRef id, struct extent extent)
{
    if (extent.is_found && extent.size == 0)
        return true;
    if (extent.is_cut || OTF2_Reader_OpenDefFiles(reader) != OTF2_SUCCESS)
        return false;
    OTF2_DefReader *records = OTF2_Reader_GetDefReader(reader, id);
    first_error = OTF2_SUCCESS;
    if (!records)
        return !extent.is_found;
    uint64_t count;
    bool ok = OTF2_Reader_ReadLocalDefinitions(reader, records, extent.record_limit, &count) ==
              OTF2_SUCCESS;
    OTF2_Reader_CloseDefReader(reader, records);
    return ok;
}

static bool listen_to(OTF2_Reader *reader, OTF2_EvtReader *events, struct location *location)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return false;
    metrics_listen(callbacks);
    if (location->row.thread != NO_ID) {
        regions_listen(callbacks);
        tasks_listen(callbacks);
        messages_listen(callbacks);
    }
    bool ok = OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, location) == OTF2_SUCCESS;
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return ok;
}

static bool read_events(OTF2_Reader *reader, OTF2_EvtReader *events, struct location *location,
                        uint64_t limit)
{
    bool ok = listen_to(reader, events, location);
    for (uint64_t count = EVENTS_AT_ONCE; ok && limit && count == EVENTS_AT_ONCE; limit -= count) {
        count = 0;
        if (!sink_stopped(location->sink))
            ok = OTF2_Reader_ReadLocalEvents(reader, events, MIN(limit, EVENTS_AT_ONCE), &count) ==
                 OTF2_SUCCESS;
    }
    if (location->latest_tick)
        sink_note_time(location->sink, location->now);
    tasks_finish(location);
    regions_finish(location);
    messages_finish(location);
    metrics_finish(location);
    return ok;
}

/* The first few are named; an archive may have thousands of locations. */
static void warn_of(const struct archive *archive, struct sink *sink, size_t item,
                    const char *ending, const char *trouble, const char *why)
{
    enum { NAMED_LOCATIONS = 64 };
    const char *folder = path_last_part(archive->reading->path);
    struct text name = {folder, strlen(folder) - strlen(".otf2")};
    if (item < NAMED_LOCATIONS)
        sink_warn(sink, AT_NOWHERE, 0, "%.*s/%" PRIu64 ".%s %s%s", TEXT_ARGS(name),
                  archive->rows.items[item].location, ending, trouble, why);
    else
        sink_warn(sink, AT_NOWHERE, 0, "a .%s file in %.*s/ %s%s", ending, TEXT_ARGS(name), trouble,
                  why);
}

static bool read_location(void *context, unsigned worker, size_t item, struct error *err)
{
    const struct archive *archive = context;
    struct sink *sink = archive->reading->sinks[worker];
    struct location location = {.definitions = &archive->definitions,
                                .row = archive->rows.items[item],
                                .sink = sink,
                                .task_log = archive->tasks};
    OTF2_LocationRef id = location.row.location;
    struct extent of_events, of_definitions;
    if (sink_stopped(sink))
        return true;
    if (!measure(archive, &location.row, OF_EVENTS, &of_events, err) ||
        !measure(archive, &location.row, OF_LOCAL_DEFINITIONS, &of_definitions, err))
        return false;
    if (of_events.is_cut)
        warn_of(archive, sink, item, "evt", "is cut short or damaged; kept its whole events", "");
    if (of_events.record_limit == 0)
        return true;

    OTF2_Reader *reader = open_reader(archive);
    if (!reader)
        return check_system(archive, err) &&
               fail_as(err, ERROR_SYSTEM, "cannot read the anchor again: %s", cause());
    OTF2_EvtReader *events = NULL;
    if (OTF2_Reader_SelectLocation(reader, id) == OTF2_SUCCESS &&
        OTF2_Reader_OpenEvtFiles(reader) == OTF2_SUCCESS)
        events = OTF2_Reader_GetEvtReader(reader, id);
    if (!events)
        warn_of(archive, sink, item, "evt", "cannot be read, and was left out: ", cause());
    else if (!read_local_definitions(reader, id, of_definitions))
        warn_of(archive, sink, item, "def", "is damaged; its location was left out", "");
    else if (!read_events(reader, events, &location, of_events.record_limit))
        warn_of(archive, sink, item, "evt", "is damaged; kept the events before that: ", cause());
    if (lacked_memory())
        out_of_memory();
    bool ok = check_system(archive, err);
    OTF2_Reader_Close(reader);
    return ok;
}

/* ---- The whole ---- */

static bool read_definitions(struct archive *archive, OTF2_Reader *reader, struct error *err)
{
    struct extent extent;
    OTF2_Reader_GetChunkSize(reader, &archive->event_chunk_size, &archive->definition_chunk_size);
    if (!measure(archive, NULL, OF_GLOBAL_DEFINITIONS, &extent, err))
        return false;
    if (!extent.is_found || extent.is_cut)
        return fail(
            err,
            "its definitions, %.*s.def, %s; copy the whole archive, from a run that ended normally",
            TEXT_ARGS(archive->stem), extent.is_cut ? "are cut short or damaged" : "are missing");

    struct definitions *definitions = &archive->definitions;
    bool ok = definitions_read(definitions, reader, extent.record_limit);
    if (!ok && lacked_memory())
        out_of_memory();
    if (!check_system(archive, err))
        return false;
    if (!ok || definitions->ticks_per_second == 0 || definitions->ticks_per_second > INT64_MAX)
        return fail(err, "its definitions, %.*s.def, are damaged: %s; copy the archive again",
                    TEXT_ARGS(archive->stem), ok ? "they give no clock rate" : cause());
    return true;
}

static bool read_locations(struct archive *archive, struct error *err)
{
    const struct reading *reading = archive->reading;
    rows_number(&archive->definitions);
    rows_make(&archive->definitions, reading->shard, MAX(reading->shard_count, 1),
              reading->sinks[0], &archive->rows);
    if (archive->definitions.date <= (uint64_t)TIME_LIMIT)
        sink_set_clock(reading->sinks[0], (int64_t)archive->definitions.date);
    struct task_log tasks = {.lock = PTHREAD_MUTEX_INITIALIZER};
    archive->tasks = &tasks;
    bool ok = workers_run(reading->sink_count, archive->rows.count, read_location, archive, err);
    task_log_finish(&tasks, reading->sinks[0]);
    archive->tasks = NULL;
    return ok;
}

bool archive_read(const struct reading *reading, struct error *err)
{
    struct archive archive = {
        .reading = reading,
        .stem = {reading->path, strlen(reading->path) - strlen(".otf2")},
    };
    struct text anchor = input_peek(reading->input, FORMAT_HEAD_SIZE);
    bool is_whole = extent_is_whole_anchor(anchor);
    OTF2_Reader *reader = is_whole ? open_reader(&archive) : NULL;
    if (is_whole && !reader && !check_system(&archive, err))
        return false;
    if (!reader)
        return fail(err,
                    "libotf2 %s cannot read this anchor: %s; copy it again, or build layup with a "
                    "newer libotf2",
                    OTF2_VERSION, is_whole ? cause() : "it is cut short or damaged");
    bool ok = read_definitions(&archive, reader, err);
    OTF2_Reader_Close(reader);
    ok = ok && read_locations(&archive, err);
    definitions_free(&archive.definitions);
    free(archive.rows.items);
    return ok;
}
#endif
