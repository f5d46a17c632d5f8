/* A chunk's bytes. Times are relative to the chunk's begin, which the tree holds.
 *
 *   varints  palette size, the kinds, carried count, whether any interval has a detail
 *   varints  for each carried interval: slot, time since its begin, time to its end, exclusive
 *            time so far, distance back to its index, detail
 *   bits     for each own interval, the size codes of its step from the last begin, its length and
 *            perhaps its step from the last detail; then its slot
 *   bits     from the next whole byte, the bodies of those numbers */
#include "chunk.h"

#include "bits.h"
#include "layup/base/cursor.h"

void chunk_free(struct chunk *chunk)
{
    free(chunk->intervals.items);
    free(chunk->slots.items);
    free(chunk->palette.items);
    free(chunk->pieces.items);
    free(chunk->stack.items);
    free(chunk->ends.items);
    free(chunk->all_sums.items);
    *chunk = (struct chunk){0};
}

static void encode_carried(const struct chunk *chunk, struct buffer *out)
{
    uint64_t first_index = chunk->intervals.items[chunk->carried].index;
    for (size_t i = 0; i < chunk->carried; i++) {
        const struct interval *interval = &chunk->intervals.items[i];
        buffer_add_varint(out, chunk->slots.items[i]);
        buffer_add_varint(out, (uint64_t)(chunk->time.from - interval->begin));
        buffer_add_varint(out, (uint64_t)(interval->end - chunk->time.from));
        buffer_add_varint(out, (uint64_t)interval->exclusive);
        buffer_add_varint(out, first_index - interval->index);
        buffer_add_varint(out, interval->detail);
    }
}

static unsigned code_bits_of(bool has_details)
{
    return (2U + has_details) * CODE_BITS;
}

static void encode_own(const struct chunk *chunk, bool has_details, struct buffer *out)
{
    const struct interval *intervals = chunk->intervals.items + chunk->carried;
    const uint32_t *slots = chunk->slots.items + chunk->carried;
    size_t count = chunk->intervals.count - chunk->carried;
    unsigned code_bits = code_bits_of(has_details);
    unsigned head_bits = code_bits + bit_length(chunk->palette.count - 1);
    size_t heads_size = (count * head_bits + 7) / 8;

    /* A writer spills into the 8 bytes after it, so the bodies start further on and move up. */
    unsigned char *start = (unsigned char *)buffer_reserve(out, heads_size + (3 * count + 2) * 8);

    unsigned char *bodies_start = start + heads_size + 8;
    struct bit_writer heads = {.at = start}, bodies = {.at = bodies_start};
    int64_t last_begin = chunk->time.from;
    uint64_t last_detail = 0;
    for (size_t i = 0; i < count; i++) {
        struct interval interval = intervals[i];
        assert(interval.begin >= last_begin && interval.end >= interval.begin);
        uint64_t head = (uint64_t)slots[i] << code_bits;
        head |= put_body(&bodies, (uint64_t)(interval.begin - last_begin));
        head |= put_body(&bodies, (uint64_t)(interval.end - interval.begin)) << CODE_BITS;
        last_begin = interval.begin;
        if (interval.detail) {
            head |= put_body(&bodies, zigzag((int64_t)(interval.detail - last_detail)))
                    << 2 * CODE_BITS;
            last_detail = interval.detail;
        }
        put_bits(&heads, head, head_bits);
    }
    size_t bodies_size = (size_t)(bits_end(&bodies) - bodies_start);
    memmove(start + heads_size, bodies_start, bodies_size);
    out->size += heads_size + bodies_size;
}

void chunk_encode(const struct chunk *chunk, struct buffer *out)
{
    assert(chunk->carried < chunk->intervals.count && chunk->palette.count > 0);
    bool has_details = false;
    for (size_t i = chunk->carried; i < chunk->intervals.count; i++)
        has_details |= chunk->intervals.items[i].detail != 0;

    buffer_add_varint(out, chunk->palette.count);
    for (size_t i = 0; i < chunk->palette.count; i++)
        buffer_add_varint(out, chunk->palette.items[i]);
    buffer_add_varint(out, chunk->carried);
    buffer_add_varint(out, has_details);
    encode_carried(chunk, out);
    encode_own(chunk, has_details, out);
}

