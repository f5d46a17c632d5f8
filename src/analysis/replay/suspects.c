#include "suspects.h"

#include <math.h>

/* An excess is beyond the noise at so many of the typical rank's standard deviations. */
enum { NOISE_FACTOR = 3, LEAST_SAMPLES = 8 };
/* Each member of a set has one such part of the most excess. */
enum { LEAST_PART_OF_MOST = 4 };
enum { GAP_FACTOR = 2, LEAST_CALLS_WITH_HICCUP = 4 };
#define HICCUPS_SHARE 0.7

struct ranked {
    int64_t excess;
    uint32_t rank;
};

static int compare_slowest_first(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;
    return x->excess != y->excess ? COMPARE(y->excess, x->excess) : COMPARE(x->rank, y->rank);
}

static int64_t lower_median(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_times);
    return values[(count - 1) / 2];
}

/* How far a typical rank's total would stray, if its iterations strayed independently. */
static int64_t noise_of(const struct workload *workload, int64_t *scratch)
{
    /* A few ranks give no picture of how ranks differ: up to a tenth of the work is then noise. */
    int64_t least =
        workload->peer_count < LEAST_SAMPLES ? workload->median_work / 10 / NOISE_FACTOR : 0;
    if (workload->peer_count * workload->iteration_count < LEAST_SAMPLES)
        return least;
    size_t count = 0;
    for (size_t rank = 0; rank < workload->matching->trace->rank_count; rank++) {
        if (workload->ranks[rank].role != ROLE_PEER)
            continue;
        double squares = 0;
        for (size_t i = 0; i < workload->iteration_count; i++) {
            double off = (double)(workload->work[rank * workload->iteration_count + i] -
                                  workload->iterations[i].median);
            squares += off * off;
        }
        scratch[count++] = (int64_t)fmin(sqrt(squares), (double)TIME_LIMIT);
    }
    int64_t noise = lower_median(scratch, count);
    return MAX(noise, least);
}

static int64_t hiccup_of(const struct workload *workload, uint32_t slowest, int64_t *scratch)
{
    size_t count = 0;
    for (size_t rank = 0; rank < workload->matching->trace->rank_count; rank++)
        if (workload->ranks[rank].role == ROLE_PEER)
            scratch[count++] = range_length(workload->ranks[rank].longest.time);
    const struct rank_load *load = &workload->ranks[slowest];
    int64_t usual = lower_median(scratch, count);
    int64_t beyond =
        range_length(load->longest.time) - MAX(usual, range_length(load->second_longest.time));
    return load->calls >= LEAST_CALLS_WITH_HICCUP &&
                   (double)beyond >= HICCUPS_SHARE * (double)excess_work(workload, slowest)
               ? beyond
               : 0;
}

