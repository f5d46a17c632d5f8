/* A counter's figures for a window, and for the time in which each state is open. */
#ifndef LAYUP_ANALYSIS_PROFILE_COUNTER_SUMS_H
#define LAYUP_ANALYSIS_PROFILE_COUNTER_SUMS_H
#include "layup/analysis/counters.h"

/* A sample holds until the next, and the last for good; but a rate ends with a last sample of 0.
 * Zeroed, it is of no time. */
struct counter_sums {
    double time;   /* nanoseconds in which there is a value */
    double shared; /* of those, in steps that reach beyond the stretch */
    double area;   /* value times nanoseconds */
    double change; /* the steps after the begin, up to and with those at the end */
    bool falls;    /* one of those steps goes down */
    double peak;
    struct range peak_time; /* the earliest of equals */
    uint32_t peak_thread;   /* or NO_ID */
};

void counter_sums_add(struct counter_sums *sums, const struct counter_sums *more);

struct counter_survey {
    /* Set by the caller. */
    const uint32_t *counters; /* rising */
    const uint32_t *names;    /* for each of those, a number below name_count */
    size_t counter_count, name_count;
    const uint32_t *slots; /* for each state, a number below slot_count or NO_ID; NULL for none */
    size_t slot_count;

    struct counter_sums *of_counter; /* the caller frees these two */
    struct counter_sums *of_state;   /* slot by slot, for each name */
};

/* A counter goes with its thread; else with its rank's threads, but for the streams of other
 * devices than it names; else with all. A state counts while it is open, at any depth, on any of
 * those. O(samples + intervals * their counters * log n), in some 30 MB for each job. */
bool counter_survey_run(const struct analysis_request *request, struct counter_survey *survey,
                        struct error *err);
#endif
