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
/* Holds back what the terminal answers, as a link does that has yet to deliver the question; or
 * sends that on. */
void pty_hold_answers(struct pty *pty, bool is_holding);
void pty_expect_question(struct pty *pty); /* waits until an answer is held */
void pty_resize(struct pty *pty, int width, int height);

/* Places count from 0. Like a terminal, these send nothing until the program asks for the mouse, so
 * they wait for that. */
void pty_click(struct pty *pty, int x, int y);
void pty_drag(struct pty *pty, int from_x, int from_y, int to_x, int to_y);
void pty_wheel(struct pty *pty, int x, int y, int turns); /* up is positive */
void pty_expect_mouse(struct pty *pty, bool is_on);

void pty_expect_paste_mode(struct pty *pty); /* which shows that the viewer has started */
void pty_paste(struct pty *pty, const char *text);

/* Waits for the next text that is copied by OSC 52. It lasts until the next call. */
const char *pty_copied(struct pty *pty);

/* The place where a text first stands on the screen, once it does. */
void pty_locate(struct pty *pty, const char *text, int *x, int *y);

/* Each gives the screen, a line of UTF-8 for each line, which lasts until the next call. */
const char *pty_expect(struct pty *pty, const char *text);
const char *pty_expect_no(struct pty *pty, const char *text);

/* The screen as it is, with a checksum of each line's colours and attributes before the line. */
const char *pty_styled_screen(struct pty *pty);
bool pty_await_output(struct pty *pty, int milliseconds); /* false if none came */

/* Waits until the program sends the byte once more, and gives the screen; NULL if it ends first. */
const char *pty_await_byte(struct pty *pty, char byte);
struct text pty_output(const struct pty *pty); /* every byte that was taken so far */

int pty_count_backgrounds(struct pty *pty); /* distinct ones, other than the terminal's own */

/* Waits until a cell has the background, one of the 256. */
void pty_expect_background(struct pty *pty, int colour);

/* Takes what has been sent so far, without waiting, and gives the count of bytes since the start.
 */
size_t pty_catch_up(struct pty *pty);

/* Main screen, cursor shown, mouse and paste modes off, line editing and echo. */
bool pty_is_restored(struct pty *pty);

/* Waits for the end, and gives the exit status or 128 + a signal. */
int pty_wait(struct pty *pty);
int pty_hang_up(struct pty *pty); /* likewise, after closing the terminal */
void pty_free(struct pty *pty);

/* Types q, checks for success and a restored terminal, and frees the pty. */
void pty_quit(struct pty *pty);
#endif
