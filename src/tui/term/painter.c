#include "painter.h"

#include "layup/base/array.h"
#include "terminfo.h"

#include <curses.h>
#include <limits.h>
#include <wchar.h>

enum { COLOUR_COUNT = 256, NOWHERE = -1 };
enum layer { FOREGROUND, BACKGROUND, LAYER_COUNT };

static const struct {
    const char *capability;
    unsigned flag;
    int ncv_bit;
} attributes[] = {{"smul", STYLE_UNDERLINE, 2},
                  {"rev", STYLE_REVERSE, 4},
                  {"dim", STYLE_DIM, 16},
                  {"bold", STYLE_BOLD, 32}};

struct painter {
    /* The terminal's sequences; empty where it has none. The default colour comes first. */
    struct text colours[LAYER_COUNT][1 + COLOUR_COUNT], attributes[COUNT_OF(attributes)];
    struct text plain, erase_line;
    const char *move, *move_right;
    unsigned flags_without_colour; /* that it cannot show together with a colour */
    bool corner_scrolls;           /* when the very last cell is written */

    struct grid shown; /* of no width if unknown */
    struct style style;
    int x, y;
    struct buffer *out;
    size_t style_end; /* the size of `out` after the last SGR sequence */
};

static struct text unpadded(const char *sequence)
{
    const char *padding = sequence ? strstr(sequence, "$<") : NULL;
    return padding ? (struct text){sequence, (size_t)(padding - sequence)} : text_of(sequence);
}

static struct text colour_sequence(enum layer layer, int colour)
{
    const char *format = terminfo_string(layer == FOREGROUND ? "setaf" : "setab");
    int count = tigetnum("colors");
    if (colour == DEFAULT_COLOUR && strcmp(terminfo_string("op"), "\033[39;49m") == 0)
        return text_of(layer == FOREGROUND ? "\033[39m" : "\033[49m");
    if (colour == DEFAULT_COLOUR || colour >= count || !*format)
        return text_of("");
    bool is_direct = count > COLOUR_COUNT && colour >= 8; /* takes 0xRRGGBB, not an index */
    return unpadded(tiparm(format, is_direct ? (int)colour_rgb(colour) : colour));
}

struct painter *painter_new(void)
{
    struct painter *painter = xcalloc(1, sizeof *painter);
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        for (int i = 0; i <= COLOUR_COUNT; i++) {
            struct text sequence = colour_sequence(layer, i - 1);
            char *copy = xcalloc(sequence.size + 1, 1);
            if (sequence.size)
                memcpy(copy, sequence.data, sequence.size);
            painter->colours[layer][i] = (struct text){copy, sequence.size};
        }
    }
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        painter->attributes[i] = unpadded(terminfo_string(attributes[i].capability));
        if (MAX(tigetnum("ncv"), 0) & attributes[i].ncv_bit)
            painter->flags_without_colour |= attributes[i].flag;
    }
    painter->plain = unpadded(terminfo_string("sgr0"));
    painter->erase_line = unpadded(terminfo_string("el"));
    painter->move = terminfo_string("cup");
    painter->move_right = terminfo_string("cuf");
    painter->corner_scrolls = tigetflag("am") > 0 && tigetflag("xenl") <= 0;
    return painter;
}

void painter_free(struct painter *painter)
{
    if (!painter)
        return;
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        for (int i = 0; i <= COLOUR_COUNT; i++)
            free((void *)painter->colours[layer][i].data);
    grid_free(&painter->shown);
    free(painter);
}

void painter_forget(struct painter *painter)
{
    painter->shown.width = 0;
}

static void add(struct painter *painter, struct text sequence)
{
    buffer_add(painter->out, sequence.data, sequence.size);
}

/* Two SGR sequences in a row become one. */
static void add_style(struct painter *painter, struct text sequence)
{
    struct buffer *out = painter->out;
    bool is_sgr = sequence.size > 3 && sequence.data[0] == '\033' && sequence.data[1] == '[' &&
                  sequence.data[sequence.size - 1] == 'm';
    if (is_sgr && painter->style_end == out->size) {
        out->data[out->size - 1] = ';';
        sequence = text_after(sequence, 2);
    }
    add(painter, sequence);
    painter->style_end = is_sgr ? out->size : SIZE_MAX;
}

