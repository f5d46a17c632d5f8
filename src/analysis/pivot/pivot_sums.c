#include "pivot_sums.h"

#include "layup/analysis/condition.h"

#include "analysis/core/in_view.h"

#include <pthread.h>

/* A worker adds up one thread's sums of one bin by kind, then hands them to the grids. */
struct gatherer {
    struct pass *pass;
    uint32_t *slot_of_kind; /* an index into `sums` plus 1, or 0 */
    ARRAY(struct kind_sums) sums;
    uint32_t thread;
    size_t bin;
    struct error *err;
    bool has_failed; /* and `err` says why */
};

struct pass {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct selection *selection;
    bool is_binned;
    size_t bins;
    uint32_t running; /* the state that Time Bin leaves out, or NO_ID */
    struct pivot_grid *grids;
    size_t grid_count;
    pthread_mutex_t lock; /* of the grids */
    struct gatherer *gatherers[WORKER_LIMIT];
};

static bool is_fed_by(const struct pass *pass, const struct pivot_grid *grid)
{
    return !pivot_needs_details(&grid->spec) &&
           pivot_has(&grid->spec, DIMENSION_BIN) == pass->is_binned;
}

/* Drops the kinds outside the shown rows, and marks those whose state does not count. */
static void apply_selection(struct gatherer *gatherer)
{
    const struct pass *pass = gatherer->pass;
    const bool *hidden = pass->selection->hidden_states;
    struct selection shown_rows = *pass->selection;
    shown_rows.hidden_states = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < gatherer->sums.count; i++) {
        struct kind_sums sums = gatherer->sums.items[i];
        gatherer->slot_of_kind[sums.kind] = 0;
        if (!selection_includes(pass->trace, &shown_rows, gatherer->thread, sums.kind))
            continue;
        uint32_t state = trace_state_of(pass->trace, sums.kind);
        sums.is_left_out = state == pass->running || (hidden && hidden[state]);
        if (!sums.is_left_out || !trace_is_derived(pass->trace, sums.kind))
            gatherer->sums.items[kept++] = sums;
    }
    gatherer->sums.count = kept;
}

static bool hand_over(struct gatherer *gatherer)
{
    struct pass *pass = gatherer->pass;
    apply_selection(gatherer);
    if (gatherer->sums.count == 0)
        return true;
    /* Derived time comes last. It has no count or lengths, so it is only in sums of durations. */
    bool has_running =
        trace_is_derived(pass->trace, gatherer->sums.items[gatherer->sums.count - 1].kind);
    bool ok = true;
    pthread_mutex_lock(&pass->lock);
    for (struct pivot_grid *grid = pass->grids; ok && grid < pass->grids + pass->grid_count;
         grid++) {
        bool sums_durations =
            grid->spec.measure == MEASURE_DURATION && grid->spec.statistic == STATISTIC_SUM;
        size_t count = gatherer->sums.count - (has_running && !sums_durations);
        if (is_fed_by(pass, grid) && count)
            ok = pivot_grid_add(grid, gatherer->thread, gatherer->bin, gatherer->sums.items, count,
                                gatherer->err);
    }
    pthread_mutex_unlock(&pass->lock);
    gatherer->sums.count = 0;
    return ok;
}

static void add_bin_sums(struct gatherer *gatherer, const struct bin_sums *all_sums, size_t count)
{
    ARRAY_RESERVE(&gatherer->sums, gatherer->sums.count + count);
    for (const struct bin_sums *bin = all_sums; bin < all_sums + count; bin++) {
        uint32_t *slot = &gatherer->slot_of_kind[bin->kind];
        if (*slot == 0) {
            gatherer->sums.items[gatherer->sums.count++] = (struct kind_sums){.kind = bin->kind};
            *slot = (uint32_t)gatherer->sums.count;
        }
        struct kind_sums *sums = &gatherer->sums.items[*slot - 1];
        sums->exclusive = sum_add(sums->exclusive, bin->exclusive);
        sums->inclusive = sum_add(sums->inclusive, bin->inclusive);
        sums->count = sum_add(sums->count, bin->count);
    }
}

static bool visit_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    struct gatherer *gatherer = context;
    gatherer->has_failed = bin != gatherer->bin && !hand_over(gatherer);
    gatherer->bin = bin;
    add_bin_sums(gatherer, all_sums, count);
    return !gatherer->has_failed;
}

static void gatherer_free(struct gatherer *gatherer)
{
    if (!gatherer)
        return;
    free(gatherer->slot_of_kind);
    free(gatherer->sums.items);
    free(gatherer);
}

static struct gatherer *gatherer_new(struct pass *pass)
{
    struct gatherer *gatherer = xcalloc(1, sizeof *gatherer);
    gatherer->pass = pass;
    gatherer->slot_of_kind = xcalloc(pass->trace->kind_count, sizeof *gatherer->slot_of_kind);
    return gatherer;
}

static bool gather_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                          struct error *err)
{
    struct pass *pass = context;
    if (!thread_in_view(pass->trace, pass->selection, (uint32_t)item))
        return true;
    if (!pass->gatherers[worker])
        pass->gatherers[worker] = gatherer_new(pass);
    struct gatherer *gatherer = pass->gatherers[worker];
    gatherer->thread = (uint32_t)item;
    gatherer->err = err;
    return sums_where(pass->request, reader, gatherer->thread, pass->selection->window, pass->bins,
                      pass->is_binned ? WITHOUT_RUNNING : WITH_RUNNING, visit_bin_sums, gatherer,
                      err) &&
           !gatherer->has_failed && hand_over(gatherer);
}

static bool run_pass(const struct analysis_request *request, struct pass *pass, struct error *err)
{
    bool is_needed = false;
    for (size_t i = 0; i < pass->grid_count; i++)
        is_needed |= is_fed_by(pass, &pass->grids[i]);
    if (!is_needed)
        return true;

    pthread_mutex_init(&pass->lock, NULL);
    bool ok = run_in_view(request, pass->trace->thread_count, gather_thread, pass, err);
    pthread_mutex_destroy(&pass->lock);
    for (size_t i = 0; i < WORKER_LIMIT; i++)
        gatherer_free(pass->gatherers[i]);
    return ok;
}

bool pivot_gather_sums(const struct analysis_request *request, const struct pivot_scope *scope,
                       struct pivot_grid *grids, size_t count, struct error *err)
{
    struct pass whole = {.request = request,
                         .trace = scope->trace,
                         .selection = &request->selection,
                         .bins = 1,
                         .running = NO_ID,
                         .grids = grids,
                         .grid_count = count};
    struct pass binned = whole;
    binned.is_binned = true;
    binned.bins = scope->bins;
    binned.running = trace_find_state(scope->trace, "Running");
    return run_pass(request, &whole, err) && run_pass(request, &binned, err);
}
