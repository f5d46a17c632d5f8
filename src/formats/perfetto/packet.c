#include "packet.h"

#include <endian.h>

enum { PACKET_TAG = 1 << 3 | WIRE_SIZED, SIZE_BYTES_LIMIT = 5 };

/* Gives the size of the content, and leaves the cursor there. */
PROTOBUF_INLINE bool take_head(struct cursor *cursor, uint64_t *size)
{
    if (cursor->at == cursor->end || *cursor->at++ != PACKET_TAG)
        return false;
    *size = protobuf_varint(cursor);
    return !cursor->failed && *size <= UINT32_MAX;
}

size_t packets_measure(struct text text)
{
    struct cursor cursor = cursor_over(text, LITTLE_END_FIRST);
    size_t left = text.size;
    for (uint64_t size; take_head(&cursor, &size) && size <= cursor_left(&cursor);) {
        cursor.at += size;
        left = cursor_left(&cursor);
    }
    return text.size - left;
}

uint64_t packet_size(struct text rest)
{
    struct cursor cursor = cursor_over(rest, LITTLE_END_FIRST);
    uint64_t size;
    if (take_head(&cursor, &size))
        return rest.size - cursor_left(&cursor) + size;
    return rest.size == 0 || (cursor.failed && rest.size <= SIZE_BYTES_LIMIT) ? 0 : NO_PACKET;
}

#define NUMBER(field) ((field) << 3 | WIRE_VARINT)
#define SIZED(field) ((field) << 3 | WIRE_SIZED)

/* A varint, read without a branch on its size. It may run past the end, into the padding. */
PROTOBUF_INLINE uint64_t take_number(const unsigned char **at)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    word = le64toh(word);
    uint64_t stops = ~word & UINT64_C(0x8080808080808080);
    if (!stops) {
        struct cursor cursor = {*at, *at + 10, LITTLE_END_FIRST, false};
        word = cursor_varint(&cursor);
        *at = cursor.at;
        return word;
    }
    *at += __builtin_ctzll(stops) / 8 + 1;
    word &= (stops ^ (stops - 1)) & UINT64_C(0x7f7f7f7f7f7f7f7f);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x0fffffff)) | (word >> 32) << 28;
}

/* Takes a field that has the tag and a number of one byte as a rule, if it comes next. */
PROTOBUF_INLINE bool take_small(const unsigned char **at, const unsigned char *end, unsigned tag,
                                uint64_t *value)
{
    if (**at != tag || *at >= end)
        return false;
    *value = (*at)[1];
    if (*value < 0x80) {
        *at += 2;
    } else {
        ++*at;
        *value = take_number(at);
    }
    return true;
}

static uint32_t decode_event_field(const struct protobuf *field, struct packet *packet)
{
    switch (field->number) {
    case EVENT_TYPE:
        packet->type = (uint32_t)field->value;
        return 0;
    case EVENT_NAME_ID:
        packet->name_id = field->value;
        return 0;
    case EVENT_NAME:
        packet->name = field->bytes;
        return 0;
    case EVENT_TRACK:
        packet->track = field->value;
        return HAS_TRACK;
    case EVENT_CATEGORY_ID:
        if (packet->category_id || field->type != WIRE_VARINT)
            return HAS_CATEGORY_LIST;
        packet->category_id = field->value;
        return 0;
    case EVENT_CATEGORY:
        return HAS_CATEGORY_LIST;
    case EVENT_OLD_TIME_STEP:
    case EVENT_OLD_TIME:
    case EVENT_ARGUMENT:
    case EVENT_LEGACY:
    case EVENT_INTEGER:
    case EVENT_DOUBLE:
    case EVENT_OLD_FLOW:
    case EVENT_OLD_FLOW_STOP:
    case EVENT_FLOW:
    case EVENT_FLOW_STOP:
        return HAS_MORE_EVENT;
    default:
        return 0;
    }
}

/* Both decoders first take the commonest fields in the order in which they are written, which is
 * three times as quick as the general walk that takes the rest. */
PROTOBUF_INLINE uint32_t decode_event(const unsigned char *at, const unsigned char *end,
                                      struct packet *packet)
{
    uint32_t traits = HAS_EVENT;
    uint64_t type = 0;
    if (take_small(&at, end, NUMBER(EVENT_CATEGORY_ID), &packet->category_id))
        take_small(&at, end, NUMBER(EVENT_NAME_ID), &packet->name_id);
    take_small(&at, end, NUMBER(EVENT_TYPE), &type);
    packet->type = (uint32_t)type;
    if (at == end)
        return traits;
    take_small(&at, end, NUMBER(EVENT_NAME_ID), &packet->name_id);
    if (take_small(&at, end, NUMBER(EVENT_TRACK), &packet->track))
        traits |= HAS_TRACK;
    if (at > end)
        return IS_DAMAGED;
    struct protobuf field = {.rest = {at, end, LITTLE_END_FIRST, false}};
    while (protobuf_next(&field))
        traits |= decode_event_field(&field, packet);
    return field.rest.failed ? IS_DAMAGED : traits;
}

