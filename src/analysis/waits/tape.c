#include "tape.h"

enum {
    IS_COLLECTIVE = 1,
    IS_ROOT = 2,
    IS_POLLING = 4,
    HAS_NUMBER = 8,
    TOUCHES_NEXT = 16,
    FLAG_BITS = 5,
    ROLE_BITS = 2
};
enum { LONGEST_VARINT = 10, CALL_FIELDS = 6, MESSAGE_FIELDS = 3 };

static char *put(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

bool tape_add(struct track_writer *writer, uint32_t thread, const struct tape_call *call,
              struct error *err)
{
    char *start = buffer_reserve(
        &writer->block, LONGEST_VARINT * (CALL_FIELDS + MESSAGE_FIELDS * call->message_count));
    char *at =
        put(start, call->message_count << FLAG_BITS | (call->group != NO_ID ? IS_COLLECTIVE : 0) |
                       (call->number ? HAS_NUMBER : 0) | (call->touches_next ? TOUCHES_NEXT : 0) |
                       (call->is_root ? IS_ROOT : 0) | (call->is_polling ? IS_POLLING : 0));
    at = put(at, call->kind + 1U);
    at = put(at, zigzag(call->enter - writer->previous));
    at = put(at, (uint64_t)(call->leave - call->enter));
    if (call->group != NO_ID)
        at = put(at, call->group);
    if (call->number)
        at = put(at, call->number);
    for (size_t i = 0; i < call->message_count; i++) {
        const struct tape_message *message = &call->messages[i];
        at = put(at, (uint64_t)message->size_bits << ROLE_BITS | message->role);
        at = put(at, zigzag((int64_t)message->peer - thread));
        at = put(at, zigzag(message->time - call->enter));
    }
    writer->block.size += (size_t)(at - start);
    return track_end_record(writer, call->leave, err);
}

static void decode(struct tape_reader *reader)
{
    struct cursor cursor = reader->track.cursor;
    struct tape_call *call = &reader->call;
    uint64_t flags = cursor_varint(&cursor);
    call->kind = (uint32_t)cursor_varint(&cursor) - 1U;
    call->enter = reader->track.previous + cursor_signed(&cursor);
    call->leave = call->enter + (int64_t)cursor_varint(&cursor);
    call->group = flags & IS_COLLECTIVE ? (uint32_t)cursor_varint(&cursor) : NO_ID;
    call->number = flags & HAS_NUMBER ? cursor_varint(&cursor) : 0;
    call->touches_next = flags & TOUCHES_NEXT;
    call->is_root = flags & IS_ROOT;
    call->is_polling = flags & IS_POLLING;
    call->message_count = flags >> FLAG_BITS;
    ARRAY_RESERVE(&reader->messages, call->message_count + 1);
    call->messages = reader->messages.items;
    for (size_t i = 0; i < call->message_count; i++) {
        struct tape_message *message = &reader->messages.items[i];
        uint64_t about = cursor_varint(&cursor);
        message->role = about & ((1 << ROLE_BITS) - 1);
        message->size_bits = (uint8_t)(about >> ROLE_BITS);
        message->peer = (uint32_t)(reader->thread + cursor_signed(&cursor));
        message->time = call->enter + cursor_signed(&cursor);
    }
    reader->track.cursor = cursor;
    reader->track.previous = call->leave;
}

const struct tape_call *tape_next(struct tape_reader *reader)
{
    while (track_has_record(&reader->track)) {
        decode(reader);
        if (reader->call.leave >= reader->from)
            return &reader->call;
    }
    return NULL;
}

bool tape_close(struct tape_reader *reader)
{
    free(reader->messages.items);
    return track_reader_close(&reader->track);
}
