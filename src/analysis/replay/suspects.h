/* The ranks that are worth curing in a replay, by how much longer they worked than the median. */
#ifndef LAYUP_ANALYSIS_SUSPECTS_H
#define LAYUP_ANALYSIS_SUSPECTS_H

#include "workload.h"

/* From the fewest ranks to the most. */
enum suspect_sort {
    SUSPECT_RANK, /* the one that worked longest */
    SUSPECT_NODE, /* its node, if every rank there is slow */
    SUSPECT_SET,  /* the slowest, up to half of all, if a gap parts them from the rest */
    SUSPECT_SORT_COUNT
};

struct suspects {
    uint32_t slowest;  /* NO_ID if no rank is beyond the noise */
    bool stands_alone; /* it has twice the excess of the next, and some in most iterations */
    bool has_twin;     /* the next has nearly as much */
    /* Not 0 if a single span of work holds most of its excess: how much. */
    int64_t hiccup;
    bool *ranks[SUSPECT_SORT_COUNT]; /* for each rank; NULL where there is no such suspect */
};

/* O(ranks * iterations). */
struct suspects suspects_find(const struct workload *workload);
void suspects_free(struct suspects *suspects);

static inline int64_t excess_work(const struct workload *workload, uint32_t rank)
{
    return workload->ranks[rank].work - workload->median_work;
}

#endif
