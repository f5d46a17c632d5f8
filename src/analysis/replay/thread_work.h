/* How the threads of recorded ranks share their work, and what they wait for. docs/analysis.md has
 * the definitions. Times are clipped to the window. */
#ifndef LAYUP_ANALYSIS_REPLAY_THREAD_WORK_H
#define LAYUP_ANALYSIS_REPLAY_THREAD_WORK_H
#include "layup/analysis/classes.h"
#include "layup/analysis/selection.h"
#include "layup/base/map.h"
#include "layup/trace/table.h"

/* A lock, or the stretch before a barrier, added up over the shown ranks. */
struct holdup {
    bool is_lock, is_openmp;
    const char *name;     /* a lock's variable, or "" */
    const char *site;     /* as site_text() gives it; a lock's is that of its longest wait */
    const char *releaser; /* the function that ended that wait, or "" */
    int64_t lost;         /* by all threads */
    int64_t gain;         /* by each rank, added up */
    int64_t most, mean;   /* before a barrier: the work of the busiest thread, and of all */
    uint64_t count, waiters;
    struct label evidence;

    /* While it is added up. */
    int64_t longest, of_thread, of_rank;
    uint32_t latest_thread;
};

struct thread_work {
    ARRAY(struct holdup) holdups;
    size_t rank_count; /* shown, and with more than one thread that works */

    /* Outside parallel regions, added up over the ranks. */
    int64_t serial, serial_gain;
    int64_t *serial_of_state; /* for sampled functions */
    struct label longest_serial;
    uint32_t team; /* the largest */

    /* Of the threads that work, in all shown ranks. */
    size_t worker_count;
    int64_t useful, most_useful;

    struct names keys; /* of the holdups */
    struct arena arena;
};

/* O(intervals up to the window's end), and a little memory for each barrier that a rank passes. It
 * reads nothing unless threads were recorded. Free it also after a failure. */
bool thread_work_compute(const struct analysis_request *request, const struct classes *classes,
                         struct thread_work *work, struct error *err);
void thread_work_free(struct thread_work *work);
#endif
