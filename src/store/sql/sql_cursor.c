#include "sql_cursor.h"

#include "layup/trace/shown_rows.h"

enum { BATCH_SIZE = 8192 };

/* ---- Tracks and kinds ---- */

uint32_t thread_of_interval(const struct trace *trace, int64_t id)
{
    size_t low = 0, high = trace->thread_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if ((int64_t)trace->threads[middle].first_interval_id <= id)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

/* Threads with intervals are in order of rank and of id, so a join need not try them all. */
static void choose_tracks(struct sql_cursor *cursor)
{
    const struct trace *trace = cursor->query->trace;
    const struct bounds *ids = &cursor->conditions.bounds[COLUMN_ID];
    const struct bounds *ranks = &cursor->conditions.bounds[COLUMN_RANK];
    cursor->track = 0;
    if (cursor->table != INTERVALS) {
        cursor->end_track =
            (uint32_t)(cursor->table == COUNTERS ? trace->counter_count : trace->all_thread_count);
        return;
    }
    cursor->track = thread_of_interval(trace, ids->least);
    cursor->end_track = trace->thread_count ? thread_of_interval(trace, ids->most) + 1 : 0;
    uint32_t only = ranks->least == ranks->most ? trace_find_rank(trace, ranks->least) : NO_ID;
    if (only != NO_ID) {
        const struct rank *rank = &trace->ranks[only];
        cursor->track = MAX(cursor->track, rank->first_thread);
        cursor->end_track = MIN(cursor->end_track, rank->first_thread + rank->thread_count);
    }
}

struct owner sql_cursor_owner(const struct sql_cursor *cursor)
{
    const struct trace *trace = cursor->query->trace;
    uint32_t thread = cursor->track, rank = NO_ID;
    if (cursor->table == COUNTERS) {
        thread = trace->counters[cursor->track].thread;
        rank = trace->counters[cursor->track].rank;
    }
    if (thread != NO_ID)
        return (struct owner){trace->threads[thread].node, trace->threads[thread].rank, thread};
    return (struct owner){rank == NO_ID ? NO_ID : trace->ranks[rank].node, rank, NO_ID};
}

static bool wants_track(const struct sql_cursor *cursor)
{
    const struct trace *trace = cursor->query->trace;
    const struct sql_scope *scope = &cursor->query->scope;
    const struct conditions *conditions = &cursor->conditions;
    struct owner owner = sql_cursor_owner(cursor);
    int64_t number;
    if (owner.rank != NO_ID &&
        !conditions_allow_number(conditions, COLUMN_RANK, trace->ranks[owner.rank].number))
        return false;
    if (owner.thread != NO_ID &&
        parse_integer(text_of(trace->threads[owner.thread].label), &number) &&
        !conditions_allow_number(conditions, COLUMN_THREAD, number))
        return false;
    if (owner.node != NO_ID &&
        !conditions_allow_name(conditions, COLUMN_NODE, trace->nodes[owner.node].label))
        return false;
    if (cursor->table != COUNTERS)
        return rows_show_thread(trace, scope->view, scope->rows, cursor->track);
    return conditions_allow_name(conditions, COLUMN_COUNTER, trace->counters[cursor->track].name) &&
           rows_show_counter(trace, scope->view, scope->rows, cursor->track);
}

/* A join asks for the same kinds again and again, and there may be millions. */
static void choose_kinds(struct sql_cursor *cursor)
{
    const struct trace *trace = cursor->query->trace;
    const struct conditions *conditions = &cursor->conditions;
    const bool *hidden = cursor->table == ARROWS ? NULL : cursor->query->scope.hidden_states;
    struct text about = buffer_text(&conditions->about_kinds);
    cursor->has_kinds = hidden || about.size > 0;
    if (!cursor->has_kinds ||
        (cursor->kinds && text_equal(about, buffer_text(&cursor->kinds_made_for))))
        return;
    if (!cursor->kinds)
        cursor->kinds = xcalloc(trace->kind_count, sizeof *cursor->kinds);
    for (size_t i = 0; i < trace->kind_count; i++) {
        const struct kind *kind = &trace->kinds[i];
        cursor->kinds[i] =
            !(hidden && hidden[kind->state]) &&
            conditions_allow_number(conditions, COLUMN_CPU, kind->cpu) &&
            conditions_allow_name(conditions, COLUMN_STATE, trace->states[kind->state].name) &&
            conditions_allow_name(conditions, COLUMN_CATEGORY, trace->categories[kind->category]);
    }
    buffer_clear(&cursor->kinds_made_for);
    buffer_add_text(&cursor->kinds_made_for, about);
}

/* ---- Intervals ---- */

static bool take_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct sql_cursor *cursor = context;
    const struct trace *trace = cursor->query->trace;
    const struct sql_scope *scope = &cursor->query->scope;
    ARRAY_RESERVE(&cursor->intervals, cursor->intervals.count + count);
    for (const struct interval *interval = intervals; count--; interval++) {
        if (interval->index > cursor->last_index)
            return false;
        if (interval->index < cursor->next_index)
            continue;
        cursor->next_index = interval->index + 1;
        cursor->rest.from = MAX(cursor->rest.from, interval->begin);
        if (scope->view != VIEW_NODE_CPU ||
            rows_show_cpu(trace, scope->view, scope->rows, cursor->track,
                          trace->kinds[interval->kind].cpu))
            cursor->intervals.items[cursor->intervals.count++] = *interval;
    }
    cursor->is_track_done = cursor->intervals.count < BATCH_SIZE;
    return cursor->is_track_done;
}

