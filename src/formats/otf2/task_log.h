/* A task that is suspended takes its open regions with it, and may resume on another thread, which
 * is read at another time. So the runs of such tasks are logged, and followed once all are known.
 * Memory grows by about 100 bytes for each suspension. */
#ifndef LAYUP_FORMATS_OTF2_TASK_LOG_H
#define LAYUP_FORMATS_OTF2_TASK_LOG_H
#include "layup/trace/sink.h"

#include <pthread.h>

/* Among intervals with equal times, a run's own regions lie this far inside those it resumed. */
enum { RESUMED_DEPTH = 64 };

/* A stretch of time for which one task ran on one thread. */
struct task_run {
    uint64_t task;
    struct range time;
    size_t first_step; /* in the log */
    uint32_t step_count, thread;
    uint32_t depth; /* the thread's own regions, which stay open around it */
    bool is_complete;
};

/* A run left a region of an earlier run, or ended with one of its own still open. */
struct task_step {
    int64_t time;
    uint32_t kind;
    bool is_leave;
};

typedef ARRAY(struct task_step) task_steps;

/* Start with the lock set. Any thread may add to it. */
struct task_log {
    pthread_mutex_t lock;
    ARRAY(struct task_run) runs;
    task_steps steps;
};

void task_log_add(struct task_log *log, struct task_run run, const task_steps *steps);

/* Writes a piece for each region that a run resumed, and frees the log. */
void task_log_finish(struct task_log *log, struct sink *sink);
#endif
