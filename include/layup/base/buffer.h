/* Growable bytes, always followed by a NUL once anything was added. A zeroed buffer is empty. */
#ifndef LAYUP_BASE_BUFFER_H
#define LAYUP_BASE_BUFFER_H
#include "layup/base/error.h"
#include "layup/base/text.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

/* Returns space for `extra` more bytes, without changing the size. */
char *buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, struct text text);
void buffer_add_string(struct buffer *buffer, const char *string);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_add_character(struct buffer *buffer, uint32_t character); /* as UTF-8 */
void buffer_add_varint(struct buffer *buffer, uint64_t value);        /* LEB128 */
void buffer_add_signed(struct buffer *buffer, int64_t value);         /* zigzag, then LEB128 */
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Valid UTF-8 in which each control character has become a space. */
void buffer_add_safe(struct buffer *buffer, struct text text);
/* A quoted JSON string: valid UTF-8, every control character escaped. */
void buffer_add_json(struct buffer *buffer, struct text text);
/* One word for a POSIX shell, quoted where needed, with no control character in it. */
void buffer_add_shell_word(struct buffer *buffer, const char *word);
/* The same for a file, which then cannot be taken for an option. "-" stays as it is. */
void buffer_add_shell_path(struct buffer *buffer, const char *path);

const char *buffer_string(const struct buffer *buffer); /* never NULL */
struct text buffer_text(const struct buffer *buffer);
void buffer_clear(struct buffer *buffer); /* keeps the memory */
void buffer_free(struct buffer *buffer);  /* leaves it zeroed */
#endif