static enum decoding decode_palette(struct chunk *chunk, struct cursor *cursor,
                                    const struct chunk_frame *frame)
{
    uint64_t count = cursor_varint(cursor);
    if (count == 0 || count > cursor_left(cursor))
        return DECODING_DAMAGED;
    ARRAY_RESERVE(&chunk->palette, count);
    chunk->palette.count = count;
    for (size_t i = 0; i < count; i++) {
        uint64_t kind = cursor_varint(cursor);
        if (kind >= frame->kind_count - frame->kind_base)
            return DECODING_DAMAGED;
        chunk->palette.items[i] = frame->kind_base + (uint32_t)kind;
    }
    return DECODED;
}

static bool decode_carried(struct chunk *chunk, struct cursor *cursor,
                           const struct chunk_frame *frame)
{
    int64_t from = frame->time.from;
    for (size_t i = 0; i < chunk->carried; i++) {
        uint64_t slot = cursor_varint(cursor);
        uint64_t age = cursor_varint(cursor);
        uint64_t remaining = cursor_varint(cursor);
        uint64_t exclusive = cursor_varint(cursor);
        uint64_t distance = cursor_varint(cursor);
        if (slot >= chunk->palette.count || age > (uint64_t)from || exclusive > age ||
            remaining > (uint64_t)(frame->thread_end - from) || distance > frame->first_index)
            return false;
        chunk->slots.items[i] = (uint32_t)slot;
        chunk->intervals.items[i] = (struct interval){
            .begin = from - (int64_t)age,
            .end = from + (int64_t)remaining,
            .exclusive = (int64_t)exclusive,
            .index = frame->first_index - distance,
            .detail = cursor_varint(cursor),
            .kind = chunk->palette.items[slot],
        };
    }
    return !cursor->failed;
}

static bool decode_own(struct chunk *chunk, struct text bits, bool has_details,
                       const struct chunk_frame *frame)
{
    struct interval *intervals = chunk->intervals.items + chunk->carried;
    uint32_t *slots = chunk->slots.items + chunk->carried;
    const uint32_t *palette = chunk->palette.items;
    const size_t palette_size = chunk->palette.count;
    const unsigned code_bits = code_bits_of(has_details);
    const unsigned head_bits = code_bits + bit_length(palette_size - 1);
    const struct chunk_frame limits = *frame;
    int64_t begin = limits.time.from;
    uint64_t last_detail = 0;

    struct bit_reader heads = {(const unsigned char *)bits.data, 0};
    struct bit_reader bodies = {heads.bytes, (limits.count * head_bits + 7) / 8 * 8};
    if (bodies.position > 8 * bits.size)
        return false;
    for (size_t i = 0; i < limits.count; i++) {
        uint64_t head = take_bits(&heads, head_bits), slot = head >> code_bits;
        uint64_t step = take_body(&bodies, head);
        uint64_t length = take_body(&bodies, head >> CODE_BITS);
        if (bodies.position > 8 * bits.size || slot >= palette_size ||
            step > (uint64_t)(limits.time.to - begin) ||
            length > (uint64_t)(limits.thread_end - begin) - step)
            return false;
        uint64_t detail_step = has_details ? take_body(&bodies, head >> 2 * CODE_BITS) : 0;
        last_detail += (uint64_t)unzigzag(detail_step);
        begin += (int64_t)step;
        if (begin >= limits.until) {
            chunk->intervals.count = chunk->slots.count = chunk->carried + i;
            break;
        }
        slots[i] = (uint32_t)slot;
        intervals[i] = (struct interval){
            .begin = begin,
            .end = begin + (int64_t)length,
            .index = limits.first_index + i,
            .detail = detail_step ? last_detail : 0,
            .kind = palette[slot],
        };
    }
    return true;
}

enum decoding chunk_decode(struct chunk *chunk, struct text bytes, const struct chunk_frame *frame)
{
    struct cursor cursor = cursor_over(bytes, LITTLE_END_FIRST);
    enum decoding outcome = decode_palette(chunk, &cursor, frame);
    if (outcome != DECODED)
        return outcome;
    uint64_t carried = cursor_varint(&cursor);
    bool has_details = cursor_varint(&cursor);
    if (carried > bytes.size || frame->count > bytes.size)
        return DECODING_DAMAGED;

    size_t count = carried + frame->count;
    ARRAY_RESERVE(&chunk->intervals, count);
    ARRAY_RESERVE(&chunk->slots, count);
    chunk->time =
        (struct range){frame->time.from, CLAMP(frame->until, frame->time.from, frame->time.to)};
    chunk->carried = carried;
    chunk->intervals.count = chunk->slots.count = count;
    chunk->pieces.count = 0;
    bool ok = decode_carried(chunk, &cursor, frame) &&
              decode_own(chunk, cursor_bytes(&cursor, cursor_left(&cursor)), has_details, frame);
    return ok ? DECODED : DECODING_DAMAGED;
}
