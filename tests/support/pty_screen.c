#include "pty_screen.h"

#include "layup/base/file.h"

#include <errno.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vterm.h>

enum { GIVE_UP_MS = 60000 };

struct pty {
    int fd;
    pid_t process;
    VTerm *terminal;
    VTermScreen *screen;
    bool is_on_alternate_screen, hides_cursor, has_mouse;
    struct buffer text;
    struct buffer output; /* every byte that the program sent */
    size_t copied_until;  /* within it */
    size_t awaited_until; /* likewise */
    size_t shown;         /* likewise */
    struct buffer copied;
    bool holds_answers;
    struct buffer held;
};

static int note_property(VTermProp property, VTermValue *value, void *context)
{
    struct pty *pty = context;
    if (property == VTERM_PROP_ALTSCREEN)
        pty->is_on_alternate_screen = value->boolean;
    if (property == VTERM_PROP_CURSORVISIBLE)
        pty->hides_cursor = !value->boolean;
    if (property == VTERM_PROP_MOUSE)
        pty->has_mouse = value->number != VTERM_PROP_MOUSE_NONE;
    return 1;
}

static _Noreturn void run_command(const char *folder, const char *command)
{
    static const char *const unwanted[] = {"NO_COLOR", "LINES", "COLUMNS", "LC_ALL", "LC_CTYPE"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        unsetenv(unwanted[i]);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    setenv("LAYUP", LAYUP_PROGRAM, 1);
    setenv("TERM", "xterm-256color", 1);
    setenv("LANG", "C.UTF-8", 1);
    if (chdir(folder) == 0)
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

static void send_to_program(const char *bytes, size_t size, void *context)
{
    struct pty *pty = context;
    if (pty->holds_answers)
        buffer_add(&pty->held, bytes, size);
    else
        require(write_fully(pty->fd, bytes, size));
}

struct pty *pty_start(int width, int height, const char *format, ...)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = note_property};
    char command[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);

    const char *folder = scratch_path(".");
    struct pty *pty = xcalloc(1, sizeof *pty);
    require(pty);
    struct winsize size = {.ws_row = (unsigned short)height, .ws_col = (unsigned short)width};
    pty->process = forkpty(&pty->fd, NULL, NULL, &size);
    require(pty->process >= 0);
    if (pty->process == 0)
        run_command(folder, command);

    pty->terminal = vterm_new(height, width);
    vterm_set_utf8(pty->terminal, 1);
    vterm_output_set_callback(pty->terminal, send_to_program, pty);
    pty->screen = vterm_obtain_screen(pty->terminal);
    vterm_screen_set_callbacks(pty->screen, &callbacks, pty);
    vterm_screen_enable_altscreen(pty->screen, 1);
    vterm_screen_reset(pty->screen, 1);
    return pty;
}

pid_t pty_process(const struct pty *pty)
{
    return pty->process;
}

void pty_type(struct pty *pty, const char *bytes)
{
    require(write_fully(pty->fd, bytes, strlen(bytes)));
}

void pty_resize(struct pty *pty, int width, int height)
{
    struct winsize size = {.ws_row = (unsigned short)height, .ws_col = (unsigned short)width};
    vterm_set_size(pty->terminal, height, width);
    require(ioctl(pty->fd, TIOCSWINSZ, &size) == 0);
}

static const char *screen_text(struct pty *pty)
{
    int width, height;
    vterm_get_size(pty->terminal, &height, &width);
    buffer_clear(&pty->text);
    for (VTermPos at = {0}; at.row < height; at.row++) {
        for (at.col = 0; at.col < width; at.col++) {
            VTermScreenCell cell;
            vterm_screen_get_cell(pty->screen, at, &cell);
            if (cell.chars[0] != UINT32_MAX)
                buffer_add_character(&pty->text, cell.chars[0] ? cell.chars[0] : ' ');
        }
        buffer_add_byte(&pty->text, '\n');
    }
    return buffer_string(&pty->text);
}

/* False once the program has closed the terminal. */
static bool take_output(struct pty *pty, const char *awaited)
{
    if (poll(&(struct pollfd){pty->fd, POLLIN, 0}, 1, GIVE_UP_MS) != 1) {
        kill(pty->process, SIGKILL);
        fputs(screen_text(pty), stderr);
        test_stop(__FILE__, __LINE__, "gave up waiting on '%s'", awaited);
    }
    char bytes[1 << 14];
    ssize_t size = read(pty->fd, bytes, sizeof bytes);
    if (size <= 0)
        return size < 0 && errno == EINTR;
    buffer_add(&pty->output, bytes, (size_t)size);
    /* libvterm garbles a character that comes in two pieces, so the rest of one is awaited. */
    size_t end = pty->output.size;
    while (end > pty->shown && (pty->output.data[end - 1] & 0xc0) == 0x80)
        end--;
    unsigned char first = end > pty->shown ? (unsigned char)pty->output.data[--end] : 0;
    size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 0;
    if (end + length <= pty->output.size)
        end = pty->output.size;
    vterm_input_write(pty->terminal, pty->output.data + pty->shown, end - pty->shown);
    pty->shown = end;
    return true;
}

