#include "definitions.h"

#include "formats/colour_names.h"

#include <inttypes.h>
#include <stdio.h>

enum { COLOUR_SIZE = 24, FORMAT_SIZE = 40, HOST_SIZE = 20 };
enum { UNDEFINED_EVENT = -1, FIRST_USER_INSTANT = 5000 };
enum { WORLD = 0 };     /* a communicator's number */
enum { KIND_SELF = 1 }; /* of a communicator record */

static void set_meaning(struct clog2_definitions *definitions, int32_t event, enum clog2_role role)
{
    uint32_t index = (uint32_t)definitions->states.count - 1;
    map_put(&definitions->events, (uint32_t)event, index * CLOG2_ROLE_COUNT + role);
}

/* An instant is a state whose begin and end are one event. */
static void add_state(struct clog2_definitions *definitions, struct clog2_state state,
                      int32_t begin, int32_t end)
{
    state.kind = NO_ID;
    if (!state.name[0])
        snprintf(state.name, sizeof state.name, "event %" PRId32, begin);
    ARRAY_PUSH(&definitions->states, state);
    /* A guess never replaces what the file says. */
    bool is_guess = !state.is_named;
    if (!is_guess || map_get(&definitions->events, (uint32_t)begin) == NO_ID)
        set_meaning(definitions, begin, begin == end ? CLOG2_INSTANT : CLOG2_BEGIN);
    if (begin != end && (!is_guess || map_get(&definitions->events, (uint32_t)end) == NO_ID))
        set_meaning(definitions, end, CLOG2_END);
}

static void define_state(struct clog2_definitions *definitions, struct cursor *body, bool has_end)
{
    if (has_end)
        cursor_u32(body); /* the state's own id, which no event uses */
    int32_t begin = cursor_i32(body);
    int32_t end = has_end ? cursor_i32(body) : begin;
    cursor_u32(body); /* padding */

    struct clog2_state state = {.is_named = true};
    state.colour = colour_named(cursor_field(body, COLOUR_SIZE));
    struct text name = cursor_field(body, CLOG2_NAME_SIZE);
    snprintf(state.name, sizeof state.name, "%.*s", TEXT_ARGS(name));
    state.is_mpi = is_mpi_call(name);
    state.cargo = packing_of_format(&definitions->packings, cursor_field(body, FORMAT_SIZE));
    add_state(definitions, state, begin, end);
}

static void define_member(struct clog2_definitions *definitions, struct cursor *body)
{
    struct sink *sink = definitions->sink;
    int32_t kind = cursor_i32(body);
    int32_t communicator = cursor_i32(body);
    int32_t rank = cursor_i32(body);
    int32_t world_rank = cursor_i32(body);
    if (communicator < 0 || rank < 0 || world_rank < 0)
        return;
    map_put(&definitions->world_ranks, pair_key(communicator, rank), (uint32_t)world_rank);

    /* A communicator's id ends in the host that made it, and each process makes its own self. */
    cursor_bytes(body, 12);
    struct text host = cursor_field(body, HOST_SIZE);
    if (kind == KIND_SELF && host.size)
        sink_set_node(sink, sink_rank_process(sink, world_rank), host);
}

void clog2_define(struct clog2_definitions *definitions, struct clog2_record *record)
{
    if (record->type == CLOG2_STATE_DEFINITION || record->type == CLOG2_EVENT_DEFINITION)
        define_state(definitions, &record->body, record->type == CLOG2_STATE_DEFINITION);
    else if (record->type == CLOG2_COMMUNICATOR)
        define_member(definitions, &record->body);
}

static void guess_state(struct clog2_definitions *definitions, int32_t event, uint64_t offset)
{
    bool is_instant = event < 0 || event >= FIRST_USER_INSTANT;
    int32_t begin = is_instant ? event : event - event % 2;
    add_state(definitions, (struct clog2_state){.colour = NO_COLOUR}, begin,
              is_instant ? begin : begin + 1);
    sink_warn(definitions->sink, AT_BYTE, offset, "an event has no name, and goes by its number");
}

struct clog2_meaning clog2_meaning_of(struct clog2_definitions *definitions, int32_t event,
                                      uint64_t offset)
{
    uint32_t code = map_get(&definitions->events, (uint32_t)event);
    if (code == NO_ID && event != UNDEFINED_EVENT) {
        guess_state(definitions, event, offset);
        code = map_get(&definitions->events, (uint32_t)event);
    }
    if (code == NO_ID || event == UNDEFINED_EVENT)
        return (struct clog2_meaning){0};

    uint32_t index = code / CLOG2_ROLE_COUNT;
    struct clog2_state *state = &definitions->states.items[index];
    if (state->kind == NO_ID)
        state->kind =
            mpe_kind(definitions->sink, text_of(state->name), state->colour, state->is_mpi);
    return (struct clog2_meaning){state, index, (enum clog2_role)(code % CLOG2_ROLE_COUNT)};
}

int32_t clog2_world_rank(const struct clog2_definitions *definitions, int32_t communicator,
                         int32_t rank)
{
    uint32_t world_rank = map_get(&definitions->world_ranks, pair_key(communicator, rank));
    if (world_rank != NO_ID)
        return (int32_t)world_rank;
    return communicator == WORLD && rank >= 0 ? rank : NO_RANK;
}

void clog2_definitions_free(struct clog2_definitions *definitions)
{
    free(definitions->states.items);
    map_free(&definitions->events);
    map_free(&definitions->world_ranks);
    packings_free(&definitions->packings);
}
