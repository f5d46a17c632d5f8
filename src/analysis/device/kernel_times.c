#include "kernel_times.h"

#include "launch_calls.h"
#include "layup/analysis/state_label.h"

#include <pthread.h>

/* A first call is a warm-up if it takes this long, and this many times the mean of the next few. */
enum { WARM_UP_NS = 1000000, WARM_UP_FACTOR = 10, CALLS_TO_COMPARE = 8 };

struct gathering {
    const struct devices *devices;
    enum kernel_detail detail;
    const bool *states; /* those wanted, or NULL for all */
    struct kernel_times *times;
    struct map index_of_state;
    pthread_mutex_t lock;
};

struct device_kernel {
    struct kernel kernel;
    struct label first_call; /* empty, unless it launched this kernel alone */
    struct call_sums next_few;
};

struct device_kernels {
    const struct gathering *gathering;
    struct launch_calls calls;
    ARRAY(struct device_kernel) kernels;
    struct map index_of_state;

    /* The latest launch, which the kernels of a graph share. */
    struct work launching;
    struct label call;
    int64_t launched_count;
};

static void add_sums(struct call_sums *sums, const struct call_sums *more)
{
    sums->count += more->count;
    sums->launched += more->launched;
    sums->device = sum_add(sums->device, more->device);
    sums->host = sum_add(sums->host, more->host);
    sums->queue = sum_add(sums->queue, more->queue);
    sums->stall = sum_add(sums->stall, more->stall);
}

static bool count_launched(void *context, const struct arrow *arrow, bool at_head)
{
    *(int64_t *)context += !at_head && arrow->type == ARROW_LAUNCH;
    return true;
}

static bool find_call(struct device_kernels *own, const struct work *work, struct error *err)
{
    if (own->launching.launcher == work->launcher && own->launching.launched == work->launched)
        return true;
    own->launching = *work;
    own->launched_count = 0;
    return launch_call_of(&own->calls, work, &own->call, err) &&
           store_arrows(own->calls.reader, work->launcher,
                        (struct range){work->launched, work->launched + 1}, count_launched,
                        &own->launched_count, err);
}

static bool measure(struct device_kernels *own, const struct work *work, struct call_sums *sums,
                    struct error *err)
{
    *sums = (struct call_sums){.count = 1, .device = range_length(work->time)};
    if (work->launcher == NO_ID)
        return true;
    if (!find_call(own, work, err))
        return false;
    if (own->call.state == NO_ID)
        return true;
    int64_t queued = own->call.time.to;
    sums->launched = 1;
    sums->host = range_length(own->call.time) / MAX(1, own->launched_count);
    sums->queue = MAX(0, work->time.from - queued);
    sums->stall = MAX(0, work->time.from - MAX(queued, work->previous_end));
    return true;
}

static bool add_first(struct device_kernels *own, const struct work *work, uint32_t state,
                      struct error *err)
{
    struct device_kernel entry = {.kernel = {.state = state,
                                             .first_run = {"", state, work->stream, work->time},
                                             .detail = work->detail}};
    if (!measure(own, work, &entry.kernel.first, err))
        return false;
    if (entry.kernel.first.launched && own->launched_count <= 1)
        entry.first_call = own->call;
    ARRAY_PUSH(&own->kernels, entry);
    map_put(&own->index_of_state, state, (uint32_t)own->kernels.count - 1);
    return true;
}

static bool add_work(void *context, const struct work *work, struct error *err)
{
    struct device_kernels *own = context;
    const struct gathering *gathering = own->gathering;
    uint32_t state = trace_state_of(gathering->devices->trace, work->kind);
    if (gathering->states && !gathering->states[state])
        return true;
    uint32_t index = map_get(&own->index_of_state, state);
    if (index == NO_ID)
        return add_first(own, work, state, err);

    struct device_kernel *entry = &own->kernels.items[index];
    /* A blocking copy is slow by its size, and not because it is the first. */
    bool is_compared = entry->next_few.count < CALLS_TO_COMPARE &&
                       range_length(entry->first_call.time) >= WARM_UP_NS &&
                       !(gathering->devices->classes->of_kind[work->kind] & CLASS_MEMORY);
    struct call_sums sums;
    if (!is_compared && gathering->detail == KERNELS_WARM_UPS_ONLY)
        return true;
    if (!measure(own, work, &sums, err))
        return false;
    add_sums(&entry->kernel.later, &sums);
    if (is_compared)
        add_sums(&entry->next_few, &sums);
    return true;
}

static void add_warm_up(const struct gathering *gathering, const struct device_kernel *entry)
{
    const struct call_sums *next = &entry->next_few;
    if (next->launched == 0)
        return;
    struct warm_up warm_up = {entry->first_call, entry->kernel.first_run,
                              next->host / next->launched, next->device / next->count};
    /* A call that was under way while its kernel ran was waiting for it. */
    int64_t before_run = MIN(warm_up.call.time.to, warm_up.run.time.from) - warm_up.call.time.from;
    if (before_run / WARM_UP_FACTOR >= warm_up.later_host && before_run >= WARM_UP_NS)
        ARRAY_PUSH(&gathering->times->warm_ups, warm_up);
}

