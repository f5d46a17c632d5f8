/* Each signal that goes backward pushes its two clocks apart at that moment, until none is left. */
#include "wander.h"

#include <math.h>

enum { WORK_LIMIT = 200000000, SWEEP_LIMIT = 5000 };
/* A push goes further than it must, since otherwise the last nanoseconds take for ever. */
#define OVERSHOOT 1.5
#define ROOM 20.0
/* As a share of a slice. It keeps a wrongly matched call from bending a clock far. */
#define WANDER_LIMIT 0.002

struct fitting {
    const struct trace *trace;
    const struct offsets *offsets;
    int64_t from, slice;
    struct min_latencies links; /* from clock to clock; `to` also holds the slice */
    double (*wander)[WANDER_SLICES + 1];
};

static bool sort_by_slice(const void *context, struct signal signal, struct min_latency *latency)
{
    const struct fitting *fitting = context;
    double part;
    uint32_t from = offsets_clock_of(fitting->offsets, fitting->trace, latency->from);
    uint32_t to = offsets_clock_of(fitting->offsets, fitting->trace, latency->to);
    latency->from = from;
    latency->to = to * WANDER_SLICES +
                  (uint32_t)wander_slice(fitting->from, fitting->slice, signal.sent, &part);
    /* No wander within the limit can send a slower one backward. */
    return from != to && (double)signal.length < 2 * WANDER_LIMIT * (double)fitting->slice;
}

static void push(double *knots, double part, double amount, double limit)
{
    knots[0] = fmax(-limit, fmin(knots[0] + amount * (1 - part), limit));
    knots[1] = fmax(-limit, fmin(knots[1] + amount * part, limit));
}

/* Gives how far the worst signal went backward, or 0. With a strength of 0 it only looks. */
static double sweep(struct fitting *fitting, double strength)
{
    double worst = 0, limit = WANDER_LIMIT * (double)fitting->slice;
    for (size_t i = 0; i < fitting->links.items.count; i++) {
        const struct min_latency *link = &fitting->links.items.items[i];
        for (size_t k = 0; k < link->hull.signals.count; k++) {
            struct signal signal = link->hull.signals.items[k];
            double part;
            size_t slice = wander_slice(fitting->from, fitting->slice, signal.sent, &part);
            double *from = &fitting->wander[link->from][slice];
            double *to = &fitting->wander[link->to / WANDER_SLICES][slice];
            double backward =
                (to[0] - from[0]) * (1 - part) + (to[1] - from[1]) * part - (double)signal.length;
            worst = fmax(worst, backward);
            if (backward <= -ROOM / 2)
                continue;
            double amount =
                strength * (backward + ROOM) / 2 / (part * part + (1 - part) * (1 - part));
            push(from, part, amount, limit);
            push(to, part, -amount, limit);
        }
    }
    return worst;
}

static void fit(struct fitting *fitting, struct offsets *offsets)
{
    size_t signal_count = 1;
    ARRAY_SORT(&fitting->links.items, latencies_compare);
    for (size_t i = 0; i < fitting->links.items.count; i++) {
        hull_trim(&fitting->links.items.items[i].hull);
        signal_count += fitting->links.items.items[i].hull.signals.count;
    }
    double before = sweep(fitting, 0);
    size_t sweeps = CLAMP(WORK_LIMIT / signal_count, 10, SWEEP_LIMIT);
    /* Where no wander fits everything, ever weaker pushes settle on a compromise. */
    for (size_t i = 0; i < sweeps; i++)
        if (sweep(fitting, OVERSHOOT * fmin(1, 4 * (double)(sweeps - i) / (double)sweeps)) == 0)
            break;
    double after = sweep(fitting, 0);
    offsets->has_wander = after < before / 2;
    offsets->is_in_order = after == 0;

    const double *reference = fitting->wander[offsets_clock_of(offsets, fitting->trace, 0)];
    for (uint32_t rank = 0; offsets->has_wander && rank < fitting->trace->rank_count; rank++) {
        const double *own = fitting->wander[offsets_clock_of(offsets, fitting->trace, rank)];
        offsets->of_rank[rank].wander_from = fitting->from;
        offsets->of_rank[rank].slice = fitting->slice;
        for (size_t k = 0; k <= WANDER_SLICES; k++)
            offsets->of_rank[rank].wander[k] = (float)(own[k] - reference[k]);
    }
}

bool wander_fit(const struct analysis_request *request, const struct matching *matching,
                struct offsets *offsets, struct error *err)
{
    const struct trace *trace = matching->trace;
    struct range run = {TIME_LIMIT, -TIME_LIMIT};
    for (size_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        run.from = MIN(run.from, without_lead(&offsets->of_rank[thread->rank], thread->life.from));
        run.to = MAX(run.to, without_lead(&offsets->of_rank[thread->rank], thread->life.to));
    }
    struct fitting fitting = {
        .trace = trace,
        .offsets = offsets,
        .from = run.from,
        .slice = range_length(run) / WANDER_SLICES + 1,
        .links = {.keeps_hulls = true, .sort = sort_by_slice, .context = &fitting},
        .wander = xcalloc(offsets->clock_count, sizeof *fitting.wander),
    };
    bool ok = latencies_measure(request, matching, offsets->of_rank, &fitting.links, err);
    if (ok)
        fit(&fitting, offsets);
    free(fitting.wander);
    latencies_free(&fitting.links);
    return ok;
}
