/* The line splitter. A line ends in LF, CRLF or a lone CR, and comes without its ending. */
#ifndef LAYUP_BASE_LINES_H
#define LAYUP_BASE_LINES_H
#include "layup/base/buffer.h"
#include "layup/base/input.h"

enum { LINE_LIMIT = 16 << 20 };

/* Takes the next line off text in memory. False when none is left. */
bool text_next_line(struct text *rest, struct text *line);

/* Lines of a stream, in bounded memory. Start with {.input = input}. */
struct lines {
    struct input *input;
    uint64_t number; /* of the line last given, from 1 */
    bool unended;    /* that line had no ending: the input may have been cut inside it */
    bool too_long;   /* reading stopped at a line of more than LINE_LIMIT bytes */
    struct buffer held;
    size_t taken;
    bool drained;
};

/* The line lasts until the next call. False at the end, and at `too_long`. */
bool lines_next(struct lines *lines, struct text *line);
void lines_free(struct lines *lines);
#endif
