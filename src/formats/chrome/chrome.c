/* Chrome's trace event JSON. container.c and event.c find the events in a block, meaning.c hands
 * them to the sink, and track_table.c works out ranks, nodes and devices with the help of
 * dialect.c. */
#include "container.h"
#include "formats/sched/embedded.h"
#include "meaning.h"

/* Only the thread whose turn it is to settle uses this, apart from the track table. */
struct chrome_file {
    struct track_table *track_table;
    struct position position;
    struct async_table asyncs;
    struct embedded_sched *scheduler;
    struct file_facts facts;
    uint64_t notes[NOTE_TYPE_COUNT]; /* how many of each */
    uint64_t event_count, other_objects;
};

struct chrome_worker {
    struct chrome_file *file;
    struct walk walk;
    struct interpreter interpreter;
};

static size_t cut(const void *shared, struct text text)
{
    (void)shared;
    return last_event_start(text);
}

static void *new_worker(void *shared, struct sink *sink)
{
    struct chrome_worker *worker = xcalloc(1, sizeof *worker);
    worker->file = shared;
    worker->interpreter.sink = sink;
    worker->interpreter.track_table = worker->file->track_table;
    worker->interpreter.tracks.limit = REMEMBERED_TRACKS;
    worker->interpreter.kinds.limit = REMEMBERED_KINDS;
    worker->interpreter.json = &worker->walk.json;
    return worker;
}

static void free_worker(void *context)
{
    struct chrome_worker *worker = context;
    walk_free(&worker->walk);
    interpreter_free(&worker->interpreter);
    free(worker);
}

/* Every block but the first probably starts among the events. */
static struct position guess_position(const struct block *block)
{
    return (struct position){.region = block->offset ? REGION_EVENTS : REGION_OUTSIDE};
}

static void scan(void *context, const struct block *block)
{
    struct chrome_worker *worker = context;
    walk_block(&worker->walk, block, guess_position(block));
}

/* The guess says nothing of what holds the events, which matters once they end. */
static void check_guess(struct chrome_worker *worker, const struct block *block)
{
    struct walk *walk = &worker->walk;
    struct position truth = worker->file->position;
    if (truth.region == REGION_EVENTS && block->offset && !walk->changed_region && !block->is_last)
        walk->position = truth;
    else if (block->offset || truth.region != REGION_OUTSIDE)
        walk_block(walk, block, truth);
}

static void apply_note(struct chrome_worker *worker, struct note note)
{
    struct chrome_file *file = worker->file;
    struct interpreter *interpreter = &worker->interpreter;
    const struct json *json = interpreter->json;
    const char *warning = NULL;
    int64_t number;

    file->notes[note.type]++;
    switch (note.type) {
    case NOTE_DAMAGE:
        warning = "skipped damaged JSON, up to the next whole event";
        break;
    case NOTE_CUT_EVENT:
        warning = "the file is cut short inside an event; the whole events were kept";
        break;
    case NOTE_CUT_FILE:
        warning = "the file is cut short; the events before the cut were kept";
        break;
    case NOTE_BARE_LIST:
    case NOTE_TRACE_EVENTS:
        if (file->notes[NOTE_BARE_LIST] + file->notes[NOTE_TRACE_EVENTS] > 1)
            warning = "another trace follows the first in this file; they were read as one";
        break;
    case NOTE_BASE_TIME:
        if (parse_scaled(json_text(json, note.span), 0, &number))
            sink_set_clock(interpreter->sink, number);
        else
            warning = "ignored a \"baseTimeNanoseconds\" that is not a time";
        break;
    case NOTE_DISTRIBUTED_INFO:
        if (parse_integer(json_text(json, json_find(json, note.span, "rank")), &number) &&
            number >= 0)
            file->facts.rank = number;
        break;
    case NOTE_HOST_NAME:
        if (note.span.size && json->data[note.span.at - 1] == '"')
            sink_set_file_node(interpreter->sink,
                               interpret_string(interpreter, note.span, &interpreter->first_text));
        break;
    case NOTE_SCHEDULER_TEXT:
        embedded_sched_read(&file->scheduler, interpreter->sink,
                            interpret_string(interpreter, note.span, &interpreter->first_text));
        break;
    default:
        break;
    }
    if (warning)
        sink_warn(interpreter->sink, AT_BYTE, interpreter->offset + note.span.at, "%s", warning);
}

