#include "rank_times.h"

#include "analysis/core/in_view.h"
#include "layup/store/running.h"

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

static void close_rank(struct adding *adding, struct state_spread *spreads)
{
    for (size_t i = 0; i < adding->state_count; i++) {
        struct state_spread *spread = &spreads[adding->states[i].state];
        int64_t *time = &adding->times[adding->states[i].state];
        spread->sum = sum_add(spread->sum, *time);
        if (*time > spread->most) {
            spread->most = *time;
            spread->most_thread = adding->states[i].thread;
        }
        *time = 0;
    }
    adding->state_count = 0;
}

struct state_spread *spread_of_states(const struct analysis_request *request, uint32_t first,
                                      uint32_t end, const bool *threads, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct state_spread *spreads = xcalloc(trace->state_count, sizeof *spreads);
    struct adding adding = {.trace = trace,
                            .selection = &request->selection,
                            .times = xcalloc(trace->state_count, sizeof *adding.times),
                            .states = xcalloc(trace->state_count, sizeof *adding.states)};
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true;
    for (uint32_t rank = first; ok && rank < end; rank++) {
        for (uint32_t i = 0; ok && i < trace->ranks[rank].thread_count; i++) {
            adding.thread = trace->ranks[rank].first_thread + i;
            if (!threads || threads[adding.thread])
                ok = store_sums_with_running(reader, adding.thread, request->selection.window, 1,
                                             add_bin_sums, &adding, err);
        }
        close_rank(&adding, spreads);
    }
    store_give_back(reader);
    free(adding.times);
    free(adding.states);
    if (ok)
        return spreads;
    free(spreads);
    return NULL;
}
