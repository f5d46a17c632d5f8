/* Each symbol that recurs regularly is a candidate to end an iteration. The search starts with the
 * shortest such unit, and moves out to a longer one wherever the shorter is only a loop within it.
 */
#include "period.h"

#include "analysis/core/in_view.h"

#include <math.h>

enum {
    FEWEST_ITERATIONS = 3,
    STRIDE_LIMIT = 12,
    CONTEXT_CALLS = 3, /* a call recurs in the same place if this many before it are the same */
};
#define LEAST_RECURRENCE 0.6 /* of a symbol's calls */
#define LEAST_COVERED 0.5
#define LEAST_TYPICAL 0.1 /* the median iteration over the mean; bursts of calls are far below */
/* A loop of fewer turns is part of an iteration. With more, what lies between two loops is a rare
 * extra, such as output. */
#define MOST_INNER_TURNS 3.5
#define MOST_TURNS_WITHOUT_COLLECTIVE 8.5

struct occurrence {
    uint64_t symbol, context; /* a hash of the symbols before it; 0 if there are too few */
    int64_t end, work_before, work_after; /* time outside calls: since the start, and to the next */
    bool is_collective, is_repeat;        /* of the call just before */
};

struct candidate {
    const struct occurrence *calls;
    size_t count, stride, repeats;
    double iterations, covered, work_after;
};

static int compare_occurrences(const void *left, const void *right)
{
    const struct occurrence *a = left, *b = right;
    return a->symbol != b->symbol ? COMPARE(a->symbol, b->symbol) : COMPARE(a->end, b->end);
}

/* The first iteration follows the setup, and so may differ. */
static bool recurs_at(const struct candidate *candidate, size_t stride)
{
    size_t same = 0, compared = 0;
    for (size_t i = stride; i < candidate->count; i++) {
        uint64_t earlier = candidate->calls[i - stride].context;
        compared += earlier != 0;
        same += earlier != 0 && earlier == candidate->calls[i].context;
    }
    return candidate->count >= FEWEST_ITERATIONS * stride && same > 0 &&
           (double)same >= LEAST_RECURRENCE * (double)(compared - (compared > 2));
}

/* How much the work between two calls differs from that `stride` calls later, from 0 to 1. */
static double unevenness_at(const struct candidate *candidate, size_t stride)
{
    const struct occurrence *calls = candidate->calls;
    double sum = 0;
    for (size_t i = stride + 1; i < candidate->count; i++) {
        double a = (double)(calls[i].work_before - calls[i - 1].work_before);
        double b = (double)(calls[i - stride].work_before - calls[i - stride - 1].work_before);
        sum += fabs(a - b) / (a + b + 1);
    }
    return sum / (double)(candidate->count - stride - 1);
}

/* Calls that look alike may come several to an iteration, which then shows in the rhythm of the
 * work between them. Returns 0 if they do not recur. */
static size_t choose_stride(const struct candidate *candidate)
{
    const double clearly_uneven = 0.3, clearly_better = 0.6;
    size_t chosen = 0;
    double unevenness = 1;
    for (size_t stride = 1; stride <= STRIDE_LIMIT && unevenness > clearly_uneven; stride++) {
        if (!recurs_at(candidate, stride))
            continue;
        double here = unevenness_at(candidate, stride);
        if (!chosen || here < clearly_better * unevenness) {
            chosen = stride;
            unevenness = here;
        }
    }
    return chosen;
}

/* Returns whether the symbol can end an iteration. `lengths` is scratch space. */
static bool rate(struct candidate *candidate, int64_t span, int64_t *lengths)
{
    size_t stride = candidate->stride = choose_stride(candidate), count = 0;
    if (!stride)
        return false;
    const struct occurrence *calls = candidate->calls;
    for (size_t i = stride; i < candidate->count; i += stride)
        lengths[count++] = calls[i].end - calls[i - stride].end;
    qsort(lengths, count, sizeof *lengths, compare_times);
    int64_t middle = lengths[(count - 1) / 2];
    double time = (double)(calls[count * stride].end - calls[0].end), median = (double)middle;
    for (size_t i = 0; i < candidate->count; i++) {
        candidate->work_after += (double)calls[i].work_after;
        candidate->repeats += calls[i].is_repeat;
    }
    candidate->iterations = (double)candidate->count / (double)stride;
    candidate->covered = MIN(1, (time + median) / (double)span);
    return candidate->covered >= LEAST_COVERED && median * (double)count >= LEAST_TYPICAL * time &&
           median > 0;
}

