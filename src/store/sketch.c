/* A sketch's bytes are, for each slice, a count and that many entries of a varint slot and a byte
 * for the share. Slots number kinds as they first appear: a new one is followed by its kind plus 1.
 * The byte is the share's square root in 255ths, which keeps small shares apart from nothing. */
#include "sketch.h"

#include "layup/base/cursor.h"

#include <math.h>

enum { SHARE_STEPS = 255 };

static int64_t last_moment(struct range time)
{
    return MAX(time.from, time.to - 1);
}

unsigned sketch_shift(struct range time)
{
    unsigned shift = 0;
    while ((last_moment(time) >> shift) - (time.from >> shift) >= SKETCH_SLICES)
        shift++;
    return shift;
}

/* The part of a slice that lies within its node's time. */
static struct range slice_time(int64_t index, unsigned shift, struct range time)
{
    int64_t width = INT64_C(1) << shift;
    return (struct range){MAX(index * width, time.from), MIN((index + 1) * width, time.to)};
}

/* Lumps the smallest entries of the slice that starts at `first` and ends the sketch. */
static void limit_slice(struct sketch *sketch, size_t first)
{
    struct slice_entry *entries = sketch->entries.items + first;
    size_t count = sketch->entries.count - first;
    if (count <= sketch->kinds_limit)
        return;
    struct slice_entry rest = {entries[0].index, 0, NO_ID};
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += entries[i].time;

    /* Fewer than the limit can each have more than that part of the total. */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].kind != NO_ID &&
            entries[i].time > total / (int64_t)MAX(sketch->kinds_limit, 1))
            entries[kept++] = entries[i];
        else
            rest.time += entries[i].time;
    }
    entries[kept++] = rest;
    sketch->entries.count = first + kept;
}

/* Adds one slice from the pieces at `*next` on. `places` is working memory for each slot. */
static void add_chunk_slice(struct sketch *sketch, const struct chunk *chunk, int64_t index,
                            size_t *next, uint32_t *places)
{
    struct range time = slice_time(index, sketch->shift, chunk->time);
    int64_t last_begin = time.to == chunk->time.to ? time.to : time.to - 1;
    struct slice_entry *entries = sketch->entries.items;
    const struct piece *pieces = chunk->pieces.items;
    size_t first = sketch->entries.count, count = first, at = *next;

    memset(places, 0xff, chunk->palette.count * sizeof *places);
    for (; at < chunk->pieces.count && pieces[at].begin <= last_begin; at++) {
        /* A fresh entry is written in any case, and kept only if the kind is new. */
        uint32_t slot = pieces[at].kind;
        bool is_new = places[slot] == NO_ID;
        entries[count] = (struct slice_entry){index, 0, chunk->palette.items[slot]};
        places[slot] = MIN(places[slot], (uint32_t)count);
        count += is_new;
        entries[places[slot]].time +=
            MIN(pieces[at].end, time.to) - MAX(pieces[at].begin, time.from);
        if (pieces[at].end > time.to)
            break;
    }
    *next = at;
    sketch->entries.count = count;
    limit_slice(sketch, first);
}

void sketch_of_chunk(struct sketch *sketch, struct chunk *chunk)
{
    sketch->shift = sketch_shift(chunk->time);
    sketch->entries.count = 0;
    size_t next = 0;
    for (int64_t index = chunk->time.from >> sketch->shift;
         index <= last_moment(chunk->time) >> sketch->shift; index++) {
        ARRAY_RESERVE(&sketch->entries, sketch->entries.count + chunk->palette.count + 1);
        add_chunk_slice(sketch, chunk, index, &next, chunk->stack.items);
    }
}

static void end_merged_slice(struct sketch *sketch, size_t first, uint32_t *slots)
{
    for (size_t i = first; i < sketch->entries.count; i++)
        if (sketch->entries.items[i].kind != NO_ID)
            slots[sketch->entries.items[i].kind] = NO_ID;
    limit_slice(sketch, first);
}

