#include "useful.h"
#include "analysis/core/in_view.h"

#include "calls.h"
#include "rank_times.h"

#include <pthread.h>

struct measuring {
    const struct analysis_request *request;
    const struct trace *trace;
    const bool *mpi_kinds;
    struct period *periods;
    size_t count;
    pthread_mutex_t lock;
};

static bool find_main_thread(const struct measuring *measuring, struct store_reader *reader,
                             const struct rank *rank, uint32_t *thread, struct error *err)
{
    bool found = false;
    *thread = rank->first_thread;
    for (uint32_t i = 0; !found && i < rank->thread_count; i++) {
        struct interval call;
        if (!store_find(reader, rank->first_thread + i, 0, FORWARD, measuring->mpi_kinds, &call,
                        &found, err))
            return false;
        if (found)
            *thread += i;
    }
    return true;
}

static bool measure_thread(const struct measuring *measuring, struct store_reader *reader,
                           uint32_t thread, int64_t *useful, struct error *err)
{
    const struct period *periods = measuring->periods;
    struct range window = measuring->request->selection.window;
    for (size_t i = 0; i < measuring->count; i++)
        useful[i] = common_length(periods[i].time, measuring->trace->threads[thread].life);
    struct call_batch batch = {measuring->mpi_kinds, thread, .from = window.from};
    int64_t covered = window.from;
    size_t first = 1;
    bool ok = true;
    while (ok && !batch.is_last && batch.from < window.to) {
        ok = calls_next(measuring->trace, reader, &batch, CALL_BATCH, err);
        for (size_t i = 0; ok && i < batch.calls.count; i++) {
            struct range call = {MAX(batch.calls.items[i].enter, covered),
                                 batch.calls.items[i].leave};
            covered = MAX(covered, call.to);
            useful[0] -= common_length(call, periods[0].time);
            while (first < measuring->count && periods[first].time.to <= call.from)
                first++;
            for (size_t k = first; k < measuring->count && periods[k].time.from < call.to; k++)
                useful[k] -= common_length(call, periods[k].time);
        }
    }
    free(batch.calls.items);
    return ok;
}

static bool measure_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                         struct error *err)
{
    (void)worker;
    struct measuring *measuring = context;
    if (!rank_is_shown(measuring->trace, &measuring->request->selection, (uint32_t)rank))
        return true;
    int64_t *useful = xcalloc(measuring->count, sizeof *useful);
    uint32_t thread = 0;
    bool ok = find_main_thread(measuring, reader, &measuring->trace->ranks[rank], &thread, err) &&
              measure_thread(measuring, reader, thread, useful, err);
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

bool useful_times(const struct analysis_request *request, const bool *mpi_kinds,
                  struct period *periods, size_t count, struct error *err)
{
    struct measuring measuring = {.request = request,
                                  .trace = store_trace(request->store),
                                  .mpi_kinds = mpi_kinds,
                                  .periods = periods,
                                  .count = count};
    for (size_t i = 0; i < count; i++)
        periods[i] = (struct period){.time = periods[i].time, .most_thread = NO_ID};
    pthread_mutex_init(&measuring.lock, NULL);
    bool ok = store_run(request->store, request->jobs, request->cancel, measuring.trace->rank_count,
                        measure_rank, &measuring, err);
    pthread_mutex_destroy(&measuring.lock);
    return ok;
}
