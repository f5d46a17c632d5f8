#include "offsets.h"

#include "layup/analysis/clocks.h"
#include "layup/base/workers.h"

#include <inttypes.h>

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

static size_t round_limit(const struct offsets *offsets, const struct transits *links)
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

/* Adds offsets up along the least uncertain paths. */
static void spread_offsets(struct offsets *offsets, const struct transits *links)
{
    bool has_changed = true;
    for (size_t round = 0; has_changed && round < round_limit(offsets, links); round++) {
        has_changed = false;
        for (size_t i = 0; i < links->items.count; i++) {
            const struct transit *there = &links->items.items[i];
            const struct transit *back = transits_find(links, there->to, there->from);
            struct clock *from = &offsets->clocks[there->from], *to = &offsets->clocks[there->to];
            struct clock step = {.offset = MIN(there->least, 0), .basis = BASIS_ONE_WAY};
            if (back)
                step = (struct clock){.offset = (there->least - back->least) / 2,
                                      .error = (imaxabs(there->least + back->least) + 1) / 2};
            has_changed |= improve(to, from, step);
            step.offset = -step.offset;
            has_changed |= improve(from, to, step);
        }
    }
}

/* Moves clocks just enough that the links off those paths go forward too, if that can be done.
 * `moved` is working memory for each clock. */
static void put_in_order(struct offsets *offsets, const struct transits *links, uint32_t reference,
                         int64_t *moved)
{
    for (size_t i = 0; i < offsets->clock_count; i++)
        moved[i] = offsets->clocks[i].offset;
    offsets->drifts = true;
    for (size_t round = 0; offsets->drifts && round < round_limit(offsets, links); round++) {
        offsets->drifts = false;
        for (size_t i = 0; i < links->items.count; i++) {
            const struct transit *link = &links->items.items[i];
            if (moved[link->to] > moved[link->from] + link->least) {
                moved[link->to] = limited(moved[link->from] + link->least);
                offsets->drifts = true;
            }
        }
    }
    for (size_t i = 0; !offsets->drifts && i < offsets->clock_count; i++) {
        struct clock *clock = &offsets->clocks[i];
        int64_t offset = limited(moved[i] - moved[reference]);
        clock->error += imaxabs(offset - clock->offset);
        clock->offset = offset;
    }
}

static int compare_links(const void *a, const void *b)
{
    const struct transit *x = a, *y = b;
    return x->from != y->from ? COMPARE(x->from, y->from) : COMPARE(x->to, y->to);
}

/* The quickest transits from clock to clock, in an order that no worker has had a say in. */
static bool link_clocks(struct offsets *offsets, const struct trace *trace, struct transits *links)
{
    struct transits *seen = &offsets->seen;
    map_clear(&seen->by_pair);
    ARRAY_SORT(&seen->items, compare_links);
    offsets->is_by_rank = !trace->names_nodes && trace->node_count == trace->rank_count;
    for (size_t i = 0; i < seen->items.count; i++) {
        const struct transit *transit = &seen->items.items[i];
        offsets->is_by_rank |= transit->least < 0 &&
                               trace->ranks[transit->from].node == trace->ranks[transit->to].node;
    }
    for (size_t i = 0; i < seen->items.count; i++) {
        struct transit link = seen->items.items[i];
        link.from = offsets_clock_of(offsets, trace, link.from);
        link.to = offsets_clock_of(offsets, trace, link.to);
        if (link.from != link.to && !transits_keep_least(links, link))
            return false;
    }
    return true;
}

bool offsets_estimate(const struct matching *matching, struct offsets *offsets, struct error *err)
{
    const struct trace *trace = matching->trace;
    size_t most = MAX(trace->rank_count, trace->node_count);
    *offsets = (struct offsets){.clocks = allocate(most, sizeof *offsets->clocks),
                                .of_rank = allocate(most, sizeof *offsets->of_rank)};
    struct transits links = {0};
    bool ok = ((offsets->clocks && offsets->of_rank) || fail_memory(err)) &&
              transits_measure(matching, NULL, &offsets->seen, err) &&
              (link_clocks(offsets, trace, &links) || fail_memory(err));
    if (ok) {
        offsets->clock_count = offsets->is_by_rank ? trace->rank_count : trace->node_count;
        for (size_t i = 0; i < offsets->clock_count; i++)
            offsets->clocks[i] = (struct clock){.basis = BASIS_NONE, .first_rank = NO_ID};
        for (uint32_t rank = (uint32_t)trace->rank_count; rank-- > 0;)
            offsets->clocks[offsets_clock_of(offsets, trace, rank)].first_rank = rank;
        uint32_t reference = offsets_clock_of(offsets, trace, 0);
        offsets->clocks[reference].basis = BASIS_BOTH_WAYS;
        spread_offsets(offsets, &links);
        put_in_order(offsets, &links, reference, offsets->of_rank);
        for (uint32_t rank = 0; rank < trace->rank_count; rank++)
            offsets->of_rank[rank] = offsets->clocks[offsets_clock_of(offsets, trace, rank)].offset;
    }
    transits_free(&links);
    return ok;
}

void offsets_free(struct offsets *offsets)
{
    free(offsets->clocks);
    free(offsets->of_rank);
    transits_free(&offsets->seen);
}

bool clocks_align(struct store *store, unsigned jobs, const atomic_bool *cancel, struct error *err)
{
    const struct trace *trace = store_trace(store);
    struct inquiry inquiry = {.store = store,
                              .selection = {.window = {0, trace->span}},
                              .jobs = jobs ? jobs : workers_default(),
                              .cancel = cancel};
    struct classes *classes = classes_new(trace, err);
    struct matching *matching = classes ? matching_new(&inquiry, classes, err) : NULL;
    struct offsets offsets = {0};
    bool ok = matching != NULL;
    if (ok && (matching->backward_messages || matching->backward_barriers))
        ok = offsets_estimate(matching, &offsets, err);
    matching_free(matching);
    classes_free(classes);
    if (ok && offsets.seen.backward) {
        for (size_t rank = 0; rank < trace->rank_count; rank++)
            offsets.of_rank[rank] = -offsets.of_rank[rank];
        ok = store_correct_clocks(store, offsets.of_rank, err);
    }
    offsets_free(&offsets);
    return ok;
}
