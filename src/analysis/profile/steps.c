#include "layup/analysis/steps.h"

#include "analysis/core/in_view.h"
#include "iterations.h"

#include <stdio.h>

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
                           const bool *kinds, struct store_reader *reader, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct selection rows = request->selection;
    rows.hidden_states = NULL; /* a step that is not drawn still marks an iteration */
    const struct thread *served = NULL;
    for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
        /* PyTorch repeats the steps on the device's streams. */
        const struct thread *own = &trace->threads[thread];
        bool is_served =
            served && served->rank == own->rank &&
            (served->source == own->source || common_length(served->life, own->life) > 0);
        if (*own->device || is_served)
            continue;
        struct interval step;
        bool is_found;
        if (!store_find(reader, thread, 0, FORWARD, kinds, &step, &is_found, err))
            return false;
        if (!is_found || !selection_includes(trace, &rows, thread, step.kind))
            continue;
        ARRAY_PUSH(&guide->threads, thread);
        served = own;
    }
    return true;
}

bool step_guide_start(struct step_guide *guide, const struct analysis_request *request,
                      const struct classes *classes, enum step_source source, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    *guide = (struct step_guide){.kinds = step_kinds(request, classes)};
    bool is_marked = memchr(guide->kinds, true, trace->kind_count);
    if (!is_marked && (request->step || source == STEPS_MARKED))
        return true;
    bool *calls = is_marked ? NULL : classes_select(classes, trace, CLASS_MPI);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = choose_threads(guide, request, is_marked ? guide->kinds : calls, reader, err);
    store_give_back(reader);
    free(calls);
    if (ok && !is_marked) {
        ok = iterations_find(request, classes, guide->threads.items, guide->threads.count,
                             &guide->inferred, err);
        guide->threads.count = guide->inferred.edges.count ? guide->threads.count : 0;
    }
    return ok;
}

void step_guide_free(struct step_guide *guide)
{
    free(guide->kinds);
    free(guide->threads.items);
    free(guide->inferred.edges.items);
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

static void find_inferred(const struct iterations *inferred, int64_t time, enum direction direction,
                          struct step_place *step)
{
    const int64_t *edges = inferred->edges.items;
    size_t count = inferred->edges.count - 1, before = 0; /* steps that begin before the time */
    for (size_t high = count; before < high;) {
        size_t middle = before + (high - before) / 2;
        if (edges[middle] < time + (direction == FORWARD))
            before = middle + 1;
        else
            high = middle;
    }
    size_t number = before + (direction == FORWARD);
    step->thread = inferred->thread;
    step->is_found = number >= 1 && number <= count;
    if (step->is_found)
        step->time = (struct range){edges[number - 1], edges[number]};
    snprintf(step->name, sizeof step->name, "Step %zu of %zu", number, count);
}

bool step_beside(const struct step_guide *guide, struct store *store, uint32_t thread, int64_t time,
                 enum direction direction, struct step_place *step, struct error *err)
{
    *step = (struct step_place){0};
    if (guide->inferred.edges.count)
        find_inferred(&guide->inferred, time, direction, step);
    if (guide->threads.count == 0 || guide->inferred.edges.count)
        return true;
    const struct trace *trace = store_trace(store);
    step->thread =
        thread_of_rank(guide, trace, thread == NO_ID ? NO_ID : trace->threads[thread].rank);

    struct store_reader *reader = store_take_reader(store, NULL);
    bool is_forward = direction == FORWARD;
    uint64_t index = 0;
    struct interval mark = {0};
    bool ok = store_index_at(reader, step->thread, time + is_forward, &index, err);
    if (ok && (is_forward ? index < trace->threads[step->thread].interval_count : index > 0))
        ok = store_find(reader, step->thread, is_forward ? index : index - 1, direction,
                        guide->kinds, &mark, &step->is_found, err);
    store_give_back(reader);
    if (ok && step->is_found) {
        step->time = (struct range){mark.begin, mark.end};
        snprintf(step->name, sizeof step->name, "%s",
                 trace->states[trace_state_of(trace, mark.kind)].name);
    }
    return ok;
}
