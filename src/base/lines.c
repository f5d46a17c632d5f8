#include "layup/base/lines.h"

#include "layup/base/array.h"

enum { READ_STEP = 1 << 17 };

/* Where the first line ending begins, or the text's size. */
static size_t find_ending(struct text text)
{
    /* In steps, or a file with only CRs would be searched to its end for every line. */
    enum { SEARCH_STEP = 512 };
    for (size_t at = 0; at < text.size; at += SEARCH_STEP) {
        const char *start = text.data + at;
        size_t size = MIN(text.size - at, SEARCH_STEP);
        const char *feed = memchr(start, '\n', size);
        const char *carriage = memchr(start, '\r', feed ? (size_t)(feed - start) : size);
        if (carriage || feed)
            return (size_t)((carriage ? carriage : feed) - text.data);
    }
    return text.size;
}

bool text_next_line(struct text *rest, struct text *line)
{
    if (!rest->size)
        return false;
    *line = (struct text){rest->data, find_ending(*rest)};
    bool is_crlf = line->size + 1 < rest->size && rest->data[line->size] == '\r' &&
                   rest->data[line->size + 1] == '\n';
    *rest = text_after(*rest, line->size + 1 + is_crlf);
    return true;
}

static void read_more(struct lines *lines)
{
    size_t kept = lines->held.size - lines->taken, step = MAX(kept, READ_STEP);
    if (kept)
        memmove(lines->held.data, lines->held.data + lines->taken, kept);
    lines->held.size = kept;
    lines->taken = 0;
    char *scratch = buffer_reserve(&lines->held, step);
    size_t got = input_read(lines->input, scratch, step);
    lines->held.size += got;
    lines->drained = got < step;
}

bool lines_next(struct lines *lines, struct text *line)
{
    for (;;) {
        struct text held = text_after(buffer_text(&lines->held), lines->taken), rest = held;
        bool has_line = text_next_line(&rest, line);
        lines->too_long = has_line && line->size > LINE_LIMIT;
        if (lines->too_long || (!has_line && lines->drained))
            return false;
        /* A line that reaches the last byte held may go on, if only with the LF of its CRLF. */
        if (has_line && (rest.size > 0 || lines->drained)) {
            lines->unended = line->size == held.size;
            lines->taken += held.size - rest.size;
            lines->number++;
            return true;
        }
        read_more(lines);
    }
}

void lines_free(struct lines *lines)
{
    buffer_free(&lines->held);
}