static bool *first_ranks(const struct trace *trace, const struct ranked *order, size_t count)
{
    bool *ranks = xcalloc(trace->rank_count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[order[i].rank] = true;
    return ranks;
}

static bool is_twin(int64_t excess, int64_t most)
{
    return excess >= most - most / 4;
}

/* The most ranks after which the excess falls by a gap; 0 if it falls evenly. Past a quarter of all
 * ranks, they must be alike. */
static size_t size_of_set(const struct ranked *order, size_t count, int64_t noise)
{
    size_t size = 0;
    for (size_t i = 1; i <= count / 2; i++)
        if (order[i - 1].excess >= MAX(order[0].excess / LEAST_PART_OF_MOST, noise) &&
            order[i - 1].excess / GAP_FACTOR >= order[i].excess &&
            (i <= count / 4 || is_twin(order[i - 1].excess, order[0].excess)))
            size = i;
    return size;
}

static bool is_mostly_slow(const struct workload *workload, uint32_t rank)
{
    double slow = 0, all = 0;
    for (size_t i = 0; i < workload->iteration_count; i++) {
        const struct iteration_load *load = &workload->iterations[i];
        all += (double)load->mean;
        if (workload->work[rank * workload->iteration_count + i] > load->median)
            slow += (double)load->mean;
    }
    return slow >= 0.75 * all;
}

/* The nodes on which every rank has a good part of the most excess, and more than nearly all ranks
 * elsewhere. NULL unless the slowest rank's node is one. */
static bool *slow_nodes(const struct trace *trace, const struct ranked *order, size_t count)
{
    struct node_load {
        int64_t least;
        size_t ranks;
    } *nodes = xcalloc(trace->node_count, sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        struct node_load *node = &nodes[trace->ranks[order[i].rank].node];
        *node = (struct node_load){order[i].excess, node->ranks + 1};
    }
    const struct node_load *first = &nodes[trace->ranks[order[0].rank].node];
    bool *ranks = xcalloc(trace->rank_count, sizeof *ranks);
    size_t slow = 0;
    int64_t least = first->least;
    for (size_t i = 0; i < count; i++) {
        const struct node_load *node = &nodes[trace->ranks[order[i].rank].node];
        ranks[order[i].rank] = node->ranks > 1 && is_twin(node->least, first->least) &&
                               node->least >= order[0].excess / LEAST_PART_OF_MOST;
        slow += ranks[order[i].rank];
        least = ranks[order[i].rank] ? MIN(least, node->least) : least;
    }
    size_t rivals = 0;
    for (size_t i = 0; i < count; i++)
        rivals += !ranks[order[i].rank] && order[i].excess > least / GAP_FACTOR;
    free(nodes);
    if (ranks[order[0].rank] && 2 * slow <= count && 16 * rivals <= count - slow)
        return ranks;
    free(ranks);
    return NULL;
}

/* Among a few ranks, the top of an even slope is far above the median too. */
static bool tops_a_slope(const struct ranked *order, size_t count)
{
    bool is_even = count > 3 && count < LEAST_SAMPLES;
    for (size_t i = 2; is_even && i < count; i++)
        is_even = order[i - 1].excess - order[i].excess >=
                  (order[0].excess - order[1].excess) / GAP_FACTOR;
    return is_even;
}

struct suspects suspects_find(const struct workload *workload)
{
    const struct trace *trace = workload->matching->trace;
    struct suspects suspects = {.slowest = NO_ID};
    if (workload->peer_count < 2)
        return suspects;
    struct ranked *order = xcalloc(trace->rank_count, sizeof *order);
    int64_t *scratch = xcalloc(trace->rank_count, sizeof *scratch);
    size_t count = 0;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        if (workload->ranks[rank].role != ROLE_ABSENT)
            order[count++] = (struct ranked){excess_work(workload, rank), rank};
    qsort(order, count, sizeof *order, compare_slowest_first);
    int64_t noise = noise_of(workload, scratch);
    if (order[0].excess / NOISE_FACTOR >= noise && order[0].excess > 0) {
        suspects.slowest = order[0].rank;
        suspects.hiccup = hiccup_of(workload, order[0].rank, scratch);
        suspects.stands_alone = order[0].excess / GAP_FACTOR >= order[1].excess &&
                                (suspects.hiccup || is_mostly_slow(workload, order[0].rank));
        suspects.has_twin = is_twin(order[1].excess, order[0].excess);
        if (suspects.hiccup || !tops_a_slope(order, count))
            suspects.ranks[SUSPECT_RANK] = first_ranks(trace, order, 1);
        suspects.ranks[SUSPECT_NODE] = trace->names_nodes ? slow_nodes(trace, order, count) : NULL;
        size_t size = size_of_set(order, count, NOISE_FACTOR * noise);
        suspects.ranks[SUSPECT_SET] = size > 1 ? first_ranks(trace, order, size) : NULL;
    }
    free(order);
    free(scratch);
    return suspects;
}

void suspects_free(struct suspects *suspects)
{
    for (size_t i = 0; i < SUSPECT_SORT_COUNT; i++)
        free(suspects->ranks[i]);
}
