#include "rank_times.h"

#include "analysis/core/in_view.h"
#include "layup/store/running.h"

#include <pthread.h>

bool rank_is_shown(const struct trace *trace, const struct selection *selection, uint32_t rank)
{
    for (uint32_t i = 0; i < trace->ranks[rank].thread_count; i++)
        if (thread_is_shown(trace, selection, trace->ranks[rank].first_thread + i))
            return true;
    return false;
}

size_t shown_rank_count(const struct trace *trace, const struct selection *selection)
{
    size_t count = 0;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        count += rank_is_shown(trace, selection, rank);
    return count;
}

int64_t rank_life(const struct trace *trace, struct range window, uint32_t rank)
{
    const struct rank *about = &trace->ranks[rank];
    int64_t longest = 0;
    for (uint32_t i = 0; i < about->thread_count; i++)
        longest = MAX(longest, common_length(trace->threads[about->first_thread + i].life, window));
    return longest;
}

double shown_rank_time(const struct trace *trace, const struct selection *selection)
{
    double time = 0;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        if (rank_is_shown(trace, selection, rank))
            time += (double)rank_life(trace, selection->window, rank);
    return time;
}

struct adding {
    const struct trace *trace;
    const struct selection *selection;
    uint32_t thread;
    int64_t *times; /* the rank's, for each state */
    struct first_seen {
        uint32_t state, thread;
    } * states; /* those that have any */
    size_t state_count;
};

static bool add_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    struct adding *adding = context;
    for (size_t i = 0; i < count; i++) {
        if (!all_sums[i].exclusive ||
            !selection_includes(adding->trace, adding->selection, adding->thread, all_sums[i].kind))
            continue;
        uint32_t state = trace_state_of(adding->trace, all_sums[i].kind);
        if (!adding->times[state])
            adding->states[adding->state_count++] = (struct first_seen){state, adding->thread};
        adding->times[state] = sum_add(adding->times[state], all_sums[i].exclusive);
    }
    return true;
}

static void add_spread(struct state_spread *sum, struct state_spread part)
{
    sum->sum = sum_add(sum->sum, part.sum);
    if (part.most > sum->most || (part.most == sum->most && part.most_thread < sum->most_thread)) {
        sum->most = part.most;
        sum->most_thread = part.most_thread;
    }
}

struct spreading {
    const struct analysis_request *request;
    uint32_t first;
    const bool *threads;
    struct state_spread *spreads;
    struct adding of_worker[WORKER_LIMIT];
    pthread_mutex_t lock;
};

static bool add_rank(void *context, unsigned worker, struct store_reader *reader, size_t item,
                     struct error *err)
{
    struct spreading *spreading = context;
    const struct analysis_request *request = spreading->request;
    const struct trace *trace = store_trace(request->store);
    const struct rank *rank = &trace->ranks[spreading->first + item];
    struct adding *adding = &spreading->of_worker[worker];
    if (!adding->trace)
        *adding = (struct adding){.trace = trace,
                                  .selection = &request->selection,
                                  .times = xcalloc(trace->state_count, sizeof *adding->times),
                                  .states = xcalloc(trace->state_count, sizeof *adding->states)};
    bool ok = true;
    for (uint32_t i = 0; ok && i < rank->thread_count; i++) {
        adding->thread = rank->first_thread + i;
        if (!spreading->threads || spreading->threads[adding->thread])
            ok = store_sums_with_running(reader, adding->thread, request->selection.window, 1,
                                         add_bin_sums, adding, err);
    }
    pthread_mutex_lock(&spreading->lock);
    for (size_t i = 0; i < adding->state_count; i++) {
        int64_t *time = &adding->times[adding->states[i].state];
        add_spread(&spreading->spreads[adding->states[i].state],
                   (struct state_spread){*time, *time, adding->states[i].thread});
        *time = 0;
    }
    pthread_mutex_unlock(&spreading->lock);
    adding->state_count = 0;
    return ok;
}

struct state_spread *spread_of_states(const struct analysis_request *request, uint32_t first,
                                      uint32_t end, const bool *threads, struct error *err)
{
    struct spreading spreading = {
        request, first, threads,
        .spreads = xcalloc(store_trace(request->store)->state_count, sizeof *spreading.spreads)};
    pthread_mutex_init(&spreading.lock, NULL);
    bool ok = run_in_view(request, end - first, add_rank, &spreading, err);
    pthread_mutex_destroy(&spreading.lock);
    for (size_t i = 0; i < WORKER_LIMIT; i++) {
        free(spreading.of_worker[i].times);
        free(spreading.of_worker[i].states);
    }
    if (ok)
        return spreading.spreads;
    free(spreading.spreads);
    return NULL;
}
