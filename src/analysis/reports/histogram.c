/* How long the instances of a state take, on a log scale. */
#include "analysis/core/in_view.h"
#include "layup/analysis/condition.h"
#include "layup/analysis/state_label.h"

#include "layup/analysis/histogram.h"
#include "layup/analysis/report.h"

#include <pthread.h>

enum { COLUMN_COUNT, COLUMN_SHARE, COLUMN_TIME, COLUMN_FROM, COLUMN_TO };
enum { BUCKET_LIMIT = 192, MOST_FINE_ROWS = 24, MANY_INSTANCES = 10 };

/* The intervals that a histogram is about: those of some kinds that begin in the window. */
struct subject {
    const struct analysis_request *request;
    const struct trace *trace;
    bool *kinds;
    uint32_t state; /* if there is just one */
    size_t state_count;
};

static bool is_instance(const struct subject *subject, uint32_t thread,
                        const struct interval *interval)
{
    const struct selection *selection = &subject->request->selection;
    return interval->begin >= selection->window.from &&
           selection_includes(subject->trace, selection, thread, interval->kind);
}

/* The inquiry's states, or if it names none this one, which may be NO_ID. The caller frees `kinds`.
 */
static void subject_start(struct subject *subject, const struct analysis_request *request,
                          uint32_t state)
{
    const struct trace *trace = store_trace(request->store);
    *subject = (struct subject){request, trace, xcalloc(trace->kind_count, sizeof(bool)), state, 1};
    bool *states =
        request->state ? states_matching(trace, request->state, &subject->state_count) : NULL;
    for (uint32_t kind = 0; kind < trace->kind_count; kind++) {
        uint32_t own = trace_state_of(trace, kind);
        subject->kinds[kind] = states ? states[own] : own == state;
        if (subject->kinds[kind])
            subject->state = subject->state_count == 1 ? own : NO_ID;
    }
    free(states);
}

/* ---- The state with the most time ---- */

struct contest {
    const struct analysis_request *request;
    uint32_t thread;
    struct state_time {
        int64_t exclusive, count;
    } * states;
};

static bool visit_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    struct contest *contest = context;
    const struct trace *trace = store_trace(contest->request->store);
    for (const struct bin_sums *sums = all_sums; sums < all_sums + count; sums++) {
        if (!selection_includes(trace, &contest->request->selection, contest->thread, sums->kind))
            continue;
        struct state_time *time = &contest->states[trace_state_of(trace, sums->kind)];
        time->exclusive = sum_add(time->exclusive, sums->exclusive);
        time->count += sums->count;
    }
    return true;
}

/* One or two instances make no histogram, however long they are. */
static bool is_more_telling(const struct state_time *a, const struct state_time *b)
{
    bool has_many = a->count >= MANY_INSTANCES;
    return has_many != (b->count >= MANY_INSTANCES) ? has_many : a->exclusive > b->exclusive;
}

/* Among those that have an instance; NO_ID if none has. */
static bool find_largest_state(const struct analysis_request *request, uint32_t *largest,
                               struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct state_time *states = xcalloc(trace->state_count, sizeof *states);
    struct contest contest = {request, 0, states};
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true;
    for (; ok && contest.thread < trace->thread_count; contest.thread++)
        if (thread_in_view(trace, &request->selection, contest.thread))
            ok = sums_where(request, reader, contest.thread, request->selection.window, 1,
                            WITHOUT_RUNNING, visit_bin_sums, &contest, err);
    *largest = NO_ID;
    for (uint32_t i = 0; i < trace->state_count; i++)
        if (states[i].count > 0 &&
            (*largest == NO_ID || is_more_telling(&states[i], &states[*largest])))
            *largest = i;
    store_give_back(reader);
    free(states);
    return ok;
}

/* ---- Buckets ---- */

struct bucket {
    int64_t count, time, shortest;
    uint32_t thread, state; /* of the longest */
    struct range longest;
};

struct histogram {
    struct subject subject;
    int64_t edges[BUCKET_LIMIT + 1];
    bool is_round[BUCKET_LIMIT + 1]; /* 1, 2 or 5 times a power of ten, or an end */
    size_t count;
    struct bucket buckets[BUCKET_LIMIT];
    pthread_mutex_t lock; /* of the buckets */
};

/* Ten to a decade, nearly evenly on a log scale. */
static void set_edges(struct histogram *histogram)
{
    static const int64_t tenths[] = {10, 12, 16, 20, 25, 32, 40, 50, 63, 80};
    size_t count = 0;
    for (int64_t decade = 1;; decade *= 10) {
        for (size_t i = 0; i < COUNT_OF(tenths); i++) {
            int64_t edge = scale_down(decade, tenths[i], 10);
            if (edge == histogram->edges[count])
                continue;
            histogram->edges[++count] = edge;
            histogram->is_round[count] = tenths[i] == 10 || tenths[i] == 20 || tenths[i] == 50;
        }
        if (decade > INT64_MAX / 10)
            break;
    }
    histogram->edges[++count] = INT64_MAX;
    histogram->is_round[0] = histogram->is_round[count] = true;
    histogram->count = count;
}

