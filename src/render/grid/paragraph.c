/* Text wrapped to a width. */
#include "render/parts.h"

int paragraph_height(const char *text, int width)
{
    int lines = 0;
    for (struct text rest = text_of(text); rest.size && lines < GRID_SIDE_LIMIT; lines++)
        text_wrap(&rest, width);
    return MAX(lines, 1);
}

int draw_paragraph(struct grid *grid, struct rect area, int line, const char *text,
                   struct style style)
{
    struct text rest = text_of(text);
    do {
        struct pen pen = pen_in(grid, area, line++, style);
        struct text part = text_wrap(&rest, area.width);
        pen_printf(&pen, "%.*s", TEXT_ARGS(part));
    } while (rest.size);
    return line;
}

struct text text_wrap(struct text *rest, int columns)
{
    struct text line = {rest->data, 0}, left = *rest;
    size_t after_gap = 0;
    for (int used = 0; left.size;) {
        const char *start = left.data;
        text_next_character(&left);
        size_t size = rest->size - left.size - line.size;
        used += text_columns((struct text){start, size});
        if (used > columns && line.size && *start == ' ') { /* it must not begin the next line */
            *rest = left;
            return line;
        }
        if (used > columns && line.size) {
            line.size = after_gap > line.size / 2 ? after_gap : line.size;
            break;
        }
        line.size += size;
        after_gap = *start == ' ' || *start == ',' ? line.size : after_gap;
    }
    *rest = text_after(*rest, line.size);
    return line;
}
