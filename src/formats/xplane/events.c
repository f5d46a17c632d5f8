/* The second walk through a plane: its events become intervals, instants, arrows and samples. */
#include "plane.h"

#include "layup/base/workers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

enum { LINE_EVENT = 4 };
enum { EVENT_KIND = 1, EVENT_OFFSET, EVENT_DURATION, EVENT_STAT, EVENT_OCCURRENCES };
enum { HANDOVER_TPU_LAUNCH = 12 };

struct worker {
    struct plane *plane;
    struct sink *sink;
    const struct line *line;
    struct window window;
    struct buffer attributes, name;
    uint64_t at; /* the event's byte, for warnings */
};

struct team {
    struct worker *workers;
    pthread_mutex_t input_lock;
};

static void warn(const struct worker *worker, const char *what)
{
    sink_warn(worker->sink, AT_BYTE, worker->at, "%s", what);
}

/* Each end is rounded by itself, so that children stay within their parents. */
static bool time_of(const struct line *line, int64_t picoseconds, int64_t *time)
{
    int64_t rest = picoseconds % 1000;
    return !__builtin_add_overflow(line->start, picoseconds / 1000 + (rest >= 500) - (rest < -500),
                                   time);
}

static enum xla_category category_of(const struct worker *worker, const struct event_kind *kind,
                                     const struct stats *stats)
{
    if (worker->line->is_stream)
        return stats->category ? stats->category : kind ? kind->category : XLA_KERNEL;
    if (worker->plane->device[0])
        return XLA_NO_WORK;
    if (stats->roles & 1U << STAT_CORRELATION)
        return XLA_LAUNCH;
    if (stats->roles & 1U << STAT_STEP)
        return XLA_STEP;
    return kind && kind->name.data[0] == '$' ? XLA_PYTHON : XLA_PLAIN;
}

static uint32_t kind_of(struct worker *worker, struct event_kind *kind, uint64_t id,
                        enum xla_category category)
{
    static const char *const categories[XLA_CATEGORY_COUNT] = {
        "",           "python_function", "xla_step",       "xla_launch",   "kernel",
        "gpu_memcpy", "gpu_memset",      "xla_collective", "xla_transfer", "gpu_user_annotation",
    };
    uint32_t known = kind ? atomic_load_explicit(&kind->kinds[category], memory_order_acquire) : 0;
    if (known)
        return known - 1;
    if (!kind) {
        warn(worker, "an event's name is missing, so it goes by its number");
        buffer_clear(&worker->name);
        buffer_printf(&worker->name, "event %" PRIu64, id);
    }
    known = sink_named_kind(worker->sink, kind ? kind->name : buffer_text(&worker->name),
                            text_of(categories[category]), NO_CPU);
    if (kind)
        atomic_store_explicit(&kind->kinds[category], known + 1, memory_order_release);
    return known;
}

/* A GPU's work has the correlation id of its launch. A TPU's program takes a handover. */
static void add_launch_end(const struct worker *worker, const struct stats *stats, int64_t time)
{
    bool is_on_device = worker->plane->device[0];
    struct arrow_end end = {.role = is_on_device ? END_FAN_TARGET : END_FAN_SOURCE,
                            .type = ARROW_LAUNCH,
                            .thread = worker->line->thread,
                            .time = time};
    uint64_t seed = sink_file_key(worker->sink);
    if (stats->roles & 1U << STAT_CORRELATION && is_on_device == worker->line->is_stream) {
        int64_t correlation = stats->detail.fields[FIELD_CORRELATION];
        end.key = hash_number((uint64_t)correlation, seed);
        detail_set(&end.detail, FIELD_CORRELATION, correlation);
    } else if (stats->handover_type == HANDOVER_TPU_LAUNCH &&
               stats->roles & 1U << (is_on_device ? STAT_TAKES_OVER : STAT_HANDS_OVER)) {
        end.key = hash_number(stats->handover, ~seed);
    } else {
        return;
    }
    end.kind = sink_named_kind(worker->sink, TEXT("launch"), TEXT(""), NO_CPU);
    sink_arrow_end(worker->sink, &end);
}

static void add_memory_sample(struct worker *worker, const struct stats *stats, int64_t time)
{
    buffer_clear(&worker->name);
    if (stats->allocator.size)
        buffer_printf(&worker->name, "%.*s allocated", TEXT_ARGS(stats->allocator));
    else
        buffer_printf(&worker->name, "device %" PRIu64 " allocated", stats->allocator_number);
    buffer_add_string(&worker->name, " (bytes)");
    uint32_t counter =
        sink_counter(worker->sink, worker->plane->process, NO_ID, buffer_text(&worker->name));
    sink_sample(worker->sink, counter, time, (double)stats->bytes_allocated);
}

