#include "pty_screen.h"

#include "layup/base/file.h"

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
    bool is_on_alternate_screen, hides_cursor;
    struct buffer text;
};

static int note_property(VTermProp property, VTermValue *value, void *context)
{
    struct pty *pty = context;
    if (property == VTERM_PROP_ALTSCREEN)
        pty->is_on_alternate_screen = value->boolean;
    if (property == VTERM_PROP_CURSORVISIBLE)
        pty->hides_cursor = !value->boolean;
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

struct pty *pty_start(int width, int height, const char *format, ...)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = note_property};
    char command[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);

    const char *folder = scratch_path(".");
    struct pty *pty = allocate(1, sizeof *pty);
    require(pty);
    struct winsize size = {.ws_row = (unsigned short)height, .ws_col = (unsigned short)width};
    pty->process = forkpty(&pty->fd, NULL, NULL, &size);
    require(pty->process >= 0);
    if (pty->process == 0)
        run_command(folder, command);

    pty->terminal = vterm_new(height, width);
    vterm_set_utf8(pty->terminal, 1);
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
    if (size > 0)
        vterm_input_write(pty->terminal, bytes, (size_t)size);
    return size > 0;
}

static const char *wait_for(struct pty *pty, const char *text, bool is_wanted)
{
    while ((strstr(screen_text(pty), text) != NULL) != is_wanted) {
        if (!take_output(pty, text)) {
            fputs(screen_text(pty), stderr);
            test_stop(__FILE__, __LINE__, "the program ended while waiting on '%s'", text);
        }
    }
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

int pty_count_backgrounds(struct pty *pty)
{
    int width, height, count = 0;
    bool is_seen[256] = {false};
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

bool pty_is_restored(struct pty *pty)
{
    struct termios settings;
    require(tcgetattr(pty->fd, &settings) == 0);
    return !pty->is_on_alternate_screen && !pty->hides_cursor && (settings.c_lflag & ICANON) &&
           (settings.c_lflag & ECHO);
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
    return reap(pty);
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
    free(pty);
}
