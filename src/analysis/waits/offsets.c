#include "offsets.h"

#include "wander.h"

#include <inttypes.h>
#include <math.h>

/* Far more than real paths have hops, but a ring of ranks needs as many rounds as it is long. */
enum { WORK_LIMIT = 50000000, LEAST_ROUNDS = 16 };

uint32_t offsets_clock_of(const struct offsets *offsets, const struct trace *trace, uint32_t rank)
{
    return offsets->is_by_rank ? rank : trace->ranks[rank].node;
}

const char *offsets_label(const struct offsets *offsets, const struct trace *trace, size_t clock)
{
    return offsets->is_by_rank ? trace->ranks[clock].label : trace->nodes[clock].label;
}

static int64_t limited(int64_t offset)
{
    return CLAMP(offset, -CORRECTION_LIMIT, CORRECTION_LIMIT);
}

static size_t round_limit(const struct offsets *offsets, const struct min_latencies *links)
{
    return MIN(offsets->clock_count + 1, WORK_LIMIT / (links->items.count + 1) + LEAST_ROUNDS);
}

/* Takes the estimate by way of `known` if it is the less uncertain. A step one way only counts as
 * more uncertain than any both ways. */
static bool improve(struct clock *clock, const struct clock *known, struct clock step)
{
    struct clock better = {limited(known->offset + step.offset), limited(known->error + step.error),
                           MAX(known->basis, step.basis), clock->first_rank};
    if (known->basis == BASIS_NONE || better.basis > clock->basis ||
        (better.basis == clock->basis && better.error >= clock->error))
        return false;
    *clock = better;
    return true;
}

typedef struct clock link_step(const struct min_latency *there, const struct min_latency *back);

static struct clock offset_step(const struct min_latency *there, const struct min_latency *back)
{
    if (!back)
        return (struct clock){.offset = MIN(there->least, 0), .basis = BASIS_ONE_WAY};
    return (struct clock){.offset = (there->least - back->least) / 2,
                          .error = (imaxabs(there->least + back->least) + 1) / 2};
}

/* Logarithms of rates add up along a path, as offsets do. */
#define RATE_UNIT 1e-15
static struct clock rate_step(const struct min_latency *there, const struct min_latency *back)
{
    struct drift drift = drift_between(&there->hull, back ? &back->hull : NULL);
    return (struct clock){.offset = (int64_t)(log1p(drift.rate) / RATE_UNIT),
                          .error = (int64_t)(drift.doubt / RATE_UNIT) + 1,
                          .basis = back ? BASIS_BOTH_WAYS : BASIS_ONE_WAY};
}

/* Sets the clocks by adding steps up along the least uncertain paths from the first rank's. */
static void spread(struct offsets *offsets, const struct trace *trace,
                   const struct min_latencies *links, link_step *step_of)
{
    struct clock *steps = xcalloc(links->items.count, sizeof *steps);
    for (size_t i = 0; i < links->items.count; i++) {
        const struct min_latency *there = &links->items.items[i];
        steps[i] = step_of(there, latencies_find(links, there->to, there->from));
    }
    for (size_t i = 0; i < offsets->clock_count; i++)
        offsets->clocks[i] = (struct clock){.basis = BASIS_NONE, .first_rank = NO_ID};
    for (uint32_t rank = (uint32_t)trace->rank_count; rank-- > 0;)
        offsets->clocks[offsets_clock_of(offsets, trace, rank)].first_rank = rank;
    offsets->clocks[offsets_clock_of(offsets, trace, 0)].basis = BASIS_BOTH_WAYS;

    bool has_changed = true;
    for (size_t round = 0; has_changed && round < round_limit(offsets, links); round++) {
        has_changed = false;
        for (size_t i = 0; i < links->items.count; i++) {
            const struct min_latency *link = &links->items.items[i];
            struct clock *from = &offsets->clocks[link->from], *to = &offsets->clocks[link->to];
            struct clock step = steps[i];
            has_changed |= improve(to, from, step);
            step.offset = -step.offset;
            has_changed |= improve(from, to, step);
        }
    }
    free(steps);
}

/* Moves clocks just enough that the links off those paths go forward too, if that can be done. */
static void put_in_order(struct offsets *offsets, const struct min_latencies *links,
                         uint32_t reference)
{
    int64_t *moved = xcalloc(offsets->clock_count, sizeof *moved);
    for (size_t i = 0; i < offsets->clock_count; i++)
        moved[i] = offsets->clocks[i].offset;
    offsets->is_in_order = false;
    for (size_t round = 0; !offsets->is_in_order && round < round_limit(offsets, links); round++) {
        offsets->is_in_order = true;
        for (size_t i = 0; i < links->items.count; i++) {
            const struct min_latency *link = &links->items.items[i];
            if (moved[link->to] > moved[link->from] + link->least) {
                moved[link->to] = limited(moved[link->from] + link->least);
                offsets->is_in_order = false;
            }
        }
    }
    for (size_t i = 0; offsets->is_in_order && i < offsets->clock_count; i++) {
        struct clock *clock = &offsets->clocks[i];
        int64_t offset = limited(moved[i] - moved[reference]);
        clock->error += imaxabs(offset - clock->offset);
        clock->offset = offset;
    }
    free(moved);
}

static void fit_offsets(struct offsets *offsets, const struct trace *trace,
                        const struct min_latencies *links)
{
    spread(offsets, trace, links, offset_step);
    put_in_order(offsets, links, offsets_clock_of(offsets, trace, 0));
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        offsets->of_rank[rank].offset =
            offsets->clocks[offsets_clock_of(offsets, trace, rank)].offset;
}

