#include "device_use.h"

#include "launch_calls.h"

/* Work that was queued in time and starts within this is just the device changing kernels. */
enum { KERNEL_GAP_NS = 30000 };
/* Each kept host wait costs a tally, so the devices share a number of them. */
enum { HOST_WAIT_LIMIT = 4096, FEWEST_HOST_WAITS = 16 };

/* A union of ranges that come in order of begin. */
struct cover {
    int64_t length, end;
};

struct sweep {
    const struct device_uses *uses;
    struct launch_calls calls;
    struct device_use *use;
    struct cover all, compute, communication, compute_or_communication;
    int64_t latest_end; /* of the work so far, not clipped */
    uint32_t latest_stream;
    host_wait_visitor *visit; /* or NULL */
    void *context;
    bool has_work_in_window;
    size_t wait_limit;
    int64_t shortest_wait_kept;
};

static void cover_add(struct cover *cover, struct range time)
{
    cover->length += MAX(0, time.to - MAX(time.from, cover->end));
    cover->end = MAX(cover->end, time.to);
}

static int compare_longest_first(const void *a, const void *b)
{
    struct range x = ((const struct host_wait *)a)->time, y = ((const struct host_wait *)b)->time;
    return range_length(x) != range_length(y) ? COMPARE(range_length(y), range_length(x))
                                              : COMPARE(x.from, y.from);
}

static void trim_waits(struct sweep *sweep)
{
    struct device_use *use = sweep->use;
    ARRAY_SORT(&use->host_waits, compare_longest_first);
    if (use->host_waits.count <= sweep->wait_limit)
        return;
    use->host_waits.count = sweep->wait_limit;
    sweep->shortest_wait_kept = range_length(use->host_waits.items[sweep->wait_limit - 1].time);
}

static void keep_wait(struct sweep *sweep, struct host_wait wait)
{
    if (range_length(wait.time) <= sweep->shortest_wait_kept)
        return;
    if (sweep->use->host_waits.count == 2 * sweep->wait_limit)
        trim_waits(sweep);
    ARRAY_PUSH(&sweep->use->host_waits, wait);
}

static void keep_gap(struct device_use *use, struct idle_gap gap)
{
    size_t at = LONGEST_GAP_COUNT;
    for (; at > 0 && range_length(use->longest_gaps[at - 1].time) < range_length(gap.time); at--)
        if (at < LONGEST_GAP_COUNT)
            use->longest_gaps[at] = use->longest_gaps[at - 1];
    if (at < LONGEST_GAP_COUNT)
        use->longest_gaps[at] = gap;
}

static struct range clip(const struct sweep *sweep, struct range time)
{
    struct range window = sweep->uses->devices->request->selection.window;
    return (struct range){CLAMP(time.from, window.from, window.to),
                          CLAMP(time.to, window.from, window.to)};
}

/* Counts the window's part of the gap before the work. The host is to blame until its launch call
 * ends, and the length of the rest decides the rest's cause. */
static bool add_gap(struct sweep *sweep, struct gaps *gaps, int64_t previous_end,
                    const struct work *work, struct error *err)
{
    struct range whole = {previous_end, work->time.from}, gap = clip(sweep, whole);
    if (range_length(gap) <= 0)
        return true;
    struct label call = {.time.to = whole.from};
    if (work->launcher != NO_ID && !launch_call_of(&sweep->calls, work, &call, err))
        return false;
    int64_t launched = CLAMP(call.time.to, whole.from, whole.to);
    struct range late = clip(sweep, (struct range){whole.from, launched});
    enum gap_cause cause = whole.to - launched < KERNEL_GAP_NS ? GAP_KERNEL : GAP_OTHER;
    cause = work->launcher == NO_ID ? GAP_UNKNOWN : cause;
    gaps->time[GAP_HOST] += range_length(late);
    gaps->time[cause] += range_length(gap) - range_length(late);
    if (range_length(gap) > range_length(gaps->longest)) {
        gaps->longest = gap;
        gaps->ending_stream = work->stream;
    }
    if (gaps != &sweep->use->idle)
        return true;
    struct host_wait wait = {work->launcher, late};
    keep_gap(sweep->use,
             (struct idle_gap){gap, range_length(late) > range_length(gap) / 2 ? GAP_HOST : cause,
                               work->stream, work->kind, wait});
    keep_wait(sweep, wait);
    if (sweep->visit && range_length(late) > 0)
        sweep->visit(sweep->context, wait);
    return true;
}

