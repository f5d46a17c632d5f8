/* For each kernel: how long its host calls took, how long it was queued and how long it ran. */
#ifndef LAYUP_ANALYSIS_DEVICE_KERNEL_TIMES_H
#define LAYUP_ANALYSIS_DEVICE_KERNEL_TIMES_H
#include "device_work.h"

/* Sums of whole lengths. All but `device` are over the `launched` calls, whose launch is known. */
struct call_sums {
    int64_t count, launched;
    int64_t device;
    int64_t host;  /* a call that launches several kernels, such as a graph, is split evenly */
    int64_t queue; /* from the call's end to the kernel's begin */
    int64_t stall; /* the part of that in which its stream was free */
};

struct kernel {
    uint32_t state;
    struct call_sums first, later; /* each device has a first call of its own */
    struct label first_run;        /* the earliest */
    uint64_t detail;               /* of that one */
};

/* A kernel's first call on a device, which held the host far longer than its next few calls. */
struct warm_up {
    struct label call, run;           /* on the host, and on the device */
    int64_t later_host, later_device; /* means */
};

struct kernel_times {
    ARRAY(struct kernel) kernels;   /* most device time first */
    ARRAY(struct warm_up) warm_ups; /* costliest first */
};

enum kernel_detail { KERNELS_IN_FULL, KERNELS_WARM_UPS_ONLY };

/* Of the work that overlaps the window and matches request->state. In full, each launch costs
 * O(log n). Free the times also after a failure. */
bool kernel_times_compute(struct kernel_times *times, const struct devices *devices,
                          enum kernel_detail detail, struct error *err);
void kernel_times_free(struct kernel_times *times);

static inline int64_t warm_up_cost(const struct warm_up *warm_up)
{
    return range_length(warm_up->call.time) - warm_up->later_host;
}

/* Says what a timer on the host reads, and what the device did. */
const char *warm_up_text(const struct trace *trace, const struct warm_up *warm_up,
                         struct arena *arena);
#endif
