/* A chunk's bytes. Times are relative to the chunk's begin, which the tree holds.
 *
 *   varints  palette size, the kinds, carried count, whether any interval has a detail
 *   varints  for each carried interval: slot, time since its begin, time to its end, exclusive
 *            time so far, distance back to its index, detail
 *   bits     for each own interval: slot, step from the last begin, length, and perhaps the step
 *            from the last detail */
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
    free(chunk->tallies.items);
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

void chunk_encode(const struct chunk *chunk, struct buffer *out)
{
    const struct interval *intervals = chunk->intervals.items;
    size_t count = chunk->intervals.count;
    bool has_details = false;
    for (size_t i = chunk->carried; i < count; i++)
        has_details |= intervals[i].detail != 0;

    buffer_add_varint(out, chunk->palette.count);
    for (size_t i = 0; i < chunk->palette.count; i++)
        buffer_add_varint(out, chunk->palette.items[i]);
    buffer_add_varint(out, chunk->carried);
    buffer_add_varint(out, has_details);
    encode_carried(chunk, out);

    unsigned char *start =
        (unsigned char *)buffer_reserve(out, (count + 1) * 4 * NUMBER_BYTES_LIMIT);
    if (!start)
        return;
    struct bit_writer writer = {.at = start};
    unsigned slot_bits = bit_length(chunk->palette.count - 1);
    const uint32_t *slots = chunk->slots.items;
    int64_t last_begin = chunk->time.from;
    uint64_t last_detail = 0;
    for (size_t i = chunk->carried; i < count; i++) {
        struct interval interval = intervals[i];
        put_bits(&writer, slots[i], slot_bits);
        put_number(&writer, (uint64_t)(interval.begin - last_begin));
        put_number(&writer, (uint64_t)(interval.end - interval.begin));
        last_begin = interval.begin;
        if (has_details) {
            put_number(&writer,
                       interval.detail ? zigzag((int64_t)(interval.detail - last_detail)) : 0);
            last_detail = interval.detail ? interval.detail : last_detail;
        }
    }
    out->size += (size_t)(bits_end(&writer) - start);
}

static enum decoding decode_palette(struct chunk *chunk, struct cursor *cursor,
                                    const struct chunk_frame *frame)
{
    uint64_t count = cursor_varint(cursor);
    if (count == 0 || count > cursor_left(cursor))
        return DECODING_DAMAGED;
    if (!ARRAY_RESERVE(&chunk->palette, count))
        return DECODING_NO_MEMORY;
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
    struct bit_reader reader = {(const unsigned char *)bits.data, 0};
    struct interval *intervals = chunk->intervals.items + chunk->carried;
    uint32_t *slots = chunk->slots.items + chunk->carried;
    const uint32_t *palette = chunk->palette.items;
    const size_t palette_size = chunk->palette.count;
    const unsigned slot_bits = bit_length(palette_size - 1);
    const struct chunk_frame limits = *frame;
    int64_t begin = limits.time.from;
    uint64_t last_detail = 0;

    for (size_t i = 0; i < limits.count; i++) {
        uint64_t slot = take_bits(&reader, slot_bits);
        uint64_t step = take_number(&reader);
        uint64_t length = take_number(&reader);
        if (reader.position > 8 * bits.size || slot >= palette_size ||
            step > (uint64_t)(limits.time.to - begin) ||
            length > (uint64_t)(limits.thread_end - begin) - step)
            return false;
        uint64_t detail_step = has_details ? take_number(&reader) : 0;
        last_detail += (uint64_t)unzigzag(detail_step);
        begin += (int64_t)step;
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
    if (!ARRAY_RESERVE(&chunk->intervals, count) || !ARRAY_RESERVE(&chunk->slots, count))
        return DECODING_NO_MEMORY;
    chunk->time = frame->time;
    chunk->carried = carried;
    chunk->intervals.count = chunk->slots.count = count;
    chunk->pieces.count = 0;
    bool ok = decode_carried(chunk, &cursor, frame) &&
              decode_own(chunk, cursor_bytes(&cursor, cursor_left(&cursor)), has_details, frame);
    return ok ? DECODED : DECODING_DAMAGED;
}