static void set_style(struct painter *painter, struct style style)
{
    struct style old = painter->style;
    struct text foreground = painter->colours[FOREGROUND][1 + style.foreground];
    struct text background = painter->colours[BACKGROUND][1 + style.background];
    if ((old.flags & ~style.flags) || (old.foreground != style.foreground && !foreground.size) ||
        (old.background != style.background && !background.size)) {
        add(painter, painter->plain);
        old = PLAIN_STYLE;
    }
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (style.flags & ~old.flags & attributes[i].flag)
            add_style(painter, painter->attributes[i]);
    if (old.foreground != style.foreground)
        add_style(painter, foreground);
    if (old.background != style.background)
        add_style(painter, background);
    painter->style = style;
}

static void move_to(struct painter *painter, int x, int y)
{
    if (y != painter->y || x < painter->x || (x > painter->x && !*painter->move_right))
        add(painter, unpadded(tiparm(painter->move, y, x)));
    else if (x > painter->x)
        add(painter, unpadded(tiparm(painter->move_right, x - painter->x)));
    painter->x = x;
    painter->y = y;
}

static bool shows_only_background(const struct cell *cell)
{
    return cell->character == ' ' && !(cell->style.flags & (STYLE_REVERSE | STYLE_UNDERLINE));
}

static bool looks_alike(const struct cell *a, const struct cell *b)
{
    if (shows_only_background(a) && shows_only_background(b))
        return a->style.background == b->style.background;
    return a->character == b->character && style_equal(a->style, b->style);
}

/* The nearest to the current style that gives the cell its looks. */
static struct style style_for(const struct painter *painter, const struct cell *cell)
{
    struct style style = cell->style;
    if (shows_only_background(cell)) {
        style.foreground = painter->style.foreground;
        style.flags = painter->style.flags & (STYLE_BOLD | STYLE_DIM);
    }
    if (style.foreground != DEFAULT_COLOUR || style.background != DEFAULT_COLOUR)
        style.flags &= ~painter->flags_without_colour;
    return style;
}

static void put(struct painter *painter, const struct grid *grid, int x, int y)
{
    const struct cell *cell = grid_at(grid, x, y);
    int end = x + 1 + (x + 1 < grid->width && cell[1].character == 0);
    if (painter->corner_scrolls && end == grid->width && y == grid->height - 1)
        return;
    move_to(painter, x, y);
    set_style(painter, style_for(painter, cell));
    char bytes[MB_LEN_MAX] = {(char)cell->character};
    size_t size =
        cell->character < 0x80 ? 1 : wcrtomb(bytes, (wchar_t)cell->character, &(mbstate_t){0});
    add(painter,
        size <= sizeof bytes ? (struct text){bytes, size} : text_of(end - x > 1 ? "??" : "?"));
    painter->x = end;
    if (end == grid->width)
        painter->y = NOWHERE; /* terminals differ */
}

static int paint_line(struct painter *painter, const struct grid *grid, int y)
{
    const struct cell *line = grid_at(grid, 0, y), *old = grid_at(&painter->shown, 0, y);
    const struct cell blank = {' ', PLAIN_STYLE};
    int end = grid->width, changes = 0;
    while (painter->erase_line.size && end > 0 && looks_alike(&line[end - 1], &blank))
        end--;
    bool is_erased = false;
    for (int x = 0; x < grid->width; x++) {
        if (line[x].character == 0 || looks_alike(&line[x], &old[x]))
            continue;
        changes++;
        if (x < end) {
            /* To write one cell again is shorter than to step over it. */
            if (painter->y == y && painter->x == x - 1 &&
                style_equal(style_for(painter, &line[x - 1]), painter->style))
                put(painter, grid, x - 1, y);
            put(painter, grid, x, y);
        } else if (!is_erased) {
            move_to(painter, x, y);
            set_style(painter, style_for(painter, &blank));
            add(painter, painter->erase_line);
            is_erased = true;
        }
    }
    return changes;
}

int painter_paint(struct painter *painter, const struct grid *grid, struct buffer *out)
{
    struct grid *shown = &painter->shown;
    painter->out = out;
    painter->style_end = SIZE_MAX;
    if (shown->width != grid->width || shown->height != grid->height) {
        grid_reset(shown, grid->width, grid->height, grid->has_unicode);
        add(painter, painter->plain);
        add(painter, unpadded(terminfo_string("clear")));
        painter->style = PLAIN_STYLE;
    }
    size_t start = out->size;
    painter->y = NOWHERE; /* so that a stray byte from elsewhere shifts nothing */
    int changes = 0;
    for (int y = 0; y < grid->height; y++)
        changes += paint_line(painter, grid, y);
    memcpy(shown->cells, grid->cells,
           sizeof *grid->cells * (size_t)grid->width * (size_t)grid->height);
    if (out->size > start) {
        set_style(painter, PLAIN_STYLE);
        move_to(painter, 0, 0);
    }
    return changes;
}
