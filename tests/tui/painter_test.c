/* What the painter sends, read back by a terminal emulator. */
#include "support/testing.h"
#include "tui/term/painter.h"

#include <curses.h>
#include <locale.h>
#include <vterm.h>

/* Last: it makes macros of ordinary words. */
#include <term.h>

enum { WIDTH = 14, HEIGHT = 4, BIG_WIDTH = 60, BIG_HEIGHT = 16 };

static int pick(uint64_t *seed, int count)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)(*seed >> 33) % count;
}

static struct painter *painter_for(const char *type)
{
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    assert_int_equal(setupterm(type, 1, &(int){0}), OK);
    return painter_new();
}

static void scribble(struct grid *grid, uint64_t *seed, int colours)
{
    static const char *const texts[] = {" ", "              ", "a", "a b", "▃▃", "漢字"};
    struct style style = {pick(seed, 3) * (colours / 2) - 1, pick(seed, 3) * (colours / 2) - 1,
                          pick(seed, 2) ? 0 : (unsigned)pick(seed, 16)};
    struct pen pen = {grid, pick(seed, grid->width), pick(seed, grid->height), grid->width, style};
    pen_text(&pen, texts[pick(seed, COUNT_OF(texts))]);
}

static int index_of(VTermColor colour)
{
    return colour.type & VTERM_COLOR_DEFAULT_MASK ? DEFAULT_COLOUR : colour.indexed.idx;
}

static void check_cell(const VTermScreen *screen, const struct grid *grid, int x, int y)
{
    const struct cell *cell = grid_at(grid, x, y);
    if (cell->character == 0)
        return;
    VTermScreenCell seen;
    vterm_screen_get_cell(screen, (VTermPos){y, x}, &seen);
    assert_int_equal(seen.chars[0] ? seen.chars[0] : ' ', cell->character);
    assert_int_equal(index_of(seen.bg), cell->style.background);
    assert_int_equal(seen.attrs.reverse, !!(cell->style.flags & STYLE_REVERSE));
    assert_int_equal(seen.attrs.underline, !!(cell->style.flags & STYLE_UNDERLINE));
    if (cell->character != ' ' || seen.attrs.reverse || seen.attrs.underline) {
        assert_int_equal(index_of(seen.fg), cell->style.foreground);
        assert_int_equal(seen.attrs.bold, !!(cell->style.flags & STYLE_BOLD));
    }
}

static void check_random_pictures(const char *type, int colours)
{
    struct painter *painter = painter_for(type);
    VTerm *terminal = vterm_new(HEIGHT, WIDTH);
    vterm_set_utf8(terminal, 1);
    VTermScreen *screen = vterm_obtain_screen(terminal);
    vterm_screen_reset(screen, 1);
    struct grid grid = {0};
    struct buffer out = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        if (round % 10 == 0)
            grid_reset(&grid, WIDTH, HEIGHT, true);
        if (round % 97 == 0)
            painter_forget(painter);
        for (int i = pick(&seed, 8); i > 0; i--)
            scribble(&grid, &seed, colours);
        buffer_clear(&out);
        painter_paint(painter, &grid, &out);
        vterm_input_write(terminal, out.data, out.size);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            check_cell(screen, &grid, i % WIDTH, i / WIDTH);
    }
    buffer_free(&out);
    grid_free(&grid);
    vterm_free(terminal);
    painter_free(painter);
    del_curterm(cur_term);
}

static void the_screen_shows_each_picture(void **state)
{
    (void)state;
    check_random_pictures("xterm-256color", 256);
    check_random_pictures("screen", 8);
    check_random_pictures("vt100", 0);
}

