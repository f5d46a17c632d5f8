/* The tracks that events lie on, and the threads and counters that they become. */
#include "formats/chrome/dialect.h"
#include "reader.h"

enum { UUID = 1, NAME, PROCESS, THREAD, PARENT, COUNTER = 8, STATIC_NAME = 10, ATRACE_NAME = 13 };
enum { PID = 1, TID, THREAD_NAME = 5, PROCESS_NAME };
enum { COUNTER_UNIT = 3, COUNTER_MULTIPLIER, COUNTER_IS_INCREMENTAL, COUNTER_UNIT_NAME };
enum { UNIT_NANOSECONDS = 1, UNIT_BYTES = 3 };
enum {
    TRACK_LIMIT = 5000000,
    ANCESTOR_LIMIT = 16,
    NAMESAKE_LIMIT = 16, /* a writer that has more makes a track for each interval */
};

struct track *track_of(struct reader *reader, uint64_t uuid)
{
    uint32_t place = map_get(&reader->track_places, uuid);
    if (place != NO_ID)
        return reader->tracks.items[place];
    if (reader->tracks.count == TRACK_LIMIT) {
        sink_stop_at_limit(reader->sink, TRACK_LIMIT, "tracks");
        reader->has_stopped = true;
    }
    struct track *track = arena_allocate(&reader->arena, 1, sizeof *track);
    *track = (struct track){.uuid = uuid,
                            .last_time = INT64_MIN,
                            .name = NO_ID,
                            .unit = NO_ID,
                            .thread = NO_ID,
                            .counter = NO_ID};
    map_put(&reader->track_places, uuid, (uint32_t)reader->tracks.count);
    ARRAY_PUSH(&reader->tracks, track);
    return track;
}

struct track *track_of_thread(struct reader *reader, int64_t pid, int64_t tid)
{
    struct track *track =
        track_of(reader, hash_number((uint64_t)tid, hash_number((uint64_t)pid, 1)));
    if (track->type == TRACK_UNKNOWN) {
        track->type = TRACK_THREAD;
        track->pid = pid;
        track->tid = tid;
    }
    return track;
}

static int64_t number_in(struct text descriptor, uint32_t field)
{
    return (int64_t)protobuf_find(descriptor, field).value;
}

static struct text unit_in(struct text counter)
{
    int64_t unit = number_in(counter, COUNTER_UNIT);
    if (unit == UNIT_NANOSECONDS || unit == UNIT_BYTES)
        return text_of(unit == UNIT_BYTES ? "bytes" : "ns");
    return text_trim(protobuf_find(counter, COUNTER_UNIT_NAME).bytes);
}

void tracks_describe_process(struct reader *reader, struct text descriptor)
{
    tasks_name_process(reader, number_in(descriptor, PID),
                       protobuf_find(descriptor, PROCESS_NAME).bytes);
}

struct track *tracks_describe_thread(struct reader *reader, struct text descriptor)
{
    int64_t pid = number_in(descriptor, PID), tid = number_in(descriptor, TID);
    tasks_name_thread(reader, pid, tid, protobuf_find(descriptor, THREAD_NAME).bytes);
    return track_of_thread(reader, pid, tid);
}

/* The name of a thread or process is better than that of its track. */
static void name_task(struct reader *reader, const struct track *said, struct text name,
                      struct text about)
{
    struct text own =
        protobuf_find(about, said->type == TRACK_THREAD ? THREAD_NAME : PROCESS_NAME).bytes;
    if (said->type == TRACK_THREAD)
        tasks_name_thread(reader, said->pid, said->tid, own.size ? own : name);
    else
        tasks_name_process(reader, said->pid, own.size ? own : name);
}

/* A repeated descriptor only adds what the earlier ones lacked. */
void tracks_describe(struct reader *reader, struct text descriptor)
{
    struct track said = {.type = TRACK_PLAIN};
    struct text name = TEXT(""), about = TEXT("");
    for (struct protobuf field = protobuf_of(descriptor); protobuf_next(&field);) {
        if (field.number == UUID) {
            said.uuid = field.value;
        } else if (field.number == PARENT) {
            said.parent = field.value;
        } else if (field.number == NAME || field.number == STATIC_NAME ||
                   field.number == ATRACE_NAME) {
            name = text_trim(field.bytes);
        } else if (field.number == PROCESS || field.number == THREAD || field.number == COUNTER) {
            enum track_type type = field.number == PROCESS  ? TRACK_PROCESS
                                   : field.number == THREAD ? TRACK_THREAD
                                                            : TRACK_COUNTER;
            about = type > said.type ? field.bytes : about;
            said.type = MAX(said.type, type);
        }
    }
    bool is_task = said.type == TRACK_PROCESS || said.type == TRACK_THREAD;
    if (is_task) {
        said.pid = number_in(about, PID);
        said.tid = number_in(about, TID);
        name_task(reader, &said, name, about);
    }

    struct track *track = track_of(reader, said.uuid);
    bool adds_type = track->type <= TRACK_PLAIN && said.type > track->type;
    bool adds_name = !is_task && name.size && track->name == NO_ID;
    bool adds_parent = !is_task && said.parent && !track->parent;
    if (adds_type) {
        track->type = said.type;
        track->pid = said.pid;
        track->tid = said.tid;
        track->multiplier = is_task ? 0 : number_in(about, COUNTER_MULTIPLIER);
        track->is_incremental = !is_task && number_in(about, COUNTER_IS_INCREMENTAL);
        struct text unit = is_task ? TEXT("") : unit_in(about);
        track->unit = unit.size ? names_add(&reader->strings, unit) : NO_ID;
    }
    if (adds_name)
        track->name = names_add(&reader->strings, name);
    if (adds_parent)
        track->parent = said.parent;
    if (track->is_relied_on && (adds_type || adds_name || adds_parent))
        reader_ask_again(reader);
}