/* Turns the bounds on ids into bounds on the thread's indexes and times. */
static bool aim_at_ids(struct sql_cursor *cursor, struct error *err)
{
    const struct bounds *ids = &cursor->conditions.bounds[COLUMN_ID];
    int64_t first = (int64_t)cursor->query->trace->threads[cursor->track].first_interval_id;
    cursor->is_track_done = ids->most < first;
    if (cursor->is_track_done)
        return true;
    cursor->next_index = ids->least > first ? (uint64_t)(ids->least - first) : 0;
    cursor->last_index = (uint64_t)(ids->most - first);
    if (cursor->next_index == 0)
        return true;

    struct interval interval;
    bool found;
    if (!store_find(cursor->reader, cursor->track, cursor->next_index, FORWARD, NULL, &interval,
                    &found, err))
        return false;
    cursor->is_track_done = !found;
    if (found)
        cursor->rest.from = MAX(cursor->rest.from, interval.begin);
    if (found && ids->least == ids->most && interval.begin < cursor->rest.to)
        cursor->rest.to = MIN(cursor->rest.to, cursor->rest.from + 1);
    return true;
}

struct clipping {
    uint64_t index;
    int64_t *exclusive;
};

static bool take_exclusive(void *context, const struct interval *intervals, size_t count)
{
    const struct clipping *clipping = context;
    for (size_t i = 0; i < count; i++)
        if (intervals[i].index == clipping->index)
            *clipping->exclusive = intervals[i].exclusive;
    return intervals[count - 1].index < clipping->index;
}

bool sql_cursor_exclusive(struct sql_cursor *cursor, int64_t *exclusive, struct error *err)
{
    const struct interval *interval = &cursor->intervals.items[cursor->at];
    struct range window = cursor->query->scope.window;
    *exclusive = interval->exclusive;
    if (interval->begin >= window.from && interval->end <= window.to)
        return true;
    *exclusive = 0;
    window.from = MAX(window.from, interval->begin);
    struct scan scan = {cursor->track, window, NULL, .exclusive = EXCLUSIVE_IN_WINDOW};
    return store_scan(cursor->reader, &scan, take_exclusive,
                      &(struct clipping){interval->index, exclusive}, err);
}

/* ---- Instants, arrows and samples ---- */

