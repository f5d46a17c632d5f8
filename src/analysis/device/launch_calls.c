#include "launch_calls.h"

enum { INTERVALS_AHEAD = 512 };

static bool keep_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct host_stretch *stretch = context;
    for (const struct interval *next = intervals; next < intervals + count; next++) {
        if (next->begin > stretch->time.from && stretch->ahead++ == INTERVALS_AHEAD) {
            stretch->time.to = next->begin;
            return false;
        }
        const struct host_call *place = stretch->intervals.items + stretch->intervals.count;
        const struct host_call *caller = stretch->intervals.count ? place - 1 : NULL;
        while (caller &&
               (caller->interval.end < next->end || caller->interval.depth >= next->depth))
            caller = caller_of(caller);
        uint32_t to_caller = caller ? (uint32_t)(place - caller) : 0;
        ARRAY_PUSH(&stretch->intervals, (struct host_call){*next, to_caller});
    }
    return true;
}

static bool load(const struct launch_calls *calls, struct host_stretch *stretch, uint32_t thread,
                 int64_t time, struct error *err)
{
    stretch->thread = thread;
    stretch->time = (struct range){time, calls->trace->extent.to + 1};
    stretch->intervals.count = stretch->ahead = 0;
    ARRAY_RESERVE(&stretch->intervals, INTERVALS_AHEAD);
    struct scan scan = {.thread = thread, .window = {time - 1, stretch->time.to}};
    return store_scan(calls->reader, &scan, keep_intervals, stretch, err);
}

static size_t count_begun(const struct host_stretch *stretch, int64_t time)
{
    size_t low = 0, high = stretch->intervals.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stretch->intervals.items[middle].interval.begin <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool host_call_at(struct launch_calls *calls, uint32_t thread, int64_t time,
                  const struct host_call **call, struct error *err)
{
    *call = NULL;
    if (thread >= calls->trace->thread_count)
        return true;
    struct host_stretch *stretch = &calls->stretches[thread % HOST_STRETCH_COUNT];
    bool is_at_hand =
        stretch->thread == thread && stretch->time.from <= time && time < stretch->time.to;
    if (!is_at_hand && !load(calls, stretch, thread, time, err))
        return false;
    for (size_t i = count_begun(stretch, time); !*call && i-- > 0;)
        if (stretch->intervals.items[i].interval.end >= time)
            *call = &stretch->intervals.items[i];
    return true;
}

bool launch_call_of(struct launch_calls *calls, const struct work *work, struct label *call,
                    struct error *err)
{
    const struct host_call *found;
    if (!host_call_at(calls, work->launcher, work->launched, &found, err))
        return false;
    *call = (struct label){"", NO_ID, work->launcher, {work->launched, work->launched}};
    if (found) {
        call->state = trace_state_of(calls->trace, found->interval.kind);
        call->time = (struct range){found->interval.begin, found->interval.end};
    }
    return true;
}

void launch_calls_free(struct launch_calls *calls)
{
    for (size_t i = 0; i < HOST_STRETCH_COUNT; i++)
        free(calls->stretches[i].intervals.items);
}
