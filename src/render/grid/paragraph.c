/* Text wrapped to a width. */
#include "layup/render/grid.h"

#include "layup/base/wrap.h"

int paragraph_height(const char *text, int width)
{
    int lines = 0;
    for (struct text rest = text_of(text); rest.size && lines < GRID_SIDE_LIMIT; lines++)
        text_wrap(&rest, width, WRAP_TO_FIT);
    return MAX(lines, 1);
}

int draw_paragraph(struct grid *grid, struct rect area, int line, const char *text,
                   struct style style)
{
    struct text rest = text_of(text);
    do {
        struct pen pen = pen_in(grid, area, line++, style);
        struct text part = text_wrap(&rest, area.width, WRAP_TO_FIT);
        pen_printf(&pen, "%.*s", TEXT_ARGS(part));
    } while (rest.size);
    return line;
}