bool pty_await_output(struct pty *pty, int milliseconds)
{
    return poll(&(struct pollfd){pty->fd, POLLIN, 0}, 1, milliseconds) == 1 &&
           take_output(pty, "output");
}

size_t pty_catch_up(struct pty *pty)
{
    while (pty_await_output(pty, 0))
        continue;
    return pty->output.size;
}

static uint64_t hash_colour(struct pty *pty, VTermColor colour, uint64_t seed)
{
    vterm_screen_convert_color_to_rgb(pty->screen, &colour);
    return hash_number((uint64_t)(colour.rgb.red << 16 | colour.rgb.green << 8 | colour.rgb.blue),
                       seed);
}

/* ncurses may erase with any foreground, so that of a plain blank does not count. */
static uint64_t hash_line_style(struct pty *pty, int row, int width)
{
    uint64_t hash = 0;
    for (VTermPos at = {row, 0}; at.col < width; at.col++) {
        VTermScreenCell cell;
        vterm_screen_get_cell(pty->screen, at, &cell);
        hash = hash_colour(pty, cell.attrs.reverse ? cell.fg : cell.bg, hash);
        if (cell.chars[0] && cell.chars[0] != ' ')
            hash = hash_colour(pty, cell.attrs.reverse ? cell.bg : cell.fg,
                               hash + cell.attrs.bold + 2 * cell.attrs.underline);
    }
    return hash;
}

const char *pty_styled_screen(struct pty *pty)
{
    int width, height;
    vterm_get_size(pty->terminal, &height, &width);
    struct buffer styled = {0};
    struct text rest = text_of(screen_text(pty));
    for (int row = 0; row < height; row++) {
        struct text line = text_split(&rest, '\n');
        while (text_ends(line, " "))
            line.size--;
        buffer_printf(&styled, "%04x|%.*s\n", (unsigned)hash_line_style(pty, row, width) & 0xffff,
                      TEXT_ARGS(line));
    }
    buffer_free(&pty->text);
    pty->text = styled;
    return buffer_string(&pty->text);
}

static void take_more(struct pty *pty, const char *awaited)
{
    if (take_output(pty, awaited))
        return;
    fputs(screen_text(pty), stderr);
    test_stop(__FILE__, __LINE__, "the program ended while waiting on '%s'", awaited);
}

void pty_hold_answers(struct pty *pty, bool is_holding)
{
    pty->holds_answers = is_holding;
    pty_type(pty, buffer_string(&pty->held));
    buffer_clear(&pty->held);
}

void pty_expect_question(struct pty *pty)
{
    while (pty->held.size == 0)
        take_more(pty, "a question to the terminal");
}

static const char *wait_for(struct pty *pty, const char *text, bool is_wanted)
{
    while ((strstr(screen_text(pty), text) != NULL) != is_wanted)
        take_more(pty, text);
    return buffer_string(&pty->text);
}

const char *pty_expect(struct pty *pty, const char *text)
{
    return wait_for(pty, text, true);
}

const char *pty_expect_no(struct pty *pty, const char *text)
{
    return wait_for(pty, text, false);
}

void pty_locate(struct pty *pty, const char *text, int *x, int *y)
{
    const char *screen = pty_expect(pty, text);
    struct text before = {screen, (size_t)(strstr(screen, text) - screen)};
    for (*x = *y = 0; before.size;) {
        if (text_next_character(&before) == '\n') {
            *x = 0;
            ++*y;
            continue;
        }
        VTermScreenCell cell;
        vterm_screen_get_cell(pty->screen, (VTermPos){*y, *x}, &cell);
        *x += cell.width;
    }
}

void pty_expect_mouse(struct pty *pty, bool is_on)
{
    while (pty->has_mouse != is_on)
        take_more(pty, "the mouse mode");
}

static void press_at(struct pty *pty, int button, int x, int y)
{
    pty_expect_mouse(pty, true);
    vterm_mouse_move(pty->terminal, y, x, VTERM_MOD_NONE);
    vterm_mouse_button(pty->terminal, button, true, VTERM_MOD_NONE);
}

void pty_drag(struct pty *pty, int from_x, int from_y, int to_x, int to_y)
{
    press_at(pty, 1, from_x, from_y);
    vterm_mouse_move(pty->terminal, (from_y + to_y) / 2, (from_x + to_x) / 2, VTERM_MOD_NONE);
    vterm_mouse_move(pty->terminal, to_y, to_x, VTERM_MOD_NONE);
    vterm_mouse_button(pty->terminal, 1, false, VTERM_MOD_NONE);
}

