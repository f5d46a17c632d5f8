/* The waits of a selection, added up by who waited and by who caused them. */
#ifndef LAYUP_ANALYSIS_WAITS_BLAME_H
#define LAYUP_ANALYSIS_WAITS_BLAME_H
#include "waits.h"

/* What one rank had to do with the calls of one state. */
struct wait_totals {
    uint32_t rank, state; /* the state is NO_ID in a rank's total */
    int64_t waited[WAIT_TYPE_COUNT];
    int64_t caused;
    int64_t collectives, came_last;
    int64_t late_messages;       /* how many of the waits that it caused were not at collectives */
    double last_by_chance;       /* how often it would have come last among equals */
    struct waiting worst_caused; /* the longest */
};

struct blame {
    struct wait_totals *ranks;
    ARRAY(struct wait_totals) wait_totals; /* by rank and state */
};

/* Free it also after a failure. With `skips_doubtful`, waits that rest on clocks which disagree are
 * left out. */
bool blame_compute(const struct matching *matching, bool skips_doubtful, struct blame *blame,
                   struct error *err);
void blame_free(struct blame *blame);

void wait_totals_add(struct wait_totals *sum, const struct wait_totals *part);
int64_t wait_totals_waited(const struct wait_totals *totals);

/* The culprit's thread, while the longest wait that it caused lasted. */
struct label wait_totals_evidence(const struct wait_totals *totals);
#endif