void sketch_merge(struct sketch *sketch, struct range time, const struct sketch *const *children,
                  size_t count, uint32_t *slots)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += children[i]->entries.count;
    ARRAY_RESERVE(&sketch->entries, total);
    sketch->shift = sketch_shift(time);
    sketch->entries.count = 0;

    struct slice_entry *entries = sketch->entries.items;
    int64_t last_slice = last_moment(time) >> sketch->shift;
    size_t first = 0;
    uint32_t rest_place = NO_ID;
    for (size_t c = 0; c < count; c++) {
        for (size_t i = 0; i < children[c]->entries.count; i++) {
            struct slice_entry entry = children[c]->entries.items[i];
            entry.index = MIN(entry.index >> (sketch->shift - children[c]->shift), last_slice);
            if (first < sketch->entries.count && entries[first].index != entry.index) {
                end_merged_slice(sketch, first, slots);
                first = sketch->entries.count;
                rest_place = NO_ID;
            }
            uint32_t *place = entry.kind == NO_ID ? &rest_place : &slots[entry.kind];
            if (*place == NO_ID) {
                *place = (uint32_t)sketch->entries.count++;
                entries[*place] = entry;
            } else {
                entries[*place].time += entry.time;
            }
        }
    }
    end_merged_slice(sketch, first, slots);
}

void sketch_encode(const struct sketch *sketch, struct range time, uint32_t *slots,
                   struct buffer *out)
{
    const struct slice_entry *entries = sketch->entries.items;
    uint32_t slot_count = 0, rest_slot = NO_ID;
    size_t at = 0;
    for (int64_t index = time.from >> sketch->shift; index <= last_moment(time) >> sketch->shift;
         index++) {
        size_t end = at;
        while (end < sketch->entries.count && entries[end].index == index)
            end++;
        buffer_add_varint(out, end - at);
        float per_ns = 1.0F / (float)MAX(range_length(slice_time(index, sketch->shift, time)), 1);
        for (; at < end; at++) {
            uint32_t *slot = entries[at].kind == NO_ID ? &rest_slot : &slots[entries[at].kind];
            buffer_add_varint(out, MIN(*slot, slot_count));
            if (*slot == NO_ID) {
                *slot = slot_count++;
                buffer_add_varint(out, entries[at].kind + 1U);
            }
            float root = sqrtf((float)entries[at].time * per_ns);
            buffer_add_byte(out, (char)(unsigned char)(root * SHARE_STEPS + 0.4999F));
        }
    }
    for (size_t i = 0; i < sketch->entries.count; i++)
        if (entries[i].kind != NO_ID)
            slots[entries[i].kind] = NO_ID;
}

struct sketch_reader {
    struct cursor cursor;
    size_t palette_size;
    uint32_t kinds[SLICE_KINDS_LIMIT];
    float shares[SLICE_KINDS_LIMIT];
};

static bool read_slice(struct sketch_reader *reader, const struct sketch_frame *frame, size_t count)
{
    struct cursor cursor = reader->cursor;
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t slot = cursor_varint(&cursor);
        if (slot >= reader->palette_size) {
            uint64_t code = cursor_varint(&cursor);
            if (cursor.failed || slot > reader->palette_size ||
                code > frame->kind_count - frame->kind_base)
                return false;
            frame->palette[reader->palette_size++] =
                code ? frame->kind_base + (uint32_t)code - 1 : NO_ID;
        }
        unsigned root = cursor_u8(&cursor);
        reader->kinds[i] = frame->palette[slot];
        reader->shares[i] = (float)(root * root) * (1.0F / (SHARE_STEPS * SHARE_STEPS));
        total += reader->shares[i];
    }
    for (size_t i = 0; total > 1 && i < count; i++)
        reader->shares[i] /= total;
    reader->cursor = cursor;
    return !cursor.failed;
}

enum decoding sketch_visit(struct text bytes, const struct sketch_frame *frame,
                           const struct shape_visitor *visitor, bool *has_stopped)
{
    struct sketch_reader reader; /* too large to clear */
    reader.cursor = cursor_over(bytes, LITTLE_END_FIRST);
    reader.palette_size = 0;
    unsigned shift = sketch_shift(frame->time);
    for (int64_t index = frame->time.from >> shift; index <= last_moment(frame->time) >> shift;
         index++) {
        struct range time = slice_time(index, shift, frame->time);
        struct slice_shares slice = {time.from + frame->shift, time.to + frame->shift, reader.kinds,
                                     reader.shares, cursor_varint(&reader.cursor)};
        if (slice.begin >= frame->window.to)
            break;
        if (slice.count > SLICE_KINDS_LIMIT || !read_slice(&reader, frame, slice.count))
            return DECODING_DAMAGED;
        if (slice.count && slice.end > frame->window.from &&
            !visitor->slice(visitor->context, &slice)) {
            *has_stopped = true;
            break;
        }
    }
    return DECODED;
}
