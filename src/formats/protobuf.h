/* Walks the fields of a protobuf message in place. The bytes are borrowed.
 *
 *     for (struct protobuf field = protobuf_of(message); protobuf_next(&field);)
 *         if (field.number == NAME)
 *             name = field.bytes;
 */
#ifndef LAYUP_FORMATS_PROTOBUF_H
#define LAYUP_FORMATS_PROTOBUF_H
#include "layup/base/cursor.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED_64 = 1, WIRE_SIZED = 2, WIRE_FIXED_32 = 5 };
enum { PROTOBUF_HEAD_LIMIT = 20 }; /* bytes of a field's tag, and its number or size */

struct protobuf {
    struct cursor rest; /* `failed` once the message has proved damaged or cut */
    uint32_t number;
    enum wire_type type;
    uint64_t value; /* the number, or the size */
    /* The content, or a number as it is written: a repeated field reads alike, packed or not. */
    struct text bytes;
};

#define PROTOBUF_INLINE __attribute__((always_inline)) static inline

PROTOBUF_INLINE struct protobuf protobuf_of(struct text message)
{
    return (struct protobuf){.rest = cursor_over(message, LITTLE_END_FIRST)};
}

PROTOBUF_INLINE uint64_t protobuf_varint(struct cursor *cursor)
{
    if (!cursor->at) /* for the static analyser */
        __builtin_unreachable();
    if (cursor->at < cursor->end && *cursor->at < 0x80)
        return *cursor->at++;
    return cursor_varint(cursor);
}

/* Goes to the next field, but stops before the content of a sized one, which need not be there. */
PROTOBUF_INLINE bool protobuf_head(struct protobuf *field)
{
    struct cursor *rest = &field->rest;
    if (rest->at == rest->end)
        return false;
    uint64_t tag = protobuf_varint(rest);
    const unsigned char *start = rest->at;
    field->number = (uint32_t)(tag >> 3);
    field->type = (enum wire_type)(tag & 7);
    if (field->type == WIRE_VARINT || field->type == WIRE_SIZED)
        field->value = protobuf_varint(rest);
    else if (field->type == WIRE_FIXED_64)
        field->value = cursor_u64(rest);
    else if (field->type == WIRE_FIXED_32)
        field->value = cursor_u32(rest);
    else
        rest->failed = true;
    field->bytes = (struct text){(const char *)start, (size_t)(rest->at - start)};
    rest->failed |= field->number == 0;
    return !rest->failed;
}

PROTOBUF_INLINE bool protobuf_next(struct protobuf *field)
{
    if (!protobuf_head(field))
        return false;
    if (field->type == WIRE_SIZED)
        field->bytes = cursor_bytes(&field->rest, field->value);
    return !field->rest.failed;
}

/* The first field of that number. Where there is none, its members are all zero or empty. */
static inline struct protobuf protobuf_find(struct text message, uint32_t number)
{
    for (struct protobuf field = protobuf_of(message); protobuf_next(&field);)
        if (field.number == number)
            return field;
    return (struct protobuf){.bytes = TEXT("")};
}

static inline double protobuf_double(const struct protobuf *field)
{
    double value;
    memcpy(&value, &field->value, sizeof value);
    return value;
}
#endif
