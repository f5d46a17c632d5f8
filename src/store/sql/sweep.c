#include "sweep.h"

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
static void choose_tracks(struct sweep *sweep)
{
    const struct trace *trace = sweep->query->trace;
    const struct bounds *ids = &sweep->conditions.bounds[COLUMN_ID];
    const struct bounds *ranks = &sweep->conditions.bounds[COLUMN_RANK];
    sweep->track = 0;
    if (sweep->table != INTERVALS) {
        sweep->end_track =
            (uint32_t)(sweep->table == COUNTERS ? trace->counter_count : trace->all_thread_count);
        return;
    }
    sweep->track = thread_of_interval(trace, ids->least);
    sweep->end_track = trace->thread_count ? thread_of_interval(trace, ids->most) + 1 : 0;
    uint32_t only = ranks->least == ranks->most ? trace_find_rank(trace, ranks->least) : NO_ID;
    if (only != NO_ID) {
        const struct rank *rank = &trace->ranks[only];
        sweep->track = MAX(sweep->track, rank->first_thread);
        sweep->end_track = MIN(sweep->end_track, rank->first_thread + rank->thread_count);
    }
}

struct owner sweep_owner(const struct sweep *sweep)
{
    const struct trace *trace = sweep->query->trace;
    uint32_t thread = sweep->track, rank = NO_ID;
    if (sweep->table == COUNTERS) {
        thread = trace->counters[sweep->track].thread;
        rank = trace->counters[sweep->track].rank;
    }
    if (thread != NO_ID)
        return (struct owner){trace->threads[thread].node, trace->threads[thread].rank, thread};
    return (struct owner){rank == NO_ID ? NO_ID : trace->ranks[rank].node, rank, NO_ID};
}

static bool wants_track(const struct sweep *sweep)
{
    const struct trace *trace = sweep->query->trace;
    const struct sql_scope *scope = &sweep->query->scope;
    const struct conditions *conditions = &sweep->conditions;
    struct owner owner = sweep_owner(sweep);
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
    if (sweep->table != COUNTERS)
        return rows_show_thread(trace, scope->view, scope->rows, sweep->track);
    return conditions_allow_name(conditions, COLUMN_COUNTER, trace->counters[sweep->track].name) &&
           rows_show_counter(trace, scope->view, scope->rows, sweep->track);
}

/* A join asks for the same kinds again and again, and there may be millions. */
static bool choose_kinds(struct sweep *sweep)
{
    const struct trace *trace = sweep->query->trace;
    const struct conditions *conditions = &sweep->conditions;
    const bool *hidden = sweep->table == ARROWS ? NULL : sweep->query->scope.hidden_states;
    struct text about = buffer_text(&conditions->about_kinds);
    sweep->has_kinds = hidden || about.size > 0;
    if (!sweep->has_kinds ||
        (sweep->kinds && text_equal(about, buffer_text(&sweep->kinds_made_for))))
        return true;
    if (!sweep->kinds && !(sweep->kinds = allocate(trace->kind_count, sizeof *sweep->kinds)))
        return false;
    for (size_t i = 0; i < trace->kind_count; i++) {
        const struct kind *kind = &trace->kinds[i];
        sweep->kinds[i] =
            !(hidden && hidden[kind->state]) &&
            conditions_allow_number(conditions, COLUMN_CPU, kind->cpu) &&
            conditions_allow_name(conditions, COLUMN_STATE, trace->states[kind->state].name) &&
            conditions_allow_name(conditions, COLUMN_CATEGORY, trace->categories[kind->category]);
    }
    buffer_clear(&sweep->kinds_made_for);
    buffer_add_text(&sweep->kinds_made_for, about);
    return !sweep->kinds_made_for.failed;
}

/* ---- Intervals ---- */

static bool take_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct sweep *sweep = context;
    const struct trace *trace = sweep->query->trace;
    const struct sql_scope *scope = &sweep->query->scope;
    sweep->lacks_memory = !ARRAY_RESERVE(&sweep->intervals, sweep->intervals.count + count);
    if (sweep->lacks_memory)
        return false;
    for (const struct interval *interval = intervals; count--; interval++) {
        if (interval->index > sweep->last_index)
            return false;
        if (interval->index < sweep->next_index)
            continue;
        sweep->next_index = interval->index + 1;
        sweep->rest.from = MAX(sweep->rest.from, interval->begin);
        if (scope->view != VIEW_NODE_CPU ||
            rows_show_cpu(trace, scope->view, scope->rows, sweep->track,
                          trace->kinds[interval->kind].cpu))
            sweep->intervals.items[sweep->intervals.count++] = *interval;
    }
    sweep->is_track_done = sweep->intervals.count < BATCH_SIZE;
    return sweep->is_track_done;
}

