#include "terminal.h"

#include "layup/base/array.h"
#include "layup/base/file.h"
#include "painter.h"
#include "signals.h"
#include "terminfo.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <curses.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define MOUSE_ON \
    "\033[?1002h\033[?1006h" /* buttons and drags, in the form that has no size limit */
#define MOUSE_OFF "\033[?1006l\033[?1002l"

static const char modes_off[] = MOUSE_OFF PASTE_OFF;

struct terminal {
    FILE *tty;
    SCREEN *screen;
    struct painter *painter;
    bool has_mouse;
};

/* All that a signal handler needs, made ready beforehand. */
static struct {
    volatile sig_atomic_t is_armed;
    int fd;     /* that all others use */
    int own_fd; /* never closed, since a crash may come at any time */
    struct termios settings;
    char sequence[256];
} rescue;

static void prepare_rescue(void)
{
    static const char *const undoing[] = {"sgr0", "rmkx", "rmcup", "cnorm"};
    size_t size = (size_t)snprintf(rescue.sequence, sizeof rescue.sequence, "%s", modes_off);
    for (size_t i = 0; i < COUNT_OF(undoing) && size < sizeof rescue.sequence; i++) {
        const char *value = terminfo_string(undoing[i]);
        size += (size_t)snprintf(rescue.sequence + size, sizeof rescue.sequence - size, "%.*s",
                                 (int)strcspn(value, "$"), value); /* without any padding */
    }
}

void terminal_rescue(void)
{
    if (!rescue.is_armed)
        return;
    /* Other threads may still draw or set modes, so they are left with a silent pipe. */
    int silent[2];
    if (pipe(silent) == 0)
        dup2(silent[0], rescue.fd);
    write_fully(rescue.own_fd, rescue.sequence, strlen(rescue.sequence));
    tcsetattr(rescue.own_fd, TCSANOW, &rescue.settings);
}

static bool start_screen(struct terminal *terminal, const char *type, struct error *err)
{
    /* Not standard input, which may be the trace. */
    terminal->tty = fopen("/dev/tty", "r+e");
    if (!terminal->tty || tcgetattr(fileno(terminal->tty), &rescue.settings) != 0)
        return fail(err, "cannot open the terminal: %s; try layup show", strerror(errno));
    rescue.fd = fileno(terminal->tty);
    if (!rescue.own_fd)
        rescue.own_fd = fcntl(rescue.fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    terminal->screen = newterm(type, terminal->tty, terminal->tty);
    if (!terminal->screen || !*terminfo_string("cup"))
        return fail(
            err, "a terminal of type '%s' cannot run the viewer; set TERM or try layup show", type);
    prepare_rescue();
    rescue.is_armed = true;
    at_out_of_memory(terminal_rescue);

    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    curs_set(0);
    terminal->painter = painter_new();
    terminal_resume(terminal);
    return true;
}

struct terminal *terminal_open(const char *type, struct error *err)
{
    struct terminal *terminal = xcalloc(1, sizeof *terminal);
    if (start_screen(terminal, type, err))
        return terminal;
    terminal_close(terminal);
    return NULL;
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    if (terminal->screen) {
        terminal_leave(terminal);
        delscreen(terminal->screen);
    }
    if (terminal->tty)
        fclose(terminal->tty);
    painter_free(terminal->painter);
    free(terminal);
}

static bool send(const struct terminal *terminal, const char *bytes)
{
    return write_fully(terminal_descriptor(terminal), bytes, strlen(bytes));
}

void terminal_leave(struct terminal *terminal)
{
    if (rescue.is_armed)
        send(terminal, modes_off);
    if (!isendwin())
        endwin();
    /* Leaving the screen restores a saved cursor, which in some terminals hides it again. */
    const char *show_cursor = rescue.is_armed ? terminfo_string("cnorm") : "";
    write_fully(terminal_descriptor(terminal), show_cursor, strcspn(show_cursor, "$"));
    rescue.is_armed = false;
}

void terminal_resume(struct terminal *terminal)
{
    /* This stops a job in the background until it has the terminal, or is continued only to end,
     * as by `kill %1`. The terminal is then the shell's, and is left alone. */
    tcdrain(terminal_descriptor(terminal));
    if (signals_ending())
        return;
    rescue.is_armed = true;
    reset_prog_mode();
    clearok(curscr, TRUE);
    refresh();
    terminal_redraw(terminal);
    send(terminal, terminal->has_mouse ? PASTE_ON MOUSE_ON : PASTE_ON);
}

void terminal_set_mouse(struct terminal *terminal, bool is_on)
{
    terminal->has_mouse = is_on;
    send(terminal, is_on ? MOUSE_ON : MOUSE_OFF);
}

bool terminal_has_mouse(const struct terminal *terminal)
{
    return terminal->has_mouse;
}

static void add_base64(struct buffer *buffer, struct text bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; bytes.size; bytes = text_after(bytes, 3)) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < bytes.size ? (unsigned char)bytes.data[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add(buffer, i <= bytes.size ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
}

void terminal_redraw(struct terminal *terminal)
{
    painter_forget(terminal->painter);
}

/* GNU screen prints the rest of a string that is over 768 bytes long, but passes short DCS strings
 * on to its own terminal. */
static bool send_through_screen(const struct terminal *terminal, struct text sequence)
{
    enum { PIECE_SIZE = 200 };
    struct buffer pieces = {0};
    for (; sequence.size; sequence = text_after(sequence, PIECE_SIZE))
        buffer_printf(&pieces, "\033P%.*s\033\\", (int)MIN(sequence.size, PIECE_SIZE),
                      sequence.data);
    bool ok = send(terminal, buffer_string(&pieces));
    buffer_free(&pieces);
    return ok;
}

bool terminal_copy(struct terminal *terminal, const char *text)
{
    struct buffer sequence = {0};
    buffer_add_string(&sequence, "\033]52;c;");
    add_base64(&sequence, text_of(text));
    buffer_add_string(&sequence, "\a");
    /* Over ssh only TERM is known, and tmux may call itself screen too, so both forms are sent. */
    bool may_be_screen = !getenv("TMUX") && text_starts(text_of(getenv("TERM")), "screen");
    bool is_screen = !getenv("TMUX") && getenv("STY");
    bool ok = (is_screen || send(terminal, buffer_string(&sequence)));
    if (ok && (is_screen || may_be_screen))
        ok = send_through_screen(terminal, buffer_text(&sequence));
    terminal_redraw(terminal); /* a terminal that does not know the sequence may have printed it */
    buffer_free(&sequence);
    return ok;
}

/* Not for the cursor's position: that answer can be the very bytes of F3 with Shift. */
void terminal_ask_status(struct terminal *terminal)
{
    send(terminal, "\033[5n");
}

int terminal_descriptor(const struct terminal *terminal)
{
    return fileno(terminal->tty);
}

void terminal_measure(struct terminal *terminal, int *width, int *height)
{
    struct winsize size;
    if (ioctl(terminal_descriptor(terminal), TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row)
        resize_term(MIN(size.ws_row, GRID_SIDE_LIMIT), MIN(size.ws_col, GRID_SIDE_LIMIT));
    terminal_redraw(terminal);
    *width = COLS;
    *height = LINES;
}

int terminal_show(struct terminal *terminal, const struct grid *grid)
{
    struct buffer bytes = {0};
    int changes = painter_paint(terminal->painter, grid, &bytes);
    send(terminal, buffer_string(&bytes));
    buffer_free(&bytes);
    return changes;
}