static int compare_places(const struct label *a, const struct label *b)
{
    return a->time.from != b->time.from ? COMPARE(a->time.from, b->time.from)
                                        : COMPARE(a->thread, b->thread);
}

static void merge_kernel(struct gathering *gathering, const struct kernel *own)
{
    struct kernel_times *times = gathering->times;
    uint32_t index = map_get(&gathering->index_of_state, own->state);
    if (index == NO_ID) {
        ARRAY_PUSH(&times->kernels, *own);
        map_put(&gathering->index_of_state, own->state, (uint32_t)times->kernels.count - 1);
        return;
    }
    struct kernel *kernel = &times->kernels.items[index];
    add_sums(&kernel->first, &own->first);
    add_sums(&kernel->later, &own->later);
    if (compare_places(&own->first_run, &kernel->first_run) < 0) {
        kernel->first_run = own->first_run;
        kernel->detail = own->detail;
    }
}

/* Otherwise a first call in the window may not be the first of the run. */
static bool window_holds_start(const struct devices *devices, const struct device *device)
{
    for (size_t i = 0; i < device->stream_count; i++)
        if (devices->trace->threads[device->streams[i]].life.from <
            devices->request->selection.window.from)
            return false;
    return true;
}

static bool gather_device(void *context, unsigned worker, struct store_reader *reader, size_t item,
                          struct error *err)
{
    (void)worker;
    struct gathering *gathering = context;
    const struct device *device = &gathering->devices->all.items[item];
    bool holds_start = window_holds_start(gathering->devices, device);
    bool is_full = gathering->detail == KERNELS_IN_FULL;
    if (!is_full && !holds_start)
        return true;
    struct device_kernels own = {.gathering = gathering,
                                 .calls = {.trace = gathering->devices->trace, .reader = reader},
                                 .launching.launcher = NO_ID};
    bool ok = device_walk(gathering->devices, device, WALK_WINDOW, reader, add_work, &own, err);
    pthread_mutex_lock(&gathering->lock);
    for (size_t i = 0; ok && i < own.kernels.count; i++) {
        if (is_full)
            merge_kernel(gathering, &own.kernels.items[i].kernel);
        if (holds_start)
            add_warm_up(gathering, &own.kernels.items[i]);
    }
    pthread_mutex_unlock(&gathering->lock);
    launch_calls_free(&own.calls);
    free(own.kernels.items);
    map_free(&own.index_of_state);
    return ok;
}

static int compare_kernels(const void *a, const void *b)
{
    const struct kernel *x = a, *y = b;
    int order = COMPARE(sum_add(y->first.device, y->later.device),
                        sum_add(x->first.device, x->later.device));
    return order ? order : COMPARE(x->state, y->state);
}

static int compare_warm_ups(const void *a, const void *b)
{
    const struct warm_up *x = a, *y = b;
    int order = COMPARE(warm_up_cost(y), warm_up_cost(x));
    return order ? order : compare_places(&x->run, &y->run);
}

bool kernel_times_compute(struct kernel_times *times, const struct devices *devices,
                          enum kernel_detail detail, struct error *err)
{
    const struct analysis_request *request = devices->request;
    *times = (struct kernel_times){0};
    size_t match_count;
    bool *states =
        request->state ? states_matching(devices->trace, request->state, &match_count) : NULL;

    struct gathering gathering = {devices, detail, states, times, {0}, PTHREAD_MUTEX_INITIALIZER};
    bool ok = store_run(request->store, request->jobs, request->cancel, devices->all.count,
                        gather_device, &gathering, err);
    free(states);
    map_free(&gathering.index_of_state);
    ARRAY_SORT(&times->kernels, compare_kernels);
    ARRAY_SORT(&times->warm_ups, compare_warm_ups);
    return ok;
}

void kernel_times_free(struct kernel_times *times)
{
    free(times->kernels.items);
    free(times->warm_ups.items);
    *times = (struct kernel_times){0};
}

const char *warm_up_text(const struct trace *trace, const struct warm_up *warm_up,
                         struct arena *arena)
{
    return arena_printf(
        arena,
        "The first launch of %s held the host for %s and the next ones for %s, while %s ran it in "
        "%s and then %s. A host timer measures one-off work such as compilation the first time, "
        "and later only the queueing, not the kernel.",
        state_label(trace, warm_up->run.state, arena),
        format_duration(range_length(warm_up->call.time)).text,
        format_duration(warm_up->later_host).text, device_name(trace, warm_up->run.thread, arena),
        format_duration(range_length(warm_up->run.time)).text,
        format_duration(warm_up->later_device).text);
}
