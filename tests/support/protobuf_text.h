/* Protobuf messages from a short notation, in which each field begins with its number:
 *
 *     8:-5  2:'text'  11{9:1}  3[1 2 3]  47#7  44~0.5
 *
 * are a varint, a string, a message, packed varints, 64 fixed bits and a double. */
#ifndef LAYUP_TESTS_PROTOBUF_TEXT_H
#define LAYUP_TESTS_PROTOBUF_TEXT_H
#include "layup/base/buffer.h"

void add_protobuf(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
void add_protobuf_bytes(struct buffer *out, unsigned number, struct text bytes);
struct text protobuf_text(const char *notation); /* lasts until the next call */
#endif
