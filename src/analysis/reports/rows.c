/* For each row: how busy it was, and when it began and finished. */
#include "analysis/core/busy_time.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

struct row_work {
    const struct analysis_request *request;
    const struct row *row;
    const bool *labels;
    int64_t busy, tasks;
    struct range life, last; /* `last` is the interval that ends last, clipped */
    uint32_t last_thread, last_kind;
    bool has_intervals;
};

struct thread_scan {
    struct row_work *works; /* of all rows */
    uint32_t thread;
};

static bool visit_intervals(void *context, const struct interval *intervals, size_t count)
{
    const struct thread_scan *scan = context;
    const struct trace *trace = store_trace(scan->works->request->store);
    const struct selection *selection = &scan->works->request->selection;
    for (const struct interval *one = intervals; one < intervals + count; one++) {
        uint32_t row =
            trace_row_of(trace, selection->view, scan->thread, trace->kinds[one->kind].cpu);
        if (row == NO_ID || !selection_includes(trace, selection, scan->thread, one->kind))
            continue;
        struct row_work *work = &scan->works[row];
        struct range time = part_in_window(one, selection->window);
        if (!work->has_intervals || time.from < work->life.from)
            work->life.from = time.from;
        if (!work->has_intervals || time.to > work->life.to) {
            work->life.to = time.to;
            work->last = time;
            work->last_thread = scan->thread;
            work->last_kind = one->kind;
        }
        work->tasks += one->begin >= selection->window.from;
        work->has_intervals = true;
    }
    return true;
}

static bool scan_threads(struct row_work *works, const struct row *row, struct store_reader *reader,
                         struct error *err)
{
    const struct selection *selection = &works->request->selection;
    for (size_t i = 0; i < row->thread_count; i++) {
        struct scan scan = {.thread = row->threads[i], .window = selection->window};
        if (thread_is_shown(store_trace(works->request->store), selection, scan.thread) &&
            !store_scan(reader, &scan, visit_intervals, &(struct thread_scan){works, scan.thread},
                        err))
            return false;
    }
    return true;
}

static bool measure_row(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    (void)worker;
    struct row_work *work = (struct row_work *)context + item;
    const struct selection *selection = &work->request->selection;
    return !row_in_view(selection, item) ||
           (scan_threads(context, work->row, reader, err) &&
            row_busy_time(reader, store_trace(work->request->store), selection, work->row,
                          work->labels, 1, &work->busy, err));
}

/* Cpus share their threads, so each thread is read once for all of them. */
static bool measure_cpus(struct row_work *works, const struct analysis_request *request,
                         struct error *err)
{
    const struct rows *rows = store_trace(request->store)->rows;
    int64_t *busy = cpu_busy_times(request, 1, err);
    struct store_reader *reader = busy ? store_take_reader(request->store, request->cancel) : NULL;
    bool ok = reader != NULL;
    for (size_t i = 0; ok && i < rows[VIEW_RANK_THREAD].count; i++)
        ok = scan_threads(works, &rows[VIEW_RANK_THREAD].items[i], reader, err);
    for (size_t i = 0; ok && i < rows[VIEW_NODE_CPU].count; i++)
        works[i].busy = busy[i];
    store_give_back(reader);
    free(busy);
    return ok;
}

static struct table *table_of(const struct row_work *works, size_t count, struct error *err)
{
    static const char *const columns[] = {"busy", "tasks", "first begin", "last end",
                                          "skew", "name",  NULL};
    const struct trace *trace = store_trace(works->request->store);
    struct table *table = report_table("rows", count, columns, err);
    if (!table)
        return NULL;
    const struct row_work *first = works, *last = works;
    int64_t least_busy = INT64_MAX;
    for (const struct row_work *work = works; work < works + count; work++) {
        first = work->life.to < first->life.to ? work : first;
        last = work->life.to > last->life.to ? work : last;
        least_busy = MIN(least_busy, work->busy);
    }
    table->digits = digits_to_show(works->request, least_busy);
    for (size_t i = 0; i < count; i++) {
        const struct row_work *work = &works[i];
        table->rows[i] =
            (struct label){arena_copy(&table->arena, text_of(work->row->label)),
                           trace_state_of(trace, work->last_kind), work->last_thread, work->last};
        *table_at(table, i, 0) = time_value(work->busy);
        *table_at(table, i, 1) = count_value(work->tasks);
        *table_at(table, i, 2) = time_value(work->life.from);
        *table_at(table, i, 3) = time_value(work->life.to);
        *table_at(table, i, 4) = time_value(work->life.to - first->life.to);
        *table_at(table, i, 5) = text_value(table, work->row->name);
    }
    if (first != last && !thread_is_scheduled(trace, last->last_thread))
        table_add_note(table, "Finish skew is %s: %s ends first and %s last.",
                       format_duration(last->life.to - first->life.to).text, first->row->label,
                       last->row->label);
    table_add_note(table, "busy = the union of a row's intervals; skew = its last end - the "
                          "earliest row's. Times are clipped to the window.");
    if (source_has(&trace->sources[0], TRAIT_SM_CLOCKS))
        table_add_note(table, "clock64 is per SM: skew across SMs needs %%globaltimer.");
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct rows *rows = &store_trace(request->store)->rows[request->selection.view];
    if (rows->count == 0 && request->selection.view == VIEW_NODE_CPU)
        return report_unavailable(tables, "rows", NO_CPUS_REASON, err);
    const struct classes *classes = analysis_classes(request, err);
    if (!classes)
        return false;
    bool *labels = classes_select(classes, store_trace(request->store), CLASS_ANNOTATION);
    struct row_work *works = xcalloc(rows->count, sizeof *works);
    for (size_t i = 0; i < rows->count; i++)
        works[i] = (struct row_work){.request = request, .row = &rows->items[i], .labels = labels};
    bool ok = request->selection.view == VIEW_NODE_CPU
                  ? measure_cpus(works, request, err)
                  : run_in_view(request, rows->count, measure_row, works, err);
    size_t listed = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (works[i].has_intervals)
            works[listed++] = works[i];
    ok = ok &&
         (listed ? table_list_add(tables, table_of(works, listed, err))
                 : report_unavailable(tables, "rows", "no shown interval lies in the window", err));
    free(works);
    free(labels);
    return ok;
}

const struct report rows_report = {
    "rows", "each row's tasks, busy time, first begin, last end and finish skew",
    .compute = compute};
