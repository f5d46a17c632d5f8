/* What a late rank of a training run did. Python's stacks and a model's many kernels spread its
 * extra time over so many states that the largest one says little. */
#include "diagnosis.h"

#include "layup/analysis/state_label.h"

struct rank_times {
    int64_t kernels, loader;
    uint32_t loader_state;
};

struct summing {
    const struct diagnosis *diagnosis;
    struct rank_times *of_rank;
};

struct thread_sums {
    const struct matching *matching;
    bool is_stream;
    int64_t kernels;
    ARRAY(struct bin_sums) loaders; /* one for each kind; they may lie inside each other */
};

static bool add_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    struct thread_sums *own = context;
    for (const struct bin_sums *sums = all_sums; sums < all_sums + count; sums++) {
        unsigned classes = own->matching->classes->of_kind[sums->kind];
        if (own->is_stream &&
            !(classes & (CLASS_ANNOTATION | CLASS_COMMUNICATION | CLASS_WAIT | CLASS_MEMORY)))
            own->kernels += sums->exclusive;
        if (own->is_stream || !(classes & CLASS_LOADER))
            continue;
        size_t at = 0;
        while (at < own->loaders.count && own->loaders.items[at].kind != sums->kind)
            at++;
        if (at == own->loaders.count)
            ARRAY_PUSH(&own->loaders, (struct bin_sums){.kind = sums->kind});
        own->loaders.items[at].inclusive =
            sum_add(own->loaders.items[at].inclusive, sums->inclusive);
    }
    return true;
}

static bool sum_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                     struct error *err)
{
    (void)worker;
    const struct diagnosis *diagnosis = ((const struct summing *)context)->diagnosis;
    struct rank_times *times = &((const struct summing *)context)->of_rank[rank];
    const struct trace *trace = diagnosis->trace;
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->ranks[rank].thread_count; i++) {
        uint32_t thread = trace->ranks[rank].first_thread + i;
        struct thread_sums own = {diagnosis->matching, .is_stream = *trace->threads[thread].device};
        ok = store_bin_sums(reader, thread, diagnosis->request->selection.window, 1, add_sums, &own,
                            err);
        times->kernels += own.kernels;
        for (size_t k = 0; k < own.loaders.count; k++) {
            if (own.loaders.items[k].inclusive > times->loader) {
                times->loader = own.loaders.items[k].inclusive;
                times->loader_state = trace_state_of(trace, own.loaders.items[k].kind);
            }
        }
        free(own.loaders.items);
    }
    return ok;
}

bool find_training_deed(const struct diagnosis *diagnosis, uint32_t rank, int64_t in_one_state,
                        const char **text, struct error *err)
{
    const struct trace *trace = diagnosis->trace;
    struct summing summing = {diagnosis, xcalloc(trace->rank_count, sizeof *summing.of_rank)};
    bool ok = run_in_view(diagnosis->request, trace->rank_count, sum_rank, &summing, err);
    struct rank_times more = summing.of_rank[rank];
    for (size_t other = 0; other < trace->rank_count; other++) {
        int64_t count = (int64_t)trace->rank_count - 1;
        more.kernels -= other == rank ? 0 : summing.of_rank[other].kernels / count;
        more.loader -= other == rank ? 0 : summing.of_rank[other].loader / count;
    }
    free(summing.of_rank);
    int64_t half = MAX(excess_work(&diagnosis->workload, rank) / 2, 0);
    *text = NULL;
    if (more.loader > half && more.loader >= more.kernels)
        *text = arena_printf(
            diagnosis->arena,
            " Rank %s waited %s longer for its input, in %s, than the others did on average.",
            trace->ranks[rank].label, format_duration(more.loader).text,
            state_label(trace, more.loader_state, diagnosis->arena));
    else if (more.kernels > half && more.kernels / 3 * 2 > in_one_state)
        *text =
            arena_printf(diagnosis->arena,
                         " Rank %s's kernels ran %s longer than the others' did on average, and no "
                         "one kernel explains that: its GPU is slower, or has more to do.",
                         trace->ranks[rank].label, format_duration(more.kernels).text);
    return ok;
}
