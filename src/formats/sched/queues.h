/* Follows which threads wait for a cpu, and words that as attributes: see docs/formats.md. A wait
 * that the events leave in doubt is dropped. Threads go by their pids. Zeroed, it is empty. */
#ifndef LAYUP_FORMATS_SCHED_QUEUES_H
#define LAYUP_FORMATS_SCHED_QUEUES_H
#include "line.h"

#include "layup/base/buffer.h"
#include "layup/base/map.h"

struct queues {
    struct map waiter_places, cpu_places;
    ARRAY(struct waiter) waiters;
    ARRAY(struct queue) cpus; /* those that have had an event */
    uint64_t losses;          /* a count, which numbers them */
    uint64_t general_loss;    /* the last that was not one cpu's alone */
    int64_t last_time;
    bool has_moves;
};

/* Comes first for every event, with the thread in which it happened. */
void queues_see(struct queues *queues, int64_t cpu, int64_t pid, int64_t time);
void queues_wake(struct queues *queues, const struct sched_wakeup *wakeup, int64_t time);
void queues_move(struct queues *queues, int64_t pid, int64_t from_cpu, int64_t to_cpu,
                 int64_t time);
void queues_leave(struct queues *queues, const struct task_mention *task, struct text state,
                  int32_t cpu, int64_t time);
/* Appends the attributes of the wait that this ends, if there was one. */
void queues_run(struct queues *queues, int64_t pid, int32_t cpu, int64_t time,
                struct buffer *attributes);
/* Events of a cpu were lost, or of any for NO_CPU, so threads that wait may have run. */
void queues_forget(struct queues *queues, int32_t cpu);

/* Lists who still waits at the trace's end, and changes no wait. O(threads). */
void queues_list(struct queues *queues, int64_t end);
void queues_add_listing(const struct queues *queues, int32_t cpu, struct buffer *attributes);
void queues_free(struct queues *queues);
#endif