/* The quickest transits from clock to clock, in an order that no worker has had a say in. */
static void link_clocks(const struct offsets *offsets, const struct trace *trace,
                        struct min_latencies *of_ranks, struct min_latencies *links)
{
    map_clear(&of_ranks->by_pair);
    ARRAY_SORT(&of_ranks->items, latencies_compare);
    for (size_t i = 0; i < of_ranks->items.count; i++) {
        struct min_latency link = of_ranks->items.items[i];
        link.from = offsets_clock_of(offsets, trace, link.from);
        link.to = offsets_clock_of(offsets, trace, link.to);
        if (link.from != link.to)
            latencies_keep_least(links, link);
    }
}

static bool ranks_have_own_clocks(const struct trace *trace, const struct min_latencies *seen)
{
    bool have = !trace->names_nodes && trace->node_count == trace->rank_count;
    for (size_t i = 0; i < seen->items.count; i++) {
        const struct min_latency *latency = &seen->items.items[i];
        have |= latency->least < 0 &&
                trace->ranks[latency->from].node == trace->ranks[latency->to].node;
    }
    return have;
}

/* ---- Drift ---- */

/* How far the worst signal still goes backward, or 0. */
static int64_t misfit(const struct offsets *offsets, const struct min_latencies *links)
{
    int64_t worst = 0;
    for (size_t i = 0; i < links->items.count; i++) {
        const struct min_latency *link = &links->items.items[i];
        worst = MAX(worst, offsets->clocks[link->to].offset - offsets->clocks[link->from].offset -
                               link->least);
    }
    return worst;
}

/* Sets each rank's rate, and each link's least to what it is with the rates taken off. */
static void fit_rates(struct offsets *offsets, const struct trace *trace,
                      struct min_latencies *links)
{
    for (size_t i = 0; i < links->items.count; i++)
        hull_trim(&links->items.items[i].hull);
    spread(offsets, trace, links, rate_step);
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        const struct clock *clock = &offsets->clocks[offsets_clock_of(offsets, trace, rank)];
        struct range life = trace->threads[trace->ranks[clock->first_rank].first_thread].life;
        double rate = -expm1(-(double)clock->offset * RATE_UNIT);
        offsets->of_rank[rank] = (struct clock_lead){.origin = life.from + range_length(life) / 2,
                                                     .rate = CLAMP(rate, -0.1, 0.1)};
    }
    for (size_t i = 0; i < links->items.count; i++) {
        struct min_latency *link = &links->items.items[i];
        const struct clock_lead *from = &offsets->of_rank[offsets->clocks[link->from].first_rank];
        const struct clock_lead *to = &offsets->of_rank[offsets->clocks[link->to].first_rank];
        link->least = CORRECTION_LIMIT;
        for (size_t k = 0; k < link->hull.signals.count; k++)
            link->least =
                MIN(link->least, limited(signal_length(link->hull.signals.items[k], from, to)));
    }
}

/* Keeps the rates only if they explain most of what offsets alone cannot. Otherwise the cause is
 * something else, such as calls that are wrongly matched. */
static bool try_drift(const struct analysis_request *request, const struct matching *matching,
                      struct offsets *offsets, const struct min_latencies *steady_links,
                      struct error *err)
{
    const struct trace *trace = matching->trace;
    int64_t misfit_before = misfit(offsets, steady_links);
    struct min_latencies of_ranks = {.keeps_hulls = true}, links = {.keeps_hulls = true};
    bool ok = latencies_measure(request, matching, NULL, &of_ranks, err);
    if (ok) {
        link_clocks(offsets, trace, &of_ranks, &links);
        fit_rates(offsets, trace, &links);
        fit_offsets(offsets, trace, &links);
    }
    offsets->has_rates = ok && misfit(offsets, &links) <= misfit_before / 2;
    latencies_free(&of_ranks);
    latencies_free(&links);
    if (!ok || offsets->has_rates)
        return ok;
    memset(offsets->of_rank, 0, trace->rank_count * sizeof *offsets->of_rank);
    fit_offsets(offsets, trace, steady_links);
    return true;
}

bool offsets_estimate(const struct analysis_request *request, const struct matching *matching,
                      bool by_node, struct offsets *offsets, struct error *err)
{
    const struct trace *trace = matching->trace;
    size_t most = MAX(trace->rank_count, trace->node_count);
    *offsets = (struct offsets){.clocks = xcalloc(most, sizeof *offsets->clocks),
                                .of_rank = xcalloc(most, sizeof *offsets->of_rank)};
    if (!latencies_measure(request, matching, NULL, &offsets->seen, err))
        return false;
    offsets->is_by_rank = !by_node && ranks_have_own_clocks(trace, &offsets->seen);
    offsets->clock_count = offsets->is_by_rank ? trace->rank_count : trace->node_count;
    struct min_latencies links = {0};
    link_clocks(offsets, trace, &offsets->seen, &links);
    fit_offsets(offsets, trace, &links);
    bool ok = (offsets->is_in_order || try_drift(request, matching, offsets, &links, err)) &&
              (offsets->is_in_order || links.items.count > WANDER_LINK_LIMIT ||
               wander_fit(request, matching, offsets, err));
    latencies_free(&links);
    return ok;
}

void offsets_free(struct offsets *offsets)
{
    free(offsets->clocks);
    free(offsets->of_rank);
    latencies_free(&offsets->seen);
}
