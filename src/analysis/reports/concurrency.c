/* How many rows are busy in each bin of the window. */
#include "analysis/core/in_view.h"

#include "layup/analysis/concurrency.h"
#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

static void fill(struct table *table, const struct analysis_request *request, const double *busy)
{
    struct range window = request->selection.window;
    size_t bins = table->row_count, rows = concurrency_most(request);
    double mean = 0;
    table->digits = digits_to_show(request, range_length(window) / (int64_t)bins);
    for (size_t bin = 0; bin < bins; bin++) {
        struct range time = {range_edge(window, bin, bins), range_edge(window, bin + 1, bins)};
        table->rows[bin].time = time;
        table->rows[bin].text =
            arena_copy(&table->arena, text_of(format_seconds(time.to, table->digits).text));
        *table_at(table, bin, 0) = (struct value){.type = VALUE_REAL, .real = busy[bin]};
        *table_at(table, bin, 1) = share_value(busy[bin], (double)rows);
        mean += busy[bin] * (double)range_length(time) / (double)range_length(window);
    }
    table_add_note(table, "On average %.2f of %s %s rows are busy.", mean, format_count(rows).text,
                   view_name(request->selection.view));
    table_add_note(table, "busy = the rows' time in any shown state / the bin's length. A bin is "
                          "labelled by its end.");
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"busy", "share", NULL};
    const struct trace *trace = store_trace(request->store);
    int64_t length = range_length(request->selection.window);
    if (trace->rows[request->selection.view].count == 0)
        return report_unavailable(tables, "concurrency", NO_CPUS_REASON, err);
    if (length <= 0)
        return report_unavailable(tables, "concurrency", "the window has no length", err);

    size_t bins = MIN(request->bins ? request->bins : DEFAULT_BINS, (size_t)length);
    struct table *table = report_table("concurrency", bins, columns, err);
    if (!table_list_add(tables, table))
        return false;
    double *busy = xcalloc(bins, sizeof *busy);
    const struct classes *classes = analysis_classes(request, err);
    bool ok = classes && concurrency_compute(request, classes, bins, busy, err);
    if (ok)
        fill(table, request, busy);
    free(busy);
    return ok;
}

const struct report concurrency_report = {"concurrency", "how many rows are busy over time",
                                          .compute = compute};
