#include "painter.h"

#include "layup/base/array.h"
#include "shift.h"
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

/* The terminal's sequences that delete and insert a number of lines or cells. */
struct shifter {
    const char *delete, *insert;
};

struct painter {
    /* The terminal's sequences; empty where it has none. The default colour comes first. */
    struct text colours[LAYER_COUNT][1 + COLOUR_COUNT], attributes[COUNT_OF(attributes)];
    struct text plain, erase_line;
    const char *move, *move_right;
    struct shifter of_lines, of_cells;
    unsigned flags_without_colour; /* that it cannot show together with a colour */
    bool corner_scrolls;           /* when the very last cell is written */

    int width, height; /* no width if what is shown is unknown */
    look *shown, *wanted;
    uint8_t *costs;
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
    painter->of_lines = (struct shifter){terminfo_string("dl"), terminfo_string("il")};
    painter->of_cells = (struct shifter){terminfo_string("dch"), terminfo_string("ich")};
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
    free(painter->shown);
    free(painter->wanted);
    free(painter->costs);
    free(painter);
}

void painter_forget(struct painter *painter)
{
    painter->width = 0;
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

static const look shows_character = (look)1 << 63;

static look look_of(const struct cell *cell)
{
    look background = (look)(cell->style.background - DEFAULT_COLOUR);
    if (shows_only_background(cell))
        return background;
    return shows_character | (look)cell->character << 32 | (look)cell->style.flags << 20 |
           (look)(cell->style.foreground - DEFAULT_COLOUR) << 10 | background;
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
    const struct cell *line = grid_at(grid, 0, y), blank = {' ', PLAIN_STYLE};
    const look *wanted = painter->wanted + (ptrdiff_t)y * grid->width;
    const look *shown = painter->shown + (ptrdiff_t)y * grid->width;
    int end = grid->width, changes = 0;
    while (painter->erase_line.size && end > 0 && !wanted[end - 1])
        end--;
    bool is_erased = false;
    for (int x = 0; x < grid->width; x++) {
        if (wanted[x] == shown[x] || line[x].character == 0)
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

/* A shift takes some 30 bytes, and its gain is only a guess. */
enum { LEAST_GAIN = 60 };

/* Fills in `wanted` and `costs` for a line, and gives the cost of the cells that change. */
static int weigh_line(struct painter *painter, const struct grid *grid, int y)
{
    enum { COLOUR_COST = 10 };
    struct style before = PLAIN_STYLE;
    int sum = 0;
    for (ptrdiff_t at = (ptrdiff_t)y * grid->width; at < (ptrdiff_t)(y + 1) * grid->width; at++) {
        const struct cell *cell = &grid->cells[at];
        int foreground = shows_only_background(cell) ? before.foreground : cell->style.foreground;
        int colours =
            (foreground != before.foreground) + (cell->style.background != before.background);
        painter->costs[at] = (uint8_t)((cell->character < 0x80 ? 1 : 3) + colours * COLOUR_COST);
        painter->wanted[at] = look_of(cell);
        sum += painter->wanted[at] != painter->shown[at] ? painter->costs[at] : 0;
        before = (struct style){foreground, cell->style.background, 0};
    }
    return sum;
}

/* Of the cells of line `y`, or of the lines if that is NOWHERE. */
static struct sequence sequence_of(const struct painter *painter, int y)
{
    ptrdiff_t first = (ptrdiff_t)MAX(y, 0) * painter->width;
    return (struct sequence){
        painter->wanted + first, painter->shown + first, painter->costs + first,
        y == NOWHERE ? painter->height : painter->width, y == NOWHERE ? painter->width : 1};
}

static void send_shift(struct painter *painter, int y, struct shift shift)
{
    const struct shifter *shifter = y == NOWHERE ? &painter->of_lines : &painter->of_cells;
    const char *const sequences[] = {shifter->delete, shifter->insert};
    const int places[] = {shift_deletes_at(shift), shift_inserts_at(shift)};
    if (shift.gain < LEAST_GAIN || !*shifter->delete || !*shifter->insert)
        return;
    set_style(painter, PLAIN_STYLE); /* some terminals colour the blanks */
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        move_to(painter, y == NOWHERE ? 0 : places[i], y == NOWHERE ? places[i] : y);
        add(painter, unpadded(tiparm(sequences[i], abs(shift.by))));
    }
    struct sequence items = sequence_of(painter, y);
    shift_apply(&items, shift);
}

/* A shift might cut it in two. */
static bool shows_wide_character(const struct sequence *line)
{
    for (int x = 0; x < line->count; x++)
        if (line->shown[x] >> 32 == shows_character >> 32)
            return true;
    return false;
}

/* Scrolls the lines that have moved. Gives how far the costliest line has moved sideways, or 0: a
 * pan moves all rows alike. */
static int find_moves(struct painter *painter, const struct grid *grid)
{
    int sum = 0, most = 0, costliest = 0;
    for (int y = 0; y < grid->height; y++) {
        int cost = weigh_line(painter, grid, y);
        sum += cost;
        costliest = cost > most ? y : costliest;
        most = MAX(cost, most);
    }
    if (sum < LEAST_GAIN)
        return 0;
    /* A smaller gain is chance, and not worth the flicker. */
    struct sequence lines = sequence_of(painter, NOWHERE), cells = sequence_of(painter, costliest);
    struct shift scroll = shift_find(&lines), pan = shift_find(&cells);
    bool is_pan = pan.gain > most / 4;
    if (scroll.gain <= sum / 4 || (is_pan && (double)pan.gain / most > (double)scroll.gain / sum))
        return is_pan ? pan.by : 0;
    send_shift(painter, NOWHERE, scroll);
    return 0;
}

static void start_afresh(struct painter *painter, const struct grid *grid)
{
    size_t count = (size_t)grid->width * (size_t)grid->height;
    painter->width = grid->width;
    painter->height = grid->height;
    painter->wanted = xrealloc(painter->wanted, count, sizeof(look));
    painter->costs = xrealloc(painter->costs, count, sizeof *painter->costs);
    free(painter->shown);
    painter->shown = xcalloc(count, sizeof(look));
    add(painter, painter->plain);
    add(painter, unpadded(terminfo_string("clear")));
    painter->style = PLAIN_STYLE;
}

int painter_paint(struct painter *painter, const struct grid *grid, struct buffer *out)
{
    painter->out = out;
    painter->style_end = SIZE_MAX;
    if (painter->width != grid->width || painter->height != grid->height)
        start_afresh(painter, grid);
    size_t start = out->size;
    painter->y = NOWHERE; /* so that a stray byte from elsewhere shifts nothing */
    int changes = 0, pan = find_moves(painter, grid);
    for (int y = 0; y < grid->height; y++) {
        struct sequence line = sequence_of(painter, y);
        if (pan && !shows_wide_character(&line))
            send_shift(painter, y, shift_by(&line, pan));
        changes += paint_line(painter, grid, y);
    }
    look *spare = painter->shown;
    painter->shown = painter->wanted;
    painter->wanted = spare;
    if (out->size > start) {
        set_style(painter, PLAIN_STYLE);
        move_to(painter, 0, 0);
    }
    return changes;
}
