/* Threads' waits for a cpu, and who held it meanwhile. A scheduler's trace has them as attributes
 * of the stays on a cpu; docs/formats.md says which. */
#ifndef LAYUP_ANALYSIS_RUN_QUEUE_H
#define LAYUP_ANALYSIS_RUN_QUEUE_H
#include "layup/analysis/selection.h"

/* The part of a wait that was spent in one cpu's queue. */
struct queue_part {
    int32_t cpu;
    struct range time;
};

struct cpu_wait {
    struct range time;
    int32_t cpu;              /* the one that it got, or else waited for last */
    bool is_preempted;        /* else it was woken */
    bool is_open;             /* the trace ends first */
    uint32_t thread;          /* NO_ID for one that never ran, and so has no row */
    uint32_t stay_thread;     /* whose stay tells of it: for an open wait, the cpu's last holder */
    uint32_t state;           /* its name at the time, or NO_ID */
    const char *label, *name; /* the thread's; they last as long as the run queue */

    /* In order, and at least one. They last until the run queue's next query. */
    const struct queue_part *parts;
    size_t part_count;
};

static inline bool wait_is_hidden(const bool *hidden_states, const struct cpu_wait *wait)
{
    return hidden_states && wait->state != NO_ID && hidden_states[wait->state];
}

bool trace_may_have_run_queue(const struct trace *trace); /* O(sources) */

/* For one thread at a time. Failures of its queries go to `err` too. O(threads). */
struct run_queue *run_queue_new(struct store *store, const atomic_bool *cancel, struct error *err);
void run_queue_free(struct run_queue *queue); /* accepts NULL */

/* Waiters are the trace's threads, and after them those that never ran. */
size_t run_queue_waiter_count(const struct run_queue *queue);

/* The waits that overlap or begin in the window, whole and in order. It reads the attributes of
 * each of the thread's stays there. */
typedef void cpu_wait_visitor(void *context, const struct cpu_wait *wait);
bool run_queue_scan(struct run_queue *queue, uint32_t waiter, struct range window,
                    cpu_wait_visitor *visit, void *context);

/* ---- Who held the cpu ---- */

struct holder {
    uint32_t thread; /* NO_ID where the cpu was idle, or its thread is not known */
    int64_t time;
    struct range longest; /* its longest stretch */
};

/* Sums by thread. Zeroed, it is empty. */
struct holders {
    ARRAY(struct holder) list;
    struct map places;
};

void holders_add(struct holders *holders, struct holder more);
void holders_rank(struct holders *holders); /* most time first; add no more after that */
void holders_free(struct holders *holders); /* leaves it empty */

#define NO_HOLDER "idle or unknown"
/* "cc1 (25643)", or NO_HOLDER. */
const char *holder_name(const struct trace *trace, uint32_t thread, struct arena *arena);

/* Every stay in a window, at 32 bytes each. */
struct cpu_stays *cpu_stays_new(struct store *store, struct range window, const atomic_bool *cancel,
                                struct error *err);
void cpu_stays_free(struct cpu_stays *stays); /* accepts NULL */
/* Shares out the wait's time within that window. O(log n + the stays that it waited for). */
void cpu_stays_blame(const struct cpu_stays *stays, const struct cpu_wait *wait,
                     struct holders *holders);
/* ---- One wait ---- */

struct wait_story {
    bool is_found, is_preempted, is_open;
    uint32_t thread;
    struct range time;
    int32_t cpu;            /* whose queue it was in at the moment asked for */
    struct holders holders; /* ranked; the caller frees them */
};

/* The thread's wait that includes a moment, if there is one. O(threads * log n). */
bool wait_story_at(struct store *store, uint32_t thread, int64_t time, const atomic_bool *cancel,
                   struct wait_story *story, struct error *err);
#endif
