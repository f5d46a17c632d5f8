/* The lines of `perf script`: a sample's head, and the frames under it. A thread's name may hold
 * anything, so a head is read outwards from its time. The results borrow from the line. */
#ifndef LAYUP_FORMATS_PERF_LINE_H
#define LAYUP_FORMATS_PERF_LINE_H
#include "layup/base/text.h"

struct sample_head {
    struct text name;
    int64_t pid, tid, cpu; /* each -1 if it is not given */
    int64_t time;
    int64_t period;    /* or 0 */
    struct text event; /* as printed, without its last colon; or empty */
    struct text rest;  /* without -g, the one frame */
};

bool perf_parse_head(struct text line, struct sample_head *head);

struct sample_frame {
    struct text symbol; /* without its offset; empty if it is unknown */
    struct text file;   /* likewise, without its folder */
};

bool perf_parse_frame(struct text line, struct sample_frame *frame);

/* The later, the better it tells where time went. */
enum event_sort {
    EVENT_RECORD, /* perf's own PERF_RECORD_... */
    EVENT_TRACEPOINT,
    EVENT_UNEVEN, /* such as page faults */
    EVENT_UNNAMED,
    EVENT_INSTRUCTIONS,
    EVENT_CYCLES,
    EVENT_CLOCK, /* its period is nanoseconds */
};

/* "cycles" for "cycles:u" and "cpu_atom/cycles/P". */
struct text perf_plain_event(struct text event);
enum event_sort perf_event_sort(const struct sample_head *head);
#endif
