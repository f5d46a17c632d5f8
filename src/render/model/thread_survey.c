#include "thread_survey.h"

#include "layup/analysis/run_queue.h"
#include "layup/store/running.h"

enum { SAMPLES = 6, QUIET_FLAG = 0x80 };
enum { QUIET_RATIO = 100 }; /* of the busiest thread's intervals, and of the run's time */
enum {
    EDGE_PARTS = 10
}; /* an interval spans the run if it begins and ends within such a part of its edges */

struct sampling {
    const struct trace *trace;
    uint32_t deepest;
    int64_t busy;
    bool has_short, has_unfinished;
};

static bool take_sample(void *context, const struct interval *intervals, size_t count)
{
    struct sampling *sampling = context;
    int64_t span = sampling->trace->span, edge = span / EDGE_PARTS;
    for (const struct interval *at = intervals; at < intervals + count; at++) {
        if (at->end > at->begin)
            sampling->deepest = MAX(sampling->deepest, at->depth);
        sampling->has_short |= at->begin > edge || at->end < span - edge;
    }
    return false;
}

static bool add_busy(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    (void)bin;
    struct sampling *sampling = context;
    for (size_t i = 0; i < count; i++) {
        sampling->busy = sum_add(sampling->busy, sums[i].exclusive);
        sampling->has_unfinished |= sampling->trace->kinds[sums[i].kind].flags & KIND_UNFINISHED;
    }
    return true;
}

static void add_cpu_wait(void *context, const struct cpu_wait *wait)
{
    struct sampling *sampling = context;
    sampling->busy = sum_add(sampling->busy, range_length(wait->time));
}

/* A thread that starves is not idle. */
static void add_cpu_waits(const struct document *document, uint32_t id, struct sampling *sampling)
{
    struct error ignored;
    struct run_queue *queue = run_queue_new(document->store, NULL, &ignored);
    if (queue)
        run_queue_scan(queue, id, document->trace->extent, add_cpu_wait, sampling);
    run_queue_free(queue);
}

/* An idle rank, device or MPI thread may be the very problem, and so may a call that never ends. */
static bool is_quiet(const struct document *document, struct store_reader *reader, uint32_t id,
                     struct sampling *sampling)
{
    const struct trace *trace = document->trace;
    const struct thread *thread = &trace->threads[id];
    const struct rank *rank = &trace->ranks[thread->rank];
    uint32_t running;
    struct error ignored;
    if (*thread->device || rank->thread_count == 1 ||
        thread->interval_count > document->most_intervals / QUIET_RATIO ||
        !store_running_kind(reader, id, &running, &ignored) || running != NO_ID ||
        !store_bin_sums(reader, id, (struct range){0, trace->span}, 1, add_busy, sampling,
                        &ignored))
        return false;
    if (sampling->busy < trace->span / QUIET_RATIO && trace_may_have_run_queue(trace))
        add_cpu_waits(document, id, sampling);
    bool is_idle = sampling->busy < trace->span / QUIET_RATIO && id != rank->first_thread;
    return !sampling->has_unfinished && (is_idle || !sampling->has_short);
}

struct thread_survey thread_survey(const struct document *document, uint32_t thread)
{
    unsigned known = document->surveys[thread];
    if (!known) {
        struct sampling sampling = {.trace = document->trace};
        struct range life = document->trace->threads[thread].life;
        struct store_reader *reader = store_take_reader(document->store, NULL);
        struct error ignored; /* drawing the row reports it */
        for (size_t i = 0; i < SAMPLES; i++) {
            struct scan scan = {.thread = thread,
                                .window = {range_edge(life, i, SAMPLES), life.to}};
            store_scan(reader, &scan, take_sample, &sampling, &ignored);
        }
        known = MIN(sampling.deepest + 1, SURVEY_DEPTH_LIMIT);
        known |= is_quiet(document, reader, thread, &sampling) ? QUIET_FLAG : 0;
        store_give_back(reader);
        document->surveys[thread] = (unsigned char)known;
    }
    return (struct thread_survey){(int)(known % QUIET_FLAG), known & QUIET_FLAG};
}