static void add_communication(struct sweep *sweep, const struct work *work, struct range time)
{
    struct range exposed = {MAX(time.from, sweep->compute.end), time.to};
    if (range_length(exposed) > range_length(sweep->use->longest_exposed.time))
        sweep->use->longest_exposed = (struct label){
            "", trace_state_of(sweep->uses->devices->trace, work->kind), work->stream, exposed};
    cover_add(&sweep->communication, time);
    cover_add(&sweep->compute_or_communication, time);
}

static bool add_work(void *context, const struct work *work, struct error *err)
{
    struct sweep *sweep = context;
    const struct devices *devices = sweep->uses->devices;
    struct range time = clip(sweep, work->time);
    if (sweep->use->stream == NO_ID) {
        sweep->use->stream = work->stream;
        sweep->use->span.from = time.from;
    } else if (is_later_cycle(devices, sweep->latest_stream, work->stream)) {
        sweep->use->unrecorded +=
            MAX(0, range_length(clip(sweep, (struct range){sweep->latest_end, work->time.from})));
    } else if (!add_gap(sweep, &sweep->use->idle, sweep->latest_end, work, err)) {
        return false;
    }
    sweep->latest_end = MAX(sweep->latest_end, work->time.to);
    sweep->latest_stream = work->stream;
    sweep->use->work_count += range_length(time) > 0;
    sweep->has_work_in_window |= time.from == work->time.from && time.to == work->time.to;
    if (sweep->uses->of_stream && !work->is_first &&
        !add_gap(sweep, &sweep->uses->of_stream[work->stream], work->previous_end, work, err))
        return false;

    unsigned classes = devices->classes->of_kind[work->kind];
    cover_add(&sweep->all, time);
    if (classes & CLASS_COMMUNICATION) {
        add_communication(sweep, work, time);
    } else if (!(classes & CLASS_MEMORY)) {
        cover_add(&sweep->compute, time);
        cover_add(&sweep->compute_or_communication, time);
    }
    return true;
}

static bool sweep_device(void *context, unsigned worker, struct store_reader *reader, size_t item,
                         struct error *err)
{
    (void)worker;
    const struct device_uses *uses = context;
    const struct devices *devices = uses->devices;
    struct device_use *use = &uses->of_device[item];
    struct sweep sweep = {.uses = uses,
                          .calls = {.trace = devices->trace, .reader = reader},
                          .use = use,
                          .wait_limit =
                              MAX(FEWEST_HOST_WAITS, HOST_WAIT_LIMIT / devices->all.count)};
    use->stream = NO_ID;
    bool ok = device_walk(devices, &devices->all.items[item], WALK_WITH_NEIGHBOURS, reader,
                          add_work, &sweep, err);
    launch_calls_free(&sweep.calls);
    if (!ok)
        return false;
    trim_waits(&sweep);
    use->span.to = sweep.all.end;
    if (range_length(use->span) == 0 && !sweep.has_work_in_window)
        use->stream = NO_ID;
    use->busy = sweep.all.length;
    use->compute = sweep.compute.length;
    use->communication = sweep.communication.length;
    use->compute_or_communication = sweep.compute_or_communication.length;
    return true;
}

