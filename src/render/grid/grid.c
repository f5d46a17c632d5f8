#include "layup/render/grid.h"

#include "glyphs.h"
#include "layup/base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

void grid_reset(struct grid *grid, int width, int height, bool has_unicode)
{
    width = CLAMP(width, 0, GRID_SIDE_LIMIT);
    height = CLAMP(height, 0, GRID_SIDE_LIMIT);
    size_t count = (size_t)width * (size_t)height;
    struct cell *cells = xrealloc(grid->cells, count, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        cells[i] = (struct cell){' ', PLAIN_STYLE};
    short_names_free(&grid->names);
    *grid = (struct grid){width, height, has_unicode, .cells = cells};
}

void grid_free(struct grid *grid)
{
    free(grid->cells);
    short_names_free(&grid->names);
    *grid = (struct grid){0};
}

static uint32_t nearest_ascii(uint32_t character)
{
    static const uint32_t pairs[][2] = {
        {GLYPH_DASH, '-'},       {GLYPH_ELLIPSIS, '~'}, {GLYPH_MORE_LEFT, '<'},
        {GLYPH_MORE_RIGHT, '>'}, {GLYPH_UP, '^'},       {GLYPH_DOWN, 'v'},
        {GLYPH_RULE, '-'},       {GLYPH_UPRIGHT, '|'},  {GLYPH_HEAVY_UPRIGHT, '|'},
        {GLYPH_SWATCH, '#'},     {GLYPH_POINTER, 'v'},  {GLYPH_SWATCH_OFF, '-'},
        {GLYPH_POINTER_UP, '^'}, {GLYPH_SHADE, '~'},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == character)
            return pairs[i][1];
    if (character >= glyph_lower(1) && character <= glyph_lower(8))
        return (uint32_t) "__..--=#"[character - glyph_lower(1)];
    if (character >= glyph_left(7) && character <= glyph_left(1))
        return '|';
    return '?';
}

void grid_put(struct grid *grid, int x, int y, uint32_t character, struct style style)
{
    if (x < 0 || y < 0 || x >= grid->width || y >= grid->height)
        return;
    struct cell *cell = &grid->cells[y * grid->width + x];
    /* A wide character does not survive the loss of either half. */
    if (cell->character == 0 && x > 0)
        cell[-1].character = ' ';
    if (x + 1 < grid->width && cell[1].character == 0)
        cell[1].character = ' ';
    if (character > 0x7f && !grid->has_unicode)
        character = nearest_ascii(character);
    *cell = (struct cell){character, style};
}

void grid_fill(struct grid *grid, struct rect area, uint32_t character, struct style style)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            grid_put(grid, x, y, character, style);
}

/* Takes the next character in a form that is safe to show, and gives its width. */
static int next_shown(struct text *rest, uint32_t *character)
{
    *character = text_next_character(rest);
    if (*character >= ' ' && *character < 0x7f)
        return 1;
    if (is_control_character(*character)) {
        *character = ' ';
        return 1;
    }
    int width = wcwidth((wchar_t)*character);
    if (width < 0 && nearest_ascii(*character) == '?')
        *character = '?';
    return width < 0 ? 1 : width;
}

static int columns_up_to(struct text text, int limit)
{
    int columns = 0;
    uint32_t character;
    while (text.size && columns < limit)
        columns += next_shown(&text, &character);
    return columns;
}

struct pen pen_in(struct grid *grid, struct rect area, int line, struct style style)
{
    bool is_inside = line >= 0 && line < area.height;
    int end = is_inside ? MIN(area.x + area.width, grid->width) : area.x;
    return (struct pen){grid, area.x, area.y + line, end, style};
}

void pen_glyph(struct pen *pen, uint32_t character, struct style style)
{
    if (pen_space_left(pen) > 0)
        grid_put(pen->grid, pen->x++, pen->y, character, style);
}

static void pen_wide_glyph(struct pen *pen, uint32_t character)
{
    struct grid *grid = pen->grid;
    int x = pen->x;
    pen_glyph(pen, character, pen->style);
    pen_glyph(pen, ' ', pen->style);
    if (grid->has_unicode && x >= 0 && x + 1 < grid->width && pen->y >= 0 && pen->y < grid->height)
        grid->cells[pen->y * grid->width + x + 1].character = 0;
}

void pen_text(struct pen *pen, const char *text)
{
    struct text rest = text_of(text);
    bool is_cut = columns_up_to(rest, pen_space_left(pen) + 1) > pen_space_left(pen);
    while (rest.size) {
        uint32_t character;
        int width = next_shown(&rest, &character);
        if (width > pen_space_left(pen) - is_cut)
            break;
        if (width == 1)
            pen_glyph(pen, character, pen->style);
        else if (width > 1)
            pen_wide_glyph(pen, character);
    }
    if (is_cut)
        pen_glyph(pen, GLYPH_ELLIPSIS, pen->style);
}

void pen_printf(struct pen *pen, const char *format, ...)
{
    char text[GRID_SIDE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_text(pen, text);
}

static void pen_pad_to(struct pen *pen, int x)
{
    while (pen->x < MIN(x, pen->end))
        pen_glyph(pen, ' ', pen->style);
}

bool pen_if_fits(struct pen *pen, int gap, const char *text)
{
    if (gap + text_columns(text_of(text)) > pen_space_left(pen))
        return false;
    pen_pad_to(pen, pen->x + gap);
    pen_text(pen, text);
    return true;
}

void pen_field(struct pen *pen, const char *text, int width, enum side side)
{
    struct pen field = *pen;
    field.end = MIN(pen->end, pen->x + width);
    if (side == TO_RIGHT)
        pen_pad_to(&field, field.end - columns_up_to(text_of(text), width));
    pen_text(&field, text);
    pen_pad_to(&field, field.end);
    pen->x = field.x;
}

void pen_name(struct pen *pen, const char *name)
{
    pen_text(pen, short_name(&pen->grid->names, name, pen_space_left(pen)));
}

void pen_name_field(struct pen *pen, const char *name, int width, enum side side)
{
    pen_field(pen, short_name(&pen->grid->names, name, MIN(width, pen_space_left(pen))), width,
              side);
}
