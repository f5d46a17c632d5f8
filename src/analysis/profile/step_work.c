#include "step_work.h"

struct step_work {
    struct range time; /* from its first work's begin to the last end; inverted without work */
    int64_t starved;   /* within that: the devices were done, and the next work not launched yet */
    int64_t earlier_end; /* of work that was launched between the step before and this one */
};

struct tying {
    const struct devices *devices;
    const struct step *steps;
    struct step_work *works;
    size_t count, at;
    bool has_launches;
    int64_t latest_end;
    uint32_t first_thread;
    int64_t *compute; /* for each thread of the rank */
};

static bool add_work(void *context, const struct work *work, struct error *err)
{
    (void)err;
    struct tying *tying = context;
    if (!(tying->devices->classes->of_kind[work->kind] & (CLASS_COMMUNICATION | CLASS_MEMORY))) {
        int64_t *sum = &tying->compute[work->stream - tying->first_thread];
        *sum = sum_add(*sum, range_length(work->time));
    }
    int64_t done = tying->latest_end;
    tying->latest_end = MAX(done, work->time.to);
    /* Work at the very start was launched before the profile began. */
    if (work->launcher == NO_ID && tying->has_launches)
        return true;
    tying->has_launches |= work->launcher != NO_ID;
    int64_t launched = work->launcher == NO_ID ? INT64_MIN : work->launched;
    while (tying->at > 0 && tying->steps[tying->at - 1].longest.time.to > launched)
        tying->at--;
    while (tying->at < tying->count && tying->steps[tying->at].longest.time.to <= launched)
        tying->at++;
    if (tying->at == tying->count)
        return true;
    struct step_work *own = &tying->works[tying->at];
    if (launched < tying->steps[tying->at].longest.time.from) {
        own->earlier_end = MAX(own->earlier_end, work->time.to);
        return true;
    }
    if (own->time.from <= done)
        own->starved += MAX(0, MIN(launched, work->time.from) - done);
    own->time =
        (struct range){MIN(own->time.from, work->time.from), MAX(own->time.to, work->time.to)};
    return true;
}

static void stretch_steps(struct step *steps, const struct step_work *works, size_t count)
{
    int64_t device_end = 0, end = 0;
    for (size_t i = 0; i < count; i++) {
        struct step *step = &steps[i];
        struct range work = works[i].time, *time = &step->longest.time;
        device_end = MAX(device_end, works[i].earlier_end);
        if (work.from <= work.to) {
            /* What the first step's work was queued behind may not be in the trace. */
            int64_t free_from = i == 0 && work.from > time->to ? work.from : MAX(end, device_end);
            step->device = MAX(0, work.to - MAX(work.from, device_end) - works[i].starved);
            time->to = MAX(time->to, work.to);
            time->from = CLAMP(free_from, time->from, time->to);
            step->shortest = step->total = range_length(*time);
            step->latest = time->to;
            device_end = MAX(device_end, work.to);
        }
        end = MAX(end, time->to);
    }
}

bool steps_add_device_work(const struct devices *devices, struct store_reader *reader,
                           struct step *steps, size_t count, uint32_t *stream, struct error *err)
{
    const struct trace *trace = devices->trace;
    uint32_t host = steps->longest.thread;
    const struct rank *rank = &trace->ranks[trace->threads[host].rank];
    ARRAY(uint32_t) streams = {0};
    for (uint32_t i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++)
        if (*trace->threads[i].device && !is_later_cycle(devices, host, i) &&
            !is_later_cycle(devices, i, host))
            ARRAY_PUSH(&streams, i);
    if (streams.count == 0)
        return true;
    struct tying tying = {devices,
                          steps,
                          xcalloc(count, sizeof *tying.works),
                          count,
                          .first_thread = rank->first_thread,
                          .compute = xcalloc(rank->thread_count, sizeof *tying.compute)};
    for (size_t i = 0; i < count; i++)
        tying.works[i].time = (struct range){INT64_MAX, INT64_MIN};
    bool ok = device_walk(devices, &(struct device){streams.items, streams.count}, WALK_WINDOW,
                          reader, add_work, &tying, err);
    stretch_steps(steps, tying.works, count);
    for (uint32_t i = 0; i < rank->thread_count; i++)
        if (tying.compute[i] > (*stream == NO_ID ? 0 : tying.compute[*stream - rank->first_thread]))
            *stream = rank->first_thread + i;
    free(streams.items);
    free(tying.works);
    free(tying.compute);
    return ok;
}
