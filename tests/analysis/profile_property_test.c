/* Spreads, call trees, histograms and concurrency of random selections equal brute force. */
#include "support/random_trace.h"

#include "layup/analysis/calltree.h"
#include "layup/analysis/concurrency.h"
#include "layup/analysis/histogram.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/report.h"

#include <math.h>
#include <stdio.h>

enum { BIN_LIMIT = 4, STEPS_TRIED = 12 };

struct trial {
    struct model *model;
    struct analysis_request request;
    struct range window;
    bool rows[MODEL_THREAD_LIMIT], hidden[MODEL_STATES];
    uint32_t states[MODEL_STATES];         /* the trace's id for each of the model's */
    ARRAY(struct model_interval) selected; /* by thread and index */
};

static uint32_t state_of(const struct trial *trial, const struct model_interval *one)
{
    return trial->states[MODEL_STATE_OF(one->kind)];
}

/* NO_ID for one that is not shown. */
static uint32_t row_of(const struct trial *trial, const struct model_interval *one)
{
    uint32_t row = trace_row_of(trial->model->trace, trial->request.selection.view,
                                (uint32_t)one->thread, model_cpus[MODEL_CPU_OF(one->kind)]);
    return row != NO_ID && trial->rows[row] && !trial->hidden[state_of(trial, one)] ? row : NO_ID;
}

static struct range time_of(const struct model_interval *one)
{
    return (struct range){one->begin, one->end};
}

static int64_t exclusive_in(const struct trial *trial, const struct model_interval *one,
                            struct range bin)
{
    if (one->begin >= bin.from && one->end <= bin.to)
        return one->exclusive;
    const struct model_thread *thread = &trial->model->threads[one->thread];
    int64_t time = 0;
    for (size_t i = 0; i < thread->stretches.count; i++) {
        const struct model_stretch *stretch = &thread->stretches.items[i];
        if (stretch->innermost && stretch->innermost->serial == one->serial)
            time += overlap_of(stretch->time, bin);
    }
    return time;
}

static struct range bin_of(const struct trial *trial, size_t bin, size_t bins)
{
    return (struct range){range_edge(trial->window, bin, bins),
                          range_edge(trial->window, bin + 1, bins)};
}

/* ---- min, max, mean and percentiles ---- */

static const char *const statistics[] = {"min", "p50", "p90", "p99", "max", "mean"};
typedef ARRAY(int64_t) time_list;

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void check_figures(time_list *times, struct table *const *tables, size_t row, size_t column)
{
    static const int64_t percents[] = {0, 50, 90, 99, 100};
    int64_t count = (int64_t)times->count, sum = 0;
    ARRAY_SORT(times, compare_times);
    for (size_t i = 0; i < times->count; i++)
        sum += times->items[i];
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        const struct value *value = table_at(tables[i], row, column);
        assert_int_equal(value->type, count ? VALUE_TIME : VALUE_NONE);
        if (count && i < COUNT_OF(percents))
            assert_int_equal(value->integer,
                             times->items[MAX((count * percents[i] + 99) / 100, 1) - 1]);
        else if (count)
            assert_int_equal(value->integer, (sum + count / 2) / count);
    }
}

static bool is_in_column(const struct trial *trial, const struct model_interval *one,
                         const char *dimension, const char *label)
{
    const struct trace *trace = trial->model->trace;
    if (strcmp(dimension, "type") == 0)
        return strcmp(label, model_states[MODEL_STATE_OF(one->kind)]) == 0;
    return strcmp(dimension, "all") == 0 ||
           strcmp(label, trace->ranks[trace->threads[one->thread].rank].label) == 0;
}

