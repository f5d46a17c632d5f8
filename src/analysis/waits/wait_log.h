/* What each call that can wait waited for, over the whole run, and the critical path. */
#ifndef LAYUP_ANALYSIS_WAIT_LOG_H
#define LAYUP_ANALYSIS_WAIT_LOG_H

#include "matching.h"

#include "layup/analysis/waits.h"

struct wait_log {
    const struct matching *matching;
    struct derived_file *file;
    struct blob *tracks; /* for each thread, and then the path's */
};

/* From the cache, or else by one sweep. Analyses get theirs from analysis_wait_log(). */
struct wait_log *wait_log_new(const struct analysis_request *request,
                              const struct matching *matching, struct error *err);
void wait_log_free(struct wait_log *log); /* accepts NULL */

/* A matched collective has a cause even if it did not wait: itself, if it came last. */
struct logged_call {
    struct wait wait; /* its cause is NO_ID if there is none */
    uint32_t kind;
    bool blocks;
    uint32_t members;    /* of a matched collective; else 0 */
    int64_t cause_entry; /* likewise */
};

/* The reader is on the thread's track. False at the end, and after a failure. */
bool wait_log_next(struct track_reader *reader, uint32_t thread, struct logged_call *call);

/* The calls that overlap or touch the window, in order. The visitor returns false to end early, and
 * the reader tells of a failure. */
typedef bool logged_call_visitor(void *context, const struct logged_call *call);
void wait_log_visit(const struct wait_log *log, struct track_reader *reader, uint32_t thread,
                    struct range window, logged_call_visitor *visit, void *context,
                    struct error *err);

#endif
