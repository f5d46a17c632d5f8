#include "exclusive.h"

static void compute(struct path *path, int64_t until)
{
    struct chunk *chunk = &path->chunk;
    until = MIN(until, chunk->time.to);
    if (path->exclusive.count && path->exclusive_time == until)
        return;
    chunk_find_pieces(chunk);
    ARRAY_RESERVE(&path->exclusive, chunk->intervals.count);
    chunk_exclusive_until(chunk, until, path->exclusive.items);
    path->exclusive.count = chunk->intervals.count;
    path->exclusive_time = until;
}

static enum step towards_moment(struct walk *walk, const struct tree_node *node)
{
    return node->time.to < *(const int64_t *)walk->context ? STEP_PAST : STEP_INTO;
}

static enum step stop_here(struct walk *walk, struct chunk *chunk)
{
    (void)walk, (void)chunk;
    return STEP_STOP;
}

static int compare_with_index(const void *index, const void *interval)
{
    return COMPARE(*(const uint64_t *)index, ((const struct interval *)interval)->index);
}

bool exclusive_until(struct walk *walk, size_t place, int64_t until, int64_t *exclusive)
{
    struct store_reader *reader = walk->reader;
    struct path *path = walk->path;
    const struct interval *interval = &path->chunk.intervals.items[place];
    int64_t moment = MIN(interval->end, until);

    if (moment > path->chunk.time.to) {
        path = &reader->side_path;
        bool is_there = path->chunk_address != NO_ADDRESS && path->chunk_thread == walk->thread &&
                        path->chunk.time.from < moment && moment <= path->chunk.time.to;
        struct walk ahead = {.reader = reader,
                             .path = path,
                             .thread = walk->thread,
                             .at_node = towards_moment,
                             .at_chunk = stop_here,
                             .context = &moment,
                             .err = walk->err};
        if (!is_there && !walk_tree(&ahead))
            return false;
        const struct interval *carried = path->chunk.intervals.items;
        const struct interval *again = bsearch(&interval->index, carried, path->chunk.carried,
                                               sizeof *carried, compare_with_index);
        if (!again)
            return reader_check(reader, reader_thread_data(reader, walk->thread)->part,
                                DECODING_DAMAGED, walk->err);
        place = (size_t)(again - carried);
    }
    compute(path, until);
    *exclusive = path->exclusive.items[place];
    return true;
}
