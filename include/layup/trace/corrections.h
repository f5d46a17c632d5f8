/* Corrections of processes' clocks, which the sinks apply while files are read. */
#ifndef LAYUP_TRACE_CORRECTIONS_H
#define LAYUP_TRACE_CORRECTIONS_H
#include "layup/base/map.h"
#include "layup/trace/model.h"

/* When the clock shows `origin`, it is `offset` nanoseconds ahead. For each nanosecond that it
 * counts, it gains `rate` more, which is far less than 1. Zeroed, the clock is right. */
struct clock_lead {
    int64_t origin, offset;
    double rate;
};

/* It keeps the order of times. Those beyond TIME_LIMIT stay as they are. */
static inline int64_t without_lead(const struct clock_lead *lead, int64_t time)
{
    if (time < -TIME_LIMIT || time > TIME_LIMIT)
        return time;
    return time - lead->offset - (int64_t)(lead->rate * (double)sum_add(time, -lead->origin));
}

/* Each process's lead, in its file's own time. Zeroed, it is empty. */
struct corrections {
    ARRAY(struct clock_lead) leads;
    struct map by_process;
};

/* A process is known by its file's path and its id there. False if memory ran out. */
bool corrections_add(struct corrections *corrections, const char *path, const char *process,
                     struct clock_lead lead);
/* Never NULL: a process that was not added has no lead. */
const struct clock_lead *corrections_find(const struct corrections *corrections, const char *path,
                                          const char *process);
void corrections_free(struct corrections *corrections);
#endif
