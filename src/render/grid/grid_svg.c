#include "layup/render/grid.h"

#include "glyphs.h"
#include "layup/base/file.h"

enum { CELL_WIDTH = 8, CELL_HEIGHT = 16, BASELINE = 12, MARGIN = 8 };
enum { GROUND = 0x121212, INK = 0xd0d0d0 }; /* in place of the terminal's own colours */

/* In pixels, within a cell. */
static const struct {
    uint32_t character;
    struct rect shape;
} rules[] = {
    {GLYPH_RULE, {0, CELL_HEIGHT / 2, CELL_WIDTH, 1}},
    {GLYPH_UPRIGHT, {CELL_WIDTH / 2, 0, 1, CELL_HEIGHT}},
    {GLYPH_HEAVY_UPRIGHT, {CELL_WIDTH / 2 - 1, 0, 2, CELL_HEIGHT}},
    {GLYPH_RIGHT_HALF, {CELL_WIDTH / 2, 0, CELL_WIDTH / 2, CELL_HEIGHT}},
    {GLYPH_RIGHT_EIGHTH, {CELL_WIDTH - 1, 0, 1, CELL_HEIGHT}},
    {GLYPH_FULL - 8, {0, 0, CELL_WIDTH, CELL_HEIGHT / 2}}, /* the upper half */
};

/* Has no width for a character that is left to the font. */
static struct rect shape_of(uint32_t character)
{
    for (int eighths = 1; eighths <= 8; eighths++) {
        int height = CELL_HEIGHT * eighths / 8;
        if (character == glyph_lower(eighths))
            return (struct rect){0, CELL_HEIGHT - height, CELL_WIDTH, height};
        if (character == glyph_left(eighths))
            return (struct rect){0, 0, CELL_WIDTH * eighths / 8, CELL_HEIGHT};
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (character == rules[i].character)
            return rules[i].shape;
    return (struct rect){0};
}

static uint32_t rgb_or(int colour, uint32_t usual)
{
    return colour == DEFAULT_COLOUR ? usual : colour_rgb(colour);
}

static uint32_t ground_of(struct style style)
{
    return style.flags & STYLE_REVERSE ? rgb_or(style.foreground, INK)
                                       : rgb_or(style.background, GROUND);
}

static uint32_t ink_of(struct style style)
{
    uint32_t ink = style.flags & STYLE_REVERSE ? rgb_or(style.background, GROUND)
                                               : rgb_or(style.foreground, INK);
    /* Dim is half way to the ground. */
    return style.flags & STYLE_DIM ? ((ink & 0xfefefe) + (ground_of(style) & 0xfefefe)) / 2 : ink;
}

static void write_rectangle(struct rect area, uint32_t rgb, struct buffer *out)
{
    buffer_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n",
                  area.x, area.y, area.width, area.height, rgb);
}

static void write_grounds(const struct grid *grid, int y, struct buffer *out)
{
    for (int x = 0, end = 0; x < grid->width; x = end) {
        uint32_t rgb = ground_of(grid_at(grid, x, y)->style);
        while (end < grid->width && ground_of(grid_at(grid, end, y)->style) == rgb)
            end++;
        struct rect area = {x * CELL_WIDTH, y * CELL_HEIGHT, (end - x) * CELL_WIDTH, CELL_HEIGHT};
        if (rgb != GROUND)
            write_rectangle(area, rgb, out);
    }
}

/* This and write_word() give the column after what they have written. */
static int write_shape(const struct grid *grid, int x, int y, struct buffer *out)
{
    const struct cell *first = grid_at(grid, x, y);
    struct rect area = shape_of(first->character);
    int end = x + 1;
    while (area.width == CELL_WIDTH && end < grid->width &&
           grid_at(grid, end, y)->character == first->character &&
           ink_of(grid_at(grid, end, y)->style) == ink_of(first->style))
        end++;
    area.x += x * CELL_WIDTH;
    area.y += y * CELL_HEIGHT;
    area.width *= end - x;
    write_rectangle(area, ink_of(first->style), out);
    return end;
}

static void add_escaped(uint32_t character, struct buffer *out)
{
    if (character == '<' || character == '>' || character == '&')
        buffer_add_string(out, character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&amp;");
    else /* XML has no way to write the last two of the plane */
        buffer_add_character(out, (character | 1) == 0xffff ? 0xfffd : character);
}

static bool is_plain_letter(uint32_t character)
{
    return character > ' ' && character < 0x7f;
}

/* Each word is placed by itself, and so is each character that another font may supply. */
static int write_word(const struct grid *grid, int x, int y, struct buffer *out)
{
    const struct cell *first = grid_at(grid, x, y);
    int end = x + 1;
    while (is_plain_letter(first->character) && end < grid->width &&
           is_plain_letter(grid_at(grid, end, y)->character) &&
           style_equal(grid_at(grid, end, y)->style, first->style))
        end++;
    buffer_printf(out, "<text x=\"%d\" y=\"%d\" fill=\"#%06x\"", x * CELL_WIDTH,
                  y * CELL_HEIGHT + BASELINE, ink_of(first->style));
    if (end - x > 1)
        buffer_printf(out, " textLength=\"%d\"", (end - x) * CELL_WIDTH);
    buffer_printf(out, "%s%s>", first->style.flags & STYLE_BOLD ? " font-weight=\"bold\"" : "",
                  first->style.flags & STYLE_UNDERLINE ? " text-decoration=\"underline\"" : "");
    for (; x < end; x++)
        add_escaped(grid_at(grid, x, y)->character, out);
    buffer_add_string(out, "</text>\n");
    return end;
}

void grid_write_svg(const struct grid *grid, struct buffer *out)
{
    struct rect all = {-MARGIN, -MARGIN, grid->width * CELL_WIDTH + 2 * MARGIN,
                       grid->height * CELL_HEIGHT + 2 * MARGIN};
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"%d %d %d %d\" shape-rendering=\"crispEdges\" font-size=\"13.3\" "
                  "font-family=\"DejaVu Sans Mono, Menlo, monospace\">\n",
                  all.width, all.height, all.x, all.y, all.width, all.height);
    write_rectangle(all, GROUND, out);
    for (int y = 0; y < grid->height; y++) {
        write_grounds(grid, y, out);
        for (int x = 0; x < grid->width;) {
            uint32_t character = grid_at(grid, x, y)->character;
            if (character <= ' ')
                x++;
            else if (shape_of(character).width > 0)
                x = write_shape(grid, x, y, out);
            else
                x = write_word(grid, x, y, out);
        }
    }
    buffer_add_string(out, "</svg>\n");
}