void pty_click(struct pty *pty, int x, int y)
{
    pty_drag(pty, x, y, x, y);
}

void pty_wheel(struct pty *pty, int x, int y, int turns)
{
    for (int i = 0; i < abs(turns); i++)
        press_at(pty, turns > 0 ? 4 : 5, x, y);
}

static bool brackets_paste(const struct pty *pty)
{
    static const char mode[] = "\033[?2004";
    bool is_on = false;
    for (const char *at = buffer_string(&pty->output); (at = strstr(at, mode)) != NULL; at++)
        is_on = at[strlen(mode)] == 'h';
    return is_on;
}

void pty_expect_paste_mode(struct pty *pty)
{
    while (!brackets_paste(pty))
        take_more(pty, "the paste mode");
}

void pty_paste(struct pty *pty, const char *text)
{
    pty_expect_paste_mode(pty);
    vterm_keyboard_start_paste(pty->terminal);
    pty_type(pty, text);
    vterm_keyboard_end_paste(pty->terminal);
}

static void decode_base64(const char *digits, struct buffer *bytes)
{
    static const char all[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, count = 0;
    for (size_t i = 0, size = strspn(digits, all); i < size; i++) {
        bits = (bits << 6 & 0xffff) + (unsigned)(strchr(all, digits[i]) - all);
        count += 6;
        if (count >= 8) {
            count -= 8;
            buffer_add_byte(bytes, (char)(bits >> count));
        }
    }
}

const char *pty_copied(struct pty *pty)
{
    static const char opening[] = "\033]52;c;";
    for (;; take_more(pty, "something to be copied")) {
        const char *output = buffer_string(&pty->output);
        const char *begin = strstr(output + pty->copied_until, opening);
        const char *end = begin ? strchr(begin, '\a') : NULL;
        if (end) {
            pty->copied_until = (size_t)(end - output);
            buffer_clear(&pty->copied);
            decode_base64(begin + strlen(opening), &pty->copied);
            return buffer_string(&pty->copied);
        }
    }
}

const char *pty_await_byte(struct pty *pty, char byte)
{
    do {
        while (pty->awaited_until < pty->output.size)
            if (pty->output.data[pty->awaited_until++] == byte)
                return screen_text(pty);
    } while (take_output(pty, "a byte"));
    return NULL;
}

struct text pty_output(const struct pty *pty)
{
    return buffer_text(&pty->output);
}

static int note_backgrounds(struct pty *pty, bool is_seen[256])
{
    int width, height, count = 0;
    vterm_get_size(pty->terminal, &height, &width);
    for (VTermPos at = {0}; at.row < height; at.row++) {
        for (at.col = 0; at.col < width; at.col++) {
            VTermScreenCell cell;
            vterm_screen_get_cell(pty->screen, at, &cell);
            if (VTERM_COLOR_IS_INDEXED(&cell.bg) && !is_seen[cell.bg.indexed.idx]) {
                is_seen[cell.bg.indexed.idx] = true;
                count++;
            }
        }
    }
    return count;
}

int pty_count_backgrounds(struct pty *pty)
{
    return note_backgrounds(pty, (bool[256]){false});
}

void pty_expect_background(struct pty *pty, int colour)
{
    bool is_seen[256] = {false};
    for (note_backgrounds(pty, is_seen); !is_seen[colour]; note_backgrounds(pty, is_seen))
        take_more(pty, "a background colour");
}

bool pty_is_restored(struct pty *pty)
{
    pty_catch_up(pty);
    struct termios settings;
    require(tcgetattr(pty->fd, &settings) == 0);
    return !pty->is_on_alternate_screen && !pty->hides_cursor && !pty->has_mouse &&
           !brackets_paste(pty) && (settings.c_lflag & ICANON) && (settings.c_lflag & ECHO);
}

static int reap(const struct pty *pty)
{
    int status;
    require(waitpid(pty->process, &status, 0) == pty->process);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int pty_wait(struct pty *pty)
{
    while (take_output(pty, "the end of the program"))
        continue;
    int status = reap(pty);
    pty_catch_up(pty); /* the last bytes can be overtaken by the news of the closing */
    return status;
}

int pty_hang_up(struct pty *pty)
{
    close(pty->fd);
    pty->fd = -1;
    return reap(pty);
}

void pty_free(struct pty *pty)
{
    if (pty->fd >= 0)
        close(pty->fd);
    vterm_free(pty->terminal);
    buffer_free(&pty->text);
    buffer_free(&pty->output);
    buffer_free(&pty->copied);
    buffer_free(&pty->held);
    free(pty);
}

void pty_quit(struct pty *pty)
{
    pty_type(pty, "q");
    assert_int_equal(pty_wait(pty), 0);
    assert_true(pty_is_restored(pty));
    pty_free(pty);
}
