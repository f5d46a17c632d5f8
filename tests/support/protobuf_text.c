#include "support/protobuf_text.h"

#include "support/testing.h"

#include <stdio.h>

void add_protobuf_bytes(struct buffer *out, unsigned number, struct text bytes)
{
    buffer_add_varint(out, (uint64_t)number << 3 | 2);
    buffer_add_varint(out, bytes.size);
    buffer_add_text(out, bytes);
}

static void add_fixed(struct buffer *out, unsigned number, uint64_t bits)
{
    buffer_add_varint(out, (uint64_t)number << 3 | 1);
    for (int i = 0; i < 8; i++)
        buffer_add_byte(out, (char)(bits >> 8 * i));
}

/* Returns what follows the closing brace, or the end. */
static char *add_fields(struct buffer *out, char *at)
{
    for (at += strspn(at, " "); *at && *at != '}'; at += strspn(at, " ")) {
        unsigned number = (unsigned)strtoul(at, &at, 10);
        struct buffer inner = {0};
        char sign = *at++;
        require(number > 0);
        if (sign == ':' && *at == '\'') {
            size_t size = strcspn(++at, "'");
            add_protobuf_bytes(out, number, (struct text){at, size});
            at += size + 1;
        } else if (sign == ':') {
            buffer_add_varint(out, (uint64_t)number << 3);
            buffer_add_varint(out, strtoull(at, &at, 10));
        } else if (sign == '#') {
            add_fixed(out, number, strtoull(at, &at, 10));
        } else if (sign == '~') {
            double value = strtod(at, &at);
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            add_fixed(out, number, bits);
        } else {
            while (sign == '[' && *at != ']')
                buffer_add_varint(&inner, strtoull(at, &at, 10));
            at = sign == '[' ? at + 1 : add_fields(&inner, at);
            add_protobuf_bytes(out, number, buffer_text(&inner));
        }
        buffer_free(&inner);
    }
    return at + (*at == '}');
}

void add_protobuf(struct buffer *out, const char *format, ...)
{
    char *notation;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&notation, format, arguments);
    va_end(arguments);
    require(size >= 0);
    add_fields(out, notation);
    free(notation);
}

struct text protobuf_text(const char *notation)
{
    static struct buffer bytes;
    buffer_clear(&bytes);
    add_protobuf(&bytes, "%s", notation);
    return buffer_text(&bytes);
}
