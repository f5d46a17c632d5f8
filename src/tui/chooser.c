#include "layup/tui/chooser.h"

#include "layup/base/array.h"
#include "tui/term/keyboard.h"
#include "tui/term/signals.h"
#include "tui/term/terminal.h"
#include "tui/term/terminfo.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

struct chooser {
    const struct offer *offers;
    size_t count;
    const struct offer **shown; /* those that the filter lets through */
    size_t shown_count, cursor, top;
    struct buffer filter;

    struct terminal *terminal;
    struct keyboard *keyboard;
    int width, height;
    const struct offer *chosen;
    bool is_done;
    int fatal_signal;
};

static struct style styled(unsigned flags)
{
    return (struct style){DEFAULT_COLOUR, DEFAULT_COLOUR, flags};
}

static void apply_filter(struct chooser *self)
{
    self->shown_count = self->cursor = self->top = 0;
    for (size_t i = 0; i < self->count; i++)
        if (strcasestr(self->offers[i].path, buffer_string(&self->filter)))
            self->shown[self->shown_count++] = &self->offers[i];
}

static void draw_offer(struct pen *pen, const struct offer *offer, bool is_first, bool is_at_cursor)
{
    enum { HEADING_WIDTH = 10, FORMAT_WIDTH = 12, BYTES_WIDTH = 10 };
    pen_field(pen, is_first ? offer->heading : "", HEADING_WIDTH, TO_LEFT);
    pen->style = styled(is_at_cursor ? STYLE_REVERSE : 0);
    pen_text(pen, is_at_cursor ? "> " : "  ");

    /* The end of a path says the most. */
    int space_left = MAX(pen_space_left(pen) - FORMAT_WIDTH - BYTES_WIDTH, pen_space_left(pen) / 2);
    struct text path = text_of(offer->path);
    if (text_columns(path) > space_left) {
        pen_text(pen, "…");
        for (space_left--; path.size && text_columns(path) > space_left;)
            text_next_character(&path);
    }
    pen_field(pen, path.data, space_left, TO_LEFT);
    pen_field(pen, offer->format, FORMAT_WIDTH, TO_RIGHT);
    pen_field(pen, offer->size, BYTES_WIDTH, TO_RIGHT);
}

static void draw(struct chooser *self, struct grid *grid)
{
    enum { WIDEST = 110 };
    struct rect screen = {0, 0, grid->width, grid->height};
    struct rect list = {1, 2, MIN(grid->width - 2, WIDEST), MAX(grid->height - 3, 1)};
    size_t page = (size_t)list.height;
    self->top = CLAMP(self->top, self->cursor >= page ? self->cursor - page + 1 : 0, self->cursor);
    for (size_t i = self->top; i < MIN(self->shown_count, self->top + page); i++) {
        struct pen pen = pen_in(grid, list, (int)(i - self->top), styled(STYLE_BOLD));
        bool is_first = i == self->top || self->shown[i]->heading != self->shown[i - 1]->heading;
        draw_offer(&pen, self->shown[i], is_first, i == self->cursor);
    }
    struct pen pen = pen_in(grid, list, 0, PLAIN_STYLE);
    if (self->shown_count == 0)
        pen_text(&pen, "No name has that in it.");

    pen = pen_in(grid, screen, 0, styled(STYLE_BOLD));
    pen_printf(&pen, " layup  Open a trace: %s", buffer_string(&self->filter));
    pen_glyph(&pen, ' ', styled(STYLE_REVERSE));
    pen = pen_in(grid, screen, grid->height - 1, styled(STYLE_DIM));
    pen_text(&pen, " Type to filter   Up/Down choose   Enter opens   Esc leaves");
}

static int64_t lines_moved(const struct chooser *self, const struct key *key)
{
    if (key_is(key, "Down") || key_is(key, "Ctrl-n") || key_is(key, "Tab"))
        return 1;
    if (key_is(key, "Up") || key_is(key, "Ctrl-p"))
        return -1;
    return (int64_t)(key_is(key, "PgDn") - key_is(key, "PgUp")) * MAX(self->height - 3, 1);
}

