/* Exact sums: a node that lies within one bin gives its own, and a chunk that does not is cut. */
#include "reader.h"

struct summing {
    const int64_t *edges;
    size_t bins, bin; /* the walk goes forward, and so does `bin` */
    int64_t last_moment;
    bool is_halving; /* the chunk in hand lies in two bins, and the reader has its sums */
    bin_sums_visitor *visit;
    void *context;
};

static int64_t last_moment_of_bin(const struct summing *summing, size_t bin)
{
    return bin + 1 == summing->bins ? summing->last_moment : summing->edges[bin + 1] - 1;
}

static enum step give(const struct summing *summing, size_t bin, const struct bin_sums *all_sums,
                      size_t count)
{
    return count == 0 || summing->visit(summing->context, bin, all_sums, count) ? STEP_PAST
                                                                                : STEP_STOP;
}

static bool has_overflow(const struct store_reader *reader)
{
    for (size_t i = 0; i < reader->all_sums.count; i++)
        if (reader->all_sums.items[i].inclusive == SUM_OVERFLOW)
            return true;
    return false;
}

static enum step at_node(struct walk *walk, const struct tree_node *node)
{
    struct summing *summing = walk->context;
    if (node->time.from > summing->last_moment)
        return STEP_STOP;
    if (node->time.to < summing->edges[0])
        return STEP_PAST;
    while (node->time.from > last_moment_of_bin(summing, summing->bin))
        summing->bin++;
    size_t bin = summing->bin;
    summing->is_halving = false;
    walk->until = summing->last_moment + 1;

    /* An interval may begin at the node's very end, so that moment must be in the bin too. */
    bool is_in_one = node->time.to <= last_moment_of_bin(summing, bin);
    bool is_chunk_in_two = node->branch->level == 0 && bin + 1 < summing->bins &&
                           node->time.to <= last_moment_of_bin(summing, bin + 1);
    if (!node->sums_size || node->time.from < summing->edges[bin] ||
        !(is_in_one || is_chunk_in_two))
        return STEP_INTO;
    if (!walk_read_sums(walk, node))
        return STEP_FAIL;
    if (is_in_one)
        return give(summing, bin, walk->reader->all_sums.items, walk->reader->all_sums.count);
    summing->is_halving = !has_overflow(walk->reader);
    if (summing->is_halving)
        walk->until = summing->edges[bin + 1];
    return STEP_INTO;
}

/* The second bin has what the first leaves of the sums. Both lists are in the palette's order. */
static enum step give_rest(struct walk *walk, const struct chunk *chunk)
{
    const struct summing *summing = walk->context;
    struct bin_sums *sums = walk->reader->all_sums.items;
    const struct bin_sums *taken = chunk->all_sums.items, *end = taken + chunk->all_sums.count;
    size_t count = 0;
    for (size_t i = 0; i < walk->reader->all_sums.count; i++) {
        struct bin_sums rest = sums[i];
        if (taken < end && taken->kind == rest.kind) {
            rest.exclusive = MAX(rest.exclusive - taken->exclusive, 0);
            rest.inclusive = MAX(rest.inclusive - taken->inclusive, 0);
            rest.count = MAX(rest.count - taken->count, 0);
            taken++;
        }
        if (rest.inclusive || rest.count)
            sums[count++] = rest;
    }
    return give(summing, summing->bin + 1, sums, count);
}

static enum step at_chunk(struct walk *walk, struct chunk *chunk)
{
    const struct summing *summing = walk->context;
    chunk_find_pieces(chunk);
    struct chunk_summer summer = {0};
    for (size_t bin = summing->bin; bin < summing->bins && summing->edges[bin] <= chunk->time.to;
         bin++) {
        struct range time = {summing->edges[bin], summing->edges[bin + 1]};
        chunk_bin_sums(chunk, &summer, time, last_moment_of_bin(summing, bin) == time.to);
        if (give(summing, bin, chunk->all_sums.items, chunk->all_sums.count) == STEP_STOP)
            return STEP_STOP;
        if (summing->is_halving)
            return give_rest(walk, chunk);
    }
    return STEP_PAST;
}

bool store_bin_sums(struct store_reader *reader, uint32_t thread, struct range window, size_t bins,
                    bin_sums_visitor *visit, void *context, struct error *err)
{
    if (bins == 0 || window.to < window.from)
        return true;
    struct summing summing = {
        .edges = reader_edges(reader, window, bins),
        .bins = bins,
        .last_moment = reader_last_moment(reader, window),
        .visit = visit,
        .context = context,
    };
    struct walk walk = {.reader = reader,
                        .thread = thread,
                        .at_node = at_node,
                        .at_chunk = at_chunk,
                        .context = &summing,
                        .err = err,
                        .has_limit = true};
    return walk_tree(&walk);
}
