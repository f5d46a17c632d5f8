/* How much each rank worked in each iteration of a window. Work is the time between a rank's calls,
 * on the thread that makes most of them. Here an iteration ends with the most frequent collective
 * that all ranks share; or else with a call that all ranks make most, and equally, often. Without
 * either, the window is one iteration. */
#ifndef LAYUP_ANALYSIS_WORKLOAD_H
#define LAYUP_ANALYSIS_WORKLOAD_H

#include "analysis/waits/matching.h"

enum rank_role {
    ROLE_ABSENT, /* it makes no calls in the window */
    ROLE_PEER,
    ROLE_HELPER, /* it makes other calls than the rest, and works less */
    ROLE_MASTER, /* nearly every message is to or from it */
};

/* A stretch of work, and the kinds of the calls around it; either may be NO_ID. */
struct work_span {
    struct range time;
    uint32_t after, before;
};

struct rank_load {
    enum rank_role role;
    uint32_t thread;
    int64_t work;
    int64_t blocked;     /* in calls that can wait, and whose state is not hidden */
    int64_t unexplained; /* in calls that may wait for something that the trace lacks */
    uint64_t calls;
    struct work_span longest, second_longest;
};

struct iteration_load {
    float median, mean, most; /* of the peers */
};

struct workload {
    const struct matching *matching;
    struct range run;        /* the window, less start-up and shutdown */
    struct rank_load *ranks; /* for each rank */
    size_t peer_count;
    int64_t median_work, mean_work; /* of the peers; of two middle ones the lesser */

    uint32_t group, state; /* of the calls that end iterations; at least one is NO_ID */
    uint64_t first_number, stride;
    size_t iteration_count; /* where ranks * iterations would pass 16 M, `stride` count as one */
    float *work;            /* rank by rank, for each iteration */
    struct iteration_load *iterations;
};

/* O(calls in the window). Hidden rows count too. Free it also after a failure. */
bool workload_compute(const struct analysis_request *request, const struct matching *matching,
                      struct workload *workload, struct error *err);
void workload_free(struct workload *workload);

/* The iteration that follows a call, given the one that it is in. */
static inline size_t iteration_after(const struct workload *workload, const struct tape_call *call,
                                     size_t iteration)
{
    if (call->group != workload->group || call->number < workload->first_number ||
        (call->group == NO_ID &&
         trace_state_of(workload->matching->trace, call->kind) != workload->state))
        return iteration;
    uint64_t next = (call->number - workload->first_number + 1) / workload->stride;
    return MIN(next, workload->iteration_count - 1);
}

/* What the time of a call is spent on, once all that it is known to depend on has happened. */
enum call_cost { COST_TRANSFER, COST_UNEXPLAINED, COST_FILE, COST_FIXED, COST_COUNT };
enum call_cost cost_of_call(const struct matching *matching, const struct tape_call *call,
                            bool is_explained);

#endif
