/* Goes through the tapes of all threads together, each call after those that it depends on, and
 * finds what every call waited for. It can carry delays along, which is how a run is replayed.
 * One pass on one thread, in memory that follows the number of threads. */
#ifndef LAYUP_ANALYSIS_SWEEP_H
#define LAYUP_ANALYSIS_SWEEP_H

#include "matching.h"

#include "layup/analysis/waits.h"

enum { SCENARIO_LIMIT = 8 };

/* For each scenario, how many nanoseconds later than in the trace something happens. */
struct delays {
    double of[SCENARIO_LIMIT];
};

struct swept_call {
    uint32_t thread;
    const struct tape_call *call;
    const struct collective *collective; /* if it is matched */
    struct wait wait;                    /* its cause is NO_ID if there is none */
    /* When all that it depends on had been entered: from here on, its time is its own cost. */
    int64_t ready;
    bool is_explained; /* the trace says what it depends on */
};

struct sweep {
    const struct matching *matching;
    /* A thread's delays are 0 at its start. Its last call is the one that leaves after its end. */
    struct range window;
    const atomic_bool *cancel;
    void *context;
    /* Changes the delays for the work between two calls. If it is NULL, there are no delays. */
    void (*work)(void *context, uint32_t thread, int64_t from, int64_t to, struct delays *delays);
    /* The delays are those at `ready`, and it changes them to those at the leave. */
    bool (*call)(void *context, const struct swept_call *swept, struct delays *delays,
                 struct error *err);
    /* May be NULL. Where a thread finishes, or enters a wait that outlasts the window. */
    void (*end)(void *context, uint32_t thread, int64_t time, const struct delays *delays);
};

bool sweep_run(const struct sweep *sweep, struct error *err);

/* How many calls all threads together remember for their peers. Only tests change it. */
extern size_t sweep_history_budget;

#endif