/* Turns the bounds on ids into bounds on the thread's indexes and times. */
static bool aim_at_ids(struct sweep *sweep, struct error *err)
{
    const struct bounds *ids = &sweep->conditions.bounds[COLUMN_ID];
    int64_t first = (int64_t)sweep->query->trace->threads[sweep->track].first_interval_id;
    sweep->is_track_done = ids->most < first;
    if (sweep->is_track_done)
        return true;
    sweep->next_index = ids->least > first ? (uint64_t)(ids->least - first) : 0;
    sweep->last_index = (uint64_t)(ids->most - first);
    if (sweep->next_index == 0)
        return true;

    struct interval interval;
    bool found;
    if (!store_find(sweep->reader, sweep->track, sweep->next_index, FORWARD, NULL, &interval,
                    &found, err))
        return false;
    sweep->is_track_done = !found;
    if (found)
        sweep->rest.from = MAX(sweep->rest.from, interval.begin);
    if (found && ids->least == ids->most && interval.begin < sweep->rest.to)
        sweep->rest.to = MIN(sweep->rest.to, sweep->rest.from + 1);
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

bool sweep_exclusive(struct sweep *sweep, int64_t *exclusive, struct error *err)
{
    const struct interval *interval = &sweep->intervals.items[sweep->at];
    struct range window = sweep->query->scope.window;
    *exclusive = interval->exclusive;
    if (interval->begin >= window.from && interval->end <= window.to)
        return true;
    *exclusive = 0;
    window.from = MAX(window.from, interval->begin);
    struct scan scan = {sweep->track, window, NULL, EXCLUSIVE_IN_WINDOW};
    return store_scan(sweep->reader, &scan, take_exclusive,
                      &(struct clipping){interval->index, exclusive}, err);
}

/* ---- Instants, arrows and samples ---- */

static bool take_point(struct sweep *sweep, struct point point)
{
    if (point.time > sweep->rest.from) {
        sweep->rest.from = point.time;
        sweep->points_taken = sweep->points_seen = 0;
    }
    point.order = sweep->points_seen++;
    if (point.order < sweep->points_taken)
        return true;
    sweep->points_taken++;
    if (point.kind != NO_ID && sweep->has_kinds && !sweep->kinds[point.kind])
        return true;
    sweep->lacks_memory = !ARRAY_PUSH(&sweep->points, point);
    sweep->is_track_done = sweep->points.count < BATCH_SIZE;
    return sweep->is_track_done && !sweep->lacks_memory;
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

static bool take_batch(struct sweep *sweep, struct error *err)
{
    struct store_reader *reader = sweep->reader;
    sweep->is_track_done = true;
    sweep->points_seen = 0;
    switch (sweep->table) {
    case INTERVALS: {
        struct scan scan = {sweep->track, sweep->rest, sweep->has_kinds ? sweep->kinds : NULL,
                            sweep->conditions.wants_exclusive ? EXCLUSIVE_WHOLE
                                                              : EXCLUSIVE_UNWANTED};
        return store_scan(reader, &scan, take_intervals, sweep, err);
    }
    case INSTANTS:
        return store_instants(reader, sweep->track, sweep->rest, take_instant, sweep, err);
    case ARROWS:
        return store_arrows(reader, sweep->track, sweep->rest, take_arrow, sweep, err);
    case COUNTERS:
        return store_samples(reader, sweep->track, sweep->rest, take_sample, sweep, err);
    default:
        return ARRAY_PUSH(&sweep->points, (struct point){.kind = NO_ID}) || fail_memory(err);
    }
}

static bool enter_track(struct sweep *sweep, struct error *err)
{
    sweep->rest = sweep->window;
    sweep->points_taken = 0;
    sweep->is_track_done = sweep->track >= sweep->end_track || !wants_track(sweep);
    return sweep->is_track_done || sweep->table != INTERVALS || aim_at_ids(sweep, err);
}

static bool find_rows(struct sweep *sweep, struct error *err)
{
    sweep->at = sweep->intervals.count = sweep->points.count = 0;
    while (sweep_is_done(sweep) && sweep->track < sweep->end_track) {
        if (is_cancelled(sweep->query->cancel))
            return fail_cancelled(err);
        sweep->track += sweep->is_track_done;
        if (!(sweep->is_track_done ? enter_track(sweep, err) : take_batch(sweep, err)))
            return false;
        if (sweep->lacks_memory)
            return fail_memory(err);
    }
    return true;
}

bool sweep_start(struct sweep *sweep, struct error *err)
{
    const struct query *query = sweep->query;
    if (!sweep->reader && !(sweep->reader = store_take_reader(query->store, query->cancel, err)))
        return false;
    if (!choose_kinds(sweep))
        return fail_memory(err);
    choose_tracks(sweep);
    sweep->window = query->scope.window;
    if (!conditions_narrow_window(&sweep->conditions, &sweep->window))
        sweep->end_track = 0;
    return enter_track(sweep, err) && find_rows(sweep, err);
}

bool sweep_next(struct sweep *sweep, struct error *err)
{
    sweep->at++;
    return !sweep_is_done(sweep) || find_rows(sweep, err);
}

void sweep_free(struct sweep *sweep)
{
    store_give_back(sweep->reader);
    conditions_free(&sweep->conditions);
    free(sweep->kinds);
    buffer_free(&sweep->kinds_made_for);
    free(sweep->intervals.items);
    free(sweep->points.items);
}
