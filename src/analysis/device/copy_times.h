/* The devices' copies and fills, by direction and kind of memory. */
#ifndef LAYUP_ANALYSIS_DEVICE_COPY_TIMES_H
#define LAYUP_ANALYSIS_DEVICE_COPY_TIMES_H
#include "device_work.h"

struct copy_time {
    const char *name; /* "Memcpy HtoD (Pageable -> Device)" */
    int64_t calls, time;
    int64_t bytes, measured; /* and the time of the copies that give their bytes */
    struct label longest;
};

struct copy_times {
    struct names names;
    ARRAY(struct copy_time) items; /* most time first */
};

/* Whole lengths, of the work that overlaps the window on `count` devices. Free the times also after
 * a failure. */
bool copy_times_compute(struct copy_times *times, const struct devices *devices,
                        const struct device *first, size_t count, struct error *err);
void copy_times_free(struct copy_times *times);
#endif