/* The kind's stats follow the event's own. */
static void gather_stats(struct worker *worker, struct text event, const struct event_kind *kind,
                         struct stats *stats)
{
    struct buffer *attributes = &worker->attributes;
    buffer_clear(attributes);
    for (struct protobuf field = protobuf_of(event); protobuf_next(&field);)
        if (field.number == EVENT_STAT)
            stats_add(stats, worker->plane, field.bytes, attributes);
    if (kind && kind->attributes.size) {
        buffer_add_string(attributes, attributes->size ? "," : "");
        buffer_add_text(attributes, kind->attributes);
    }
    stats->detail.attributes = buffer_text(attributes);
}

static void read_event(struct worker *worker, struct text event)
{
    static const struct stats no_stats;
    uint64_t id = 0;
    int64_t offset = 0, duration = 0;
    bool has_stats = false, is_summary = false;
    struct protobuf field = protobuf_of(event);
    while (protobuf_next(&field)) {
        if (field.number == EVENT_KIND)
            id = field.value;
        else if (field.number == EVENT_OFFSET)
            offset = (int64_t)field.value;
        else if (field.number == EVENT_DURATION)
            duration = (int64_t)field.value;
        has_stats |= field.number == EVENT_STAT;
        is_summary |= field.number == EVENT_OCCURRENCES;
    }
    struct range time;
    int64_t end;
    if (field.rest.failed || __builtin_add_overflow(offset, duration, &end) ||
        !time_of(worker->line, offset, &time.from) || !time_of(worker->line, end, &time.to)) {
        warn(worker, "skipped an event that cannot be read");
        return;
    }
    if (is_summary) {
        warn(worker, "skipped a sum of events, which has no place in time");
        return;
    }

    uint32_t place = map_get(&worker->plane->event_places, id);
    struct event_kind *kind = place == NO_ID ? NULL : &worker->plane->event_kinds.items[place];
    const struct stats *stats = &no_stats;
    struct stats own;
    if (has_stats || (kind && kind->attributes.size)) {
        own = no_stats;
        stats = &own;
        gather_stats(worker, event, kind, &own);
        add_launch_end(worker, stats, time.from);
        if (stats->roles & 1U << STAT_BYTES_ALLOCATED && stats->roles & 1U << STAT_ALLOCATOR)
            add_memory_sample(worker, stats, time.from);
    }
    enum xla_category category = category_of(worker, kind, stats);
    uint32_t thread = worker->line->thread, own_kind = kind_of(worker, kind, id, category);
    if (duration == 0)
        sink_instant(worker->sink, thread, own_kind, time.from, &stats->detail);
    else /* a loop around a single instruction may have the very same times */
        sink_nested_interval(worker->sink, thread, own_kind, time,
                             worker->line->is_stream && category != XLA_NO_WORK, &stats->detail);
}

static bool read_piece(void *context, unsigned number, size_t item, struct error *err)
{
    (void)err;
    struct team *team = context;
    struct worker *worker = &team->workers[number];
    const struct piece *piece = &worker->plane->pieces.items[item];
    if (sink_stopped(worker->sink))
        return true;
    pthread_mutex_lock(&team->input_lock);
    struct text fields = window_text(&worker->window, piece->extent);
    pthread_mutex_unlock(&team->input_lock);

    worker->line = &worker->plane->lines.items[piece->line];
    worker->at = piece->extent.from;
    if (piece->extent.to - piece->extent.from > FIELD_SIZE_LIMIT)
        sink_warn(worker->sink, AT_BYTE, worker->at, "skipped an event of more than %d MB",
                  FIELD_SIZE_LIMIT >> 20);
    sink_set_block(worker->sink, piece->extent.from / (PIECE_SIZE / 4));
    for (struct protobuf field = protobuf_of(fields); protobuf_next(&field);) {
        if (field.number == LINE_EVENT)
            read_event(worker, field.bytes);
        worker->at = piece->extent.to - cursor_left(&field.rest);
    }
    return true;
}

bool plane_read_events(struct plane *plane, const struct reading *reading, struct error *err)
{
    size_t count = plane->pieces.count;
    if (count == 0)
        return true;
    uint64_t size = plane->pieces.items[count - 1].extent.to - plane->pieces.items[0].extent.from;
    unsigned hands = size > PIECE_SIZE ? reading->sink_count : 1;
    struct team team = {xcalloc(hands, sizeof *team.workers), PTHREAD_MUTEX_INITIALIZER};
    for (unsigned i = 0; i < hands; i++)
        team.workers[i] =
            (struct worker){plane, reading->sinks[i], .window = {.input = reading->input}};
    bool ok = workers_run(hands, count, read_piece, &team, err);
    for (unsigned i = 0; i < hands; i++) {
        buffer_free(&team.workers[i].window.bytes);
        buffer_free(&team.workers[i].attributes);
        buffer_free(&team.workers[i].name);
    }
    free(team.workers);
    pthread_mutex_destroy(&team.input_lock);
    return ok;
}
