/* Each kernel's host call, queue delay and device time, with the first call set apart. */
#include "analysis/profile/kernel_times.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

enum { KERNEL_ROW_LIMIT = 100000, WARM_UP_NOTE_LIMIT = 3 };

static struct value mean_value(int64_t sum, int64_t count)
{
    return count > 0 && sum != SUM_OVERFLOW ? time_value(sum / count) : (struct value){0};
}

static void fill_means(struct value *cells, const struct call_sums *sums)
{
    cells[0] = mean_value(sums->device, sums->count);
    cells[1] = mean_value(sums->host, sums->launched);
    cells[2] = mean_value(sums->queue, sums->launched);
}

static struct table *start_table(const char *title, const char *const *columns,
                                 const struct trace *trace, const struct kernel_times *times,
                                 struct error *err)
{
    struct table *table =
        report_table(title, MIN(times->kernels.count, KERNEL_ROW_LIMIT), columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct kernel *kernel = &times->kernels.items[i];
        table->rows[i] = kernel->first_run;
        table->rows[i].text = arena_copy(&table->arena, text_of(trace->states[kernel->state].name));
    }
    if (table->row_count < times->kernels.count)
        table_add_note(table, "%s kernels with less device time are left out.",
                       format_count(times->kernels.count - table->row_count).text);
    return table;
}

static struct table *means_table(const struct trace *trace, const struct kernel_times *times,
                                 struct error *err)
{
    static const char *const columns[] = {"device",   "host",      "queue", "1st device",
                                          "1st host", "1st queue", "calls", NULL};
    struct table *table = start_table("kernels", columns, trace, times, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct kernel *kernel = &times->kernels.items[i];
        fill_means(table_at(table, i, 0), &kernel->later);
        fill_means(table_at(table, i, 3), &kernel->first);
        *table_at(table, i, 6) = count_value(kernel->first.count + kernel->later.count);
    }
    for (size_t i = 0; i < MIN(times->warm_ups.count, WARM_UP_NOTE_LIMIT); i++)
        table_add_note(table, "%s", warm_up_text(trace, &times->warm_ups.items[i], &table->arena));
    table_add_note(table, "Means for one call. 1st: each device's first call in the window, which "
                          "the other means leave out. host: the launch call. queue: from its end "
                          "to the kernel's begin. n/a: no later call, or no launch is recorded.");
    return table;
}

static struct table *totals_table(const struct trace *trace, const struct kernel_times *times,
                                  struct error *err)
{
    static const char *const columns[] = {"device", "host", "queue", "stall", "launched", NULL};
    struct table *table = start_table("kernels/totals", columns, trace, times, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct call_sums *first = &times->kernels.items[i].first;
        const struct call_sums *later = &times->kernels.items[i].later;
        struct value *cells = table_at(table, i, 0);
        table->rows[i].thread = NO_ID; /* so that it leads to the longest call */
        table->rows[i].time = (struct range){0};
        cells[0] = time_value(sum_add(first->device, later->device));
        cells[4] = count_value(first->launched + later->launched);
        if (cells[4].integer == 0)
            continue;
        cells[1] = time_value(sum_add(first->host, later->host));
        cells[2] = time_value(sum_add(first->queue, later->queue));
        cells[3] = time_value(sum_add(first->stall, later->stall));
    }
    table_add_note(table, "A long queue is healthy. stall: the part of it in which the stream was "
                          "free. launched: the calls whose launch is recorded. A launch of several "
                          "kernels, such as a graph's, is split evenly among them.");
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    const struct classes *classes = analysis_classes(request, err);
    struct devices devices = {0};
    struct kernel_times times = {0};
    if (classes)
        devices_find(&devices, request, classes);
    bool ok = classes && kernel_times_compute(&times, &devices, KERNELS_IN_FULL, err);
    if (ok && times.kernels.count == 0)
        ok = report_unavailable(tables, "kernels",
                                request->state && devices.all.count
                                    ? "no device work in the window matches --state"
                                    : why_no_device_work(&devices),
                                err);
    else if (ok)
        ok = table_list_add(tables, means_table(trace, &times, err)) &&
             table_list_add(tables, totals_table(trace, &times, err));
    kernel_times_free(&times);
    devices_free(&devices);
    return ok;
}

const struct report kernels_report = {
    "kernels", "each kernel's host call, queue delay and device time", compute};
