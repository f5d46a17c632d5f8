/* Pairs one thread's begins and ends, and spreads a stand-in's intervals over lanes. */
#include "lanes.h"
#include "registry.h"

enum {
    TIE_LIMIT = 1024,        /* how many begins of one time an end chooses among */
    MISNAMED_LIMIT = 1 << 16 /* past this many, the writer plainly names its ends differently */
};

/* An open interval is on two stacks: that of its key, and that of its name if it has one. */
enum stack { BY_KEY, BY_NAME, STACK_COUNT };

enum progress {
    UNUSED,
    OPEN,
    MISNAMED, /* closed by an end of another name, unless one of its own name still comes */
};

struct open_interval {
    enum progress progress;
    struct {
        uint32_t outer, inner;
    } links[STACK_COUNT];
    uint32_t kind, lane, depth;
    struct boundary begin;
    int64_t end; /* once MISNAMED */
    struct buffer detail, end_detail;
};

struct pairing {
    struct sink *sink;
    uint32_t thread; /* NO_ID between threads */
    struct catalog_thread about;
    int64_t last_time;
    bool is_in_job;

    ARRAY(struct open_interval) open;
    ARRAY(uint32_t) unused;
    uint32_t open_count, misnamed_count;
    struct map innermost[STACK_COUNT];
    struct lanes lanes;
    ARRAY(uint32_t) lane_threads;
    struct buffer text;
};

struct pairing *pairing_new(struct sink *sink)
{
    struct pairing *pairing = xcalloc(1, sizeof *pairing);
    *pairing = (struct pairing){.sink = sink, .thread = NO_ID};
    return pairing;
}

static void forget_thread(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->open.count; i++) {
        buffer_free(&pairing->open.items[i].detail);
        buffer_free(&pairing->open.items[i].end_detail);
    }
    pairing->open.count = pairing->unused.count = pairing->lane_threads.count = 0;
    pairing->open_count = pairing->misnamed_count = 0;
    pairing->thread = NO_ID;
    map_free(&pairing->innermost[BY_KEY]);
    map_free(&pairing->innermost[BY_NAME]);
    lanes_free(&pairing->lanes);
}

void pairing_free(struct pairing *pairing)
{
    if (!pairing)
        return;
    forget_thread(pairing);
    free(pairing->open.items);
    free(pairing->unused.items);
    free(pairing->lane_threads.items);
    buffer_free(&pairing->text);
    free(pairing);
}

static bool start_thread(struct pairing *pairing, uint32_t thread)
{
    struct catalog *catalog = sink_lock(pairing->sink);
    if (!catalog)
        return false;
    pairing->thread = thread;
    pairing->about = catalog->threads.items[thread];
    uint32_t source = catalog->processes.items[pairing->about.process].source;
    pairing->last_time = catalog->sources.items[source].last_time;
    pairing->is_in_job = catalog->sources.items[source].is_in_job;
    sink_unlock(pairing->sink);
    sink_set_source(pairing->sink, source);
    return true;
}

static void add_lane_thread(struct pairing *pairing)
{
    const struct catalog_thread *about = &pairing->about;
    buffer_clear(&pairing->text);
    buffer_printf(&pairing->text, "%s%s%zu", about->id, about->id[0] ? " " : "",
                  pairing->lane_threads.count);
    uint32_t thread = sink_thread(pairing->sink, about->process, buffer_text(&pairing->text));
    sink_name_thread(pairing->sink, thread, text_of(about->name));
    sink_set_device(pairing->sink, thread, text_of(about->device));
    ARRAY_PUSH(&pairing->lane_threads, thread);
}

/* Takes the first free lane, until further notice. */
static uint32_t take_lane(struct pairing *pairing, int64_t from)
{
    uint32_t lane = lanes_first_free(&pairing->lanes, from);
    if (lane == pairing->lane_threads.count)
        add_lane_thread(pairing);
    lanes_set_free_from(&pairing->lanes, lane, INT64_MAX);
    return lane;
}

static struct detail detail_in(struct text bytes)
{
    struct detail detail = {0};
    struct cursor cursor = cursor_over(bytes, LITTLE_END_FIRST);
    if (bytes.size)
        detail_decode(&cursor, &detail);
    return detail;
}