/* Part of an endless noisy picture, seen from (left, top), between labels and a pane that stay. */
static void draw_view(struct grid *grid, int left, int top, int margin)
{
    grid_reset(grid, BIG_WIDTH, BIG_HEIGHT, true);
    for (int i = 0; i < BIG_WIDTH * BIG_HEIGHT; i++) {
        int x = i % BIG_WIDTH, y = i / BIG_WIDTH;
        bool moves =
            x >= margin && x < BIG_WIDTH - margin && y >= margin && y < BIG_HEIGHT - margin;
        uint64_t seed = moves
                            ? hash_number((uint64_t)x + (uint64_t)left, (uint64_t)y + (uint64_t)top)
                            : (uint64_t)i;
        struct style style = {pick(&seed, 8) - 1, pick(&seed, 8) - 1, 0};
        grid_put(grid, x, y, pick(&seed, 4) ? 0x2583 : ' ', style);
    }
}

/* Gives the share of a whole picture's bytes that a move takes on average, in percent. */
static size_t check_moving_pictures(const char *type, int scribbles)
{
    enum { ROUNDS = 400 };
    struct painter *painter = painter_for(type);
    VTerm *terminal = vterm_new(BIG_HEIGHT, BIG_WIDTH);
    vterm_set_utf8(terminal, 1);
    VTermScreen *screen = vterm_obtain_screen(terminal);
    vterm_screen_reset(screen, 1);
    struct grid grid = {0};
    struct buffer out = {0};
    uint64_t seed = 1;
    size_t whole = 1, sum = 0;
    for (int round = 0, left = 0, top = 0; round < ROUNDS; round++) {
        if (pick(&seed, 2))
            left += pick(&seed, 21) - 10;
        else
            top += pick(&seed, 7) - 3;
        draw_view(&grid, left, top, round / 100);
        for (int i = pick(&seed, scribbles + 1); i > 0; i--)
            scribble(&grid, &seed, 8);
        buffer_clear(&out);
        painter_paint(painter, &grid, &out);
        whole = round ? whole : out.size;
        sum += out.size;
        vterm_input_write(terminal, out.data, out.size);
        for (int i = 0; i < BIG_WIDTH * BIG_HEIGHT; i++)
            check_cell(screen, &grid, i % BIG_WIDTH, i / BIG_WIDTH);
    }
    buffer_free(&out);
    grid_free(&grid);
    vterm_free(terminal);
    painter_free(painter);
    del_curterm(cur_term);
    return 100 * sum / ROUNDS / MAX(whole, 1);
}

static void what_has_only_moved_is_not_sent_again(void **state)
{
    (void)state;
    assert_in_range(check_moving_pictures("xterm-256color", 0), 1, 25);
    assert_in_range(check_moving_pictures("xterm-256color", 20), 1, 60);
    assert_in_range(check_moving_pictures("screen", 20), 1, 60);
}

static void only_what_shows_is_sent(void **state)
{
    (void)state;
    struct painter *painter = painter_for("xterm-256color");
    struct grid grid = {0};
    struct buffer out = {0};
    grid_reset(&grid, WIDTH, HEIGHT, true);
    painter_paint(painter, &grid, &out);
    buffer_clear(&out);
    grid_put(&grid, 0, 1, 'a', (struct style){20, 30, 0});
    grid_put(&grid, 1, 1, ' ', (struct style){21, 30, 0});
    grid_put(&grid, 2, 1, 'b', (struct style){20, 31, 0});
    assert_int_equal(painter_paint(painter, &grid, &out), 3);
    assert_string_equal(buffer_string(&out),
                        "\033[2;1H\033[38;5;20;48;5;30ma \033[48;5;31mb\033[39;49m\033[1;1H");
    buffer_clear(&out);
    grid_put(&grid, 1, 1, ' ', (struct style){22, 30, STYLE_BOLD});
    assert_int_equal(painter_paint(painter, &grid, &out), 0);
    assert_int_equal(out.size, 0);
    buffer_free(&out);
    grid_free(&grid);
    painter_free(painter);
    del_curterm(cur_term);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_screen_shows_each_picture),
        cmocka_unit_test(what_has_only_moved_is_not_sent_again),
        cmocka_unit_test(only_what_shows_is_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
