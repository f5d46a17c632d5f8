/* Who waited for whom. docs/analysis.md has the definitions. The first question about a trace takes
 * O(calls + messages), unless the cache has the answers; later ones cost only what they find. */
#ifndef LAYUP_ANALYSIS_WAITS_H
#define LAYUP_ANALYSIS_WAITS_H

#include "layup/analysis/selection.h"

enum wait_type { WAIT_LATE_SENDER, WAIT_LATE_RECEIVER, WAIT_COLLECTIVE, WAIT_TYPE_COUNT };

struct wait {
    enum wait_type type;
    uint32_t thread;
    uint32_t cause;    /* the thread that it waited for */
    struct range time; /* from the call's entry, until the cause entered its own call */
    int64_t leave;     /* of the call that waited */
};

/* Gives the waits that overlap the request's window, unclipped, thread by thread and in order of
 * time. Waits of no length are left out; hidden rows and states are not. The visitor returns false
 * to end early. Some 5 us a thread, and 20 ns a call that can wait. */
typedef bool wait_visitor(void *context, const struct wait *wait);
bool waits_visit(const struct analysis_request *request, const uint32_t *threads, size_t count,
                 wait_visitor *visit, void *context, struct error *err);

/* The member that a collective waited for: the last to enter, a broadcast's root, or a reduction's
 * last sender. */
struct last_arrival {
    uint32_t thread; /* may be the one asked about; NO_ID if that is in no matched collective */
    int64_t entry;
    uint32_t members;
};
/* For the call that a thread is in at `time`, which may be its entry. */
bool collective_last_arrival(const struct analysis_request *request, uint32_t thread, int64_t time,
                             struct last_arrival *last, struct error *err);

#endif
