/* Which ranks worked longer than the rest. One that is late only because it waited itself is
 * blocked as long as any other, so this sees through chains of waits, with no need of messages or
 * of clocks that agree. */
#ifndef LAYUP_ANALYSIS_WAITS_WORKLOAD_H
#define LAYUP_ANALYSIS_WAITS_WORKLOAD_H
#include "matching.h"

/* All times are within the window. */
struct workload {
    int64_t *extra;        /* for each rank: how much longer it worked, and was blocked less, than
                              the median rank; at least 0 */
    int64_t usual_blocked; /* the median; of two middle ranks, the longer */
    int64_t spread;        /* from that to the upper quartile */
    double shown_time;     /* how long the shown ranks live, together */
};

/* Release it with free(extra). */
void workload_compute(const struct matching *matching, struct workload *workload);
#endif
