/* Walks a thread's tree depth first, checking each branch against what its parent says of it. */
#include "reader.h"

#include "bits.h"

static const struct thread_data *data_of(const struct walk *walk)
{
    return reader_thread_data(walk->reader, walk->thread);
}

static bool check(struct walk *walk, enum decoding outcome)
{
    return reader_check(walk->reader, data_of(walk)->part, outcome, walk->err);
}

static bool decode_branch(struct branch *branch, const struct tree_node *parent)
{
    struct cursor cursor = cursor_over(buffer_text(&branch->object.bytes), LITTLE_END_FIRST);
    branch->level = cursor_varint(&cursor);
    branch->count = cursor_varint(&cursor);
    branch->sums_address = cursor_varint(&cursor);
    branch->sketches_address = cursor_varint(&cursor);
    if (branch->count > TREE_FANOUT || branch->level >= TREE_LEVELS ||
        (parent->branch && branch->level + 1 != parent->branch->level))
        return false;

    struct tree_node node = {
        .time.to = parent->time.from, .first_index = parent->first_index, .branch = branch};
    uint64_t intervals_left = parent->count;
    for (size_t i = 0; i < branch->count; i++) {
        node.first_index += node.count;
        node.sums_offset += node.sums_size;
        node.sketch_offset += node.sketch_size;
        uint64_t length = cursor_varint(&cursor);
        node.count = cursor_varint(&cursor);
        node.address = cursor_varint(&cursor);
        node.sums_size = (uint32_t)cursor_varint(&cursor);
        node.sketch_size = (uint32_t)cursor_varint(&cursor);
        if (length > (uint64_t)(parent->time.to - node.time.to) || node.count == 0 ||
            node.count > intervals_left)
            return false;
        node.time = (struct range){node.time.to, node.time.to + (int64_t)length};
        intervals_left -= node.count;
        branch->children[i] = node;
    }
    return !cursor.failed && intervals_left == 0 && node.time.to == parent->time.to;
}

static bool load_chunk(struct walk *walk, const struct tree_node *node)
{
    struct store_reader *reader = walk->reader;
    struct path *path = walk->path;
    if (is_cancelled(reader->cancel))
        return fail_cancelled(walk->err);
    if (node->address != NO_ADDRESS && path->chunk_address == node->address &&
        path->chunk_thread == walk->thread)
        return true;

    struct chunk_frame frame = {
        .time = node->time,
        .first_index = node->first_index,
        .count = node->count,
        .thread_end = reader->trace->threads[walk->thread].life.to,
        .until = walk->has_limit ? walk->until : INT64_MAX,
        .kind_base = data_of(walk)->kind_base,
        .kind_count = (uint32_t)reader->trace->kind_count,
    };
    path->chunk_address = NO_ADDRESS;
    path->exclusive.count = 0;
    struct object_file_reader *objects = reader_objects(reader, data_of(walk)->part, walk->err);
    if (!objects || !object_file_read(objects, node->address, &reader->chunk_bytes, walk->err) ||
        !check(walk, chunk_decode(&path->chunk, buffer_text(&reader->chunk_bytes), &frame)))
        return false;
    path->chunk_address = frame.until > node->time.to ? node->address : NO_ADDRESS;
    path->chunk_thread = walk->thread;
    return true;
}

static enum step walk_branch(struct walk *walk, const struct tree_node *parent, size_t depth)
{
    struct branch *branch = &walk->path->branches[depth];
    if (!reader_hold(walk->reader, &branch->object, data_of(walk)->part, parent->address,
                     walk->err) ||
        !check(walk, decode_branch(branch, parent) ? DECODED : DECODING_DAMAGED))
        return STEP_FAIL;

    for (size_t i = 0; i < branch->count; i++) {
        const struct tree_node *node =
            &branch->children[walk->is_backward ? branch->count - 1 - i : i];
        enum step step = walk->at_node(walk, node);
        if (step == STEP_INTO && branch->level > 0)
            step = walk_branch(walk, node, depth + 1);
        else if (step == STEP_INTO)
            step = load_chunk(walk, node) ? walk->at_chunk(walk, &walk->path->chunk) : STEP_FAIL;
        if (step == STEP_STOP || step == STEP_FAIL)
            return step;
    }
    return STEP_PAST;
}