static size_t bucket_of(const struct histogram *histogram, int64_t length)
{
    size_t low = 0;
    for (size_t size = histogram->count; size > 1; size -= size / 2)
        low += histogram->edges[low + size / 2] <= length ? size / 2 : 0;
    return low;
}

static void bucket_add(struct bucket *bucket, const struct bucket *more)
{
    if (more->count == 0)
        return;
    int64_t longer = range_length(more->longest) - range_length(bucket->longest);
    if (bucket->count == 0 || longer > 0 || (longer == 0 && more->thread < bucket->thread)) {
        bucket->thread = more->thread;
        bucket->state = more->state;
        bucket->longest = more->longest;
    }
    bucket->shortest = bucket->count ? MIN(bucket->shortest, more->shortest) : more->shortest;
    bucket->count += more->count;
    bucket->time = sum_add(bucket->time, more->time);
}

struct counting {
    const struct histogram *histogram;
    uint32_t thread;
    struct bucket buckets[BUCKET_LIMIT];
};

static bool count_instances(void *context, const struct interval *intervals, size_t count)
{
    struct counting *counting = context;
    const struct subject *subject = &counting->histogram->subject;
    for (const struct interval *one = intervals; one < intervals + count; one++) {
        int64_t length = one->end - one->begin;
        if (is_instance(subject, counting->thread, one))
            bucket_add(&counting->buckets[bucket_of(counting->histogram, length)],
                       &(struct bucket){1,
                                        length,
                                        length,
                                        counting->thread,
                                        trace_state_of(subject->trace, one->kind),
                                        {one->begin, one->end}});
    }
    return true;
}

static bool count_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                         struct error *err)
{
    (void)worker;
    struct histogram *histogram = context;
    const struct selection *selection = &histogram->subject.request->selection;
    if (!thread_in_view(histogram->subject.trace, selection, (uint32_t)item))
        return true;
    struct counting counting = {.histogram = histogram, .thread = (uint32_t)item};
    struct scan scan = {counting.thread, selection->window, histogram->subject.kinds,
                        .exclusive = EXCLUSIVE_UNWANTED};
    bool ok =
        scan_where(histogram->subject.request, reader, &scan, count_instances, &counting, err);
    pthread_mutex_lock(&histogram->lock);
    for (size_t i = 0; i < histogram->count; i++)
        bucket_add(&histogram->buckets[i], &counting.buckets[i]);
    pthread_mutex_unlock(&histogram->lock);
    return ok;
}

/* Leaves three buckets to a decade. */
static void coarsen(struct histogram *histogram)
{
    size_t last = 0;
    for (size_t i = 1; i < histogram->count; i++) {
        if (histogram->is_round[i]) {
            histogram->edges[++last] = histogram->edges[i];
            histogram->buckets[last] = histogram->buckets[i];
        } else {
            bucket_add(&histogram->buckets[last], &histogram->buckets[i]);
        }
    }
    histogram->count = last + 1;
    histogram->edges[histogram->count] = INT64_MAX;
}

/* ---- The table ---- */

/* "2.5 ms" */
static const char *edge_text(struct arena *arena, int64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)ns;
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    return arena_printf(arena, "%.10g %s", value, units[unit]);
}

static void describe(struct table *table, const struct subject *subject, const struct bucket *all)
{
    const char *name = subject->state == NO_ID
                           ? subject->request->state
                           : state_label(subject->trace, subject->state, &table->arena);
    table_add_note(table, "%s: count %s, shortest %s, mean %s, longest %s.", name,
                   format_count((uint64_t)all->count).text, format_duration(all->shortest).text,
                   all->time == SUM_OVERFLOW ? "n/a" : format_duration(all->time / all->count).text,
                   format_duration(range_length(all->longest)).text);
    table_add_note(table, "Whole lengths of the instances that begin in the window.");
    if (!subject->request->state)
        table_add_note(table, "This state has the most time%s; --state chooses another.",
                       all->count >= MANY_INSTANCES ? " of those with many instances" : "");
}

static size_t rows_needed(const struct histogram *histogram, const struct bucket *all)
{
    return bucket_of(histogram, range_length(all->longest)) + 1 -
           bucket_of(histogram, all->shortest);
}

