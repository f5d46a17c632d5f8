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
        ARRAY_PUSH(&stretch->intervals, *next);
    }
    return true;
}

static bool load(const struct launch_calls *calls, struct host_stretch *stretch,
                 const struct work *work, struct error *err)
{
    stretch->thread = work->launcher;
    stretch->time = (struct range){work->launched, calls->trace->extent.to + 1};
    stretch->intervals.count = stretch->ahead = 0;
    struct scan scan = {.thread = work->launcher, .window = {work->launched - 1, stretch->time.to}};
    return store_scan(calls->reader, &scan, keep_intervals, stretch, err);
}

static size_t count_begun(const struct host_stretch *stretch, int64_t time)
{
    size_t low = 0, high = stretch->intervals.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stretch->intervals.items[middle].begin <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool launch_call_of(struct launch_calls *calls, const struct work *work, struct label *call,
                    struct error *err)
{
    int64_t time = work->launched;
    *call = (struct label){"", NO_ID, work->launcher, {time, time}};
    if (work->launcher >= calls->trace->thread_count)
        return true;
    struct host_stretch *stretch = &calls->stretches[work->launcher % HOST_STRETCH_COUNT];
    bool is_at_hand =
        stretch->thread == work->launcher && stretch->time.from <= time && time < stretch->time.to;
    if (!is_at_hand && !load(calls, stretch, work, err))
        return false;
    for (size_t i = count_begun(stretch, time); i-- > 0;) {
        const struct interval *interval = &stretch->intervals.items[i];
        if (interval->end >= time) {
            call->state = trace_state_of(calls->trace, interval->kind);
            call->time = (struct range){interval->begin, interval->end};
            break;
        }
    }
    return true;
}

void launch_calls_free(struct launch_calls *calls)
{
    for (size_t i = 0; i < HOST_STRETCH_COUNT; i++)
        free(calls->stretches[i].intervals.items);
}
