/* Device time for each host operator, input shape, module and source line. */
#include "analysis/device/operator_times.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

enum { OPERATOR_ROW_LIMIT = 10000 };

static struct table *table_of(const struct operator_times *times, enum grouping grouping,
                              struct error *err)
{
    static const char *const titles[] = {"ops", "ops/modules", "ops/lines", "ops/shapes"};
    static const char *const notes[] = {
        "Work belongs to the innermost operator around its launch, or without one to the innermost "
        "annotation. calls: those that launched work. TFLOP/s: of matrix products, with "
        "record_shapes=True.",
        "The innermost nn.Module around the launch. Backward work goes by its forward operator.",
        "The innermost Python function outside PyTorch, with the line on which it begins.",
        "Each operator, by the shapes of its inputs.",
    };
    bool has_rate = grouping == BY_OPERATOR || grouping == BY_SHAPE;
    const char *const columns[] = {
        "device", "share", "calls", "kernels", has_rate ? "TFLOP/s" : NULL, NULL};
    const struct operator_list *list = &times->lists[grouping];
    struct table *table =
        report_table(titles[grouping], MIN(list->items.count, OPERATOR_ROW_LIMIT), columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct operator_time *time = &list->items.items[i];
        table->rows[i] = time->longest;
        table->rows[i].text = arena_copy(&table->arena, text_of(time->name));
        struct value *cells = table_at(table, i, 0);
        cells[0] = time_value(time->device);
        cells[1] = share_value((double)time->device, (double)times->total);
        cells[2] = time->calls ? count_value(time->calls) : (struct value){0};
        cells[3] = count_value(time->kernels);
        if (has_rate && time->counted > 0)
            cells[4] = real_value(time->operations / (double)time->counted / 1000);
    }
    table_add_note(table, "%s", notes[grouping]);
    if (table->row_count < list->items.count)
        table_add_note(table, "%s rows with less device time are left out.",
                       format_count(list->items.count - table->row_count).text);
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    static const enum grouping order[] = {BY_OPERATOR, BY_SHAPE, BY_MODULE, BY_LINE};
    const struct classes *classes = analysis_classes(request, err);
    if (!classes)
        return false;
    struct devices devices;
    struct operator_times times;
    devices_find(&devices, request, classes);
    bool ok = operator_times_compute(&times, &devices, true, err);
    if (ok && times.lists[BY_OPERATOR].items.count == 0)
        ok = report_unavailable(tables, "ops", why_no_device_work(&devices), err);
    else
        for (size_t i = 0; ok && i < COUNT_OF(order); i++)
            if (i == 0 || times.lists[order[i]].has_owners)
                ok = table_list_add(tables, table_of(&times, order[i], err));
    operator_times_free(&times);
    devices_free(&devices);
    return ok;
}

const struct report ops_report = {"ops", "device time for each operator, shape, module and line",
                                  compute, .applies = applies_to_devices};
