/* A grid as lines of text. */
#include "layup/render/grid.h"

/* `base` is 30 for the foreground and 40 for the background. */
static void write_colour(int colour, int base, struct buffer *out)
{
    if (colour >= 8)
        buffer_printf(out, ";%d;5;%d", base + 8, colour);
    else if (colour != DEFAULT_COLOUR)
        buffer_printf(out, ";%d", base + colour);
}

static void write_style(struct style style, struct buffer *out)
{
    buffer_printf(out, "\033[0%s%s%s%s", style.flags & STYLE_BOLD ? ";1" : "",
                  style.flags & STYLE_DIM ? ";2" : "", style.flags & STYLE_UNDERLINE ? ";4" : "",
                  style.flags & STYLE_REVERSE ? ";7" : "");
    write_colour(style.foreground, 30, out);
    write_colour(style.background, 40, out);
    buffer_add_byte(out, 'm');
}

static bool is_blank(const struct cell *cell, bool is_plain)
{
    return cell->character == ' ' && (is_plain || style_equal(cell->style, PLAIN_STYLE));
}

void grid_write(const struct grid *grid, bool is_plain, struct buffer *out)
{
    for (int y = 0; y < grid->height; y++) {
        int end = grid->width;
        while (end > 0 && is_blank(grid_at(grid, end - 1, y), is_plain))
            end--;

        struct style style = PLAIN_STYLE;
        for (int x = 0; x < end; x++) {
            const struct cell *cell = grid_at(grid, x, y);
            if (!is_plain && !style_equal(cell->style, style)) {
                style = cell->style;
                write_style(style, out);
            }
            if (cell->character)
                buffer_add_character(out, cell->character);
        }
        if (!style_equal(style, PLAIN_STYLE))
            write_style(PLAIN_STYLE, out);
        buffer_add_byte(out, '\n');
    }
}
