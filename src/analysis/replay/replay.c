#include "replay.h"

#include "state_times.h"

#include <assert.h>
#include <math.h>

#define MUCH_OF_RUN 0.03
/* A sweep of 4,096 ranks takes some 30 MB, and 30 ms to start. */
enum { SEGMENT_LIMIT = 16, SWEEPS_AT_ONCE = 8 };
uint64_t replay_segment_calls = 1 << 21;

/* How a thread's work changes. */
struct pace {
    size_t iteration;
    struct delays per_ns;
    bool is_main;
};

/* Of one segment. */
struct replaying {
    const struct analysis_request *request;
    const struct workload *workload;
    const struct trace *trace;
    const struct scenario *scenarios;
    size_t count;
    bool is_plain; /* no scenario shortens a span, mends a link or changes a state */
    struct delays per_cost_ns[COST_COUNT];
    struct state_times *state_times[SCENARIO_LIMIT];

    struct range time;
    size_t first_iteration;
    struct pace *paces;
    struct delays ends; /* from its start */
    struct replay replay;
};

/* The share of a rank's work that a scenario takes away, over some iterations. */
static double share_saved(const struct workload *workload, const struct scenario *scenario,
                          uint32_t rank, size_t first, size_t end)
{
    bool is_capped = scenario->ranks && scenario->ranks[rank];
    if (!is_capped && (!scenario->is_balanced || workload->ranks[rank].role == ROLE_MASTER))
        return 0;
    double all = 0, saved = 0;
    for (size_t i = first; i < end; i++) {
        float work = workload->work[rank * workload->iteration_count + i];
        float cap = is_capped ? workload->iterations[i].median : workload->iterations[i].mean;
        all += (double)work;
        saved += (double)(is_capped && scenario->ranks_are_idle ? work : MAX(0, work - cap));
    }
    return all > 0 ? saved / all : 0;
}

/* A rank's other threads know no iterations, and change as its main one does on average. */
static void set_pace(struct replaying *replaying, uint32_t thread, size_t iteration)
{
    const struct workload *workload = replaying->workload;
    struct pace *pace = &replaying->paces[thread];
    uint32_t rank = replaying->trace->threads[thread].rank;
    pace->is_main = workload->ranks[rank].thread == thread;
    pace->iteration = iteration = pace->is_main ? iteration : 0;
    size_t end = pace->is_main ? iteration + 1 : workload->iteration_count;
    for (size_t i = 0; i < replaying->count; i++)
        pace->per_ns.of[i] = -share_saved(workload, &replaying->scenarios[i], rank, iteration, end);
}

static void add_scaled(struct delays *restrict delays, const struct delays *restrict per_ns,
                       double ns)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < SCENARIO_LIMIT; i++)
        delays->of[i] += per_ns->of[i] * ns;
}

static void replay_work(void *context, uint32_t thread, int64_t from, int64_t to,
                        struct delays *delays)
{
    struct replaying *replaying = context;
    const struct pace *pace = &replaying->paces[thread];
    add_scaled(delays, &pace->per_ns, (double)(to - from));
    for (size_t i = 0; !replaying->is_plain && i < replaying->count; i++) {
        const struct scenario *scenario = &replaying->scenarios[i];
        const struct rank_load *load = &replaying->workload->ranks[scenario->shortened_rank];
        if (scenario->shortening && load->thread == thread && load->longest.time.to == to &&
            from < to)
            delays->of[i] -= (double)scenario->shortening;
        if (scenario->states)
            delays->of[i] += (scenario->factor - 1) * (1 + pace->per_ns.of[i]) *
                             (double)state_times_within(replaying->state_times[i], thread,
                                                        (struct range){from, to});
    }
}

