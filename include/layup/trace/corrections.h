/* Corrections of processes' clocks, which the sinks apply while files are read. */
#ifndef LAYUP_TRACE_CORRECTIONS_H
#define LAYUP_TRACE_CORRECTIONS_H
#include "layup/base/map.h"
#include "layup/trace/model.h"

enum { WANDER_SLICES = 64 };

/* When the clock shows `origin`, it is `offset` nanoseconds ahead. For each nanosecond that it
 * counts, it gains `rate` more, which is far less than 1. Zeroed, the clock is right.
 *
 * A clock that NTP steers also wanders about that line. With the line taken off, it is `wander[k]`
 * ahead at `wander_from + k * slice`, and linear in between. `slice` is 0 for no wander. */
struct clock_lead {
    int64_t origin, offset;
    double rate;
    int64_t wander_from, slice;
    float wander[WANDER_SLICES + 1];
};

/* Which slice a time is in, and how far through it, from 0 to 1. */
static inline size_t wander_slice(int64_t from, int64_t slice, int64_t time, double *part)
{
    double place = CLAMP((double)sum_add(time, -from) / (double)slice, 0, WANDER_SLICES);
    size_t index = MIN((size_t)place, WANDER_SLICES - 1);
    *part = place - (double)index;
    return index;
}

/* It keeps the order of times. Those beyond TIME_LIMIT stay as they are. */
static inline int64_t without_lead(const struct clock_lead *lead, int64_t time)
{
    if (time < -TIME_LIMIT || time > TIME_LIMIT)
        return time;
    time -= lead->offset + (int64_t)(lead->rate * (double)sum_add(time, -lead->origin));
    if (!lead->slice)
        return time;
    double part;
    const float *wander = &lead->wander[wander_slice(lead->wander_from, lead->slice, time, &part)];
    return time - (int64_t)(wander[0] * (1 - part) + wander[1] * part);
}

/* Each process's lead, in its file's own time. Zeroed, it is empty. */
struct corrections {
    ARRAY(struct clock_lead) leads;
    struct map by_process;
};

/* A process is known by its file's path and its id there. */
void corrections_add(struct corrections *corrections, const char *path, const char *process,
                     struct clock_lead lead);
/* Never NULL: a process that was not added has no lead. */
const struct clock_lead *corrections_find(const struct corrections *corrections, const char *path,
                                          const char *process);
void corrections_free(struct corrections *corrections);
#endif
