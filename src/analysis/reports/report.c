#include "layup/analysis/report.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/context.h"

#include <stdio.h>

/* X(NAME) stands for NAME_report, in the order in which reports are listed. */
/* clang-format off */
#define REPORTS(X) \
    X(histogram) \
    X(calltree) \
    X(concurrency) \
    X(rows) \
    X(instances) \
    X(efficiency) \
    X(waits) \
    X(critical_path) \
    X(messages) \
    X(collectives) \
    X(steps) \
    X(counters) \
    X(device) \
    X(ops) \
    X(kernels) \
    X(copies) \
    X(memory) \
    X(migrations) \
    X(runqueue) \
    X(clocks) \
    X(rules) \
    X(what_if)
/* clang-format on */

#define DECLARE(name) extern const struct report name##_report;
#define ADDRESS(name) &name##_report,
REPORTS(DECLARE)
static const struct report *const reports[] = {REPORTS(ADDRESS)};

const struct report *report_at(size_t index)
{
    return index < COUNT_OF(reports) ? reports[index] : NULL;
}

const struct report *report_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (strcmp(reports[i]->name, name) == 0)
            return reports[i];
    return NULL;
}

bool applies_to_cpus(const struct trace *trace, unsigned classes)
{
    (void)classes;
    return trace->rows[VIEW_NODE_CPU].count > 0;
}

bool applies_to_devices(const struct trace *trace, unsigned classes)
{
    (void)classes;
    for (size_t i = 0; i < trace->thread_count; i++)
        if (*trace->threads[i].device)
            return true;
    return false;
}

/* The arrows of a GPU's trace are mostly launches. */
bool applies_to_messages(const struct trace *trace, unsigned classes)
{
    return trace->arrow_count && (classes & CLASS_MPI || !applies_to_devices(trace, classes));
}

bool applies_to_waits(const struct trace *trace, unsigned classes)
{
    return trace->rank_count > 1 && classes & CLASS_COMMUNICATION;
}

bool report_applies(const struct report *report, const struct analysis_request *request)
{
    struct error ignored; /* the report will meet it too */
    const struct classes *classes = report->applies ? analysis_classes(request, &ignored) : NULL;
    return !classes || report->applies(store_trace(request->store),
                                       classes->present | (request->step ? CLASS_STEP : 0));
}

bool report_compute(const struct report *report, const struct analysis_request *request,
                    table_list *tables, struct error *err)
{
    if (store_trace(request->store)->interval_count == 0)
        return report_unavailable(tables, report->name, "the file holds tables, and no timeline",
                                  err);
    char what[80];
    snprintf(what, sizeof what, "the report %s", report->name);
    if (!report->takes_condition && !refuse_condition(&request->selection, what, err))
        return false;
    size_t first = tables->count;
    bool ok = report->compute(request, tables, err);
    for (size_t i = first; request->digits >= 0 && i < tables->count; i++)
        tables->items[i]->digits = request->digits;
    return ok;
}

bool table_list_add(table_list *tables, struct table *table)
{
    if (!table)
        return false;
    ARRAY_PUSH(tables, table);
    return true;
}

void table_list_free(table_list *tables)
{
    for (size_t i = 0; i < tables->count; i++)
        table_free(tables->items[i]);
    free(tables->items);
    *tables = (table_list){0};
}

bool report_unavailable(table_list *tables, const char *title, const char *reason,
                        struct error *err)
{
    struct table *table = table_new(title, 0, 0, err);
    if (table)
        table_add_note(table, "n/a: %s", reason);
    return table_list_add(tables, table);
}

struct table *report_table(const char *title, size_t rows, const char *const *columns,
                           struct error *err)
{
    size_t count = 0;
    while (columns[count])
        count++;
    struct table *table = table_new(title, rows, count, err);
    for (size_t i = 0; table && i < count; i++)
        table->columns[i].text = columns[i];
    return table;
}
