/* When each thread is in some states, in a form that all threads can be read from side by side. */
#ifndef LAYUP_ANALYSIS_STATE_TIMES_H
#define LAYUP_ANALYSIS_STATE_TIMES_H

#include "analysis/waits/matching.h"

/* For the threads that make calls, within the request's window. It borrows `err` until closed.
 * O(intervals in the window). */
struct state_times *state_times_new(const struct analysis_request *request,
                                    const struct matching *matching, const bool *states,
                                    struct error *err);
/* Ask about each thread in order of time. */
int64_t state_times_within(struct state_times *times, uint32_t thread, struct range range);
bool state_times_close(struct state_times *times); /* accepts NULL; false if reading failed */

#endif