bool walk_tree(struct walk *walk)
{
    const struct thread *thread = &walk->reader->trace->threads[walk->thread];
    struct tree_node root = {
        .time = thread->life, .count = thread->interval_count, .address = data_of(walk)->tree};
    if (!walk->path)
        walk->path = &walk->reader->main_path;
    return root.count == 0 || walk_branch(walk, &root, 0) != STEP_FAIL;
}

void path_free(struct path *path)
{
    for (size_t i = 0; i < TREE_LEVELS; i++) {
        buffer_free(&path->branches[i].object.bytes);
        buffer_free(&path->branches[i].sums.bytes);
        buffer_free(&path->branches[i].sketches.bytes);
    }
    chunk_free(&path->chunk);
    free(path->exclusive.items);
}

static bool read_part_of(struct walk *walk, struct held_object *held, uint64_t address,
                         size_t offset, size_t size, struct text *bytes)
{
    if (!reader_hold(walk->reader, held, data_of(walk)->part, address, walk->err))
        return false;
    *bytes = text_after(buffer_text(&held->bytes), offset);
    if (bytes->size < size)
        return check(walk, DECODING_DAMAGED);
    bytes->size = size;
    return true;
}

bool walk_read_sketch(struct walk *walk, const struct tree_node *node, struct text *sketch)
{
    return read_part_of(walk, &node->branch->sketches, node->branch->sketches_address,
                        node->sketch_offset, node->sketch_size, sketch);
}

/* Sizes vary at random here, so a varint of up to 8 bytes is taken without a branch on its size.
 * The object's padding makes the load safe. */
static inline int64_t take_amount(struct cursor *cursor)
{
    uint64_t word = load_word(cursor->at), last_bytes = ~word & UINT64_C(0x8080808080808080);
    size_t size = last_bytes ? (size_t)__builtin_ctzll(last_bytes) / 8 + 1 : SIZE_MAX;
    if (size > cursor_left(cursor))
        return (int64_t)(cursor_varint(cursor) & INT64_MAX);
    cursor->at += size;
    word &= (last_bytes ^ (last_bytes - 1)) & UINT64_C(0x7f7f7f7f7f7f7f7f);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (int64_t)((word & 0x0fffffff) | (word >> 32) << 28);
}

bool walk_read_sums(struct walk *walk, const struct tree_node *node)
{
    enum { LEAST_BIN_SUMS_SIZE = 4 };
    struct store_reader *reader = walk->reader;
    struct text bytes;
    if (!read_part_of(walk, &node->branch->sums, node->branch->sums_address, node->sums_offset,
                      node->sums_size, &bytes))
        return false;
    ARRAY_RESERVE(&reader->all_sums, bytes.size / LEAST_BIN_SUMS_SIZE + 1);

    uint32_t kind_base = data_of(walk)->kind_base;
    struct cursor cursor = cursor_over(bytes, LITTLE_END_FIRST);
    size_t count = 0;
    while (cursor_left(&cursor) && !cursor.failed) {
        uint64_t kind = (uint64_t)take_amount(&cursor);
        struct bin_sums sums = {.kind = kind_base + (uint32_t)kind};
        sums.exclusive = take_amount(&cursor);
        sums.inclusive = sum_add(sums.exclusive, take_amount(&cursor));
        sums.count = take_amount(&cursor);
        if (sums.count) {
            sums.shortest = take_amount(&cursor);
            sums.longest = sum_add(sums.shortest, take_amount(&cursor));
        }
        cursor.failed |=
            kind >= reader->trace->kind_count - kind_base || (uint64_t)sums.count > node->count;
        reader->all_sums.items[count++] = sums;
    }
    reader->all_sums.count = count;
    return check(walk, cursor.failed ? DECODING_DAMAGED : DECODED);
}