static void keep_totals(struct replaying *replaying, const struct swept_call *swept,
                        enum call_cost cost)
{
    const struct selection *selection = &replaying->request->selection;
    const struct tape_call *call = swept->call;
    struct replay *replay = &replaying->replay;
    if ((selection->rows || selection->hidden_states) &&
        !selection_includes(replaying->trace, selection, swept->thread, call->kind))
        return;
    struct range own = {swept->ready, call->leave};
    replay->costs[cost] = sum_add(replay->costs[cost], range_length(own));
    if (cost == COST_TRANSFER && range_length(own) > range_length(replay->costliest_transfer.time))
        replay->costliest_transfer = (struct label){"", NO_ID, swept->thread, own};
    if (swept->wait.cause == NO_ID)
        return;
    struct wait wait = swept->wait;
    wait.time.from = MAX(wait.time.from, replaying->workload->run.from);
    replay->waited = sum_add(replay->waited, MAX(0, range_length(wait.time)));
    if (range_length(wait.time) > range_length(replay->longest_wait.time))
        replay->longest_wait = wait;
}

static bool replay_call(void *context, const struct swept_call *swept, struct delays *delays,
                        struct error *err)
{
    (void)err;
    struct replaying *replaying = context;
    const struct tape_call *call = swept->call;
    if (call->kind == NO_ID)
        return true;
    enum call_cost cost = cost_of_call(replaying->workload->matching, call, swept->is_explained);
    double own = (double)(call->leave - swept->ready);
    add_scaled(delays, &replaying->per_cost_ns[cost], own);
    for (size_t i = 0; !replaying->is_plain && i < replaying->count; i++) {
        const struct scenario *scenario = &replaying->scenarios[i];
        if (scenario->is_free[cost])
            continue;
        if (scenario->states)
            delays->of[i] += (scenario->factor - 1) *
                             (double)state_times_within(replaying->state_times[i], swept->thread,
                                                        (struct range){swept->ready, call->leave});
        else if (scenario->mended_link && cost == COST_TRANSFER)
            delays->of[i] -=
                fmax(0, own - slow_link_limit(scenario->mended_link, replaying->trace, swept));
    }
    keep_totals(replaying, swept, cost);
    const struct pace *pace = &replaying->paces[swept->thread];
    size_t iteration = iteration_after(replaying->workload, call, pace->iteration);
    if (iteration != pace->iteration && pace->is_main)
        set_pace(replaying, swept->thread, iteration);
    return true;
}

/* Other threads may be idle between their calls, so only the main ones decide when a run ends. */
static void replay_end(void *context, uint32_t thread, int64_t time, const struct delays *delays)
{
    struct replaying *replaying = context;
    const struct matching *matching = replaying->workload->matching;
    int64_t from = replaying->time.from;
    /* Where clocks disagree, each rank is timed from its own start. */
    int64_t length =
        time -
        (matching->facts.doubts_clocks ? MAX(from, matching->tapes[thread].active.from) : from);
    if (!replaying->paces[thread].is_main || !matching->tapes[thread].calls)
        return;
    replaying->replay.length = MAX(replaying->replay.length, length);
    for (size_t i = 0; i < SCENARIO_LIMIT; i++)
        replaying->ends.of[i] = fmax(replaying->ends.of[i], (double)length + delays->of[i]);
}

static bool replay_segment(void *context, unsigned worker, size_t item, struct error *err)
{
    (void)worker;
    struct replaying *replaying = (struct replaying *)context + item;
    const struct matching *matching = replaying->workload->matching;
    replaying->paces = xcalloc_scattered(matching->trace->thread_count * sizeof *replaying->paces);
    for (uint32_t thread = 0; thread < matching->trace->thread_count; thread++)
        if (matching->tapes[thread].calls)
            set_pace(replaying, thread, replaying->first_iteration);
    bool ok = sweep_run(&(struct sweep){matching, replaying->time, replaying->request->cancel,
                                        replaying, replay_work, replay_call, replay_end},
                        err);
    free(replaying->paces);
    return ok;
}

/* When the last rank enters such a collective, all ranks have one delay. So what happens after it
 * can be replayed alone, and the segments' lengths add up. Gives their number, or 0 on failure. */
