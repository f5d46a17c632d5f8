/* The devices' copies: how many, how large and how fast. */
#include "analysis/device/copy_times.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

static struct table *table_of(const struct copy_times *times, struct error *err)
{
    static const char *const columns[] = {"time", "calls", "bytes", "GB/s", NULL};
    struct table *table = report_table("copies", times->items.count, columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct copy_time *copy = &times->items.items[i];
        table->rows[i] = copy->longest;
        table->rows[i].text = arena_copy(&table->arena, text_of(copy->name));
        struct value *cells = table_at(table, i, 0);
        cells[0] = time_value(copy->time);
        cells[1] = count_value(copy->calls);
        if (copy->measured == 0)
            continue;
        cells[2] = count_value(copy->bytes);
        cells[3] = real_value((double)copy->bytes / (double)copy->measured);
    }
    table_add_note(table, "Copies and fills, added up over the devices. GB/s: 10^9 bytes a second, "
                          "while they ran. n/a: no size is recorded.");
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct classes *classes = analysis_classes(request, err);
    if (!classes)
        return false;
    struct devices devices;
    struct copy_times times;
    devices_find(&devices, request, classes);
    bool ok = copy_times_compute(&times, &devices, devices.all.items, devices.all.count, err);
    if (ok && times.items.count)
        ok = table_list_add(tables, table_of(&times, err));
    else if (ok)
        ok = report_unavailable(tables, "copies",
                                devices.all.count ? "no copy is shown in the window"
                                                  : why_no_device_work(&devices),
                                err);
    copy_times_free(&times);
    devices_free(&devices);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    return classes & CLASS_MEMORY && applies_to_devices(trace, classes);
}

const struct report copies_report = {"copies", "the GPUs' copies, by direction and kind of memory",
                                     compute, .applies = applies};
