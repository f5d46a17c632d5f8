/* Exact sums: a node that lies within one bin gives its own, and a chunk that does not is cut. */
#include "reader.h"

struct tallying {
    const int64_t *edges;
    size_t bins, bin; /* the walk goes forward, and so does `bin` */
    int64_t last_moment;
    tally_visitor *visit;
    void *context;
};

static int64_t last_moment_of_bin(const struct tallying *tallying, size_t bin)
{
    return bin + 1 == tallying->bins ? tallying->last_moment : tallying->edges[bin + 1] - 1;
}

static enum step at_node(struct walk *walk, const struct tree_node *node)
{
    struct tallying *tallying = walk->context;
    if (node->time.from > tallying->last_moment)
        return STEP_STOP;
    if (node->time.to < tallying->edges[0])
        return STEP_PAST;
    while (node->time.from > last_moment_of_bin(tallying, tallying->bin))
        tallying->bin++;

    /* An interval may begin at the node's very end, so that moment must be in the bin too. */
    if (!node->sums_size || node->time.from < tallying->edges[tallying->bin] ||
        node->time.to > last_moment_of_bin(tallying, tallying->bin))
        return STEP_INTO;
    if (!walk_read_sums(walk, node))
        return STEP_FAIL;
    const struct store_reader *reader = walk->reader;
    return tallying->visit(tallying->context, tallying->bin, reader->tallies.items,
                           reader->tallies.count)
               ? STEP_PAST
               : STEP_STOP;
}

static enum step at_chunk(struct walk *walk, struct chunk *chunk)
{
    const struct tallying *tallying = walk->context;
    if (!chunk_find_pieces(chunk))
        return walk_out_of_memory(walk);
    struct chunk_tallier tallier = {0};
    for (size_t bin = tallying->bin; bin < tallying->bins && tallying->edges[bin] <= chunk->time.to;
         bin++) {
        struct range time = {tallying->edges[bin], tallying->edges[bin + 1]};
        if (!chunk_tally(chunk, &tallier, time, last_moment_of_bin(tallying, bin) == time.to))
            return walk_out_of_memory(walk);
        if (chunk->tallies.count &&
            !tallying->visit(tallying->context, bin, chunk->tallies.items, chunk->tallies.count))
            return STEP_STOP;
    }
    return STEP_PAST;
}

bool store_tally(struct store_reader *reader, uint32_t thread, struct range window, size_t bins,
                 tally_visitor *visit, void *context, struct error *err)
{
    if (bins == 0 || window.to < window.from)
        return true;
    struct tallying tallying = {
        .edges = reader_edges(reader, window, bins, err),
        .bins = bins,
        .last_moment = reader_last_moment(reader, window),
        .visit = visit,
        .context = context,
    };
    struct walk walk = {.reader = reader,
                        .thread = thread,
                        .at_node = at_node,
                        .at_chunk = at_chunk,
                        .context = &tallying,
                        .err = err};
    return tallying.edges && walk_tree(&walk);
}