static bool add_table(struct histogram *histogram, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"count", "share", "time", "from", "to", NULL};
    const struct subject *subject = &histogram->subject;
    struct bucket all = {0};
    for (size_t i = 0; i < histogram->count; i++)
        bucket_add(&all, &histogram->buckets[i]);
    if (all.count == 0)
        return report_unavailable(tables, "histogram",
                                  subject->request->state
                                      ? "no shown interval of that state begins in the window"
                                      : "no shown interval begins in the window",
                                  err);
    if (rows_needed(histogram, &all) > MOST_FINE_ROWS)
        coarsen(histogram);

    struct table *table = report_table("histogram", rows_needed(histogram, &all), columns, err);
    if (!table)
        return false;
    table->digits = digits_to_show(subject->request, all.shortest);
    size_t first = bucket_of(histogram, all.shortest);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct bucket *bucket = &histogram->buckets[first + row];
        const int64_t *edges = &histogram->edges[first + row];
        struct arena *arena = &table->arena;
        const char *text =
            arena_printf(arena, "%s - %s", edge_text(arena, edges[0]), edge_text(arena, edges[1]));
        table->rows[row] =
            bucket->count ? (struct label){text, bucket->state, bucket->thread, bucket->longest}
                          : (struct label){text, NO_ID, NO_ID, {0, 0}};
        *table_at(table, row, COLUMN_COUNT) = count_value(bucket->count);
        *table_at(table, row, COLUMN_SHARE) = share_value((double)bucket->count, (double)all.count);
        *table_at(table, row, COLUMN_TIME) = time_value(bucket->time);
        *table_at(table, row, COLUMN_FROM) = time_value(edges[0]);
        *table_at(table, row, COLUMN_TO) = time_value(edges[1]);
    }
    describe(table, subject, &all);
    return table_list_add(tables, table);
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    struct histogram histogram = {.lock = PTHREAD_MUTEX_INITIALIZER};
    set_edges(&histogram);
    uint32_t state = NO_ID;
    bool ok = request->state || find_largest_state(request, &state, err);
    subject_start(&histogram.subject, request, state);
    ok = ok &&
         run_in_view(request, histogram.subject.trace->thread_count, count_thread, &histogram,
                     err) &&
         add_table(&histogram, tables, err);
    pthread_mutex_destroy(&histogram.lock);
    free(histogram.subject.kinds);
    return ok;
}

const struct report histogram_report = {"histogram", "how long a state's instances take", compute,
                                        .takes_condition = true};

/* ---- From a bucket to its instances ---- */

struct search {
    struct subject subject;
    struct range lengths;
    enum direction direction;
    uint32_t thread;
    struct hit start, best;
};

static int compare_hits(const struct hit *a, const struct hit *b)
{
    if (a->interval.begin != b->interval.begin)
        return COMPARE(a->interval.begin, b->interval.begin);
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(a->interval.index, b->interval.index);
}

static bool search_instances(void *context, const struct interval *intervals, size_t count)
{
    struct search *search = context;
    const struct hit *last = search->direction == FORWARD ? &search->best : &search->start;
    for (const struct interval *one = intervals; one < intervals + count; one++) {
        if (last->is_found && one->begin > last->interval.begin)
            return false;
        int64_t length = one->end - one->begin;
        struct hit hit = {true, search->thread, *one};
        if (length >= search->lengths.from && length < search->lengths.to &&
            is_instance(&search->subject, search->thread, one) &&
            (!search->start.is_found || compare_hits(&hit, &search->start) == search->direction) &&
            (!search->best.is_found || compare_hits(&search->best, &hit) == search->direction))
            search->best = hit;
    }
    return true;
}

bool histogram_next(const struct analysis_request *request, const struct table *table, size_t row,
                    enum direction direction, struct hit *hit, struct error *err)
{
    struct search search = {.direction = direction, .start = *hit};
    *hit = (struct hit){0};
    if (row >= table->row_count || table->column_count <= COLUMN_TO)
        return true;
    search.lengths = (struct range){table_at(table, row, COLUMN_FROM)->integer,
                                    table_at(table, row, COLUMN_TO)->integer};
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    subject_start(&search.subject, request, table->rows[row].state);
    bool ok = true;
    struct scan scan = {.window = request->selection.window, .kinds = search.subject.kinds};
    for (; ok && scan.thread < search.subject.trace->thread_count; scan.thread++) {
        search.thread = scan.thread;
        if (thread_in_view(search.subject.trace, &request->selection, scan.thread))
            ok = scan_where(request, reader, &scan, search_instances, &search, err);
    }
    /* The scan left its exclusive time out. */
    *hit = search.best;
    if (ok && hit->is_found)
        ok = store_find(reader, hit->thread, hit->interval.index, FORWARD, NULL, &hit->interval,
                        &hit->is_found, err);
    store_give_back(reader);
    free(search.subject.kinds);
    return ok;
}
