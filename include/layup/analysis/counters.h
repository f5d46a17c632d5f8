/* What a counter's name says about it. A name carries the unit, as in "power (W)", "PAPI_TOT_INS/s"
 * and "SMs Active [Throughput %]", and so keeps it through every format. */
#ifndef LAYUP_ANALYSIS_COUNTERS_H
#define LAYUP_ANALYSIS_COUNTERS_H
#include "layup/analysis/selection.h"

struct counter_unit {
    char text[24];     /* "W", "bytes/s", "/s"; empty if the name has no known unit */
    char of_total[24]; /* that of its integral over seconds: "J", "bytes"; empty for a count */
    bool is_rate;
    bool has_total; /* only a rate or a power does */
};

struct counter_unit counter_unit(const char *name);

/* A pattern is a list, split by commas, of parts of names in any case, with `*` and `?`. Returns
 * the place in that list of the first item that matches, or NO_ID. NULL matches all, at 0. */
uint32_t counter_match(const char *pattern, const char *name);
size_t counters_matching(const struct trace *trace, const char *pattern); /* how many */

/* Whether the thread is a stream of the device whose name begins the counter's. */
bool counter_is_of_device(const struct counter *counter, const struct thread *thread);
/* The thread that it is drawn under: its own, its device's last stream, its rank's first, or NO_ID.
 */
uint32_t counter_thread(const struct trace *trace, const struct counter *counter);
#endif
