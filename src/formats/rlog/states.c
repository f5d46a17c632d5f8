#include "states.h"

#include <inttypes.h>
#include <stdio.h>

enum { COLOUR_SIZE = 24, NAME_SIZE = 40 };

struct rlog_state {
    char name[NAME_SIZE + 1];
    uint32_t colour;
    uint32_t kind; /* NO_ID until an event uses it, as few of MPICH's hundreds are */
};

bool rlog_byte_order(struct text head, int32_t type, enum byte_order *order, uint32_t *length)
{
    static const enum byte_order orders[] = {LITTLE_END_FIRST, BIG_END_FIRST};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        struct cursor fields = cursor_over(head, orders[i]);
        bool has_type = cursor_i32(&fields) == type;
        *length = cursor_u32(&fields);
        *order = orders[i];
        if (has_type && !fields.failed && *length <= UINT8_MAX)
            return true;
    }
    return false;
}

bool rlog_read_with(const struct reading *reading, int32_t first_type,
                    void (*read)(struct rlog *log), struct error *err)
{
    enum byte_order order;
    uint32_t length;
    if (!rlog_byte_order(input_peek(reading->input, RLOG_HEAD_SIZE), first_type, &order, &length))
        return fail(err, "this file does not begin as that format does; try without "
                         "--input-format");
    struct rlog log = {.sink = reading->sinks[0],
                       .file = section_new(reading->input, order),
                       .arrow_colour = NO_COLOUR,
                       .arrow_kind = NO_ID};

    read(&log);
    free(log.file);
    free(log.states.items);
    map_free(&log.state_indexes);
    map_free(&log.threads);
    return true;
}

/* "R G B" in decimal, with any number of spaces. */
static uint32_t parse_colour(struct text rest)
{
    uint32_t colour = 0;
    for (int i = 0; i < 3; i++) {
        int64_t part;
        rest = text_trim(rest);
        if (!parse_integer(text_split(&rest, ' '), &part) || part < 0 || part > UINT8_MAX)
            return NO_COLOUR;
        colour = colour << 8 | (uint32_t)part;
    }
    return colour;
}

bool rlog_is_definition(struct cursor fields)
{
    cursor_bytes(&fields, 8);
    return parse_colour(cursor_field(&fields, COLOUR_SIZE)) != NO_COLOUR;
}

/* Finds or adds a state. */
static struct rlog_state *state_at(struct rlog *log, int32_t id)
{
    uint32_t index = map_get(&log->state_indexes, (uint32_t)id);
    if (index != NO_ID)
        return &log->states.items[index];
    index = (uint32_t)log->states.count;
    ARRAY_PUSH(&log->states, (struct rlog_state){.colour = NO_COLOUR, .kind = NO_ID});
    map_put(&log->state_indexes, (uint32_t)id, index);
    return &log->states.items[index];
}

void rlog_define(struct rlog *log, struct cursor fields)
{
    struct rlog_state *state = state_at(log, cursor_i32(&fields));
    cursor_u32(&fields); /* padding */
    state->colour = parse_colour(cursor_field(&fields, COLOUR_SIZE));
    struct text name = cursor_field(&fields, cursor_left(&fields));
    snprintf(state->name, sizeof state->name, "%.*s", TEXT_ARGS(name));
    if (text_is(name, "Arrow"))
        log->arrow_colour = state->colour;
}

static uint32_t kind_of(struct rlog *log, int32_t id, uint64_t offset)
{
    struct rlog_state *state = state_at(log, id);
    if (state->kind != NO_ID)
        return state->kind;
    if (!state->name[0]) {
        snprintf(state->name, sizeof state->name, "state %" PRId32, id);
        sink_warn(log->sink, AT_BYTE, offset, "a state has no name, and goes by its number");
    }
    struct text name = text_of(state->name);
    state->kind = mpe_kind(log->sink, name, state->colour, is_mpi_call(name));
    return state->kind;
}

void rlog_add_event(struct rlog *log, struct cursor fields, uint64_t offset)
{
    int32_t rank = cursor_i32(&fields);
    int32_t id = cursor_i32(&fields);
    cursor_u32(&fields); /* padding */
    /* MPICH miscounts the level, so it only orders events with the very same times. */
    int32_t level = cursor_i32(&fields);
    struct range time;
    if (mpe_take_time(log->sink, &fields, offset, &time.from) &&
        mpe_take_time(log->sink, &fields, offset, &time.to))
        sink_nested_interval(log->sink, mpe_thread(log->sink, &log->threads, rank, 0),
                             kind_of(log, id, offset), time, (size_t)MAX(level, 0), NULL);
}

struct arrow_end rlog_arrow_end(struct rlog *log, int32_t rank, int32_t peer, int32_t tag)
{
    if (log->arrow_kind == NO_ID)
        log->arrow_kind = mpe_kind(log->sink, TEXT("message"), log->arrow_colour, false);
    struct arrow_end end = {.type = ARROW_MESSAGE,
                            .thread = mpe_thread(log->sink, &log->threads, rank, 0),
                            .kind = log->arrow_kind};
    /* The length is left out: MPICH logs a count of elements, whose size it does not log. */
    detail_set(&end.detail, FIELD_PEER, peer);
    detail_set(&end.detail, FIELD_TAG, tag);
    return end;
}
