/* How each device spent its time, and why it stood idle. */
#ifndef LAYUP_ANALYSIS_DEVICE_DEVICE_USE_H
#define LAYUP_ANALYSIS_DEVICE_DEVICE_USE_H
#include "device_work.h"

enum gap_cause { GAP_HOST, GAP_KERNEL, GAP_OTHER, GAP_UNKNOWN, GAP_CAUSE_COUNT };

struct gaps {
    int64_t time[GAP_CAUSE_COUNT];
    struct range longest;
    uint32_t ending_stream; /* whose work ended the longest */
};

/* The device stood idle until this thread launched more work. */
struct host_wait {
    uint32_t launcher;
    struct range time;
};

/* A stretch in which no stream had work. */
struct idle_gap {
    struct range time;
    enum gap_cause cause;  /* of most of it */
    uint32_t stream, kind; /* of the work that ended it */
    struct host_wait wait; /* its part until that was launched */
};

enum { LONGEST_GAP_COUNT = 10 };

/* Times are lengths of unions, clipped to the window. */
struct device_use {
    uint32_t stream;    /* one of its streams; NO_ID if the window lies outside its selected work */
    struct range span;  /* the part of the window between its first work and its last */
    int64_t unrecorded; /* of the span: between a profiler's cycles */
    int64_t work_count;
    int64_t busy, compute, communication, compute_or_communication;
    struct gaps idle;             /* in which no stream had work */
    struct label longest_exposed; /* communication that went on longest after compute */
    struct idle_gap longest_gaps[LONGEST_GAP_COUNT]; /* longest first; the rest are empty */
    ARRAY(struct host_wait) host_waits; /* the longest of idle.time[GAP_HOST], longest first */
};

struct device_uses {
    const struct devices *devices;
    struct device_use *of_device;
    struct gaps *of_stream; /* by thread; NULL unless wanted */
};

/* O(work * log streams). Free them also after a failure. */
bool device_uses_compute(struct device_uses *uses, const struct devices *devices,
                         bool wants_streams, struct error *err);
void device_uses_free(struct device_uses *uses);

/* Visits all of one device's waits for the host, in order. */
typedef void host_wait_visitor(void *context, struct host_wait wait);
bool device_host_waits(const struct devices *devices, const struct device *device,
                       host_wait_visitor *visit, void *context, struct error *err);

static inline int64_t device_time(const struct device_use *use)
{
    return range_length(use->span) - use->unrecorded;
}

static inline int64_t device_idle(const struct device_use *use)
{
    return device_time(use) - use->busy;
}

static inline int64_t device_exposed(const struct device_use *use)
{
    return use->compute_or_communication - use->compute;
}

/* Its longest gap, on the stream that went on after it; without a gap, its span. */
static inline struct label device_evidence(const struct device_use *use)
{
    if (range_length(use->idle.longest) == 0)
        return (struct label){"", NO_ID, use->stream, use->span};
    return (struct label){"", NO_ID, use->idle.ending_stream, use->idle.longest};
}

struct host_state {
    uint32_t state;  /* NO_ID where the thread was in none */
    int64_t time;    /* exclusive */
    int64_t longest; /* within one wait */
    struct host_wait example;
};

typedef ARRAY(struct host_state) host_state_list;

/* What the launching threads did in the host waits of `count` devices, most time first. The caller
 * frees the items. O(waits * log n + states). */
bool device_host_states(const struct devices *devices, const struct device_use *uses, size_t count,
                        host_state_list *states, struct error *err);
#endif
