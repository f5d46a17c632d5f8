#include "layup/analysis/pivot.h"
#include "analysis/core/in_view.h"

#include "pivot_scan.h"
#include "pivot_spread.h"
#include "pivot_sums.h"

#include "layup/base/buffer.h"

const char *const standard_tables[STANDARD_TABLE_COUNT] = {
    "Time Bin/node/sum(duration)",    "node:thread/type/sum(duration)",
    "type/node:thread/sum(duration)", "node/type/sum(duration)",
    "type/node/sum(duration)",        "node/cpu/sum(duration)",
};

bool pivot_check(const char *spec, struct error *err)
{
    struct pivot_spec parsed;
    return pivot_spec_parse(spec, &parsed, err);
}

static void free_tables(struct table **tables, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        table_free(tables[i]);
        tables[i] = NULL;
    }
}

/* ---- Stored tables ---- */

static bool title_fits(const char *title, const struct pivot_spec *wanted, bool any_measure)
{
    struct pivot_spec stored;
    struct error ignored;
    if (!pivot_spec_parse(title, &stored, &ignored))
        return false;
    if (any_measure) {
        stored.measure = wanted->measure;
        stored.statistic = wanted->statistic;
    }
    return strcmp(pivot_spec_title(&stored).text, pivot_spec_title(wanted).text) == 0;
}

static const struct table *find_stored(const struct trace *trace, const char *spec,
                                       struct error *err)
{
    struct pivot_spec wanted;
    if (!pivot_spec_parse(spec, &wanted, err))
        return NULL;
    for (size_t i = 0; i < trace->table_count; i++)
        if (title_fits(trace->tables[i]->title, &wanted, false))
            return trace->tables[i];
    for (size_t i = 0; i < trace->table_count && !wanted.names_measure; i++)
        if (title_fits(trace->tables[i]->title, &wanted, true))
            return trace->tables[i];

    struct buffer titles = {0};
    for (size_t i = 0; i < trace->table_count; i++)
        buffer_printf(&titles, "%s%s", i > 0 ? ", " : "", trace->tables[i]->title);
    error_set(err, ERROR_USAGE, "%s has no table %s, and no timeline to make it from; it has %s",
              trace->sources[0].path, spec, buffer_string(&titles));
    buffer_free(&titles);
    return NULL;
}

/* Those that `specs` name, or without any the first `count`. */
static bool copy_stored(const struct analysis_request *request, const char *const *specs,
                        size_t count, struct table **tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    for (size_t i = 0; i < count; i++) {
        const struct table *stored = specs ? find_stored(trace, specs[i], err) : trace->tables[i];
        tables[i] = stored ? table_copy(stored, err) : NULL;
        if (!tables[i]) {
            free_tables(tables, i);
            return false;
        }
        if (request->digits >= 0)
            tables[i]->digits = request->digits;
    }
    return true;
}

bool pivot_copy_stored(const struct analysis_request *request, struct table **tables,
                       struct error *err)
{
    return copy_stored(request, NULL, store_trace(request->store)->table_count, tables, err);
}

/* ---- Computed tables ---- */

static struct pivot_scope scope_of(const struct analysis_request *request)
{
    struct range window = request->selection.window;
    size_t most_bins = (size_t)MAX(range_length(window), 1);
    size_t bins = MIN(request->bins ? request->bins : DEFAULT_BINS, most_bins);
    return (struct pivot_scope){.trace = store_trace(request->store),
                                .window = window,
                                .bins = bins,
                                .digits = digits_to_show(request, (int64_t)(most_bins / bins))};
}

static bool add_to_grid(void *grid, uint32_t thread, size_t bin, const struct kind_sums *items,
                        size_t count, struct error *err)
{
    return pivot_grid_add(grid, thread, bin, items, count, err);
}

bool pivot_compute(const struct analysis_request *request, const char *const *specs, size_t count,
                   struct table **tables, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        tables[i] = NULL;
    if (trace_has_only_tables(store_trace(request->store)))
        return copy_stored(request, specs, count, tables, err);
    struct pivot_grid *grids = xcalloc(count, sizeof *grids);

    struct pivot_scope scope = scope_of(request);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct pivot_spec spec;
        ok = pivot_spec_parse(specs[i], &spec, err) &&
             pivot_grid_start(&grids[i], &spec, &scope, err);
    }
    ok = ok && pivot_gather_sums(request, &scope, grids, count, err);
    for (size_t i = 0; i < count; i++) {
        if (ok && pivot_needs_details(&grids[i].spec))
            ok = pivot_scan(request, &grids[i], add_to_grid, &grids[i], err);
        if (ok && grids[i].spec.statistic != STATISTIC_SUM)
            ok = pivot_gather_spread(request, &grids[i], err);
        tables[i] = ok ? pivot_grid_table(&grids[i], err) : NULL;
        ok = tables[i] != NULL;
        pivot_grid_free(&grids[i]);
    }
    if (!ok)
        free_tables(tables, count);
    pivot_scope_free(&scope);
    free(grids);
    return ok;
}
