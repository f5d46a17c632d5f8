/* A recording's sends and receives. The start and the completion of a non-blocking send may be on
 * different threads, and so come in either order. */
#include "reader.h"

static void add_half_send(struct recording_reader *reader, struct half_send half)
{
    uint32_t place = map_get(&reader->send_places, half.id);
    if (place == NO_ID) {
        ARRAY_PUSH(&reader->sends, half);
        map_put(&reader->send_places, half.id, (uint32_t)reader->sends.count - 1);
        return;
    }
    struct half_send *other = &reader->sends.items[place];
    if (other->is_start == half.is_start)
        return;
    struct arrow_end start = half.is_start ? half.end : other->end;
    int64_t completed = half.is_start ? other->end.time : half.end.time;
    start.completed_after = MAX(completed - start.time, 0);
    if (!half.is_cancelled && !other->is_cancelled)
        sink_arrow_end(reader->sink, &start);

    *other = reader->sends.items[--reader->sends.count];
    map_put(&reader->send_places, other->id, place);
    map_remove(&reader->send_places, half.id);
}

bool recording_read_message(struct recording_reader *reader, struct recorded_thread *thread,
                            struct cursor *cursor)
{
    enum record_type type = reader->record_type;
    enum end_role role = type == RECORD_SEND || type == RECORD_PAUSED_SEND ? END_SEND : END_RECEIVE;
    int64_t communicator = cursor_signed(cursor), peer = cursor_signed(cursor);
    int64_t tag = cursor_signed(cursor), rank = reader->header.rank;
    uint64_t bytes = cursor_varint(cursor);
    int64_t time = recording_read_time(reader, thread, cursor);
    uint64_t last_value = cursor_varint(cursor);
    if (cursor->failed || (role == END_RECEIVE && last_value > RECORDED_TIME_LIMIT))
        return false;
    if (rank < 0) {
        sink_warn(reader->sink, AT_NOWHERE, 0,
                  "skipped a message of a process without a rank; give one to layup_start()");
        return true;
    }

    if (reader->message_kind == NO_ID)
        reader->message_kind = sink_named_kind(reader->sink, TEXT("message"), TEXT(""), NO_CPU);
    uint64_t key = role == END_SEND ? message_key(communicator, rank, peer, tag)
                                    : message_key(communicator, peer, rank, tag);
    struct arrow_end end = {
        .key = hash_number(key, reader->header.job),
        .role = role,
        .type = ARROW_MESSAGE,
        .thread = thread->id,
        .kind = reader->message_kind,
        .time = time,
        .posted_before = role == END_RECEIVE ? (int64_t)last_value : 0,
        .is_hidden = type == RECORD_PAUSED_SEND || type == RECORD_PAUSED_RECEIVE,
    };
    if (communicator >= 0)
        detail_set(&end.detail, FIELD_COMMUNICATOR, communicator);
    detail_set(&end.detail, FIELD_TAG, tag);
    detail_set(&end.detail, FIELD_BYTES, (int64_t)MIN(bytes, INT64_MAX));
    if (role == END_SEND && last_value)
        add_half_send(reader, (struct half_send){.id = last_value, .is_start = true, .end = end});
    else
        sink_arrow_end(reader->sink, &end);
    return true;
}

bool recording_read_send_done(struct recording_reader *reader, struct recorded_thread *thread,
                              struct cursor *cursor)
{
    struct half_send half = {.id = cursor_varint(cursor),
                             .is_cancelled = reader->record_type == RECORD_SEND_CANCELLED};
    half.end.time = recording_read_time(reader, thread, cursor);
    if (!cursor->failed)
        add_half_send(reader, half);
    return !cursor->failed;
}

void recording_flush_sends(struct recording_reader *reader)
{
    for (size_t i = 0; i < reader->sends.count; i++)
        if (reader->sends.items[i].is_start)
            sink_arrow_end(reader->sink, &reader->sends.items[i].end);
}