bool device_uses_compute(struct device_uses *uses, const struct devices *devices,
                         bool wants_streams, struct error *err)
{
    const struct analysis_request *request = devices->request;
    *uses = (struct device_uses){
        devices, xcalloc(devices->all.count, sizeof *uses->of_device),
        wants_streams ? xcalloc(devices->trace->thread_count, sizeof *uses->of_stream) : NULL};

    return store_run(request->store, request->jobs, request->cancel, devices->all.count,
                     sweep_device, uses, err);
}

bool device_host_waits(const struct devices *devices, const struct device *device,
                       host_wait_visitor *visit, void *context, struct error *err)
{
    struct device_use use = {.stream = NO_ID};
    struct store_reader *reader =
        store_take_reader(devices->request->store, devices->request->cancel);
    struct sweep sweep = {.uses = &(struct device_uses){.devices = devices},
                          .calls = {.trace = devices->trace, .reader = reader},
                          .use = &use,
                          .visit = visit,
                          .context = context,
                          .shortest_wait_kept = INT64_MAX};
    bool ok = device_walk(devices, device, WALK_WITH_NEIGHBOURS, reader, add_work, &sweep, err);
    launch_calls_free(&sweep.calls);
    store_give_back(reader);
    return ok;
}

void device_uses_free(struct device_uses *uses)
{
    for (size_t i = 0; uses->of_device && i < uses->devices->all.count; i++)
        free(uses->of_device[i].host_waits.items);
    free(uses->of_device);
    free(uses->of_stream);
    *uses = (struct device_uses){0};
}

/* ---- What the host did meanwhile ---- */

struct host_bin_sums {
    const struct devices *devices;
    host_state_list *states;
    struct map index_of_state;
    struct host_wait wait;
    int64_t in_states;
};

static void add_host_time(struct host_bin_sums *host, uint32_t state, int64_t time)
{
    if (time <= 0)
        return;
    uint32_t index = map_get(&host->index_of_state, state);
    if (index == NO_ID) {
        index = (uint32_t)host->states->count;
        ARRAY_PUSH(host->states, (struct host_state){.state = state});
        map_put(&host->index_of_state, state, index);
    }
    struct host_state *entry = &host->states->items[index];
    entry->time = sum_add(entry->time, time);
    if (time > entry->longest) {
        entry->longest = time;
        entry->example = host->wait;
    }
}

static bool add_host_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums,
                              size_t count)
{
    (void)bin;
    struct host_bin_sums *host = context;
    const bool *hidden = host->devices->request->selection.hidden_states;
    for (size_t i = 0; i < count; i++) {
        uint32_t state = trace_state_of(host->devices->trace, all_sums[i].kind);
        host->in_states += all_sums[i].exclusive;
        if (!hidden || !hidden[state])
            add_host_time(host, state, all_sums[i].exclusive);
    }
    return true;
}

static int compare_most_time_first(const void *a, const void *b)
{
    const struct host_state *x = a, *y = b;
    return x->time != y->time ? COMPARE(y->time, x->time) : COMPARE(x->state, y->state);
}

bool device_host_states(const struct devices *devices, const struct device_use *uses, size_t count,
                        host_state_list *states, struct error *err)
{
    const struct analysis_request *request = devices->request;
    struct host_bin_sums host = {.devices = devices, .states = states};
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true;
    for (const struct device_use *use = uses; ok && use < uses + count; use++) {
        for (size_t i = 0; ok && i < use->host_waits.count; i++) {
            host.wait = use->host_waits.items[i];
            host.in_states = 0;
            ok = host.wait.launcher >= devices->trace->thread_count ||
                 store_bin_sums(reader, host.wait.launcher, host.wait.time, 1, add_host_bin_sums,
                                &host, err);
            add_host_time(&host, NO_ID, range_length(host.wait.time) - host.in_states);
        }
    }
    store_give_back(reader);
    map_free(&host.index_of_state);
    ARRAY_SORT(states, compare_most_time_first);
    return ok;
}
