#include "wait_graph.h"

static uint32_t state_of(const struct last_calls *calls, const struct mpi_call *call)
{
    return trace_state_of(calls->trace, call->kind);
}

/* A rank that waits for nobody is a likelier cause than one that waits, and then the one that has
 * been still for longer. */
static bool is_likelier_cause(const struct last_calls *calls, uint32_t rank, uint32_t other)
{
    if (other == NO_ID)
        return true;
    const struct last_call *a = &calls->ranks[rank], *b = &calls->ranks[other];
    if ((a->standing == STANDING_ABORTED) != (b->standing == STANDING_ABORTED))
        return a->standing == STANDING_ABORTED;
    return a->is_waiting != b->is_waiting ? b->is_waiting : a->progress < b->progress;
}

/* ---- Messages ---- */

static bool agree(int64_t a, int64_t b)
{
    return a == b || a == UNKNOWN_FIELD || b == UNKNOWN_FIELD;
}

static bool fits(const struct mpi_call *a, const struct mpi_call *b)
{
    return agree(a->tag, b->tag) && agree(a->communicator, b->communicator);
}

/* The last entry stands for the call that the rank is in. */
static const struct mpi_call *open_call_at(const struct last_call *rank, size_t index)
{
    if (index < rank->open.count)
        return &rank->open.items[index];
    return index == rank->open.count && rank->standing == STANDING_BLOCKED ? &rank->call : NULL;
}

/* An open call of `owner` towards `peer` that fits `message` and goes the other way. Without any,
 * `*misfit` is the latest that would, but for its tag or communicator. */
static const struct mpi_call *find_partner(const struct last_calls *calls, uint32_t owner,
                                           uint32_t peer, const struct mpi_call *message,
                                           const struct mpi_call **misfit)
{
    const struct mpi_call *call;
    for (size_t i = 0; (call = open_call_at(&calls->ranks[owner], i)); i++) {
        bool is_wildcard = call->role == CALL_RECEIVE && call->peer == NO_ID;
        if ((call->role != CALL_SEND && call->role != CALL_RECEIVE) ||
            (call->role == CALL_SEND) == (message->role == CALL_SEND) ||
            (call->peer != peer && !is_wildcard))
            continue;
        if (fits(call, message))
            return call;
        *misfit = call;
    }
    return NULL;
}

/* A message whose two ends are both there needs nothing more from the peer. */
static void follow_message(const struct last_calls *calls, uint32_t rank,
                           const struct mpi_call *message, struct wait_edge *edge)
{
    const struct mpi_call *misfit = NULL, *ignored;
    if (message->peer == NO_ID || !is_likelier_cause(calls, message->peer, edge->target) ||
        find_partner(calls, message->peer, rank, message, &misfit))
        return;
    if (misfit && find_partner(calls, rank, message->peer, misfit, &ignored))
        misfit = NULL;
    *edge = (struct wait_edge){.target = message->peer, .message = message, .misfit = misfit};
}

/* A wait or a poll names no direction, so it goes by the requests that are open. */
static void follow_requests(const struct last_calls *calls, uint32_t rank, struct wait_edge *edge)
{
    const struct last_call *last = &calls->ranks[rank];
    bool has_request = false;
    for (size_t i = 0; i < last->open.count; i++) {
        const struct mpi_call *request = &last->open.items[i];
        if (calls->classes->of_kind[request->kind] & CLASS_NONBLOCKING &&
            fits(request, &last->call) &&
            (last->call.peer == NO_ID || last->call.peer == request->peer)) {
            has_request = true;
            follow_message(calls, rank, request, edge);
        }
    }
    if (!has_request)
        follow_message(calls, rank, &last->call, edge);
}

/* ---- Collectives ---- */

/* How many collectives the rank entered on the communicator; NO_ID if it is no member. */
static uint32_t position_of(const struct last_calls *calls, uint32_t rank, int64_t communicator)
{
    uint32_t position = map_get(&calls->ranks[rank].collectives, (uint64_t)communicator);
    bool is_world = communicator == 0 || communicator == UNKNOWN_FIELD;
    return position == NO_ID && is_world ? 0 : position;
}