struct lineage {
    const struct track *task;       /* the thread or process that it belongs to, or NULL */
    uint32_t names[ANCESTOR_LIMIT]; /* its own first */
    size_t name_count;
};

static struct lineage lineage_of(struct reader *reader, struct track *track)
{
    struct lineage lineage = {0};
    for (size_t i = 0; track && i < ANCESTOR_LIMIT && !lineage.task; i++) {
        track->is_relied_on = true;
        if (track->type == TRACK_THREAD || track->type == TRACK_PROCESS)
            lineage.task = track;
        else if (track->name != NO_ID)
            lineage.names[lineage.name_count++] = track->name;
        track = track->parent ? track_of(reader, track->parent) : NULL;
    }
    return lineage;
}

/* The tracks of no process share one, unless their root is named like a rank. */
static uint32_t process_of(struct reader *reader, const struct lineage *lineage)
{
    if (lineage->task)
        return tasks_process(reader, lineage->task->pid);
    struct text root =
        string_at(reader, lineage->name_count ? lineage->names[lineage->name_count - 1] : NO_ID);
    int64_t rank = read_process_name(root).rank;
    uint32_t process = sink_process(reader->sink, rank == NO_RANK ? TEXT("global") : root);
    sink_set_rank(reader->sink, process, rank);
    return process;
}

uint32_t track_process(struct reader *reader, struct track *track)
{
    struct lineage lineage = lineage_of(reader, track);
    return process_of(reader, &lineage);
}

/* Writes "PARENT / CHILD" into `words`, and returns how many tracks of the owner had it before. */
static uint32_t claim_name(struct reader *reader, const struct lineage *lineage, uint64_t owner,
                           struct text otherwise)
{
    struct buffer *name = &reader->words;
    buffer_clear(name);
    for (size_t i = lineage->name_count; i-- > 0;) {
        buffer_add_string(name, name->size ? " / " : "");
        buffer_add_text(name, string_at(reader, lineage->names[i]));
    }
    if (!name->size)
        buffer_add_text(name, otherwise);
    uint64_t key = text_hash(buffer_text(name), owner);
    uint32_t earlier = map_get(&reader->namesakes, key);
    earlier = earlier == NO_ID ? 0 : earlier;
    map_put(&reader->namesakes, key, earlier + 1);
    return earlier;
}

uint32_t track_thread(struct reader *reader, struct track *track)
{
    if (track->thread != NO_ID)
        return track->thread;
    struct lineage lineage = lineage_of(reader, track);
    if (track->type == TRACK_THREAD)
        return track->thread = tasks_thread(reader, track->pid, track->tid);
    uint32_t process = process_of(reader, &lineage);
    uint32_t earlier = claim_name(reader, &lineage, process, TEXT("track"));
    track->shares_lanes = earlier >= NAMESAKE_LIMIT;
    if (earlier && !track->shares_lanes)
        buffer_printf(&reader->words, " (%u)", earlier + 1);
    struct text name = buffer_text(&reader->words);
    return track->thread = track->shares_lanes ? sink_lanes(reader->sink, process, name)
                                               : sink_thread(reader->sink, process, name);
}

uint32_t track_counter(struct reader *reader, struct track *track, struct text event_name)
{
    if (track->counter != NO_ID)
        return track->counter;
    struct lineage lineage = lineage_of(reader, track);
    uint32_t process = process_of(reader, &lineage);
    uint32_t thread = lineage.task && lineage.task->type == TRACK_THREAD
                          ? tasks_thread(reader, lineage.task->pid, lineage.task->tid)
                          : NO_ID;
    uint32_t earlier = claim_name(reader, &lineage, hash_number(thread, process),
                                  event_name.size ? event_name : TEXT("counter"));
    if (earlier)
        buffer_printf(&reader->words, " (%u)", earlier + 1);
    if (track->unit != NO_ID)
        buffer_printf(&reader->words, " (%.*s)", TEXT_ARGS(string_at(reader, track->unit)));
    return track->counter =
               sink_counter(reader->sink, process, thread, buffer_text(&reader->words));
}