static void emit(struct pairing *pairing, const struct open_interval *interval, int64_t end,
                 struct text end_detail)
{
    struct detail detail = detail_in(buffer_text(&interval->detail));
    struct detail at_end = detail_in(end_detail);
    detail_add_fields(&detail, &at_end);
    if (at_end.attributes.size && !text_equal(at_end.attributes, detail.attributes)) {
        buffer_clear(&pairing->text);
        buffer_add_text(&pairing->text, detail.attributes);
        buffer_add_string(&pairing->text, detail.attributes.size ? "," : "");
        buffer_add_text(&pairing->text, at_end.attributes);
        detail.attributes = buffer_text(&pairing->text);
    }
    uint32_t thread =
        pairing->about.is_lanes ? pairing->lane_threads.items[interval->lane] : pairing->thread;
    sink_nested_interval(pairing->sink, thread, interval->kind,
                         (struct range){interval->begin.time, end}, interval->depth, &detail);
}

/* ---- The stacks ---- */

static uint64_t stack_id(struct boundary boundary, enum stack stack)
{
    return stack == BY_KEY ? boundary.key : boundary.name;
}

static void push(struct pairing *pairing, enum stack stack, uint32_t index)
{
    struct open_interval *open = pairing->open.items;
    uint64_t id = stack_id(open[index].begin, stack);
    uint32_t outer = map_get(&pairing->innermost[stack], id);
    open[index].links[stack].outer = outer;
    open[index].links[stack].inner = NO_ID;
    if (outer != NO_ID)
        open[outer].links[stack].inner = index;
    map_put(&pairing->innermost[stack], id, index);
}

static void unlink_from(struct pairing *pairing, enum stack stack, uint32_t index)
{
    struct open_interval *open = pairing->open.items;
    uint32_t outer = open[index].links[stack].outer, inner = open[index].links[stack].inner;
    uint64_t id = stack_id(open[index].begin, stack);
    if (outer != NO_ID)
        open[outer].links[stack].inner = inner;
    if (inner != NO_ID)
        open[inner].links[stack].outer = outer;
    else if (outer != NO_ID)
        map_put(&pairing->innermost[stack], id, outer);
    else
        map_remove(&pairing->innermost[stack], id);
}

/* The innermost interval of an end's stack, or NO_ID. Some writers put out a begin and its end
 * together when the scope closes, so a parent that begins with its child comes after it. */
static uint32_t find_begin(const struct pairing *pairing, enum stack stack, struct boundary end)
{
    const struct open_interval *open = pairing->open.items;
    uint32_t innermost = map_get(&pairing->innermost[stack], stack_id(end, stack));
    uint32_t at = innermost;
    for (int tries = 0; at != NO_ID && tries < TIE_LIMIT; tries++) {
        if (open[at].begin.time != open[innermost].begin.time)
            break;
        if (open[at].begin.offset <= end.offset)
            return at;
        at = open[at].links[stack].outer;
    }
    return innermost;
}

/* ---- Begins and ends ---- */

static bool begin(struct pairing *pairing, uint32_t kind, struct boundary boundary,
                  struct text detail)
{
    if (pairing->open_count >= DEPTH_LIMIT) {
        struct error cause;
        fail(&cause,
             "thread %s has more than %s intervals open at once, which is layup's limit; "
             "check that its begins have ends",
             pairing->about.id, format_count(DEPTH_LIMIT).text);
        sink_stop_in_file(pairing->sink, cause);
        return true;
    }
    if (!pairing->unused.count) {
        ARRAY_PUSH(&pairing->open, (struct open_interval){0});
        ARRAY_PUSH(&pairing->unused, (uint32_t)pairing->open.count - 1);
    }
    uint32_t index = pairing->unused.items[--pairing->unused.count];
    struct open_interval *interval = &pairing->open.items[index];
    interval->kind = kind;
    interval->begin = boundary;
    interval->depth = pairing->open_count++;
    buffer_clear(&interval->detail);
    if (detail.size)
        buffer_add_text(&interval->detail, detail);
    push(pairing, BY_KEY, index);
    if (boundary.name)
        push(pairing, BY_NAME, index);

    if (pairing->about.is_lanes) {
        uint32_t outer = boundary.name ? interval->links[BY_KEY].outer : NO_ID;
        interval->depth = outer == NO_ID ? 0 : pairing->open.items[outer].depth + 1;
        interval->lane =
            outer == NO_ID ? take_lane(pairing, boundary.time) : pairing->open.items[outer].lane;
    }
    interval->progress = OPEN;
    return true;
}