static struct wait_edge follow_collective(const struct last_calls *calls, uint32_t rank)
{
    const struct mpi_call *own = &calls->ranks[rank].call;
    unsigned classes = calls->classes->of_kind[own->kind];
    bool is_end = calls->ranks[rank].standing == STANDING_FINALISED;
    bool is_counted = own->communicator != UNKNOWN_FIELD;
    uint32_t position = position_of(calls, rank, own->communicator);
    struct wait_edge edge = {.target = NO_ID};
    for (uint32_t member = 0; member < calls->trace->rank_count; member++) {
        const struct last_call *other = &calls->ranks[member];
        uint32_t its_position = position_of(calls, member, own->communicator);
        if (its_position == NO_ID)
            continue;
        bool is_level = other->standing == STANDING_BLOCKED &&
                        other->call.role == CALL_COLLECTIVE &&
                        other->call.communicator == own->communicator &&
                        (!is_counted || its_position == position);
        bool is_same = is_level && state_of(calls, &other->call) == state_of(calls, own) &&
                       other->call.root == own->root;
        if (is_end ? other->standing == STANDING_FINALISED : is_same) {
            edge.inside++;
            continue;
        }
        /* A member may have left a collective that has a root. */
        if (!is_end && !is_level && its_position >= position && !(classes & CLASS_ALL_TO_ALL))
            continue;
        edge.absent++;
        bool is_misfit = is_level && is_counted && !is_end;
        if (!edge.misfit && (is_misfit || is_likelier_cause(calls, member, edge.target))) {
            edge.target = member;
            edge.misfit = is_misfit ? &other->call : NULL;
        }
    }
    return edge;
}

static uint64_t collective_key(const struct last_calls *calls, uint32_t rank)
{
    const struct mpi_call *call = &calls->ranks[rank].call;
    uint64_t place = (uint64_t)state_of(calls, call) << 32 | call->root;
    uint32_t position =
        call->communicator == UNKNOWN_FIELD ? 0 : position_of(calls, rank, call->communicator);
    return hash_number(place, hash_number(position, (uint64_t)call->communicator));
}

/* ---- The graph ---- */

static uint32_t lowest_of_cycle(const struct wait_edge *edges, uint32_t start)
{
    uint32_t lowest = start;
    for (uint32_t rank = edges[start].target; rank != start; rank = edges[rank].target)
        lowest = MIN(lowest, rank);
    return lowest;
}

static void find_roots(struct wait_edge *edges, size_t count)
{
    const uint32_t on_path = NO_ID - 1;
    for (uint32_t i = 0; i < count; i++)
        edges[i].root = edges[i].target == NO_ID ? i : NO_ID;
    for (uint32_t start = 0; start < count; start++) {
        uint32_t end = start;
        for (; edges[end].root == NO_ID; end = edges[end].target)
            edges[end].root = on_path;
        uint32_t root = edges[end].root == on_path ? lowest_of_cycle(edges, end) : edges[end].root;
        for (uint32_t rank = start; edges[rank].root == on_path; rank = edges[rank].target)
            edges[rank].root = root;
    }
}

struct wait_edge *wait_graph_new(const struct last_calls *calls)
{
    struct wait_edge *edges = xcalloc(calls->trace->rank_count, sizeof *edges);
    struct map first_members = {0};
    for (uint32_t rank = 0; rank < calls->trace->rank_count; rank++) {
        const struct last_call *last = &calls->ranks[rank];
        edges[rank].target = NO_ID;
        if (!last->is_waiting || last->standing == STANDING_ABORTED)
            continue;
        if (last->call.role == CALL_COLLECTIVE || last->standing == STANDING_FINALISED) {
            uint32_t first = map_get(&first_members, collective_key(calls, rank));
            edges[rank] = first == NO_ID ? follow_collective(calls, rank) : edges[first];
            map_put(&first_members, collective_key(calls, rank), rank);
        } else if (last->call.role == CALL_COMPLETION || last->call.role == CALL_POLL) {
            follow_requests(calls, rank, &edges[rank]);
        } else {
            follow_message(calls, rank, &last->call, &edges[rank]);
        }
    }
    map_free(&first_members);
    find_roots(edges, calls->trace->rank_count);
    return edges;
}
