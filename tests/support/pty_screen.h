/* Runs the built program on a pseudo-terminal, and reads its screen through libvterm. Waits are for
 * something to appear, never for a time; a helper that gives up fails the test and prints the
 * screen. */
#ifndef LAYUP_TESTS_PTY_SCREEN_H
#define LAYUP_TESTS_PTY_SCREEN_H
#include "testing.h"

#include <sys/types.h>

struct pty;

/* A shell command, in the scratch folder, with the program in $LAYUP, TERM=xterm-256color and a
 * UTF-8 locale. Begin it with `exec` for pty_process() to be the program. */
struct pty *pty_start(int width, int height, const char *format, ...) PRINTF_LIKE(3, 4);
pid_t pty_process(const struct pty *pty);

void pty_type(struct pty *pty, const char *bytes);
void pty_resize(struct pty *pty, int width, int height);

/* Each gives the screen, a line of UTF-8 for each line, which lasts until the next call. */
const char *pty_expect(struct pty *pty, const char *text);
const char *pty_expect_no(struct pty *pty, const char *text);

int pty_count_backgrounds(struct pty *pty); /* distinct ones, other than the terminal's own */
bool pty_is_restored(struct pty *pty);      /* main screen, cursor shown, line editing and echo */

/* Waits for the end, and gives the exit status or 128 + a signal. */
int pty_wait(struct pty *pty);
int pty_hang_up(struct pty *pty); /* likewise, after closing the terminal */
void pty_free(struct pty *pty);
#endif
