/* Breaks text into lines of at most so many terminal columns. Lines borrow from the text. Any
 * thread may call these; the cost is that of the line taken. */
#ifndef LAYUP_BASE_WRAP_H
#define LAYUP_BASE_WRAP_H
#include "layup/base/buffer.h"

enum wrap_rule {
    WRAP_AT_SPACES,  /* a word wider than the line sticks out */
    WRAP_KEEP_UNITS, /* likewise, and "12 ms" counts as one word */
    WRAP_TO_FIT,     /* after a space or comma in the line's second half, or else inside a word */
};

/* Takes the next line off `rest`. The line has at least one character, unless `rest` is empty. */
struct text text_wrap(struct text *rest, int columns, enum wrap_rule rule);

/* Appends the text as lines that end by column `width`, safe for a terminal. The first line goes on
 * from `column`, where the buffer stands; the others are indented by `indent`. */
void buffer_add_wrapped(struct buffer *out, struct text text, int column, int indent, int width,
                        enum wrap_rule rule);
#endif
