/* Puts the estimates of offsets.c to use. */
#include "offsets.h"

#include "layup/analysis/clocks.h"
#include "layup/base/workers.h"

/* Tells whether the estimate is worth applying. Free the offsets also after a failure. */
static bool estimate(struct store *store, bool by_node, unsigned jobs, const atomic_bool *cancel,
                     struct offsets *offsets, bool *helps, struct error *err)
{
    const struct trace *trace = store_trace(store);
    struct analysis_request request = {.store = store,
                                       .selection = {.window = {0, trace->span}},
                                       .jobs = jobs ? jobs : workers_default(),
                                       .cancel = cancel};
    struct classes *classes = classes_new(trace, err);
    struct matching *matching = classes ? matching_new(&request, classes, err) : NULL;
    struct min_latencies after = {0};
    bool ok = matching != NULL;
    if (ok && (matching->facts.backward_messages || matching->facts.backward_barriers))
        ok = offsets_estimate(&request, matching, by_node, offsets, err) &&
             (offsets->is_in_order ||
              latencies_measure(&request, matching, offsets->of_rank, &after, err));
    *helps = ok && after.backward < offsets->seen.backward;
    latencies_free(&after);
    matching_free(matching);
    classes_free(classes);
    return ok;
}

bool clocks_align(struct store *store, unsigned jobs, const atomic_bool *cancel, struct error *err)
{
    size_t rank_count = store_trace(store)->rank_count;
    int64_t *shifts = xcalloc(rank_count, sizeof *shifts);
    struct offsets offsets = {0};
    bool helps = false;
    bool ok = estimate(store, false, jobs, cancel, &offsets, &helps, err);
    for (size_t rank = 0; helps && rank < rank_count; rank++)
        shifts[rank] = -offsets.of_rank[rank].offset;
    ok = ok && (!helps || store_correct_clocks(store, shifts, err));
    offsets_free(&offsets);
    free(shifts);
    return ok;
}

bool clocks_measure(struct store *store, bool by_node, unsigned jobs, const atomic_bool *cancel,
                    struct corrections *corrections, struct error *err)
{
    struct offsets offsets = {0};
    bool helps;
    bool ok = estimate(store, by_node, jobs, cancel, &offsets, &helps, err);
    if (ok && helps)
        store_list_corrections(store, offsets.of_rank, corrections);
    offsets_free(&offsets);
    return ok;
}
