/* What to draw: the sketch of the highest node whose slices are fine enough, else the pieces. */
#include "reader.h"

#include "sketch.h"

struct shaping {
    struct range window;
    int64_t last_moment, grain;
    const struct shape_visitor *visitor;
};

static enum step at_node(struct walk *walk, const struct tree_node *node)
{
    const struct shaping *shaping = walk->context;
    if (node->time.from > shaping->last_moment)
        return STEP_STOP;
    if (node->time.to < shaping->window.from)
        return STEP_PAST;
    if (!node->sketch_size || range_length(node->time) / SKETCH_SLICES > shaping->grain)
        return STEP_INTO;

    struct store_reader *reader = walk->reader;
    const struct thread_data *data = reader_thread_data(reader, walk->thread);
    int64_t shift = reader->trace->threads[walk->thread].shift;
    struct sketch_frame frame = {
        .time = {node->time.from - shift, node->time.to - shift},
        .shift = shift,
        .window = shaping->window,
        .kind_base = data->kind_base,
        .kind_count = (uint32_t)reader->trace->kind_count,
    };
    if (INT64_C(1) << sketch_shift(frame.time) > shaping->grain)
        return STEP_INTO;

    struct text sketch;
    bool has_stopped = false;
    if (!walk_read_sketch(walk, node, &sketch))
        return STEP_FAIL;
    ARRAY_RESERVE(&reader->sketch_palette, sketch.size);
    frame.palette = reader->sketch_palette.items;
    if (!reader_check(reader, data->part,
                      sketch_visit(sketch, &frame, shaping->visitor, &has_stopped), walk->err))
        return STEP_FAIL;
    return has_stopped ? STEP_STOP : STEP_PAST;
}

static enum step at_chunk(struct walk *walk, struct chunk *chunk)
{
    const struct shaping shaping = *(const struct shaping *)walk->context;
    struct store_reader *reader = walk->reader;
    chunk_find_pieces(chunk);
    ARRAY_RESERVE(&reader->pieces, chunk->pieces.count);

    const struct piece *from = chunk->pieces.items, *end = from + chunk->pieces.count;
    const struct interval *intervals = chunk->intervals.items;
    struct piece *pieces = reader->pieces.items;
    while (from < end && from->begin < shaping.window.from && from->end <= shaping.window.from)
        from++;
    size_t count = 0;
    for (; from < end && from->begin <= shaping.last_moment; from++)
        pieces[count++] = (struct piece){from->begin, from->end, intervals[from->index].index,
                                         intervals[from->index].kind};
    if (count == 0)
        return STEP_PAST;
    pieces[0].begin = MAX(pieces[0].begin, shaping.window.from);
    pieces[count - 1].end = MIN(pieces[count - 1].end, shaping.window.to);
    return shaping.visitor->pieces(shaping.visitor->context, pieces, count) ? STEP_PAST : STEP_STOP;
}

bool store_shape(struct store_reader *reader, uint32_t thread, struct range window, int64_t grain,
                 const struct shape_visitor *visitor, struct error *err)
{
    struct shaping shaping = {window, reader_last_moment(reader, window), grain, visitor};
    struct walk walk = {.reader = reader,
                        .thread = thread,
                        .at_node = at_node,
                        .at_chunk = at_chunk,
                        .context = &shaping,
                        .err = err,
                        .has_limit = true,
                        .until = shaping.last_moment + 1};
    return shaping.last_moment < window.from || walk_tree(&walk);
}
