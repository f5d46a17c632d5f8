/* How the monotonic clock lies against the wall clock, which lines up the files of a recording. */
#ifndef LAYUP_RECORD_WALL_CLOCK_H
#define LAYUP_RECORD_WALL_CLOCK_H
#include "layup/record/layout.h"
#include <time.h>

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The quickest of a few readings, since any one may be interrupted. */
static inline struct recording_clock measure_wall_clock(void)
{
    struct recording_clock best = {0};
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < 8; i++) {
        int64_t before = read_clock(CLOCK_MONOTONIC), wall = read_clock(CLOCK_REALTIME);
        int64_t taken = read_clock(CLOCK_MONOTONIC) - before, middle = before + taken / 2;
        if (taken < shortest) {
            shortest = taken;
            best = (struct recording_clock){middle, wall - middle};
        }
    }
    return best;
}
#endif
