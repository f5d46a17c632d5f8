/* Nesting within a chunk. At each moment, of the intervals that are open, the one begun last is
 * the innermost. One that begins exactly where another ends is its sibling. */
#include "chunk.h"

struct sweep {
    const struct interval *intervals;
    const uint32_t *slots;
    uint32_t *stack; /* may hold ended intervals under one that overlapped them */
    size_t depth;
    int64_t now;
    struct piece *next;
};

/* Writes a piece in any case and keeps it only if it has a length, which spares a branch. */
static inline void add_piece(struct sweep *sweep, uint32_t place, int64_t end)
{
    *sweep->next = (struct piece){sweep->now, end, place, sweep->slots[place]};
    sweep->next += end > sweep->now;
    sweep->now = MAX(sweep->now, end);
}

static inline void sweep_to(struct sweep *sweep, int64_t time)
{
    while (sweep->depth) {
        uint32_t top = sweep->stack[sweep->depth - 1];
        int64_t end = sweep->intervals[top].end;
        add_piece(sweep, top, MIN(end, time));
        if (end > time)
            break;
        sweep->depth--;
    }
    sweep->now = time;
}

void chunk_find_pieces(struct chunk *chunk)
{
    size_t count = chunk->intervals.count;
    if (chunk->pieces.count)
        return;
    ARRAY_RESERVE(&chunk->pieces, 2 * count + 2);
    ARRAY_RESERVE(&chunk->stack, count);
    struct sweep sweep = {chunk->intervals.items, chunk->slots.items, chunk->stack.items, 0,
                          chunk->time.from,       chunk->pieces.items};
    for (uint32_t i = 0; i < chunk->carried; i++)
        sweep.stack[sweep.depth++] = i;
    for (uint32_t i = (uint32_t)chunk->carried; i < count; i++) {
        int64_t begin = sweep.intervals[i].begin;
        sweep_to(&sweep, begin);
        if (sweep.intervals[i].end > begin)
            sweep.stack[sweep.depth++] = i;
        else
            *sweep.next++ = (struct piece){begin, begin, i, sweep.slots[i]};
    }
    sweep_to(&sweep, chunk->time.to);
    chunk->pieces.count = (size_t)(sweep.next - chunk->pieces.items);
}

static int compare_latest_first(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)b, *(const int64_t *)a);
}