static size_t count_until(const struct candidate *candidate, int64_t time)
{
    size_t low = 0, high = candidate->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (candidate->calls[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the inner loop's length varies freely, as a solver's does. Extras that come every so many
 * iterations give it only one or two lengths. */
static bool has_varying_turns(const struct candidate *inner, const struct candidate *outer,
                              int64_t *lengths)
{
    size_t count = 0, commonest = 0, second = 0;
    for (size_t i = outer->stride; i < outer->count; i += outer->stride) {
        lengths[count] = (int64_t)(count_until(inner, outer->calls[i].end) -
                                   count_until(inner, outer->calls[i - outer->stride].end));
        count += lengths[count] >= (int64_t)inner->stride;
    }
    qsort(lengths, count, sizeof *lengths, compare_times);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lengths[end] == lengths[first])
            end++;
        second = MAX(second, MIN(commonest, end - first));
        commonest = MAX(commonest, end - first);
    }
    return count > FEWEST_ITERATIONS && 3 * (commonest + second) <= 2 * count &&
           lengths[count * 3 / 4] - lengths[count / 4] > lengths[count / 2] / 10;
}

/* A loop of one call that joins no ranks, such as a series of small writes. */
static bool is_bare_loop(const struct candidate *candidate)
{
    return !candidate->calls->is_collective && 2 * candidate->repeats > candidate->count;
}

/* Of two calls in one unit, prefers a collective, or else the one after which the work begins. */
static bool is_better_end(const struct candidate *other, const struct candidate *best)
{
    if (other->calls->is_collective != best->calls->is_collective)
        return other->calls->is_collective;
    return other->stride != best->stride ? other->stride < best->stride
                                         : other->work_after > best->work_after;
}

/* The candidates are in order, shortest unit first. */
static const struct candidate *choose(const struct candidate *candidates, size_t count,
                                      int64_t *scratch)
{
    const double about_equal = 1.1, about_double = 1.8, most = 0.8;
    const struct candidate *best = candidates, *inner = candidates;
    for (size_t i = 1; i < count; i++) {
        const struct candidate *other = &candidates[i];
        bool adds_collective = other->calls->is_collective && !best->calls->is_collective;
        double turns = inner->iterations / other->iterations;
        if (other->covered < most * best->covered)
            continue;
        if (best->iterations < about_equal * other->iterations + 1)
            best = is_better_end(other, best) ? other : best;
        else if (turns < about_double)
            continue; /* a call that some iterations lack */
        else if (adds_collective ? turns < MOST_TURNS_WITHOUT_COLLECTIVE
                                 : turns < MOST_INNER_TURNS && other->stride == 1)
            best = other;
        else if (is_bare_loop(best) || has_varying_turns(inner, other, scratch))
            best = inner = other;
    }
    return best;
}

static int compare_shortest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->iterations != b->iterations ? COMPARE(b->iterations, a->iterations)
                                          : COMPARE(b->calls->end, a->calls->end);
}

static struct occurrence *group_by_symbol(const struct symbol_call *calls, size_t count)
{
    struct occurrence *all = xcalloc(count, sizeof *all);
    int64_t work = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t after = i + 1 < count ? calls[i + 1].time.from - calls[i].time.to : 0;
        all[i] = (struct occurrence){calls[i].symbol,
                                     0,
                                     calls[i].time.to,
                                     work,
                                     after,
                                     calls[i].is_collective,
                                     i > 0 && calls[i - 1].symbol == calls[i].symbol};
        for (size_t back = 1; i >= CONTEXT_CALLS && back <= CONTEXT_CALLS; back++)
            all[i].context = hash_number(calls[i - back].symbol, all[i].context);
        work += after;
    }
    qsort(all, count, sizeof *all, compare_occurrences);
    return all;
}

struct call_period period_find(const struct symbol_call *calls, size_t count)
{
    if (count < FEWEST_ITERATIONS)
        return (struct call_period){0};
    struct occurrence *all = group_by_symbol(calls, count);
    int64_t *scratch = xcalloc(count, sizeof *scratch),
            span = MAX(1, calls[count - 1].time.to - calls[0].time.from);
    ARRAY(struct candidate) candidates = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].symbol == all[first].symbol)
            end++;
        struct candidate candidate = {.calls = all + first, .count = end - first};
        if (candidate.count >= FEWEST_ITERATIONS && rate(&candidate, span, scratch))
            ARRAY_PUSH(&candidates, candidate);
    }
    ARRAY_SORT(&candidates, compare_shortest_first);
    const struct candidate *best = choose(candidates.items, candidates.count, scratch);
    struct call_period period =
        best ? (struct call_period){best->calls->symbol, best->stride, best->covered}
             : (struct call_period){0};
    free(candidates.items);
    free(scratch);
    free(all);
    return period;
}
