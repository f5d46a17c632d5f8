#include "records.h"

#include "layup/trace/attributes.h"

#include <stdio.h>

enum { RECORD_IS_FIXED = 64, RECORD_IS_ARROW = 128 }; /* bits of a record's type */
enum { PIECE_HAS_BEGIN = 1, PIECE_HAS_END = 2 };

/* UTE rounds a piece's start and duration to microseconds separately, so a piece may end one
 * microsecond into the next. The slack allows for the doubles that hold them. */
enum { ROUNDING_OVERLAP = 1000, ROUNDING_SLACK = 250 };

struct slog1_state {
    struct range time;
    uint32_t thread, kind;
    int64_t outer_first; /* orders states with the very same times */
    size_t attributes_at, attributes_size;
    uint16_t type;
    uint8_t piece;
    bool is_flat;
};

struct slog1_held {
    struct slog1_state state;
    struct buffer attributes;
};

struct place {
    uint16_t node;
    uint8_t cpu;
    uint32_t thread;
};

static struct place read_place(struct cursor *record)
{
    struct place place;
    place.node = cursor_u16(record);
    place.cpu = cursor_u8(record);
    place.thread = cursor_u32(record);
    return place;
}

/* What is left of a record after its fixed part. One that is not fixed has counted groups. */
static void add_arguments(struct slog1_records *records, const struct slog1_type *type,
                          bool is_fixed, struct cursor *record)
{
    struct buffer *all = &records->attributes;
    struct buffer *members = &records->members;
    buffer_clear(members);
    cursor_bytes(record, 4U * type->associations);
    for (size_t index = 0; cursor_left(record) >= 4;) {
        size_t count = is_fixed ? cursor_left(record) / 4 : cursor_u16(record);
        for (; count > 0 && cursor_left(record) >= 4; count--, index++) {
            char unnamed[32];
            const char *name = unnamed;
            if (index < type->argument_count)
                name = records->tables->argument_names.items[type->first_argument + index];
            else
                snprintf(unnamed, sizeof unnamed, "argument %zu", index + 1);
            attributes_add_integer(members, text_of(name), cursor_i32(record));
        }
    }
    buffer_add_text(all, buffer_text(members));
}

static uint32_t kind_at(const struct slog1_tables *tables, const struct slog1_type *type,
                        struct place place, uint8_t piece)
{
    struct kind kind = {.state = type->state, .category = type->category};
    kind.cpu = tables->has_cpus || place.cpu != 0 ? place.cpu : NO_CPU;
    if (!(piece & PIECE_HAS_BEGIN))
        kind.flags |= KIND_CONTINUED;
    if (!(piece & PIECE_HAS_END))
        kind.flags |= KIND_CONTINUES;
    return sink_kind(tables->sink, kind);
}

static void emit_arrow(struct slog1_tables *tables, const struct slog1_type *type,
                       const struct place places[2], struct range time)
{
    struct arrow_end ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = (struct arrow_end){
            .type = ARROW_MESSAGE,
            .thread = slog1_thread_of(tables, places[i].node, places[i].thread),
            .kind = kind_at(tables, type, places[i], PIECE_HAS_BEGIN | PIECE_HAS_END),
            .time = i == 0 ? time.from : time.to,
        };
    sink_arrow(tables->sink, &ends[type->is_backward], &ends[!type->is_backward]);
}

bool slog1_records_add(struct slog1_records *records, struct text record, uint64_t offset)
{
    struct slog1_tables *tables = records->tables;
    struct cursor fields = cursor_over(record, BIG_END_FIRST);
    cursor_u16(&fields); /* its size */
    uint16_t shape = cursor_u16(&fields);
    uint16_t type_number = cursor_u16(&fields);
    uint8_t piece = cursor_u8(&fields);
    double start = cursor_f64(&fields);
    double duration = cursor_f64(&fields);
    struct place places[2] = {read_place(&fields)};
    if (shape & RECORD_IS_ARROW)
        places[1] = read_place(&fields);
    cursor_u32(&fields); /* the address of the call */
    if (fields.failed || shape > UINT8_MAX || piece > (PIECE_HAS_BEGIN | PIECE_HAS_END))
        return false;

    struct range time;
    if (!seconds_to_ns(start, &time.from) || !seconds_to_ns(start + duration, &time.to) ||
        (time.to < time.from && !(shape & RECORD_IS_ARROW))) {
        sink_warn(tables->sink, AT_BYTE, offset, "skipped a record with an impossible time");
        return true;
    }
    const struct slog1_type *type = slog1_type_of(tables, type_number, piece);
    if (shape & RECORD_IS_ARROW) {
        emit_arrow(tables, type, places, time);
        return true;
    }

    struct slog1_state state = {
        .time = time,
        .thread = slog1_thread_of(tables, places[0].node, places[0].thread),
        /* A connected call takes the kind of its first piece, and does not go on. */
        .kind = kind_at(tables, type, places[0], records->connects ? piece | PIECE_HAS_END : piece),
        .outer_first =
            records->parents_come_last && !type->is_flat ? -(int64_t)offset : (int64_t)offset,
        .attributes_at = records->attributes.size,
        .type = type_number,
        .piece = piece,
        .is_flat = type->is_flat,
    };
    add_arguments(records, type, shape & RECORD_IS_FIXED, &fields);
    state.attributes_size = records->attributes.size - state.attributes_at;
    ARRAY_PUSH(&records->batch, state);
    return true;
}

