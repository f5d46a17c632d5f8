#include "idle_causes.h"

#include "analysis/core/in_view.h"
#include "call_site.h"

/* A wait this short is the overhead of a launch or of a round trip, and no work of the host's. */
enum { OVERHEAD_NS = 1000000 };

typedef ARRAY(struct label) call_list; /* by thread and time, and none inside another */

struct tally {
    const struct trace *trace;
    struct idle_causes *causes;
    const struct range *explained;
    size_t explained_count;
    call_list calls[IDLE_LAUNCH];
    struct idle_cause *of_sync_state;
};

struct listing {
    const struct trace *trace;
    call_list *calls;
    uint32_t thread;
    int64_t reached;
};

static bool keep_calls(void *context, const struct interval *intervals, size_t count)
{
    struct listing *listing = context;
    for (const struct interval *call = intervals; call < intervals + count; call++) {
        if (call->end > listing->reached)
            ARRAY_PUSH(listing->calls, (struct label){"",
                                                      trace_state_of(listing->trace, call->kind),
                                                      listing->thread,
                                                      {call->begin, call->end}});
        listing->reached = MAX(listing->reached, call->end);
    }
    return true;
}

static bool list_calls(const struct devices *devices, struct store_reader *reader,
                       const struct rank *rank, unsigned class, call_list *calls, struct error *err)
{
    bool *kinds = classes_select(devices->classes, devices->trace, class), ok = true;
    for (uint32_t i = rank->first_thread; ok && i < rank->first_thread + rank->thread_count; i++) {
        struct scan scan = {i, devices->request->selection.window, kinds,
                            .exclusive = EXCLUSIVE_UNWANTED};
        ok = *devices->trace->threads[i].device ||
             store_scan(reader, &scan, keep_calls, &(struct listing){devices->trace, calls, i, -1},
                        err);
    }
    free(kinds);
    return ok;
}

/* The calls of the waiting thread that overlap or touch the wait lie from here on. */
static size_t first_call(const call_list *calls, struct host_wait wait)
{
    size_t low = 0;
    for (size_t high = calls->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct label *call = &calls->items[middle];
        if (call->thread != wait.launcher ? call->thread < wait.launcher
                                          : call->time.to < wait.time.from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct label *call_in(const call_list *calls, size_t at, struct host_wait wait)
{
    return at < calls->count && calls->items[at].thread == wait.launcher &&
                   calls->items[at].time.from < wait.time.to
               ? &calls->items[at]
               : NULL;
}

static void add_cause(struct idle_cause *cause, int64_t time, struct label example)
{
    if (time <= 0)
        return;
    cause->time += time;
    cause->count++;
    if (time > cause->longest) {
        cause->longest = time;
        cause->example = example;
    }
}

static void add_wait(void *context, struct host_wait wait)
{
    struct tally *tally = context;
    for (size_t i = 0; i < tally->explained_count; i++)
        if (common_length(tally->explained[i], wait.time) > 0)
            return;
    struct idle_cause *causes = tally->causes->of;
    int64_t rest = range_length(wait.time);
    const call_list *loads = &tally->calls[IDLE_LOADER], *syncs = &tally->calls[IDLE_SYNC];
    const struct label *call;
    for (size_t at = first_call(loads, wait); (call = call_in(loads, at, wait)); at++) {
        add_cause(&causes[IDLE_LOADER], common_length(call->time, wait.time), *call);
        rest -= common_length(call->time, wait.time);
    }
    call = call_in(syncs, first_call(syncs, wait), wait);
    if (call) {
        /* Without it, the host would have been ahead by as long as it waited. */
        int64_t time = rest < OVERHEAD_NS ? rest : MIN(rest, range_length(call->time));
        add_cause(&causes[IDLE_SYNC], time, *call);
        add_cause(&tally->of_sync_state[call->state], time, *call);
    } else if (rest < OVERHEAD_NS && wait.launcher < tally->trace->thread_count) {
        add_cause(&causes[IDLE_LAUNCH], rest, (struct label){"", NO_ID, wait.launcher, wait.time});
    }
}

static bool describe_sync(const struct tally *tally, const struct devices *devices,
                          struct store_reader *reader, struct error *err)
{
    struct idle_causes *causes = tally->causes;
    const struct idle_cause *most = tally->of_sync_state;
    for (size_t state = 0; state < tally->trace->state_count; state++)
        most = tally->of_sync_state[state].time > most->time ? &tally->of_sync_state[state] : most;
    if (most->time == 0)
        return true;
    struct label example = causes->of[IDLE_SYNC].example = most->example;
    causes->sync_state = example.state;
    for (size_t i = 0; i < tally->calls[IDLE_SYNC].count; i++)
        causes->sync_count += tally->calls[IDLE_SYNC].items[i].state == example.state;

    struct launch_calls calls = {.trace = tally->trace, .reader = reader};
    const struct host_call *call;
    bool ok = host_call_at(&calls, example.thread, example.time.from, &call, err);
    uint8_t *roles = site_roles(tally->trace, devices->classes);
    const struct interval *outer = call_site_of(roles, call).outer_operator;
    if (outer && trace_state_of(tally->trace, outer->kind) != example.state)
        causes->sync_operator = trace_state_of(tally->trace, outer->kind);
    free(roles);
    launch_calls_free(&calls);
    return ok;
}

bool idle_causes_compute(struct idle_causes *causes, const struct devices *devices,
                         const struct device *device, const struct range *explained,
                         size_t explained_count, struct error *err)
{
    const struct trace *trace = devices->trace;
    const struct rank *rank = &trace->ranks[trace->threads[device->streams[0]].rank];
    *causes = (struct idle_causes){.sync_state = NO_ID, .sync_operator = NO_ID};
    struct tally tally = {trace, causes, explained, explained_count,
                          .of_sync_state =
                              xcalloc(trace->state_count, sizeof *tally.of_sync_state)};
    struct store_reader *reader =
        store_take_reader(devices->request->store, devices->request->cancel);
    bool ok = list_calls(devices, reader, rank, CLASS_LOADER, &tally.calls[IDLE_LOADER], err) &&
              list_calls(devices, reader, rank, CLASS_SYNC, &tally.calls[IDLE_SYNC], err) &&
              device_host_waits(devices, device, add_wait, &tally, err) &&
              describe_sync(&tally, devices, reader, err);
    store_give_back(reader);
    free(tally.calls[IDLE_LOADER].items);
    free(tally.calls[IDLE_SYNC].items);
    free(tally.of_sync_state);
    return ok;
}
