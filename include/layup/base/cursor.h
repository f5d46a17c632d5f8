/* Reads fields from bytes in memory. A read past the end returns 0 or nothing and sets `failed` for
 * good, so a whole record can be read and then checked once. The bytes are borrowed. */
#ifndef LAYUP_BASE_CURSOR_H
#define LAYUP_BASE_CURSOR_H
#include "layup/base/text.h"

enum byte_order { LITTLE_END_FIRST, BIG_END_FIRST };

struct cursor {
    const unsigned char *at, *end;
    enum byte_order order;
    bool failed;
};

static inline struct cursor cursor_over(struct text bytes, enum byte_order order)
{
    const unsigned char *at = (const unsigned char *)(bytes.data ? bytes.data : "");
    return (struct cursor){at, at + bytes.size, order, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline struct text cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor->failed = true;
        cursor->at = cursor->end;
        return TEXT("");
    }
    struct text bytes = {(const char *)cursor->at, (size_t)size};
    cursor->at += size;
    return bytes;
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    struct text bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        size_t from = cursor->order == BIG_END_FIRST ? i : bytes.size - 1 - i;
        value = value << 8 | (unsigned char)bytes.data[from];
    }
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_unsigned(cursor, 8);
}

static inline int32_t cursor_i32(struct cursor *cursor)
{
    return (int32_t)cursor_u32(cursor);
}

static inline double cursor_f64(struct cursor *cursor)
{
    uint64_t bits = cursor_u64(cursor);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A field of `size` bytes that holds text up to its first NUL. */
static inline struct text cursor_field(struct cursor *cursor, size_t size)
{
    struct text field = cursor_bytes(cursor, size);
    field.size = strnlen(field.data, field.size);
    return field;
}

static inline uint64_t cursor_varint(struct cursor *cursor) /* LEB128 */
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        unsigned char byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t unzigzag(uint64_t code)
{
    return (int64_t)(code >> 1 ^ (0 - (code & 1)));
}

static inline int64_t cursor_signed(struct cursor *cursor)
{
    return unzigzag(cursor_varint(cursor));
}
#endif
