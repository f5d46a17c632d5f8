/* How far each clock is ahead of the first rank's, and how fast it gains. */
#ifndef LAYUP_ANALYSIS_WAITS_OFFSETS_H
#define LAYUP_ANALYSIS_WAITS_OFFSETS_H
#include "latencies.h"

/* From the best to the worst. */
enum offset_basis { BASIS_BOTH_WAYS, BASIS_ONE_WAY, BASIS_NONE };

struct clock {
    int64_t offset, error; /* the error is known only for BASIS_BOTH_WAYS */
    enum offset_basis basis;
    uint32_t first_rank;
};

struct offsets {
    bool is_by_rank;  /* a clock is a node's, unless ranks of one node disagree */
    bool has_rates;   /* no constant offsets fit, and steady drift explains it */
    bool has_wander;  /* steady drift does not fit either, and changes of speed explain it */
    bool is_in_order; /* the estimate sends no signal backward */
    struct clock *clocks;
    size_t clock_count;
    struct clock_lead *of_rank; /* a drifting clock's offset is that in the middle of its time */
    struct min_latencies seen;  /* from rank to rank, before any correction */
};

/* With `by_node`, a clock is always a node's. Free it also after a failure. */
bool offsets_estimate(const struct analysis_request *request, const struct matching *matching,
                      bool by_node, struct offsets *offsets, struct error *err);
void offsets_free(struct offsets *offsets);

uint32_t offsets_clock_of(const struct offsets *offsets, const struct trace *trace, uint32_t rank);
/* A rank's or a node's label. */
const char *offsets_label(const struct offsets *offsets, const struct trace *trace, size_t clock);
#endif
