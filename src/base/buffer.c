#include "layup/base/buffer.h"

#include "layup/base/array.h"
#include "layup/base/cursor.h"

#include <stdarg.h>
#include <stdio.h>

char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    assert(buffer->size <= buffer->capacity);
    if (extra >= SIZE_MAX / 2)
        out_of_memory();
    if (extra >= buffer->capacity - buffer->size)
        array_grow(&buffer->data, &buffer->capacity, buffer->size + extra + 1, 1);
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    char *scratch = buffer_reserve(buffer, size);
    if (size == 0)
        return;
    memcpy(scratch, bytes, size);
    scratch[size] = '\0';
    buffer->size += size;
}

void buffer_add_text(struct buffer *buffer, struct text text)
{
    buffer_add(buffer, text.data, text.size);
}

void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add_text(buffer, text_of(string));
}

void buffer_add_byte(struct buffer *buffer, char byte)
{
    buffer_add(buffer, &byte, 1);
}

void buffer_add_character(struct buffer *buffer, uint32_t character)
{
    static const unsigned char lead_of_size[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (character > 0x10ffff || (character >= 0xd800 && character < 0xe000))
        character = 0xfffd;
    size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (unsigned char)(0x80 | (character & 0x3f));
    bytes[0] = (unsigned char)(lead_of_size[size] | character);
    buffer_add(buffer, bytes, size);
}

void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
    char *scratch = buffer_reserve(buffer, 10);
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        scratch[size++] = (char)(value | 0x80);
    scratch[size++] = (char)value;
    scratch[size] = '\0';
    buffer->size += size;
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    buffer_add_varint(buffer, zigzag(value));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t extra = 64;;) {
        char *scratch = buffer_reserve(buffer, extra);
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf(scratch, extra + 1, format, arguments);
        va_end(arguments);
        if (size < 0)
            out_of_memory();
        if ((size_t)size <= extra) {
            buffer->size += (size_t)size;
            return;
        }
        extra = (size_t)size;
    }
}

void buffer_add_safe(struct buffer *buffer, struct text text)
{
    while (text.size)
        buffer_add_character(buffer, text_next_safe_character(&text));
}

void buffer_add_json(struct buffer *buffer, struct text text)
{
    buffer_add_byte(buffer, '"');
    size_t plain = 0;
    while (plain < text.size && text.data[plain] >= ' ' && text.data[plain] <= '~' &&
           text.data[plain] != '"' && text.data[plain] != '\\')
        plain++;
    buffer_add(buffer, text.data, plain);
    for (text = text_after(text, plain); text.size;) {
        uint32_t character = text_next_character(&text);
        if (character == '"' || character == '\\')
            buffer_add_byte(buffer, '\\');
        if (is_control_character(character))
            buffer_printf(buffer, "\\u%04x", character);
        else
            buffer_add_character(buffer, character);
    }
    buffer_add_byte(buffer, '"');
}

void buffer_add_shell_word(struct buffer *buffer, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,:/@%";
    if (word[0] && !word[strspn(word, plain)]) {
        buffer_add_string(buffer, word);
        return;
    }
    bool needs_escapes = !text_is_printable(text_of(word));
    buffer_add_string(buffer, needs_escapes ? "$'" : "'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (needs_escapes && (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\'))
            buffer_printf(buffer, "\\%03o", *at);
        else if (*at == '\'')
            buffer_add_string(buffer, "'\\''");
        else
            buffer_add_byte(buffer, (char)*at);
    }
    buffer_add_byte(buffer, '\'');
}

void buffer_add_shell_path(struct buffer *buffer, const char *path)
{
    if (path[0] == '-' && path[1])
        buffer_add_string(buffer, "./");
    buffer_add_shell_word(buffer, path);
}

const char *buffer_string(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer_string(buffer), buffer->size};
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