static void check_spreads(const struct trial *trial, bool is_binned, const char *dimension,
                          bool is_exclusive)
{
    struct table *tables[COUNT_OF(statistics)];
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        char spec[64];
        snprintf(spec, sizeof spec, "%s/%s/%s(%s)", is_binned ? "bin" : "all", dimension,
                 statistics[i], is_exclusive ? "duration" : "inclusive");
        struct error err;
        require_ok(pivot_compute(&trial->request, &(const char *){spec}, 1, &tables[i], &err),
                   &err);
    }
    size_t bins = tables[0]->row_count, columns = tables[0]->column_count;
    for (size_t cell = 0; cell < bins * columns; cell++) {
        size_t row = cell / columns, column = cell % columns;
        struct range bin = bin_of(trial, row, bins);
        time_list times = {0};
        for (size_t i = 0; i < trial->selected.count; i++) {
            const struct model_interval *one = &trial->selected.items[i];
            if (model_in_window(trial->model, one, bin) &&
                (one->begin < bin.to || row + 1 == bins) &&
                !(is_binned && MODEL_STATE_OF(one->kind) == MODEL_RUNNING) &&
                is_in_column(trial, one, dimension, tables[0]->columns[column].text))
                ARRAY_PUSH(&times, is_exclusive ? exclusive_in(trial, one, bin)
                                                : overlap_of(time_of(one), bin));
        }
        check_figures(&times, tables, row, column);
        free(times.items);
    }
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        table_free(tables[i]);
}

/* ---- Call trees ---- */

/* For each selected interval, the index of the one begun last that wholly contains it. */
static uint32_t *find_parents(const struct trial *trial)
{
    const struct model_interval *calls = trial->selected.items;
    uint32_t *parents = xcalloc(trial->selected.count, sizeof *parents);
    require(parents);
    for (uint32_t i = 0; i < trial->selected.count; i++) {
        parents[i] = NO_ID;
        for (uint32_t j = i; parents[i] == NO_ID && j-- > 0 && calls[j].thread == calls[i].thread;)
            if (calls[j].end >= calls[i].end && calls[j].end > calls[i].begin)
                parents[i] = j;
    }
    return parents;
}

static uint32_t child_of(const struct map *children, uint32_t parent, uint32_t state)
{
    uint32_t child = map_get(children, (uint64_t)parent << 32 | state);
    require(child != NO_ID);
    return child;
}

static void take_off(const struct trial *trial, const struct model_interval *one, bool is_outermost,
                     struct call_node *node)
{
    node->inclusive -= is_outermost ? overlap_of(time_of(one), trial->window) : 0;
    node->exclusive -= exclusive_in(trial, one, trial->window);
    node->count -= one->begin >= trial->window.from;
}

/* Each call is taken off its nodes, which must leave nothing. */
static void check_calltree(const struct trial *trial, const uint32_t *parents, int callee)
{
    struct analysis_request request = trial->request;
    request.state = callee < 0 ? NULL : model_states[callee];
    struct calltree tree;
    struct error err;
    require_ok(calltree_compute(&request, 0, &tree, &err), &err);
    struct call_node *nodes = tree.nodes.items;
    struct map children = {0};
    for (uint32_t i = 0; i < tree.nodes.count; i++)
        map_put(&children, (uint64_t)nodes[i].parent << 32 | nodes[i].state, i);

    const struct model_interval *calls = trial->selected.items;
    uint32_t *places = xcalloc(trial->selected.count, sizeof *places);
    require(places);
    for (uint32_t i = 0; i < trial->selected.count; i++) {
        if (callee < 0) {
            places[i] = child_of(&children, parents[i] == NO_ID ? NO_ID : places[parents[i]],
                                 state_of(trial, &calls[i]));
            take_off(trial, &calls[i], true, &nodes[places[i]]);
        } else if (MODEL_STATE_OF(calls[i].kind) == callee) {
            uint32_t outermost = i;
            for (uint32_t frame = i; frame != NO_ID; frame = parents[frame])
                outermost = MODEL_STATE_OF(calls[frame].kind) == callee ? frame : outermost;
            for (uint32_t frame = outermost, node = NO_ID; frame != NO_ID; frame = parents[frame]) {
                node = child_of(&children, node, state_of(trial, &calls[frame]));
                take_off(trial, &calls[i], outermost == i, &nodes[node]);
            }
        }
    }
    for (size_t i = 0; i < tree.nodes.count; i++)
        assert_true(nodes[i].inclusive == 0 && nodes[i].exclusive == 0 && nodes[i].count == 0);
    free(places);
    map_free(&children);
    calltree_free(&tree);
}

