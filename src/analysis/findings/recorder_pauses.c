/* A recorder's pauses, within calls or between them, hold up other ranks as work would. */
#include "diagnosis.h"

#include "analysis/waits/rank_times.h"
#include "layup/analysis/state_label.h"

static bool name_recorder(struct diagnosis *diagnosis, const bool *states, int64_t gain,
                          struct error *err)
{
    const struct trace *trace = diagnosis->trace;
    struct analysis_request request = *diagnosis->request;
    request.selection.rows = request.selection.hidden_states = NULL;
    struct state_spread *spreads =
        spread_of_states(&request, 0, (uint32_t)trace->rank_count, NULL, err);
    if (!spreads)
        return false;
    uint32_t worst = NO_ID;
    for (uint32_t state = 0; state < trace->state_count; state++)
        if (states[state] && spreads[state].most > (worst == NO_ID ? 0 : spreads[worst].most))
            worst = state;
    if (worst != NO_ID) {
        uint32_t thread = spreads[worst].most_thread, rank = trace->threads[thread].rank;
        bool *culprits = xcalloc(trace->rank_count, sizeof *culprits);
        culprits[rank] = true;
        int64_t cost = time_lost(diagnosis, culprits);
        const char *text = arena_printf(
            diagnosis->arena,
            "The recorder, not the program, held up rank %s for %s in %s. The others waited %s.",
            trace->ranks[rank].label, format_duration(spreads[worst].most).text,
            state_label(trace, worst, diagnosis->arena), format_duration(cost).text);
        findings_add(diagnosis->findings, (struct finding){FINDING_RECORDER,
                                                           rank,
                                                           cost,
                                                           diagnosis->is_estimate,
                                                           text,
                                                           {"", worst, thread, {0, 0}},
                                                           .report = "waits",
                                                           .gain = gain});
        diagnosis->recorder_gain = gain;
        free(culprits);
    }
    free(spreads);
    return true;
}

bool find_recorder_pauses(struct diagnosis *diagnosis, struct error *err)
{
    const struct trace *trace = diagnosis->trace;
    bool *states = xcalloc(trace->state_count, sizeof *states);
    int64_t paused = 0;
    for (uint32_t state = 0; state < trace->state_count; state++) {
        states[state] = is_recorders(trace, state);
        paused = sum_add(paused, states[state] ? trace->states[state].exclusive : 0);
    }
    /* Calls of unknown cause may hold the waits for a pause, or the pause itself. */
    struct scenario trials[] = {{.states = states},
                                {.is_free = {[COST_UNEXPLAINED] = true}},
                                {.is_free = {[COST_UNEXPLAINED] = true}, .states = states}};
    struct replay replay = {0};
    bool ok = !is_worth(diagnosis, paused, LEAST_GAIN) ||
              replay_run(diagnosis->request, &diagnosis->workload, trials, COUNT_OF(trials),
                         &replay, err);
    int64_t gain = MAX(replay.length - replay.lengths[0], replay.lengths[1] - replay.lengths[2]);
    ok = ok &&
         (!is_worth(diagnosis, gain, LEAST_GAIN) || name_recorder(diagnosis, states, gain, err));
    free(states);
    return ok;
}
