#include "pivot_scan.h"

#include "analysis/core/in_view.h"
#include "layup/analysis/condition.h"
#include "layup/trace/attributes.h"

#include <pthread.h>

enum { BATCH = 256, ITEM_VALUES = 4 };

struct pass {
    const struct analysis_request *request;
    const struct pivot_grid *grid;
    uint32_t running; /* the state that Time Bin leaves out, or NO_ID */
    pivot_visitor *visit;
    void *context;
    pthread_mutex_t lock;
};

struct bin_scan {
    struct pass *pass;
    struct store_reader *reader;
    struct scan scan;
    size_t bin;
    bool is_last, has_failed;
    struct error *err;
    struct buffer name, value;
    struct arena values; /* of one batch */
};

/* Empty if the interval lacks it. */
static struct text value_of(struct bin_scan *at, const struct detail *detail, const char *name)
{
    bool is_found = *name && detail_find(detail, name, &at->name, &at->value);
    return is_found ? text_of(arena_copy(&at->values, buffer_text(&at->value))) : TEXT("");
}

/* Returns whether the interval counts. */
static bool add_details(struct bin_scan *at, const struct interval *interval,
                        struct kind_sums *item)
{
    const struct pivot_spec *spec = &at->pass->grid->spec;
    struct detail detail = {0};
    if (interval->detail &&
        !store_detail(at->reader, at->scan.thread, interval->detail, &detail, at->err))
        return !(at->has_failed = true);
    if (spec->measure == MEASURE_BYTES && (!item->count || !detail_bytes(&detail, &item->bytes)))
        return false;
    struct text *values = arena_allocate(&at->values, ITEM_VALUES, sizeof *values);
    for (size_t part = 0; part < 2; part++) {
        values[part] = value_of(at, &detail, spec->rows.attributes[part]);
        values[2 + part] = value_of(at, &detail, spec->columns.attributes[part]);
    }
    item->values = values;
    return true;
}

static bool make_item(struct bin_scan *at, const struct interval *interval, struct kind_sums *item)
{
    const struct pivot_grid *grid = at->pass->grid;
    const struct trace *trace = grid->rows.scope->trace;
    /* A bin that ends with the run is also given that instant, which belongs to the next. */
    if ((interval->begin == at->scan.window.to && !at->is_last) ||
        trace_state_of(trace, interval->kind) == at->pass->running ||
        !selection_includes(trace, &at->pass->request->selection, at->scan.thread, interval->kind))
        return false;
    *item = (struct kind_sums){.kind = interval->kind,
                               .exclusive = interval->exclusive,
                               .inclusive = range_length(part_in_window(interval, at->scan.window)),
                               .count = interval->begin >= at->scan.window.from};
    return !pivot_needs_details(&grid->spec) || add_details(at, interval, item);
}

static bool visit_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct bin_scan *at = context;
    struct pass *pass = at->pass;
    for (size_t next = 0; next < count && !at->has_failed;) {
        struct kind_sums items[BATCH];
        size_t found = 0;
        for (; next < count && found < BATCH && !at->has_failed; next++)
            found += make_item(at, &intervals[next], &items[found]);
        pthread_mutex_lock(&pass->lock);
        at->has_failed = at->has_failed || !pass->visit(pass->context, at->scan.thread, at->bin,
                                                        items, found, at->err);
        pthread_mutex_unlock(&pass->lock);
        arena_free(&at->values);
    }
    return !at->has_failed;
}

static bool scan_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    (void)worker;
    struct bin_scan at = {
        .pass = context, .reader = reader, .scan.thread = (uint32_t)item, .err = err};
    const struct pivot_grid *grid = at.pass->grid;
    const struct pivot_scope *scope = grid->rows.scope;
    if (!thread_in_view(scope->trace, &at.pass->request->selection, at.scan.thread))
        return true;
    if (grid->spec.measure == MEASURE_DURATION)
        at.scan.exclusive = EXCLUSIVE_IN_WINDOW;

    bool ok = true;
    for (size_t bins = MAX(grid->rows.bins, grid->columns.bins); ok && at.bin < bins; at.bin++) {
        at.scan.window = (struct range){range_edge(scope->window, at.bin, bins),
                                        range_edge(scope->window, at.bin + 1, bins)};
        at.is_last = at.bin + 1 == bins;
        ok = scan_where(at.pass->request, reader, &at.scan, visit_intervals, &at, err) &&
             !at.has_failed;
    }
    buffer_free(&at.name);
    buffer_free(&at.value);
    return ok;
}

bool pivot_scan(const struct analysis_request *request, const struct pivot_grid *grid,
                pivot_visitor *visit, void *context, struct error *err)
{
    const struct trace *trace = grid->rows.scope->trace;
    uint32_t running =
        pivot_has(&grid->spec, DIMENSION_BIN) ? trace_find_state(trace, "Running") : NO_ID;
    struct pass pass = {request, grid, running, visit, context, PTHREAD_MUTEX_INITIALIZER};
    bool ok = run_in_view(request, trace->thread_count, scan_thread, &pass, err);
    pthread_mutex_destroy(&pass.lock);
    return ok;
}