static void check_lumps_lose_no_time(const struct trial *trial, size_t limit)
{
    struct calltree tree;
    struct error err;
    require_ok(calltree_compute(&trial->request, limit, &tree, &err), &err);
    int64_t wanted = 0, exclusive = 0, total = 0;
    for (size_t i = 0; i < trial->selected.count; i++)
        wanted += exclusive_in(trial, &trial->selected.items[i], trial->window);
    for (size_t i = 0; i < tree.nodes.count; i++) {
        exclusive += tree.nodes.items[i].exclusive;
        total += tree.nodes.items[i].depth == 0 ? tree.nodes.items[i].total : 0;
    }
    assert_in_range(tree.nodes.count, 0, 2 * limit + 1);
    assert_int_equal(exclusive, wanted);
    assert_int_equal(total, wanted);
    calltree_free(&tree);
}

/* ---- Histograms ---- */

static int compare_instances(const void *left, const void *right)
{
    const struct model_interval *a = left, *b = right;
    if (a->begin != b->begin)
        return COMPARE(a->begin, b->begin);
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(b->end, a->end);
}

/* Gives its count. */
static size_t check_bucket(const struct trial *trial, const struct analysis_request *request,
                           int state, const struct table *table, size_t row)
{
    const struct value *values = table_at(table, row, 0); /* count, share, time, from, to */
    ARRAY(struct model_interval) found = {0};
    int64_t time = 0;
    for (size_t i = 0; i < trial->selected.count; i++) {
        const struct model_interval *one = &trial->selected.items[i];
        int64_t length = one->end - one->begin;
        if (MODEL_STATE_OF(one->kind) == state && one->begin >= trial->window.from &&
            length >= values[3].integer && length < values[4].integer) {
            ARRAY_PUSH(&found, *one);
            time += length;
        }
    }
    assert_int_equal(values[0].integer, found.count);
    assert_int_equal(values[2].integer, time);
    ARRAY_SORT(&found, compare_instances);
    enum direction direction = row % 2 ? FORWARD : BACKWARD;
    struct hit hit = {0};
    for (size_t i = 0; i <= MIN(found.count, STEPS_TRIED); i++) {
        struct error err;
        require_ok(histogram_next(request, table, row, direction, &hit, &err), &err);
        assert_int_equal(hit.is_found, i < found.count);
        if (i == found.count)
            break;
        const struct model_interval *one =
            &found.items[direction == FORWARD ? i : found.count - 1 - i];
        assert_true(hit.thread == (uint32_t)one->thread && hit.interval.begin == one->begin &&
                    hit.interval.end == one->end);
    }
    free(found.items);
    return found.count;
}

static void check_histogram(const struct trial *trial, int state)
{
    struct analysis_request request = trial->request;
    request.state = model_states[state];
    table_list tables = {0};
    struct error err;
    require_ok(report_compute(report_named("histogram"), &request, &tables, &err), &err);
    size_t listed = 0, wanted = 0;
    for (size_t row = 0; row < tables.items[0]->row_count; row++)
        listed += check_bucket(trial, &request, state, tables.items[0], row);
    for (size_t i = 0; i < trial->selected.count; i++)
        wanted += MODEL_STATE_OF(trial->selected.items[i].kind) == state &&
                  trial->selected.items[i].begin >= trial->window.from;
    assert_int_equal(listed, wanted);
    table_list_free(&tables);
}

/* ---- Concurrency ---- */

static int compare_begins(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return COMPARE(a->from, b->from);
}

