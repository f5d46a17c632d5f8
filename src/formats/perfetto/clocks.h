/* Converts timestamps to the trace's own clock, by snapshots of several clocks at one moment. */
#ifndef LAYUP_FORMATS_PERFETTO_CLOCKS_H
#define LAYUP_FORMATS_PERFETTO_CLOCKS_H
#include "layup/trace/model.h"

enum { CLOCK_ID_REAL = 1, CLOCK_ID_MONOTONIC = 3, CLOCK_ID_RAW = 5, CLOCK_ID_BOOT = 6 };

/* From `from` on, the target reads `offset` more. Sums wrap, and the sink rejects the results. */
struct clock_link {
    uint64_t from, offset;
    uint32_t target;
};

/* Ids 64 to 127 belong to one sequence, whose latest snapshot counts. */
struct own_clock {
    uint32_t id;
    bool is_incremental;
    uint64_t unit, now; /* nanoseconds */
    struct clock_link link;
};

typedef ARRAY(struct own_clock) own_clocks;

/* Start with {.main = CLOCK_ID_BOOT}. */
struct clocks {
    uint32_t main;
    bool is_main_fixed;
    int64_t base; /* the real time at the main clock's zero; 0 if unknown */
    struct map places;
    ARRAY(struct shared_clock) shared;
};

void clocks_add_snapshot(struct clocks *clocks, own_clocks *own, struct text snapshot);

/* Moves an incremental clock on. Returns the clock that `time` is then on: the main one, unless
 * no snapshots lead there. */
uint32_t clocks_convert(const struct clocks *clocks, own_clocks *own, uint32_t id, uint64_t *time);

static inline bool clock_is_own(uint32_t id)
{
    return id >= 64 && id < 128;
}

void clocks_free(struct clocks *clocks);
#endif
