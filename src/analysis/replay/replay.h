/* Rebuilds a run from its work and its dependencies, with changes, to see how long it would take.
 * With none, it gives the trace back exactly. */
#ifndef LAYUP_ANALYSIS_REPLAY_H
#define LAYUP_ANALYSIS_REPLAY_H

#include "links.h"
#include "workload.h"

/* Zeroed, it changes nothing. The arrays are borrowed. */
struct scenario {
    const bool *ranks;   /* these work no longer than the median peer, in each iteration */
    bool ranks_are_idle; /* or rather, not at all */
    bool is_balanced;    /* no rank but a master works longer than the peers' mean */
    /* The longest span of work of this rank is so much shorter. */
    uint32_t shortened_rank;
    int64_t shortening;
    bool is_free[COST_COUNT]; /* these costs take no time */
    const struct slow_link *mended_link;
    /* All within these states but waiting takes `factor` times as long. */
    const bool *states;
    double factor;
};

struct replay {
    int64_t length; /* unchanged: until the last rank finishes, or waits for good */
    int64_t lengths[SCENARIO_LIMIT]; /* of each scenario */
    /* Of the trace's waits, in shown rows and states, and of the own costs of calls there. */
    int64_t waited, costs[COST_COUNT];
    struct wait longest_wait;
    struct label costliest_transfer;
};

/* Replays the workload's run, for up to SCENARIO_LIMIT scenarios in one sweep. O(calls in it). */
bool replay_run(const struct analysis_request *request, const struct workload *workload,
                const struct scenario *scenarios, size_t count, struct replay *replay,
                struct error *err);

/* A run is cut into segments of at least so many calls, at collectives that all ranks wait in, and
 * those are replayed side by side. Only tests change it. */
extern uint64_t replay_segment_calls;

/* Whether some rank waits so long for no known cause that, if this kept its length, it could hide
 * the gain of a cure of work. Such cures are then tried without that waiting, as an estimate. */
bool replay_lacks_causes(const struct workload *workload);
#define LACKS_CAUSES_NOTE                                                                          \
    "The trace does not say what %s of waiting was for. Gains are estimates that take such waits " \
    "to end when the work does."

#endif