static uint32_t decode_rest(const unsigned char *at, const unsigned char *end,
                            struct packet *packet)
{
    uint32_t traits = 0;
    struct protobuf field = {.rest = {at, end, LITTLE_END_FIRST, false}};
    while (protobuf_next(&field)) {
        if (field.number == PACKET_TIMESTAMP) {
            packet->timestamp = field.value;
            traits |= HAS_TIMESTAMP;
        } else if (field.number == PACKET_EVENT) {
            traits |= decode_event(field.rest.at - field.bytes.size, field.rest.at, packet);
        } else if (field.number == PACKET_SEQUENCE) {
            packet->sequence = (uint32_t)field.value;
        } else if (field.number == PACKET_FLAGS) {
            traits |= (uint32_t)field.value & (CLEARS_STATE | NEEDS_STATE);
        } else if (field.number == PACKET_CLOCK) {
            packet->clock = (uint32_t)field.value;
        } else if (field.number == PACKET_OLD_CLEARED) {
            traits |= field.value ? CLEARS_STATE : 0;
        } else if (field.number != PACKET_USER_ID && field.number != PACKET_PROCESS_ID) {
            traits |= HAS_MORE;
        }
    }
    return field.rest.failed ? IS_DAMAGED : traits;
}

PROTOBUF_INLINE uint32_t decode(const unsigned char *at, const unsigned char *end,
                                struct packet *packet)
{
    uint32_t traits = 0;
    uint64_t value;
    if (at < end && *at == NUMBER(PACKET_TIMESTAMP)) {
        at++;
        packet->timestamp = take_number(&at);
        traits = HAS_TIMESTAMP;
    }
    if (take_small(&at, end, NUMBER(PACKET_SEQUENCE), &value))
        packet->sequence = (uint32_t)value;
    if (take_small(&at, end, NUMBER(PACKET_FLAGS), &value))
        traits |= (uint32_t)value & (CLEARS_STATE | NEEDS_STATE);
    if (take_small(&at, end, SIZED(PACKET_EVENT), &value)) {
        if (at > end || value > (uint64_t)(end - at))
            return IS_DAMAGED;
        traits |= decode_event(at, at + value, packet);
        at += value;
    }
    if (take_small(&at, end, NUMBER(PACKET_FLAGS), &value))
        traits |= (uint32_t)value & (CLEARS_STATE | NEEDS_STATE);
    take_small(&at, end, NUMBER(PACKET_USER_ID), &value);
    if (take_small(&at, end, NUMBER(PACKET_SEQUENCE), &value))
        packet->sequence = (uint32_t)value;
    return at == end ? traits : at > end ? IS_DAMAGED : traits | decode_rest(at, end, packet);
}

size_t packets_take(struct text *rest, struct packet *packets, size_t limit)
{
    struct cursor cursor = cursor_over(*rest, LITTLE_END_FIRST);
    const unsigned char *done = cursor.at;
    size_t count = 0;
    for (uint64_t size; count < limit && take_head(&cursor, &size) && size <= cursor_left(&cursor);
         count++) {
        done = cursor.at + size;
        packets[count] = (struct packet){.bytes = {(const char *)cursor.at, (size_t)size}};
        packets[count].traits = decode(cursor.at, done, &packets[count]);
        cursor.at = done;
    }
    *rest = (struct text){(const char *)done, (size_t)(cursor.end - done)};
    return count;
}

static bool has_binary_byte(struct text text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((unsigned char)text.data[i] < '\t')
            return true;
    return false;
}

/* Whether a field is one that other lists of protobuf messages are unlikely to have. */
static bool is_telling(const struct protobuf *field, struct text content)
{
    enum { BUNDLE_CPU_TAG = 1 << 3, BUNDLE_EVENT = 2, BUNDLE_COLUMNS = 4 };
    if (field->type != WIRE_SIZED)
        return field->number == PACKET_SEQUENCE && field->type == WIRE_VARINT;
    if (field->number == PACKET_KERNEL_EVENTS)
        return content.size && content.data[0] == BUNDLE_CPU_TAG &&
               (protobuf_find(content, BUNDLE_EVENT).type == WIRE_SIZED ||
                protobuf_find(content, BUNDLE_COLUMNS).type == WIRE_SIZED);
    return field->number == PACKET_TRACK || field->number == PACKET_DEFLATED ||
           field->number == PACKET_ZSTD ||
           (field->number == PACKET_EVENT && protobuf_find(content, EVENT_TYPE).value);
}

/* There is no magic, and a packet begins with the byte of a line feed. */
bool packets_are_perfetto(struct text head)
{
    enum { ENOUGH_PACKETS = 4 };
    struct cursor cursor = cursor_over(head, LITTLE_END_FIRST);
    bool is_binary = false, tells = false;
    uint64_t size;
    for (size_t i = 0; cursor_left(&cursor) && !(tells && is_binary && i >= ENOUGH_PACKETS); i++) {
        if (!take_head(&cursor, &size))
            return cursor.failed && tells && is_binary;
        bool is_cut = size > cursor_left(&cursor);
        struct text bytes = cursor_bytes(&cursor, is_cut ? cursor_left(&cursor) : size);
        struct protobuf field = protobuf_of(bytes);
        while (protobuf_head(&field)) {
            struct text content = {(const char *)field.rest.at, 0};
            if (field.type == WIRE_SIZED) {
                content.size = field.value < cursor_left(&field.rest) ? (size_t)field.value
                                                                      : cursor_left(&field.rest);
                cursor_bytes(&field.rest, field.value);
            }
            /* Of a cut packet only the start is to be trusted: text has no end that fails. */
            tells |= is_telling(&field, content) && (!is_cut || field.type == WIRE_SIZED);
        }
        if (field.rest.failed && !is_cut)
            return false;
        is_binary |= has_binary_byte(bytes);
    }
    return tells && is_binary;
}