static bool take_point(struct sql_cursor *cursor, struct point point)
{
    if (point.time > cursor->rest.from) {
        cursor->rest.from = point.time;
        cursor->points_taken = cursor->points_seen = 0;
    }
    point.order = cursor->points_seen++;
    if (point.order < cursor->points_taken)
        return true;
    cursor->points_taken++;
    if (point.kind != NO_ID && cursor->has_kinds && !cursor->kinds[point.kind])
        return true;
    ARRAY_PUSH(&cursor->points, point);
    cursor->is_track_done = cursor->points.count < BATCH_SIZE;
    return cursor->is_track_done;
}

static bool take_instant(void *context, const struct instant *instant)
{
    return take_point(
        context,
        (struct point){.time = instant->time, .kind = instant->kind, .detail = instant->detail});
}

static bool take_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    return at_head ||
           take_point(context, (struct point){
                                   .time = arrow->tail.time, .kind = arrow->kind, .arrow = *arrow});
}

static bool take_sample(void *context, int64_t time, double value)
{
    return take_point(context, (struct point){.time = time, .kind = NO_ID, .value = value});
}

/* ---- Batches ---- */

static bool take_batch(struct sql_cursor *cursor, struct error *err)
{
    struct store_reader *reader = cursor->reader;
    cursor->is_track_done = true;
    cursor->points_seen = 0;
    switch (cursor->table) {
    case INTERVALS: {
        struct scan scan = {cursor->track, cursor->rest, cursor->has_kinds ? cursor->kinds : NULL,
                            .exclusive = cursor->conditions.wants_exclusive ? EXCLUSIVE_WHOLE
                                                                            : EXCLUSIVE_UNWANTED};
        return store_scan(reader, &scan, take_intervals, cursor, err);
    }
    case INSTANTS:
        return store_instants(reader, cursor->track, cursor->rest, take_instant, cursor, err);
    case ARROWS:
        return store_arrows(reader, cursor->track, cursor->rest, take_arrow, cursor, err);
    case COUNTERS:
        return store_samples(reader, cursor->track, cursor->rest, take_sample, cursor, err);
    default:
        ARRAY_PUSH(&cursor->points, (struct point){.kind = NO_ID});
        return true;
    }
}

static bool enter_track(struct sql_cursor *cursor, struct error *err)
{
    cursor->rest = cursor->window;
    cursor->points_taken = 0;
    cursor->is_track_done = cursor->track >= cursor->end_track || !wants_track(cursor);
    return cursor->is_track_done || cursor->table != INTERVALS || aim_at_ids(cursor, err);
}

static bool find_rows(struct sql_cursor *cursor, struct error *err)
{
    cursor->at = cursor->intervals.count = cursor->points.count = 0;
    while (sql_cursor_is_done(cursor) && cursor->track < cursor->end_track) {
        if (is_cancelled(cursor->query->cancel))
            return fail_cancelled(err);
        cursor->track += cursor->is_track_done;
        if (!(cursor->is_track_done ? enter_track(cursor, err) : take_batch(cursor, err)))
            return false;
    }
    return true;
}

bool sql_cursor_start(struct sql_cursor *cursor, struct error *err)
{
    const struct query *query = cursor->query;
    if (!cursor->reader)
        cursor->reader = store_take_reader(query->store, query->cancel);
    choose_kinds(cursor);
    choose_tracks(cursor);
    cursor->window = query->scope.window;
    if (!conditions_narrow_window(&cursor->conditions, &cursor->window))
        cursor->end_track = 0;
    return enter_track(cursor, err) && find_rows(cursor, err);
}

bool sql_cursor_next(struct sql_cursor *cursor, struct error *err)
{
    cursor->at++;
    return !sql_cursor_is_done(cursor) || find_rows(cursor, err);
}

void sql_cursor_free(struct sql_cursor *cursor)
{
    store_give_back(cursor->reader);
    conditions_free(&cursor->conditions);
    free(cursor->kinds);
    buffer_free(&cursor->kinds_made_for);
    free(cursor->intervals.items);
    free(cursor->points.items);
}
