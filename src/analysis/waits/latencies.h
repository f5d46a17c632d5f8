/* How long things took from one rank to another, each end by its own clock: a message from the
 * moment of its send to the leave of its receive, and an all-to-all collective from each member's
 * entry to the shortest call's leave, and back. */
#ifndef LAYUP_ANALYSIS_WAITS_LATENCIES_H
#define LAYUP_ANALYSIS_WAITS_LATENCIES_H
#include "drift.h"
#include "matching.h"

/* The quickest from one rank, or clock, to another. */
struct min_latency {
    uint32_t from, to;
    int64_t least;
    struct hull hull; /* only where the transits keep hulls */
};

/* Zeroed, it is empty. */
struct min_latencies {
    ARRAY(struct min_latency) items;
    struct map by_pair;
    bool keeps_hulls;
    /* May be NULL. It may change the ends under which a signal is kept, or drop it with false. */
    bool (*sort)(const void *context, struct signal signal, struct min_latency *latency);
    const void *context;
    uint64_t count, backward; /* of all that were seen, and of those that took negative time */
    int64_t worst;            /* the least of all, or 0 */
    struct label evidence;    /* where that one arrived */
};

/* Over the whole run. `leads`, for each rank, are taken off the times first; it may be NULL. Of
 * a rank's peers, only the first 2^18 / ranks are kept. Free it also after a failure. */
bool latencies_measure(const struct analysis_request *request, const struct matching *matching,
                       const struct clock_lead *leads, struct min_latencies *latencies,
                       struct error *err);
/* The transit's hull is copied. */
void latencies_keep_least(struct min_latencies *latencies, struct min_latency latency);
const struct min_latency *latencies_find(const struct min_latencies *latencies, uint32_t from,
                                         uint32_t to);
int latencies_compare(const void *a, const void *b); /* for qsort */
void latencies_free(struct min_latencies *latencies);
#endif