static size_t settle(void *context, const struct block *block)
{
    struct chrome_worker *worker = context;
    struct chrome_file *file = worker->file;
    struct walk *walk = &worker->walk;
    check_guess(worker, block);

    file->position = walk->position;
    file->event_count += walk->events.count;
    file->other_objects += walk->other_objects;
    worker->interpreter.offset = block->offset;
    for (size_t i = 0; i < walk->notes.count; i++)
        apply_note(worker, walk->notes.items[i]);
    worker->interpreter.is_export = file->notes[NOTE_LAYUP_EXPORT] > 0;
    interpret_in_order(&worker->interpreter, &file->asyncs, walk->events.items, walk->events.count);
    return walk->finished;
}

static void emit(void *context, const struct block *block)
{
    (void)block;
    struct chrome_worker *worker = context;
    interpret_freely(&worker->interpreter, worker->walk.events.items, worker->walk.events.count);
}

/* A trace without events is still a trace; the caller speaks of that. */
static bool check_is_trace(const struct chrome_file *file, struct error *err)
{
    const uint64_t *notes = file->notes;
    bool is_empty_list = notes[NOTE_BARE_LIST] && !file->other_objects && !notes[NOTE_DAMAGE];
    if (file->event_count || notes[NOTE_TRACE_EVENTS] || notes[NOTE_SCHEDULER_TEXT] ||
        is_empty_list)
        return true;
    if (notes[NOTE_ROCPROFV3])
        return fail(err, "this is rocprofv3's own JSON, not a Chrome trace; record with "
                         "--output-format csv instead");
    if (notes[NOTE_NODES] && notes[NOTE_SCHEMA])
        return fail(err, "this is a PyTorch execution trace, which has no timeline; open the file "
                         "that the profiler's export_chrome_trace() writes instead");
    if (notes[NOTE_CUT_FILE])
        return fail(err, "this JSON is cut short before any trace event; copy or record it again");
    if (notes[NOTE_DAMAGE] && !file->other_objects)
        return fail(err, "this JSON is not a Chrome trace, or its events are all damaged or longer "
                         "than 16 MB; copy or record it again");
    return fail(err, "this is JSON, but not a Chrome trace: it has no \"traceEvents\", and no "
                     "events with a \"ph\"");
}

static bool start(void *state, const struct reading *reading, struct error *err)
{
    (void)reading, (void)err;
    struct chrome_file *file = state;
    file->track_table = track_table_new();
    file->facts.rank = NO_RANK;
    return true;
}

static bool advance(void *state, const struct reading *reading, struct error *err)
{
    static const struct block_parser parser = {cut, new_worker, free_worker, scan, settle, emit};
    return blocks_parse(reading, &parser, state, err);
}

static bool conclude(void *state, const struct reading *reading, struct error *err)
{
    struct chrome_file *file = state;
    struct sink *sink = reading->sinks[0];
    embedded_sched_conclude(file->scheduler, sink);
    if (sink_stopped(sink))
        return true;
    file->facts.path = reading->path;
    file->facts.has_schema_version = file->notes[NOTE_SCHEMA_VERSION] > 0;
    track_table_finish(file->track_table, sink, &file->facts);
    return check_is_trace(file, err);
}

static void release(void *state)
{
    struct chrome_file *file = state;
    embedded_sched_free(file->scheduler);
    track_table_free(file->track_table);
    async_free(&file->asyncs);
}

/* Any JSON may be a trace, since "traceEvents" can come late. The reader says what else it is. */
static enum likeness recognise_chrome(struct text head, const struct read_options *options)
{
    (void)options;
    for (head = text_trim(head); is_remark(head); head = text_trim(head))
        text_split(&head, '\n');
    if (!text_starts(head, "{") && !text_starts(head, "["))
        return LIKE_NOT;
    struct text inside = text_trim(text_after(head, 1));
    if (head.data[0] == '[')
        while (inside.size && is_digit(inside.data[0]))
            inside = text_after(inside, 1);
    const char *may_follow = head.data[0] == '{' ? "\"}," : "\"{[,";
    bool is_empty_list = head.data[0] == '[' && text_is(inside, "]");
    if (inside.size && !is_empty_list && !(inside.data[0] && strchr(may_follow, inside.data[0])))
        return LIKE_NOT;
    bool shows_key = text_find(head, "\"traceEvents\"") || text_find(head, "\"ph\"") ||
                     text_find(head, "\"systemTraceEvents\"");
    return shows_key ? LIKE_SURELY : LIKE_MAYBE;
}

const struct format chrome_format = {
    .name = "chrome",
    .title = "Chrome JSON",
    .is_text = true,
    .recognise = recognise_chrome,
    .steps =
        &(const struct read_steps){sizeof(struct chrome_file), start, advance, conclude, release},
};
