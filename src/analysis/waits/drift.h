/* How fast one clock gains on another, from the signals between them. */
#ifndef LAYUP_ANALYSIS_WAITS_DRIFT_H
#define LAYUP_ANALYSIS_WAITS_DRIFT_H
#include "layup/trace/corrections.h"

/* It left at `sent` by the sender's clock, and arrived `length` later by the receiver's. */
struct signal {
    int64_t sent, length;
};

/* How long it took once both clocks are corrected. */
static inline int64_t signal_length(struct signal signal, const struct clock_lead *sender,
                                    const struct clock_lead *receiver)
{
    return sum_add(without_lead(receiver, signal.sent + signal.length),
                   -without_lead(sender, signal.sent));
}

/* The lower convex hull of some signals: those that are the quickest for some rate of drift. They
 * are usually a few dozen. Zeroed, it is empty; release it with free(signals.items). */
struct hull {
    ARRAY(struct signal) signals;
    size_t trimmed_count;
};

void hull_add(struct hull *hull, const struct hull *more);
void hull_trim(struct hull *hull); /* sorts it, and drops the signals that are not on it */

struct drift {
    double rate;  /* what the receiver's clock gains for each nanosecond of the sender's */
    double doubt; /* the width of the range of rates that would fit */
};

/* Both hulls must be trimmed, and `back` is NULL where all signals go one way. */
struct drift drift_between(const struct hull *there, const struct hull *back);
#endif
