#include "events.h"

enum { MESSAGE_SEND = -101, MESSAGE_RECEIVE = -102 };

/* Where and when a record happened. */
struct moment {
    uint32_t thread;
    int64_t time;
};

static struct call *begin_state(struct clog2_events *events, const struct clog2_record *record,
                                struct clog2_meaning meaning, struct moment at)
{
    struct call *call =
        calls_begin(&events->calls, at.thread, meaning.type, meaning.state->kind, at.time);
    events->has_named_interval |= meaning.state->is_named;
    if (call && meaning.state->is_mpi) {
        detail_set(&call->detail, FIELD_COMMUNICATOR, record->communicator);
        map_put(&events->mpi_calls, at.thread, meaning.type);
    }
    return call;
}

static void add_event(struct clog2_events *events, struct clog2_record *record, struct moment at)
{
    struct sink *sink = events->calls.sink;
    struct clog2_meaning meaning =
        clog2_meaning_of(events->definitions, cursor_i32(&record->body), record->offset);
    if (!meaning.state)
        return;
    cursor_u32(&record->body); /* padding */
    buffer_clear(&events->attributes);
    if (record->type == CLOG2_CARGO_EVENT)
        packed_to_attributes(&events->definitions->packings, meaning.state->cargo,
                             cursor_bytes(&record->body, CLOG2_CARGO_SIZE), &events->attributes);
    struct text cargo = buffer_text(&events->attributes);
    if (meaning.role == CLOG2_INSTANT) {
        sink_instant(sink, at.thread, meaning.state->kind, at.time,
                     &(struct detail){.attributes = cargo});
        return;
    }

    struct call *call = meaning.role == CLOG2_BEGIN
                            ? begin_state(events, record, meaning, at)
                            : calls_find(&events->calls, at.thread, meaning.type);
    if (call && cargo.size) { /* an end's replaces its begin's */
        buffer_clear(&call->attributes);
        buffer_add_text(&call->attributes, cargo);
    }
    if (meaning.role == CLOG2_END && call)
        calls_end(&events->calls, call, at.time);
    else if (meaning.role == CLOG2_END)
        sink_warn(sink, AT_BYTE, record->offset, "dropped an end that had no begin");
}

/* An MPI call with just one message has that message's peer, tag and size. */
static void describe_call(struct clog2_events *events, const struct arrow_end *end)
{
    uint32_t type = map_get(&events->mpi_calls, end->thread);
    struct call *call = calls_find(&events->calls, end->thread, type);
    if (!call)
        return;
    int64_t communicator = call->detail.fields[FIELD_COMMUNICATOR];
    call->detail = call->messages++ == 0 ? end->detail : (struct detail){0};
    detail_set(&call->detail, FIELD_COMMUNICATOR, communicator);
}

static void add_message(struct clog2_events *events, struct clog2_record *record, struct moment at)
{
    struct sink *sink = events->calls.sink;
    int32_t direction = cursor_i32(&record->body);
    int32_t peer_communicator = cursor_i32(&record->body);
    int32_t peer = cursor_i32(&record->body);
    int32_t tag = cursor_i32(&record->body);
    int32_t bytes = cursor_i32(&record->body);
    if (direction != MESSAGE_SEND && direction != MESSAGE_RECEIVE) {
        sink_warn(sink, AT_BYTE, record->offset, "skipped a message neither sent nor received");
        return;
    }

    bool is_send = direction == MESSAGE_SEND;
    uint64_t here = pair_key(record->communicator, record->rank);
    uint64_t there = pair_key(peer_communicator, peer);
    uint64_t key = hash_number(is_send ? here : there, sink_file_key(sink));
    struct arrow_end end = {
        .key = hash_number((uint32_t)tag, hash_number(is_send ? there : here, key)),
        .role = is_send ? END_SEND : END_RECEIVE,
        .type = ARROW_MESSAGE,
        .thread = at.thread,
        .kind = mpe_kind(sink, TEXT("message"), NO_COLOUR, false),
        .time = at.time,
    };
    int32_t world_peer = clog2_world_rank(events->definitions, peer_communicator, peer);
    if (world_peer != NO_RANK)
        detail_set(&end.detail, FIELD_PEER, world_peer);
    if (bytes >= 0) /* 2 GB and more overflow */
        detail_set(&end.detail, FIELD_BYTES, bytes);
    detail_set(&end.detail, FIELD_COMMUNICATOR, record->communicator);
    detail_set(&end.detail, FIELD_TAG, tag);
    sink_arrow_end(sink, &end);
    describe_call(events, &end);
}

void clog2_events_add(struct clog2_events *events, struct clog2_record *record)
{
    if (record->type != CLOG2_BARE_EVENT && record->type != CLOG2_CARGO_EVENT &&
        record->type != CLOG2_MESSAGE)
        return;
    struct sink *sink = events->calls.sink;
    struct moment at;
    int32_t rank = clog2_world_rank(events->definitions, record->communicator, record->rank);
    if (rank == NO_RANK || !seconds_to_ns(record->seconds, &at.time)) {
        sink_warn(sink, AT_BYTE, record->offset, "skipped a record with %s",
                  rank == NO_RANK ? "an unknown communicator or rank" : "an impossible time");
        return;
    }
    at.thread = mpe_thread(sink, &events->threads, rank, record->thread);
    sink_note_time(sink, at.time);
    if (record->type == CLOG2_MESSAGE)
        add_message(events, record, at);
    else
        add_event(events, record, at);
}

void clog2_events_finish(struct clog2_events *events)
{
    calls_finish(&events->calls);
    map_free(&events->threads);
    map_free(&events->mpi_calls);
    buffer_free(&events->attributes);
}
