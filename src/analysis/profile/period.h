/* Finds the iteration in a sequence of calls: the unit that repeats over most of its time. */
#ifndef LAYUP_ANALYSIS_PROFILE_PERIOD_H
#define LAYUP_ANALYSIS_PROFILE_PERIOD_H
#include "layup/trace/model.h"

struct symbol_call {
    uint64_t symbol; /* equal for calls that look alike */
    struct range time;
    bool is_collective;
};

/* Every `stride`th call of the symbol ends an iteration. */
struct call_period {
    uint64_t symbol;
    size_t stride;  /* 0 if nothing repeats */
    double covered; /* the share of the calls' time, from the first to the last */
};

/* The calls are in order, and do not overlap. O(n log n). */
struct call_period period_find(const struct symbol_call *calls, size_t count);
#endif
