#include "useful.h"

#include "rank_times.h"

#include <pthread.h>

struct measuring {
    const struct analysis_request *request;
    const struct matching *matching;
    struct period *periods;
    size_t count;
    pthread_mutex_t lock;
};

static uint32_t main_thread(const struct matching *matching, const struct rank *rank)
{
    for (uint32_t i = 0; i < rank->thread_count; i++)
        if (matching->tapes[rank->first_thread + i].has_mpi)
            return rank->first_thread + i;
    return rank->first_thread;
}

static bool measure_thread(const struct measuring *measuring, uint32_t thread, int64_t *useful,
                           struct error *err)
{
    const struct matching *matching = measuring->matching;
    const struct period *periods = measuring->periods;
    struct range window = measuring->request->selection.window;
    for (size_t i = 0; i < measuring->count; i++)
        useful[i] = common_length(periods[i].time, matching->trace->threads[thread].life);
    struct tape_reader tape = {0};
    matching_seek(matching, &tape, thread, window.from, err);
    int64_t covered = window.from;
    size_t first = 1;
    for (const struct tape_call *next; (next = tape_next(&tape)) && next->enter < window.to;) {
        if (!(call_classes(matching, next) & CLASS_MPI))
            continue;
        struct range call = {MAX(next->enter, covered), next->leave};
        covered = MAX(covered, call.to);
        useful[0] -= common_length(call, periods[0].time);
        while (first < measuring->count && periods[first].time.to <= call.from)
            first++;
        for (size_t k = first; k < measuring->count && periods[k].time.from < call.to; k++)
            useful[k] -= common_length(call, periods[k].time);
    }
    return tape_close(&tape);
}

static bool measure_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                         struct error *err)
{
    (void)worker, (void)reader;
    struct measuring *measuring = context;
    const struct trace *trace = measuring->matching->trace;
    if (!rank_is_shown(trace, &measuring->request->selection, (uint32_t)rank))
        return true;
    int64_t *useful = xcalloc(measuring->count, sizeof *useful);
    uint32_t thread = main_thread(measuring->matching, &trace->ranks[rank]);
    bool ok = measure_thread(measuring, thread, useful, err);
    pthread_mutex_lock(&measuring->lock);
    for (size_t i = 0; ok && i < measuring->count; i++) {
        struct period *period = &measuring->periods[i];
        period->sum = sum_add(period->sum, useful[i]);
        if (useful[i] > period->most ||
            (useful[i] && useful[i] == period->most && thread < period->most_thread)) {
            period->most = useful[i];
            period->most_thread = thread;
        }
    }
    pthread_mutex_unlock(&measuring->lock);
    free(useful);
    return ok;
}

bool useful_times(const struct analysis_request *request, const struct matching *matching,
                  struct period *periods, size_t count, struct error *err)
{
    struct measuring measuring = {
        .request = request, .matching = matching, .periods = periods, .count = count};
    for (size_t i = 0; i < count; i++)
        periods[i] = (struct period){.time = periods[i].time, .most_thread = NO_ID};
    pthread_mutex_init(&measuring.lock, NULL);
    bool ok = run_in_view(request, matching->trace->rank_count, measure_rank, &measuring, err);
    pthread_mutex_destroy(&measuring.lock);
    return ok;
}
