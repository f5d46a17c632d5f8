/* The waits of a selection, added up by who waited and by who caused them. */
#ifndef LAYUP_ANALYSIS_BLAME_H
#define LAYUP_ANALYSIS_BLAME_H

#include "wait_log.h"

/* What one rank had to do with the calls of one state. */
struct wait_totals {
    uint32_t rank, state; /* the state is NO_ID in a rank's total */
    int64_t waited[WAIT_TYPE_COUNT];
    int64_t caused;
    int64_t blocked; /* its time in calls that can wait, even in a hidden row */
    int64_t collectives, came_last;
    struct wait worst_caused; /* the longest */
};

struct blame {
    struct wait_totals *ranks;
    ARRAY(struct wait_totals) wait_totals; /* by rank and state */
};

/* O(calls in the window that can wait). Free it also after a failure. */
bool blame_compute(const struct analysis_request *request, const struct wait_log *log,
                   struct blame *blame, struct error *err);
void blame_free(struct blame *blame);

void wait_totals_add(struct wait_totals *sum, const struct wait_totals *part);
int64_t wait_totals_waited(const struct wait_totals *totals);
/* The culprit's thread, while the longest wait that it caused lasted. */
struct label wait_totals_evidence(const struct wait_totals *totals);

#endif