static size_t count_not_before(const int64_t *latest_first, size_t count, int64_t time)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (latest_first[middle] >= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An interval's depth is how many earlier ones end no sooner. A Fenwick tree over the ends, in
 * order, counts those in O(log n) however the intervals overlap. */
static void count_depths(struct chunk *chunk)
{
    struct interval *intervals = chunk->intervals.items;
    size_t count = chunk->intervals.count;
    uint32_t *tree = xcalloc(count + 1, sizeof *tree);
    int64_t *ends = chunk->ends.items;
    for (size_t i = 0; i < count; i++)
        ends[i] = intervals[i].end;
    qsort(ends, count, sizeof *ends, compare_latest_first);

    for (size_t i = 0; i < count; i++) {
        int64_t least_end = MAX(intervals[i].end, intervals[i].begin + 1);
        intervals[i].depth = 0;
        for (size_t at = count_not_before(ends, count, least_end); at > 0; at &= at - 1)
            intervals[i].depth += tree[at];
        for (size_t at = count_not_before(ends, count, intervals[i].end); at <= count;
             at += at & (0 - at))
            tree[at]++;
    }
    free(tree);
}

void chunk_find_depths(struct chunk *chunk)
{
    enum { MOVES_WORTH_MAKING = 256 }; /* past those that one interval overlaps and outlasts */
    ARRAY_RESERVE(&chunk->ends, chunk->intervals.count);
    int64_t *ends = chunk->ends.items; /* of the open intervals, latest first */
    size_t open = 0;
    for (size_t i = 0; i < chunk->intervals.count; i++) {
        struct interval *interval = &chunk->intervals.items[i];
        while (open > 0 && ends[open - 1] <= interval->begin)
            open--;
        size_t depth = open++;
        for (; depth > 0 && ends[depth - 1] < interval->end; depth--)
            ends[depth] = ends[depth - 1];
        if (open - depth > MOVES_WORTH_MAKING) {
            count_depths(chunk);
            return;
        }
        ends[depth] = interval->end;
        interval->depth = (uint32_t)depth;
    }
}

void chunk_exclusive_until(const struct chunk *chunk, int64_t time, int64_t *exclusive)
{
    for (size_t i = 0; i < chunk->intervals.count; i++)
        exclusive[i] = chunk->intervals.items[i].exclusive;
    for (size_t i = 0; i < chunk->pieces.count && chunk->pieces.items[i].begin < time; i++) {
        const struct piece *piece = &chunk->pieces.items[i];
        exclusive[piece->index] += MIN(piece->end, time) - piece->begin;
    }
}

static void bin_sums_pieces(struct chunk *chunk, struct chunk_summer *summer, struct range clip)
{
    const struct piece *pieces = chunk->pieces.items;
    struct bin_sums *all_sums = chunk->all_sums.items;
    size_t at = summer->next_piece, count = chunk->pieces.count;
    while (at < count && pieces[at].end <= clip.from)
        at++;
    for (; at < count && pieces[at].begin < clip.to; at++) {
        all_sums[pieces[at].kind].exclusive +=
            MIN(pieces[at].end, clip.to) - MAX(pieces[at].begin, clip.from);
        if (pieces[at].end > clip.to)
            break;
    }
    summer->next_piece = at;
}

/* The chunk's stack lists the intervals that began before the bin and may reach into it. */
static void bin_sums_open(struct chunk *chunk, struct chunk_summer *summer, struct range bin,
                          struct range clip)
{
    const struct interval *intervals = chunk->intervals.items;
    uint32_t *open = chunk->stack.items;
    size_t at = summer->next_interval, count = summer->open_count;
    for (; at < chunk->intervals.count && (at < chunk->carried || intervals[at].begin < bin.from);
         at++) {
        open[count] = (uint32_t)at;
        count += intervals[at].end > clip.from;
    }
    summer->next_interval = at;
    summer->open_count = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t end = intervals[open[i]].end;
        struct bin_sums *sums = &chunk->all_sums.items[chunk->slots.items[open[i]]];
        sums->inclusive = sum_add(sums->inclusive, MAX(MIN(end, clip.to) - clip.from, 0));
        if (end > clip.to)
            open[summer->open_count++] = open[i];
    }
}

static void bin_sums_begins(struct chunk *chunk, struct chunk_summer *summer, int64_t last_begin,
                            struct range clip)
{
    const struct interval *intervals = chunk->intervals.items;
    const uint32_t *slots = chunk->slots.items;
    struct bin_sums *all_sums = chunk->all_sums.items;
    uint32_t *open = chunk->stack.items;
    size_t at = summer->next_interval, count = chunk->intervals.count;
    size_t open_count = summer->open_count;
    for (; at < count && intervals[at].begin <= last_begin; at++) {
        int64_t begin = intervals[at].begin, end = intervals[at].end;
        struct bin_sums *sums = &all_sums[slots[at]];
        sums->inclusive = sum_add(sums->inclusive, MIN(end, clip.to) - begin);
        sums->count++;
        sums->shortest = MIN(sums->shortest, end - begin);
        sums->longest = MAX(sums->longest, end - begin);
        if (end > clip.to)
            open[open_count++] = (uint32_t)at;
    }
    summer->next_interval = at;
    summer->open_count = open_count;
}

void chunk_bin_sums(struct chunk *chunk, struct chunk_summer *summer, struct range bin,
                    bool is_closed)
{
    size_t slots = chunk->palette.count;
    ARRAY_RESERVE(&chunk->all_sums, slots);
    struct bin_sums *all_sums = chunk->all_sums.items;
    for (size_t i = 0; i < slots; i++)
        all_sums[i] = (struct bin_sums){.kind = chunk->palette.items[i], .shortest = INT64_MAX};

    struct range clip = {MAX(bin.from, chunk->time.from), MIN(bin.to, chunk->time.to)};
    bin_sums_pieces(chunk, summer, clip);
    bin_sums_open(chunk, summer, bin, clip);
    bin_sums_begins(chunk, summer, is_closed ? bin.to : bin.to - 1, clip);

    chunk->all_sums.count = 0;
    for (size_t i = 0; i < slots; i++)
        if (all_sums[i].inclusive || all_sums[i].count)
            all_sums[chunk->all_sums.count++] = all_sums[i];
}
