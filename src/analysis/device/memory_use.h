/* Each device's peak of memory, from the allocations that PyTorch records as instants. */
#ifndef LAYUP_ANALYSIS_DEVICE_MEMORY_USE_H
#define LAYUP_ANALYSIS_DEVICE_MEMORY_USE_H
#include "call_site.h"

/* The blocks that one operator allocated, and that are still in use at the peak. */
struct holding {
    uint32_t state; /* NO_ID for none */
    int64_t bytes, blocks;
    int64_t largest;
    struct label evidence; /* where the largest was allocated */
};

struct memory_use {
    uint32_t rank;
    int64_t device;         /* its number; -1 for the host */
    int64_t peak, reserved; /* the most in the window; the second is 0 if it is not known */
    int64_t last;           /* allocated at the window's end */
    struct label at; /* the allocation that made the peak, with its operator's state and time */
    int64_t time;    /* of that */
    uint32_t module; /* a state, or NO_ID */
};

typedef ARRAY(struct memory_use) memory_use_list;
typedef ARRAY(struct holding) holding_list;

/* For the shown ranks, by rank and device. One rank's allocations are in memory at a time. The
 * caller frees the items, also after a failure. */
bool memory_uses_compute(const struct analysis_request *request, const struct classes *classes,
                         memory_use_list *uses, struct error *err);
/* Most bytes first. What they leave of the peak was allocated before the profile began. */
bool memory_holdings(const struct analysis_request *request, const struct classes *classes,
                     const struct memory_use *use, holding_list *holdings, struct error *err);
#endif