/* A call whose first piece is missing begins at its earliest one, and stays marked as continued. */
static void connect_piece(struct calls *calls, const struct slog1_state *state,
                          struct text attributes)
{
    struct call *call =
        state->piece & PIECE_HAS_BEGIN ? NULL : calls_find(calls, state->thread, state->type);
    if (!call)
        call = calls_begin(calls, state->thread, state->type, state->kind, state->time.from);
    if (!call)
        return;
    if (attributes.size && call->attributes.size <= ATTRIBUTES_LIMIT) {
        buffer_add_string(&call->attributes, call->attributes.size ? "," : "");
        buffer_add_text(&call->attributes, attributes);
    }
    sink_note_time(calls->sink, state->time.to);
    if (state->piece & PIECE_HAS_END)
        calls_end(calls, call, state->time.to);
}

static void emit_state(struct slog1_records *records, const struct slog1_state *state,
                       struct text attributes)
{
    if (records->connects) {
        connect_piece(&records->calls, state, attributes);
        return;
    }
    struct sink *sink = records->tables->sink;
    struct detail detail = {.attributes = attributes};
    sink_interval(sink, state->thread, state->kind, state->time, attributes.size ? &detail : NULL);
}

/* Takes the microsecond from a piece that has more, since one of no length would nest. */
static void trim_overlap(struct range *earlier, struct range *later)
{
    int64_t overlap = earlier->to - later->from;
    if (overlap < ROUNDING_OVERLAP - ROUNDING_SLACK || overlap > ROUNDING_OVERLAP + ROUNDING_SLACK)
        return;
    if (earlier->from < later->from)
        earlier->to = later->from;
    else if (later->to >= earlier->to)
        later->from = earlier->to;
}

/* Lets the thread's previous piece go, and holds this one in its place. */
static void hold_piece(struct slog1_records *records, struct slog1_state piece,
                       struct text attributes)
{
    uint32_t index = map_get(&records->held_indexes, piece.thread);
    if (index == NO_ID) {
        index = (uint32_t)records->held.count;
        ARRAY_PUSH(&records->held, (struct slog1_held){.state = piece});
        map_put(&records->held_indexes, piece.thread, index);
    } else {
        struct slog1_held *previous = &records->held.items[index];
        trim_overlap(&previous->state.time, &piece.time);
        emit_state(records, &previous->state, buffer_text(&previous->attributes));
    }
    struct slog1_held *held = &records->held.items[index];
    held->state = piece;
    buffer_clear(&held->attributes);
    buffer_add_text(&held->attributes, attributes);
}

static int compare_states(const void *left, const void *right)
{
    const struct slog1_state *a = left, *b = right;
    if (a->time.from != b->time.from)
        return COMPARE(a->time.from, b->time.from);
    if (a->time.to != b->time.to)
        return COMPARE(a->time.to, b->time.to);
    return COMPARE(a->outer_first, b->outer_first);
}

void slog1_records_end_batch(struct slog1_records *records)
{
    struct sink *sink = records->tables->sink;
    ARRAY_SORT(&records->batch, compare_states);
    for (size_t i = 0; i < records->batch.count && !sink_stopped(sink); i++) {
        const struct slog1_state *state = &records->batch.items[i];
        struct text attributes = {buffer_string(&records->attributes) + state->attributes_at,
                                  state->attributes_size};
        if (!state->is_flat)
            emit_state(records, state, attributes);
        else
            hold_piece(records, *state, attributes);
    }
    records->batch.count = 0;
    buffer_clear(&records->attributes);
}

void slog1_records_finish(struct slog1_records *records)
{
    for (size_t i = 0; i < records->held.count; i++) {
        struct slog1_held *held = &records->held.items[i];
        emit_state(records, &held->state, buffer_text(&held->attributes));
        buffer_free(&held->attributes);
    }
    calls_finish(&records->calls);
    free(records->held.items);
    free(records->batch.items);
    map_free(&records->held_indexes);
    buffer_free(&records->attributes);
    buffer_free(&records->members);
}
