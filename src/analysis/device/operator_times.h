/* Device time, by what launched the work on the host. */
#ifndef LAYUP_ANALYSIS_DEVICE_OPERATOR_TIMES_H
#define LAYUP_ANALYSIS_DEVICE_OPERATOR_TIMES_H
#include "device_work.h"

enum grouping { BY_OPERATOR, BY_MODULE, BY_LINE, BY_SHAPE, GROUPING_COUNT };

struct operator_time {
    const char *name; /* in parentheses for work that has no such owner */
    int64_t device;   /* whole lengths */
    int64_t calls, kernels;
    double operations;    /* of matrix products whose shapes are recorded */
    int64_t counted;      /* the device time of those */
    struct label longest; /* its longest work */
};

struct operator_list {
    struct names names;
    ARRAY(struct operator_time) items; /* most time first */
    bool has_owners;
};

struct operator_times {
    struct operator_list lists[GROUPING_COUNT];
    int64_t total;
};

/* Of the work that overlaps the window. Shapes double the cost, which is O(work * depth). Free the
 * times also after a failure. */
bool operator_times_compute(struct operator_times *times, const struct devices *devices,
                            bool wants_shapes, struct error *err);
void operator_times_free(struct operator_times *times);
#endif
