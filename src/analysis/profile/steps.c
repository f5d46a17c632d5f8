#include "layup/analysis/steps.h"

bool *step_kinds(const struct analysis_request *request, const struct classes *classes)
{
    const struct trace *trace = store_trace(request->store);
    if (!request->step)
        return classes_select(classes, trace, CLASS_STEP);
    size_t match_count;
    bool *states = states_matching(trace, request->step, &match_count);
    bool *kinds = xcalloc(trace->kind_count, sizeof *kinds);
    for (uint32_t kind = 0; kind < trace->kind_count; kind++)
        kinds[kind] = states[trace_state_of(trace, kind)];
    free(states);
    return kinds;
}

static bool choose_threads(struct step_guide *guide, const struct analysis_request *request,
                           struct store_reader *reader, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct selection rows = request->selection;
    rows.hidden_states = NULL; /* a step that is not drawn still marks an iteration */
    uint32_t served_rank = NO_ID;
    for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
        /* PyTorch repeats the steps on the device's streams. */
        if (*trace->threads[thread].device || trace->threads[thread].rank == served_rank)
            continue;
        struct interval step;
        bool is_found;
        if (!store_find(reader, thread, 0, FORWARD, guide->kinds, &step, &is_found, err))
            return false;
        if (!is_found || !selection_includes(trace, &rows, thread, step.kind))
            continue;
        ARRAY_PUSH(&guide->threads, thread);
        served_rank = trace->threads[thread].rank;
    }
    return true;
}

bool step_guide_start(struct step_guide *guide, const struct analysis_request *request,
                      const struct classes *classes, struct error *err)
{
    *guide = (struct step_guide){.kinds = step_kinds(request, classes)};
    if (!memchr(guide->kinds, true, store_trace(request->store)->kind_count))
        return true;
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = choose_threads(guide, request, reader, err);
    store_give_back(reader);
    return ok;
}

void step_guide_free(struct step_guide *guide)
{
    free(guide->kinds);
    free(guide->threads.items);
    *guide = (struct step_guide){0};
}

static uint32_t thread_of_rank(const struct step_guide *guide, const struct trace *trace,
                               uint32_t rank)
{
    size_t low = 0, high = guide->threads.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint32_t thread = guide->threads.items[middle];
        if (trace->threads[thread].rank == rank)
            return thread;
        if (trace->threads[thread].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return guide->threads.items[0];
}

bool step_beside(const struct step_guide *guide, struct store *store, uint32_t thread, int64_t time,
                 enum direction direction, struct hit *step, struct error *err)
{
    *step = (struct hit){0};
    if (guide->threads.count == 0)
        return true;
    const struct trace *trace = store_trace(store);
    step->thread =
        thread_of_rank(guide, trace, thread == NO_ID ? NO_ID : trace->threads[thread].rank);

    struct store_reader *reader = store_take_reader(store, NULL);
    bool is_forward = direction == FORWARD;
    uint64_t index = 0;
    bool ok = store_index_at(reader, step->thread, time + is_forward, &index, err);
    if (ok && (is_forward ? index < trace->threads[step->thread].interval_count : index > 0))
        ok = store_find(reader, step->thread, is_forward ? index : index - 1, direction,
                        guide->kinds, &step->interval, &step->is_found, err);
    store_give_back(reader);
    return ok;
}
