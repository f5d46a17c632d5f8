/* Each kernel's host call, queue delay and device time, with the first call set apart. */
#include "analysis/device/kernel_times.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"
#include "layup/trace/attributes.h"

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
    static const char *const columns[] = {"device",    "host",  "queue", "1st device", "1st host",
                                          "1st queue", "calls", "total", "share",      NULL};
    struct table *table = start_table("kernels", columns, trace, times, err);
    if (!table)
        return NULL;
    double all = 0;
    for (size_t i = 0; i < times->kernels.count; i++)
        all += (double)times->kernels.items[i].first.device +
               (double)times->kernels.items[i].later.device;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct kernel *kernel = &times->kernels.items[i];
        int64_t total = sum_add(kernel->first.device, kernel->later.device);
        *table_at(table, i, 7) = time_value(total);
        *table_at(table, i, 8) = share_value((double)total, all);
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

static bool fill_launch(struct table *table, size_t row, struct text attributes)
{
    struct value *cells = table_at(table, row, 0);
    static const char *const shapes[] = {"grid", "block"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const char *text = "";
        for (struct text rest = attributes_find(attributes, shapes[i]), item;
             attributes_next_item(&rest, &item);)
            text = arena_printf(&table->arena, "%s%s%.*s", text, *text ? "x" : "", TEXT_ARGS(item));
        if (*text)
            cells[i] = text_value(table, text);
    }
    int64_t registers;
    double percent;
    if (parse_integer(attributes_find(attributes, "registers per thread"), &registers))
        cells[2] = count_value(registers);
    if (parse_real(attributes_find(attributes, "est. achieved occupancy %"), &percent))
        cells[3] = share_value(percent, 100);
    return cells[0].type != VALUE_NONE || cells[2].type != VALUE_NONE;
}

static bool add_launches(const struct analysis_request *request, const struct kernel_times *times,
                         table_list *tables, struct error *err)
{
    static const char *const columns[] = {"grid", "block", "registers", "occupancy", NULL};
    struct table *table =
        start_table("kernels/launch", columns, store_trace(request->store), times, err);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = table != NULL, has_any = false;
    for (size_t i = 0; ok && i < table->row_count; i++) {
        const struct kernel *kernel = &times->kernels.items[i];
        struct detail detail = {0};
        ok = !kernel->detail ||
             store_detail(reader, kernel->first_run.thread, kernel->detail, &detail, err);
        has_any |= ok && fill_launch(table, i, detail.attributes);
    }
    store_give_back(reader);
    if (!ok || !has_any) {
        table_free(table);
        return ok;
    }
    table_add_note(table, "Of each kernel's first call in the window. registers: for each thread. "
                          "occupancy: as the profiler estimates it.");
    return table_list_add(tables, table);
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
             table_list_add(tables, totals_table(trace, &times, err)) &&
             add_launches(request, &times, tables, err);
    kernel_times_free(&times);
    devices_free(&devices);
    return ok;
}

const struct report kernels_report = {"kernels",
                                      "each kernel's host call, queue delay and device time",
                                      compute, .applies = applies_to_devices};