static size_t cut_into_segments(struct replaying *segments, struct error *err)
{
    const struct workload *workload = segments->workload;
    const struct matching *matching = workload->matching;
    if (workload->group == NO_ID || matching->facts.doubts_clocks ||
        !(matching->classes->of_kind[matching->group.items[workload->group].kind] & CLASS_EVERYONE))
        return 1;
    uint64_t calls = 0;
    for (size_t rank = 0; rank < matching->trace->rank_count; rank++)
        calls += workload->ranks[rank].calls;
    size_t wanted =
               MIN(MIN(calls / replay_segment_calls, workload->iteration_count - 1), SEGMENT_LIMIT),
           count = 1;
    struct collective_pages pages = {.matching = matching, .err = err};
    for (size_t i = 1; i < wanted; i++) {
        size_t iteration = i * (workload->iteration_count - 1) / wanted;
        const struct collective *collective = collective_at(
            &pages, workload->group, workload->first_number + iteration * workload->stride);
        struct replaying *last = &segments[count - 1];
        int64_t cut = collective->awaited_entry;
        if (cut >= collective->first_leave || cut <= last->time.from || cut >= last->time.to)
            continue;
        segments[count] = *last;
        segments[count].first_iteration = iteration;
        segments[count++].time.from = last->time.to = cut;
    }
    return collective_pages_close(&pages) ? count : 0;
}

static void add_segment(struct replay *replay, const struct replaying *segment)
{
    const struct replay *part = &segment->replay;
    replay->length += part->length;
    for (size_t i = 0; i < segment->count; i++)
        replay->lengths[i] +=
            part->length + llround(fmin(segment->ends.of[i] - (double)part->length,
                                        (double)TIME_LIMIT / SEGMENT_LIMIT));
    replay->waited = sum_add(replay->waited, part->waited);
    for (size_t cost = 0; cost < COST_COUNT; cost++)
        replay->costs[cost] = sum_add(replay->costs[cost], part->costs[cost]);
    if (range_length(part->longest_wait.time) > range_length(replay->longest_wait.time))
        replay->longest_wait = part->longest_wait;
    if (range_length(part->costliest_transfer.time) > range_length(replay->costliest_transfer.time))
        replay->costliest_transfer = part->costliest_transfer;
}

bool replay_run(const struct analysis_request *request, const struct workload *workload,
                const struct scenario *scenarios, size_t count, struct replay *replay,
                struct error *err)
{
    assert(count <= SCENARIO_LIMIT);
    const struct matching *matching = workload->matching;
    struct replaying *segments = xcalloc(SEGMENT_LIMIT, sizeof *segments);
    *segments = (struct replaying){request, workload,         matching->trace,      scenarios,
                                   count,   .is_plain = true, .time = workload->run};
    bool ok = true, has_states = false;
    for (size_t i = 0; ok && i < count; i++) {
        const struct scenario *scenario = &scenarios[i];
        segments->is_plain &= !scenario->shortening && !scenario->mended_link && !scenario->states;
        for (size_t cost = 0; cost < COST_COUNT; cost++)
            segments->per_cost_ns[cost].of[i] = scenario->is_free[cost] ? -1 : 0;
        if (scenario->states) {
            segments->state_times[i] = state_times_new(request, matching, scenario->states, err);
            ok = has_states = segments->state_times[i] != NULL;
        }
    }
    size_t segment_count = ok ? cut_into_segments(segments, err) : 0;
    /* The times of states are read in order. */
    unsigned workers = has_states ? 1 : CLAMP(request->jobs, 1, SWEEPS_AT_ONCE);
    ok = segment_count && workers_run(workers, segment_count, replay_segment, segments, err);
    *replay = (struct replay){.longest_wait = {.thread = NO_ID, .cause = NO_ID},
                              .costliest_transfer = {"", NO_ID, NO_ID, {0, 0}}};
    for (size_t i = 0; i < segment_count; i++)
        add_segment(replay, &segments[i]);
    for (size_t i = 0; i < count; i++)
        ok &= state_times_close(segments->state_times[i]);
    free(segments);
    return ok;
}

bool replay_lacks_causes(const struct workload *workload)
{
    int64_t most = 0;
    for (size_t rank = 0; rank < workload->matching->trace->rank_count; rank++)
        most = MAX(most, workload->ranks[rank].unexplained);
    return (double)most > MUCH_OF_RUN * (double)range_length(workload->run);
}