static void erase_character(struct buffer *text)
{
    while (text->size && (text->data[--text->size] & 0xc0) == 0x80)
        continue;
    if (text->data)
        text->data[text->size] = 0;
}

static void take_key(struct chooser *self, const struct key *key)
{
    if (key_is(key, "Esc") || key_is(key, "Ctrl-c") || key_is(key, "Ctrl-d")) {
        self->is_done = true;
    } else if (key_is(key, "Enter") && self->shown_count) {
        self->chosen = self->shown[self->cursor];
        self->is_done = true;
    } else if (key_is(key, "Backspace") || key_is(key, "Ctrl-h")) {
        erase_character(&self->filter);
        apply_filter(self);
    } else if (key->character && !is_control_character(key->character)) {
        buffer_add_character(&self->filter, key->character);
        apply_filter(self);
    } else {
        int64_t line = (int64_t)self->cursor + lines_moved(self, key);
        self->cursor = (size_t)CLAMP(line, 0, (int64_t)self->shown_count - 1);
    }
}

static void take_signal(struct chooser *self, int number)
{
    if (number == SIGTSTP) {
        terminal_leave(self->terminal);
        signals_stop_program();
    }
    if (number == SIGTSTP || number == SIGCONT || number == SIGWINCH) {
        terminal_resume(self->terminal);
        terminal_measure(self->terminal, &self->width, &self->height);
    } else {
        self->fatal_signal = number;
        self->is_done = true;
    }
}

static void take_events(struct chooser *self)
{
    struct pollfd sources[] = {{terminal_descriptor(self->terminal), POLLIN, 0},
                               {signals_descriptor(), POLLIN, 0}};
    poll(sources, COUNT_OF(sources), keyboard_timeout(self->keyboard));
    for (int number; (number = signals_next()) != 0;)
        take_signal(self, number);
    if (poll(sources, 1, 0) > 0 && !keyboard_read(self->keyboard, sources[0].fd))
        take_signal(self, SIGHUP);
    for (struct key key; !self->is_done && keyboard_next(self->keyboard, &key);) {
        if (key_is(&key, "Ctrl-z"))
            take_signal(self, SIGTSTP);
        else if (key_is(&key, "Ctrl-l"))
            terminal_redraw(self->terminal);
        else
            take_key(self, &key);
    }
}

static bool run_loop(struct chooser *self, bool has_unicode)
{
    struct grid grid = {0};
    apply_filter(self);
    terminal_measure(self->terminal, &self->width, &self->height);
    while (!self->is_done) {
        grid_reset(&grid, self->width, self->height, has_unicode);
        draw(self, &grid);
        terminal_show(self->terminal, &grid);
        take_events(self);
    }
    grid_free(&grid);
    return self->is_done;
}

bool chooser_run(const struct offer *offers, size_t count, bool has_unicode,
                 const struct offer **chosen, struct error *err)
{
    const char *type = terminfo_name();
    if (!type)
        return fail(err, "no terminal descriptions found; install ncurses-base");
    if (!signals_catch(terminal_rescue, err))
        return false;

    struct chooser self = {.offers = offers, .count = count, .keyboard = keyboard_new(type)};
    self.shown = xcalloc(count, sizeof(const struct offer *));
    if (self.keyboard)
        self.terminal = terminal_open(type, err);
    else
        fail(err, "cannot read keys from a terminal of type '%s': %s", type, strerror(errno));
    bool ok = self.terminal && run_loop(&self, has_unicode);

    terminal_close(self.terminal);
    signals_release();
    keyboard_free(self.keyboard);
    buffer_free(&self.filter);
    free(self.shown);
    if (self.fatal_signal)
        raise(self.fatal_signal);
    *chosen = self.chosen;
    return ok;
}
