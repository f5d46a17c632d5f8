/* Which rank made a step slow, and in which states. */
#include "step_list.h"

enum side { SLOW, USUAL, SIDE_COUNT };

/* The two steps on one rank. */
struct step_pair {
    const struct comparison *comparison;
    uint32_t thread;
    enum side side; /* that is being summed */
    struct range times[SIDE_COUNT];
    int64_t work[SIDE_COUNT];    /* exclusive time outside waits and communication */
    int64_t gaps;                /* between its intervals, which only an inferred step has */
    struct state_excess *states; /* if wanted: for each state, and last for the step itself */
};

struct comparison {
    const struct step_list *list;
    const struct trace *trace;
    const struct step *steps[SIDE_COUNT];
    bool is_on_device;
    struct step_pair *pairs; /* for each thread of the guide */
};

static bool is_whole(const struct step_pair *pair)
{
    return range_length(pair->times[SLOW]) > 0 && range_length(pair->times[USUAL]) > 0;
}

static bool find_times(void *context, int64_t number, bool is_first, uint32_t state,
                       struct range time)
{
    (void)is_first, (void)state;
    struct step_pair *pair = context;
    for (enum side side = SLOW; side < SIDE_COUNT; side++)
        if (number == pair->comparison->steps[side]->number)
            pair->times[side] = time;
    return !is_whole(pair);
}

static bool add_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    struct step_pair *pair = context;
    const struct step_list *list = pair->comparison->list;
    const struct trace *trace = pair->comparison->trace;
    for (const struct bin_sums *sums = all_sums; sums < all_sums + count; sums++) {
        pair->gaps -= sums->exclusive;
        if (pair->comparison->is_on_device && list->classes->of_kind[sums->kind] & CLASS_ANNOTATION)
            continue;
        if (!selection_includes(trace, &list->request->selection, pair->thread, sums->kind))
            continue;
        if (!(list->classes->of_kind[sums->kind] & (CLASS_WAIT | CLASS_COMMUNICATION)))
            pair->work[pair->side] += sums->exclusive; /* bounded by the step's length */
        if (!pair->states)
            continue;
        bool is_step = list->guide.kinds[sums->kind];
        struct state_excess *state =
            &pair->states[is_step ? trace->state_count : trace_state_of(trace, sums->kind)];
        state->state = is_step ? NO_ID : trace_state_of(trace, sums->kind);
        *(pair->side == SLOW ? &state->time : &state->usual) += sums->exclusive;
    }
    return true;
}

static bool bin_sums_pair(struct step_pair *pair, struct store_reader *reader, struct error *err)
{
    for (pair->side = SLOW; pair->side < SIDE_COUNT; pair->side++) {
        pair->work[pair->side] = 0;
        pair->gaps = range_length(pair->times[pair->side]);
        if (!store_bin_sums(reader, pair->thread, pair->times[pair->side], 1, add_bin_sums, pair,
                            err))
            return false;
        pair->gaps = pair->comparison->is_on_device ? 0 : pair->gaps;
        pair->work[pair->side] += pair->gaps;
        if (pair->states) {
            struct state_excess *own = &pair->states[pair->comparison->trace->state_count];
            own->state = NO_ID;
            *(pair->side == SLOW ? &own->time : &own->usual) += pair->gaps;
        }
    }
    return true;
}

static bool examine_rank(void *context, unsigned worker, struct store_reader *reader, size_t item,
                         struct error *err)
{
    (void)worker;
    const struct comparison *comparison = context;
    struct step_pair *pair = &comparison->pairs[item];
    *pair = (struct step_pair){.comparison = comparison,
                               .thread = comparison->list->guide.threads.items[item]};
    if (comparison->is_on_device) {
        pair->thread = comparison->list->streams[item];
        for (enum side side = SLOW; pair->thread != NO_ID && side < SIDE_COUNT; side++)
            pair->times[side] = comparison->steps[side]->longest.time;
        return !is_whole(pair) || bin_sums_pair(pair, reader, err);
    }
    return step_scan(comparison->list, reader, pair->thread, find_times, pair, err) &&
           (!is_whole(pair) || bin_sums_pair(pair, reader, err));
}

static int64_t extra_work(const struct step_pair *pair)
{
    return pair->work[SLOW] - pair->work[USUAL];
}

static void take_largest(struct state_excess *states, size_t count, struct step_cause *cause)
{
    while (cause->state_count < STEP_STATE_LIMIT) {
        struct state_excess *largest = states;
        for (struct state_excess *state = states; state < states + count; state++)
            if (state->time - state->usual > largest->time - largest->usual)
                largest = state;
        if (largest->time <= largest->usual)
            return;
        cause->states[cause->state_count++] = *largest;
        *largest = (struct state_excess){0};
    }
}

static bool describe(struct step_pair *culprit, struct step_cause *cause, struct error *err)
{
    const struct analysis_request *request = culprit->comparison->list->request;
    size_t count = culprit->comparison->trace->state_count + 1;
    culprit->states = xcalloc(count, sizeof *culprit->states);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = bin_sums_pair(culprit, reader, err);
    store_give_back(reader);
    cause->thread = culprit->thread;
    cause->time = culprit->times[SLOW];
    take_largest(culprit->states, count, cause);
    free(culprit->states);
    return ok;
}

static bool is_shared(const struct step_pair *pairs, size_t count, const struct step_pair *culprit)
{
    double beyond_half = 0;
    for (const struct step_pair *pair = pairs; pair < pairs + count; pair++)
        if (pair != culprit && is_whole(pair))
            beyond_half += (double)extra_work(pair) - (double)extra_work(culprit) / 2;
    return beyond_half > 0;
}

static bool find_culprit(struct comparison *comparison, struct step_pair **culprit,
                         struct error *err)
{
    const struct analysis_request *request = comparison->list->request;
    size_t count = comparison->list->guide.threads.count;
    *culprit = NULL;
    if (!store_run(request->store, request->jobs, request->cancel, count, examine_rank, comparison,
                   err))
        return false;
    for (struct step_pair *pair = comparison->pairs; pair < comparison->pairs + count; pair++)
        if (is_whole(pair) && (!*culprit || extra_work(pair) > extra_work(*culprit)))
            *culprit = pair;
    return true;
}

bool step_explain(const struct step_list *list, const struct step *step, struct step_cause *cause,
                  struct error *err)
{
    *cause = (struct step_cause){.thread = NO_ID};
    size_t count = list->guide.threads.count;
    struct comparison comparison = {list,
                                    store_trace(list->request->store),
                                    {step, list->median},
                                    true,
                                    xcalloc(count, sizeof *comparison.pairs)};
    struct step_pair *culprit = NULL;
    bool ok = step->device < 0 || find_culprit(&comparison, &culprit, err);
    if (ok &&
        (!culprit || extra_work(culprit) < (step_length(step) - step_length(list->median)) / 2)) {
        comparison.is_on_device = false;
        ok = find_culprit(&comparison, &culprit, err);
    }
    ok = ok && (!culprit || describe(culprit, cause, err));
    cause->is_shared = culprit && is_shared(comparison.pairs, count, culprit);
    free(comparison.pairs);
    return ok;
}
