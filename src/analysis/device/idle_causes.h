/* Why the host kept a device waiting. */
#ifndef LAYUP_ANALYSIS_DEVICE_IDLE_CAUSES_H
#define LAYUP_ANALYSIS_DEVICE_IDLE_CAUSES_H
#include "device_use.h"

enum idle_reason {
    IDLE_LOADER, /* the launching thread was fetching input */
    IDLE_SYNC,   /* it had waited for the device, and so had no work queued */
    IDLE_LAUNCH, /* it launched steadily, but the kernels were shorter than their launches */
    IDLE_REASON_COUNT
};

struct idle_cause {
    int64_t time, count; /* of the device's waits */
    int64_t longest;
    struct label example; /* the host's call at the longest; for launches, that wait */
};

struct idle_causes {
    struct idle_cause of[IDLE_REASON_COUNT];
    /* The synchronising call that cost most, how often it was made, and the operator around its
     * example; the last may be NO_ID. */
    uint32_t sync_state, sync_operator;
    int64_t sync_count;
};

/* Leaves out the waits that overlap an `explained` range. One pass over the device's work, with its
 * rank's synchronising calls in memory. */
bool idle_causes_compute(struct idle_causes *causes, const struct devices *devices,
                         const struct device *device, const struct range *explained,
                         size_t explained_count, struct error *err);
#endif
