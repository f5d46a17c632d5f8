/* Each thread's moves between cpus, and the cpus that threads compete for. */
#include "analysis/core/busy_time.h"

#include "layup/analysis/report.h"

/* A thread, or a row of node:cpu. */
struct usage {
    const struct analysis_request *request;
    const bool *has_cpu; /* for each kind */
    uint32_t id, thread;
    int32_t cpu;
    int64_t figures[2]; /* moves and time; or shared and busy time */
    struct range evidence;
};

static bool count_moves(void *context, const struct interval *intervals, size_t count)
{
    struct usage *usage = context;
    const struct trace *trace = store_trace(usage->request->store);
    const struct selection *selection = &usage->request->selection;
    for (const struct interval *one = intervals; one < intervals + count; one++) {
        int32_t cpu = trace->kinds[one->kind].cpu;
        if (cpu == NO_CPU)
            continue;
        bool is_new = one->begin >= selection->window.from;
        if (selection_includes(trace, selection, usage->thread, one->kind)) {
            bool moved = is_new && usage->cpu != NO_CPU && cpu != usage->cpu;
            if (moved && usage->figures[0]++ == 0)
                usage->evidence = (struct range){one->begin, one->end};
            usage->figures[1] += one->exclusive;
        }
        usage->cpu = is_new ? cpu : usage->cpu;
    }
    return true;
}

/* The window's first interval is a move if it left the cpu of the last one before the window. */
static bool find_earlier_cpu(struct usage *usage, struct store_reader *reader, struct error *err)
{
    uint64_t index;
    struct interval earlier;
    bool is_found = false;
    if (!store_index_at(reader, usage->thread, usage->request->selection.window.from, &index,
                        err) ||
        (index > 0 && !store_find(reader, usage->thread, index - 1, BACKWARD, usage->has_cpu,
                                  &earlier, &is_found, err)))
        return false;
    if (is_found)
        usage->cpu = store_trace(usage->request->store)->kinds[earlier.kind].cpu;
    return true;
}

static bool measure_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                           struct error *err)
{
    (void)worker;
    struct usage *usage = (struct usage *)context + item;
    struct scan scan = {usage->thread, usage->request->selection.window, NULL,
                        .exclusive = EXCLUSIVE_IN_WINDOW};
    return find_earlier_cpu(usage, reader, err) &&
           store_scan(reader, &scan, count_moves, usage, err);
}

static bool measure_cpu(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    (void)worker;
    struct usage *usage = (struct usage *)context + item;
    const struct trace *trace = store_trace(usage->request->store);
    const struct selection *selection = &usage->request->selection;
    const struct row *cpu = &trace->rows[VIEW_NODE_CPU].items[item];
    bool ok = true;
    int64_t sum = 0, most = 0;
    for (size_t i = 0; ok && i < cpu->thread_count; i++) {
        struct row one = {.cpu = cpu->cpu, .threads = &cpu->threads[i], .thread_count = 1};
        int64_t time = 0;
        if (row_in_view(selection, trace_row_of(trace, selection->view, *one.threads, cpu->cpu)))
            ok = row_busy_time(reader, trace, selection, &one, NULL, 1, &time, err);
        usage->thread = time > most ? *one.threads : usage->thread;
        most = MAX(most, time);
        sum = sum_add(sum, time);
    }
    usage->figures[0] = sum == SUM_OVERFLOW ? sum : sum - usage->figures[1];
    return ok;
}

static int compare_usage(const void *left, const void *right)
{
    const struct usage *a = left, *b = right;
    for (size_t i = 0; i < COUNT_OF(a->figures); i++)
        if (a->figures[i] != b->figures[i])
            return COMPARE(b->figures[i], a->figures[i]);
    return COMPARE(a->id, b->id);
}

static struct table *table_of(const struct analysis_request *request, struct usage *usages,
                              size_t count, bool of_cpus, struct error *err)
{
    const char *const columns[] = {of_cpus ? "overlap" : "moves", "busy", of_cpus ? NULL : "name",
                                   NULL};
    const struct trace *trace = store_trace(request->store);
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        if (usages[i].figures[0] > 0 || usages[i].figures[1] > 0)
            usages[listed++] = usages[i];
    qsort(usages, listed, sizeof *usages, compare_usage);
    struct table *table =
        report_table(of_cpus ? "migrations/cpus" : "migrations", listed, columns, err);
    if (!table)
        return NULL;
    table->digits = digits_to_show(request, range_length(request->selection.window));
    enum view view = of_cpus ? VIEW_NODE_CPU : VIEW_NODE_THREAD;
    for (size_t i = 0; i < listed; i++) {
        const struct usage *usage = &usages[i];
        uint32_t row = of_cpus ? usage->id : trace->threads[usage->id].row_in_node;
        table->rows[i] =
            (struct label){arena_copy(&table->arena, text_of(trace->rows[view].items[row].label)),
                           NO_ID, usage->thread, usage->evidence};
        *table_at(table, i, 0) =
            of_cpus ? time_value(usage->figures[0]) : count_value(usage->figures[0]);
        table_at(table, i, 0)->is_estimate = of_cpus && usage->figures[0] > 0;
        *table_at(table, i, 1) = time_value(usage->figures[1]);
        if (!of_cpus)
            *table_at(table, i, 2) = text_value(table, trace->rows[view].items[row].name);
    }
    table_add_note(
        table, "%s",
        of_cpus ? "overlap = the threads' time on a cpu - its busy time. It is an estimate, since "
                  "a cpu is known only at an interval's begin. Threads that are seen to take turns "
                  "have none."
                : "A move is an interval that begins on another cpu than the one before it.");
    return table;
}

static bool add_table(const struct analysis_request *request, bool of_cpus, table_list *tables,
                      struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    size_t count = of_cpus ? trace->rows[VIEW_NODE_CPU].count : trace->thread_count;
    struct usage *usages = xcalloc(count, sizeof *usages);
    bool *has_cpu = xcalloc(trace->kind_count, sizeof *has_cpu);
    int64_t *busy = of_cpus ? cpu_busy_times(request, 1, err) : NULL;
    bool ok = (busy || !of_cpus);
    for (size_t i = 0; ok && i < trace->kind_count; i++)
        has_cpu[i] = trace->kinds[i].cpu != NO_CPU;
    for (uint32_t i = 0; ok && i < count; i++)
        usages[i] = (struct usage){
            request, has_cpu, i, of_cpus ? NO_ID : i, NO_CPU, .figures = {0, busy ? busy[i] : 0}};
    ok = ok && run_in_view(request, count, of_cpus ? measure_cpu : measure_thread, usages, err) &&
         table_list_add(tables, table_of(request, usages, count, of_cpus, err));
    free(busy);
    free(has_cpu);
    free(usages);
    return ok;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    if (store_trace(request->store)->rows[VIEW_NODE_CPU].count == 0)
        return report_unavailable(tables, "migrations", NO_CPUS_REASON, err);
    return add_table(request, false, tables, err) && add_table(request, true, tables, err);
}

const struct report migrations_report = {
    "migrations", "threads' moves between cpus, and the cpus that they compete for", compute,
    .applies = applies_to_cpus};