static void finish(struct pairing *pairing, uint32_t index, int64_t time, struct text end_detail)
{
    struct open_interval *interval = &pairing->open.items[index];
    emit(pairing, interval, time, end_detail);
    if (interval->begin.name)
        unlink_from(pairing, BY_NAME, index);
    if (interval->progress == OPEN) {
        bool shares_lane = interval->begin.name && (interval->links[BY_KEY].outer != NO_ID ||
                                                    interval->links[BY_KEY].inner != NO_ID);
        if (pairing->about.is_lanes && !shares_lane)
            lanes_set_free_from(&pairing->lanes, interval->lane, time);
        unlink_from(pairing, BY_KEY, index);
        pairing->open_count--;
    } else {
        pairing->misnamed_count--;
    }
    interval->progress = UNUSED;
    ARRAY_PUSH(&pairing->unused, index);
}

static void finish_misnamed(struct pairing *pairing)
{
    for (uint32_t i = 0; pairing->misnamed_count; i++) {
        const struct open_interval *interval = &pairing->open.items[i];
        if (interval->progress == MISNAMED)
            finish(pairing, i, interval->end, buffer_text(&interval->end_detail));
    }
}

static void end_misnamed(struct pairing *pairing, uint32_t index, int64_t time, struct text detail)
{
    struct open_interval *interval = &pairing->open.items[index];
    interval->progress = MISNAMED;
    interval->end = time;
    buffer_clear(&interval->end_detail);
    if (detail.size)
        buffer_add_text(&interval->end_detail, detail);
    pairing->open_count--;
    pairing->misnamed_count++;
    unlink_from(pairing, BY_KEY, index);
    if (pairing->misnamed_count >= MISNAMED_LIMIT)
        finish_misnamed(pairing);
}

static bool end(struct pairing *pairing, struct boundary boundary, struct text detail)
{
    uint32_t index = find_begin(pairing, boundary.name ? BY_NAME : BY_KEY, boundary);
    if (index == NO_ID && !pairing->about.is_lanes) {
        uint32_t innermost = find_begin(pairing, BY_KEY, boundary);
        if (innermost != NO_ID) {
            end_misnamed(pairing, innermost, boundary.time, detail);
            return true;
        }
    }
    /* If the interval was misnamed, the end that had closed it is the one without a begin. */
    if (index == NO_ID || pairing->open.items[index].progress == MISNAMED)
        sink_warn(pairing->sink, AT_NOWHERE, 0, "dropped an end that had no begin");
    if (index != NO_ID)
        finish(pairing, index, boundary.time, detail);
    return true;
}

static void place_whole(struct pairing *pairing, const struct event *event, uint64_t length,
                        struct text detail)
{
    struct open_interval interval = {.kind = event->kind, .begin.time = event->time};
    int64_t end = event->time + (int64_t)length;
    interval.lane = take_lane(pairing, event->time);
    lanes_set_free_from(&pairing->lanes, interval.lane, end);
    emit(pairing, &interval, end, detail);
}

void pairing_add(struct pairing *pairing, const struct event *event, struct text payload)
{
    if (sink_stopped(pairing->sink) ||
        (pairing->thread == NO_ID && !start_thread(pairing, event->track)))
        return;
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    uint64_t role = cursor_varint(&cursor);
    struct boundary boundary = {.time = event->time, .key = cursor_varint(&cursor)};
    boundary.name = cursor_varint(&cursor);
    boundary.offset = cursor_varint(&cursor);
    struct text detail = cursor_bytes(&cursor, cursor_left(&cursor));

    if (role == UNPAIRED_BEGIN)
        begin(pairing, event->kind, boundary, detail);
    else if (role == UNPAIRED_END)
        end(pairing, boundary, detail);
    else
        place_whole(pairing, event, boundary.key, detail);
}

void pairing_move(struct pairing *pairing, struct sink *sink)
{
    pairing->sink = sink;
    if (pairing->thread != NO_ID)
        start_thread(pairing, pairing->thread);
}

void pairing_write_open(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->open.count && !sink_stopped(pairing->sink); i++) {
        struct open_interval interval = pairing->open.items[i];
        if (interval.progress == MISNAMED)
            emit(pairing, &interval, interval.end, buffer_text(&interval.end_detail));
        if (interval.progress != OPEN)
            continue;
        interval.kind = sink_flagged_kind(pairing->sink, interval.kind, KIND_UNFINISHED);
        emit(pairing, &interval, pairing->last_time, TEXT(""));
        sink_warn(pairing->sink, AT_NOWHERE, 0, "an interval never ended; it lasts to %s",
                  pairing->is_in_job ? "the job's last sign of life" : "the file's last timestamp");
    }
}

void pairing_end_thread(struct pairing *pairing)
{
    pairing_write_open(pairing);
    forget_thread(pairing);
}
