/* The screen of /dev/tty, whose modes ncurses sets. */
#ifndef LAYUP_TUI_TERM_TERMINAL_H
#define LAYUP_TUI_TERM_TERMINAL_H
#include "layup/render/grid.h"

struct terminal;

/* Catch the signals first, or ncurses takes them. */
struct terminal *terminal_open(const char *type, struct error *err);
void terminal_close(struct terminal *terminal); /* accepts NULL */

/* Gives the terminal back as it was found. For a crash: safe in a signal handler. */
void terminal_rescue(void);

/* Hand it to the shell for a while, and take it again. The second also repairs the screen. */
void terminal_leave(struct terminal *terminal);
void terminal_resume(struct terminal *terminal);

/* Off at first. While it is on, the terminal cannot select text. */
void terminal_set_mouse(struct terminal *terminal, bool is_on);
bool terminal_has_mouse(const struct terminal *terminal);

/* Offers the text to the clipboard, by OSC 52; a terminal may ignore that without a word. False if
 * it could not be sent. */
bool terminal_copy(struct terminal *terminal, const char *text);

/* The terminal answers once it has shown all that was sent before; see keyboard_answers(). */
void terminal_ask_status(struct terminal *terminal);

int terminal_descriptor(const struct terminal *terminal);
void terminal_measure(struct terminal *terminal, int *width, int *height);

/* Sends only what differs from the last picture, and gives the count of those cells. */
int terminal_show(struct terminal *terminal, const struct grid *grid);
void terminal_redraw(struct terminal *terminal); /* the next frame repaints every cell */
#endif
