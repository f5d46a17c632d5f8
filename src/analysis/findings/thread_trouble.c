/* Threads that wait for a lock, for the busiest of them, or for a serial section. */
#include "analysis/core/in_view.h"
#include "analysis/profile/sampled_function.h"
#include "analysis/replay/thread_work.h"
#include "analysis/waits/rank_times.h"
#include "detectors.h"
#include "layup/analysis/state_label.h"
#include "thread_hang.h"

/* Shares of the window. Some serial work is ordinary. */
#define LEAST_GAIN 0.1
#define LEAST_SERIAL_GAIN 0.2

/* Less may be the scheduler's doing; and one thread that waits a few times is at a gate. */
enum { LEAST_GAIN_NS = 30000000, MANY_WAITS = 8 };

struct trouble {
    const struct analysis_request *request;
    const struct trace *trace;
    struct findings *findings;
    struct thread_work work;
    int64_t ranks; /* that are shown */
};

static bool is_worth_saying(const struct trouble *trouble, int64_t gain, double least_share)
{
    return gain >= LEAST_GAIN_NS &&
           (double)gain >= least_share * (double)range_length(trouble->request->selection.window);
}

static void add_thread_finding(const struct trouble *trouble, struct finding finding)
{
    finding.rank = NO_ID;
    finding.report = "calltree";
    findings_add(trouble->findings, finding);
}

static void name_lock(const struct trouble *trouble, const struct holdup *lock)
{
    struct arena *arena = &trouble->findings->arena;
    if (lock->waiters < 2 * (uint64_t)trouble->ranks && lock->count < MANY_WAITS)
        return;
    const char *text = arena_printf(
        arena, "%s thread%s waited %s for %s%s, in %s waits. The longest was %s%s%s%s.",
        format_count(lock->waiters).text, lock->waiters == 1 ? "" : "s",
        format_duration(lock->lost).text, *lock->name ? "the lock " : "a lock", lock->name,
        format_count(lock->count).text, state_label(trouble->trace, lock->evidence.state, arena),
        lock->site, *lock->releaser ? ", until it was released by " : "", lock->releaser);
    add_thread_finding(trouble, (struct finding){.kind = FINDING_LOCK,
                                                 .cost = lock->lost,
                                                 .gain = lock->gain / trouble->ranks,
                                                 .text = text,
                                                 .evidence = lock->evidence});
}

/* The sampled function with the most time, unless that is only a little of the whole. */
static uint32_t largest_function(const struct trace *trace, const int64_t *times, int64_t whole)
{
    uint32_t largest = NO_ID;
    for (uint32_t state = 0; state < trace->state_count; state++)
        if (times[state] > whole / 5 && state_is_sampled(trace, state) &&
            (largest == NO_ID || times[state] > times[largest]))
            largest = state;
    return largest;
}

struct state_times {
    const struct trace *trace;
    int64_t *times;
};

static bool add_sums(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    (void)bin;
    struct state_times *states = context;
    for (size_t i = 0; i < count; i++)
        states->times[trace_state_of(states->trace, sums[i].kind)] += sums[i].exclusive;
    return true;
}

static bool name_uneven_loop(const struct trouble *trouble, const struct holdup *loop,
                             struct error *err)
{
    const struct trace *trace = trouble->trace;
    struct arena *arena = &trouble->findings->arena;
    struct state_times states = {trace, xcalloc(trace->state_count, sizeof *states.times)};
    struct store_reader *reader =
        store_take_reader(trouble->request->store, trouble->request->cancel);
    bool ok = store_bin_sums(reader, loop->evidence.thread, loop->evidence.time, 1, add_sums,
                             &states, err);
    store_give_back(reader);
    uint32_t function = largest_function(trace, states.times, range_length(loop->evidence.time));
    free(states.times);

    const char *text =
        arena_printf(arena,
                     "The threads' work is uneven %s%s. Over %s round%s, the busiest thread of "
                     "each worked %s, against a mean of %s.",
                     loop->is_openmp ? "in the parallel region" : "before pthread_barrier_wait",
                     loop->site, format_count(loop->count).text, loop->count == 1 ? "" : "s",
                     format_duration(loop->most).text, format_duration(loop->mean).text);
    if (function != NO_ID)
        text = arena_printf(arena, "%s In the worst round, its samples are chiefly in %s.", text,
                            function_text(trouble->request,
                                          (struct function_use){function, loop->evidence.thread,
                                                                loop->evidence.time, NO_ID, false},
                                          arena));
    add_thread_finding(trouble, (struct finding){.kind = FINDING_THREAD_IMBALANCE,
                                                 .cost = loop->lost,
                                                 .gain = loop->gain / trouble->ranks,
                                                 .text = text,
                                                 .evidence = loop->evidence});
    return ok;
}

static void name_serial_section(const struct trouble *trouble)
{
    const struct thread_work *work = &trouble->work;
    struct arena *arena = &trouble->findings->arena;
    int64_t serial = work->serial / trouble->ranks;
    const char *text = arena_printf(
        arena,
        "For %s%s, %.0f%% of the time, one thread of %u worked alone outside parallel regions.",
        format_duration(serial).text, trouble->ranks > 1 ? " of a mean rank" : "",
        100 * (double)serial / (double)range_length(trouble->request->selection.window),
        work->team);
    uint32_t function = largest_function(trouble->trace, work->serial_of_state, work->serial);
    if (function != NO_ID)
        text = arena_printf(
            arena, "%s An estimated %s of that was in %s.", text,
            format_duration(work->serial_of_state[function] / trouble->ranks).text,
            function_text(trouble->request,
                          (struct function_use){function, work->longest_serial.thread,
                                                trouble->request->selection.window, NO_ID, true},
                          arena));
    add_thread_finding(trouble,
                       (struct finding){.kind = FINDING_SERIAL_SECTION,
                                        .cost = scale_down(work->serial_gain, work->team, 1),
                                        .gain = work->serial_gain / trouble->ranks,
                                        .text = text,
                                        .evidence = work->longest_serial});
}

bool find_thread_trouble(const struct analysis_request *request, const struct classes *classes,
                         struct findings *findings, struct error *err)
{
    struct trouble trouble = {request, store_trace(request->store), .findings = findings};
    trouble.ranks = (int64_t)MAX(shown_rank_count(trouble.trace, &request->selection), 1);
    bool ok = find_thread_hang(request, findings, err) &&
              thread_work_compute(request, classes, &trouble.work, err);
    for (size_t i = 0; ok && i < trouble.work.holdups.count; i++) {
        const struct holdup *holdup = &trouble.work.holdups.items[i];
        if (!is_worth_saying(&trouble, holdup->gain / trouble.ranks, LEAST_GAIN))
            continue;
        if (holdup->is_lock)
            name_lock(&trouble, holdup);
        else
            ok = name_uneven_loop(&trouble, holdup, err);
    }
    if (ok &&
        is_worth_saying(&trouble, trouble.work.serial_gain / trouble.ranks, LEAST_SERIAL_GAIN))
        name_serial_section(&trouble);
    thread_work_free(&trouble.work);
    return ok;
}
