/* Whom each rank was waiting for when the trace ended. */
#ifndef LAYUP_ANALYSIS_FINDINGS_WAIT_GRAPH_H
#define LAYUP_ANALYSIS_FINDINGS_WAIT_GRAPH_H
#include "last_calls.h"

/* A rank may wait for many. Its edge leads to the one that is the likeliest cause. */
struct wait_edge {
    uint32_t target;                /* a rank, or NO_ID if it waits for none that is known */
    const struct mpi_call *message; /* the send or receive that it waits for; or NULL */
    const struct mpi_call
        *misfit;             /* the target's call that differs in tag, root or the like; or NULL */
    uint32_t inside, absent; /* for a collective: how many members are in it, and are not */
    /* The end of its path: a rank without a target, or the lowest rank of a cycle. */
    uint32_t root;
};

/* Returns an edge for each rank, which the caller frees. The calls must have been traced back.
 * O(ranks * distinct collectives that are open). */
struct wait_edge *wait_graph_new(const struct last_calls *calls);
#endif