static void add_row_busy(const struct trial *trial, uint32_t row, size_t bins, int64_t *busy)
{
    ARRAY(struct range) times = {0};
    for (size_t t = 0; t < trial->model->thread_count; t++) {
        for (size_t i = 0; i < trial->model->threads[t].stretches.count; i++) {
            const struct model_stretch *stretch = &trial->model->threads[t].stretches.items[i];
            if (stretch->innermost && row_of(trial, stretch->innermost) == row)
                ARRAY_PUSH(&times, stretch->time);
        }
    }
    ARRAY_SORT(&times, compare_begins);
    int64_t reached = 0;
    for (size_t i = 0; i < times.count; i++) {
        struct range fresh = {MAX(times.items[i].from, reached), times.items[i].to};
        for (size_t bin = 0; bin < bins; bin++)
            busy[bin] += overlap_of(fresh, bin_of(trial, bin, bins));
        reached = MAX(reached, fresh.to);
    }
    free(times.items);
}

static void check_concurrency(const struct trial *trial)
{
    size_t bins = trial->request.bins;
    int64_t wanted[BIN_LIMIT] = {0};
    double busy[BIN_LIMIT];
    struct error err;
    require_ok(concurrency_compute(&trial->request, NULL, bins, busy, &err), &err);
    for (uint32_t row = 0; row < MODEL_THREAD_LIMIT; row++)
        add_row_busy(trial, row, bins, wanted);
    for (size_t bin = 0; bin < bins; bin++) {
        int64_t length = MAX(range_length(bin_of(trial, bin, bins)), 1);
        assert_true(fabs(busy[bin] - (double)wanted[bin] / (double)length) < 1e-12);
    }
}

/* ---- Trials ---- */

static void select_at_random(struct trial *trial, enum view view)
{
    struct model *model = trial->model;
    uint64_t *seed = &model->seed;
    trial->window = model_random_window(model);
    bool filters = random_below(seed, 2);
    for (size_t i = 0; i < MODEL_THREAD_LIMIT; i++)
        trial->rows[i] = !filters || random_below(seed, 4) > 0;
    for (size_t i = 0; i < MODEL_STATES; i++) {
        trial->hidden[i] = filters && random_below(seed, 5) == 0;
        trial->states[i] = trace_find_state(model->trace, model_states[i]);
    }
    trial->request = (struct analysis_request){
        .store = model->store,
        .selection = {trial->window, model->trace->rows[view].count ? view : VIEW_RANK, trial->rows,
                      trial->hidden},
        .jobs = 1 + (unsigned)random_below(seed, 3),
        .bins = 1 + random_below(seed, BIN_LIMIT)};
    for (size_t t = 0; t < model->thread_count; t++) {
        for (size_t i = 0; i < model->threads[t].intervals.count; i++) {
            const struct model_interval *one = &model->threads[t].intervals.items[i];
            if (model_in_window(model, one, trial->window) && row_of(trial, one) != NO_ID)
                ARRAY_PUSH(&trial->selected, *one);
        }
    }
}

static void check_selection(struct model *model, enum view view)
{
    static const char *const dimensions[] = {"all", "type", "rank"};
    struct trial trial = {.model = model};
    select_at_random(&trial, view);
    uint64_t *seed = &model->seed;
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        bool is_binned = random_below(seed, 2);
        check_spreads(&trial, is_binned, dimensions[i], random_below(seed, 3) > 0);
    }
    uint32_t *parents = find_parents(&trial);
    check_calltree(&trial, parents, -1);
    check_calltree(&trial, parents, (int)random_below(seed, MODEL_STATES));
    check_lumps_lose_no_time(&trial, 1 + random_below(seed, 20));
    check_histogram(&trial, (int)random_below(seed, MODEL_STATES));
    check_concurrency(&trial);
    free(parents);
    free(trial.selected.items);
}

static void profiles_equal_brute_force(void **state)
{
    static const size_t sizes[] = {2, 3, 10, 20, 40, 80, 300, 2500, 5000, 20000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct model *model = model_new(7 + i, sizes[i]);
        for (size_t window = 0; window < (size_t)VIEW_COUNT * 2; window++)
            check_selection(model, window % VIEW_COUNT);
        model_free(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(profiles_equal_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
