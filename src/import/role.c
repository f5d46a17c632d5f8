#include "role.h"

#include "layup/base/file.h"
#include "layup/store/store_file.h"
#include "layup/trace/events.h"

/* The exports in JSON and CSV, and the table `intervals` as CSV and with tabs. */
static const char *const output_beginnings[] = {
    "{\"layupExport\":",
    "node,rank,thread,cpu,state,category,begin_ns,end_ns,attributes\n",
    "id,node,rank,thread,cpu,state,category,depth,begin_ns,end_ns,exclusive_ns,attributes",
    "id\tnode\trank\tthread\tcpu\tstate\tcategory\tdepth\tbegin_ns\tend_ns\texclusive_ns\t",
};

static bool is_output(struct input *input, const struct format *format)
{
    struct text head = input_peek(input, FORMAT_HEAD_SIZE);
    for (size_t i = 0; i < COUNT_OF(output_beginnings); i++)
        if (text_starts(head, output_beginnings[i]))
            return true;
    return format->folder_priority == PRIORITY_RESULT ||
           (input_can_seek(input) &&
            file_has_mark(input_descriptor(input), input_size(input), head));
}

/* Any event settles the question, so this stops the reader. */
static bool note_events(void *has_events, enum stream stream, struct batch *batch,
                        struct error *err)
{
    (void)stream, (void)batch;
    *(bool *)has_events = true;
    return fail_cancelled(err);
}

/* Whether the reader accepts the file. */
static bool try_reader(const struct format *format, struct reading reading,
                       const atomic_bool *cancel, struct error *err)
{
    enum { EVENT_LIMIT = 16, PAYLOAD_LIMIT = 1 << 16 };
    bool has_events = false;
    atomic_bool asks_again = false;
    const char *scratch = getenv("TMPDIR");
    struct drain drain = {note_events, &has_events, EVENT_LIMIT, PAYLOAD_LIMIT};
    struct catalog_source source = {
        .path = reading.path, .format = "", .rank = NO_RANK, .node = "", .last_time = -TIME_LIMIT};
    struct registry *registry = registry_new(cancel);
    struct sink *sink = sink_new(registry, drain);
    ARRAY_PUSH(&registry_catalog(registry)->sources, source);
    reading.scratch_folder = scratch && scratch[0] ? scratch : "/tmp";
    reading.asks_again = &asks_again;
    reading.sinks = &sink;
    reading.sink_count = reading.shard_count = 1;
    sink_set_source(sink, 0);
    bool ok = format_read(format, &reading, err);
    ok = has_events || asks_again || (registry_check(registry, err) && ok);
    sink_free(sink);
    registry_free(registry);
    return ok;
}

/* Leaves the reason in `err` for any role that has one. */
static enum file_role find_role(const struct reading *reading, const atomic_bool *cancel,
                                struct error *err)
{
    struct input *input = reading->input;
    const struct format *format = format_recognise(reading, err);
    struct text head = input_peek(input, FORMAT_HEAD_SIZE);
    if (!format && err->kind == ERROR_UNKNOWN_FORMAT)
        return FILE_UNRELATED;
    if (!format)
        return text_trim(head).size || input_problem(input) ? FILE_UNREADABLE : FILE_REFUSED;

    enum file_role role = is_output(input, format) ? FILE_OUTPUT : FILE_TRACE;
    if (format->recognise(head, reading->options) == LIKE_SURELY ||
        (format->needs_seek && !input_can_seek(input)) || try_reader(format, *reading, cancel, err))
        return role;
    if (input_problem(input) && err->kind != ERROR_SYSTEM)
        return role; /* the import will report the damage */
    return err->kind == ERROR_UNKNOWN_FORMAT ? FILE_UNRELATED : FILE_REFUSED;
}

bool role_examine(const char *path, const struct read_options *options, const atomic_bool *cancel,
                  struct arena *arena, struct verdict *verdict, struct error *err)
{
    struct reading reading = {.path = path, .options = options};
    reading.input = input_open(path, (struct input_watch){.cancel = cancel}, err);
    if (!reading.input)
        return false;
    struct error reason = {0};
    bool is_store =
        input_can_seek(reading.input) && is_store_head(input_peek(reading.input, STORE_HEAD_SIZE));
    *verdict =
        (struct verdict){.role = is_store ? FILE_STORE : find_role(&reading, cancel, &reason)};
    bool has_reason = verdict->role == FILE_UNREADABLE || verdict->role == FILE_REFUSED;
    bool ok = input_check_system(reading.input, &reason) &&
              !(has_reason && (reason.kind == ERROR_SYSTEM || reason.kind == ERROR_USAGE));
    input_close(reading.input);
    if (is_cancelled(cancel))
        return fail_cancelled(err);
    if (!ok)
        return fail_as(err, reason.kind, "%s: %s", path, reason.message);
    if (has_reason)
        verdict->reason = arena_copy(arena, text_of(reason.message));
    return true;
}
