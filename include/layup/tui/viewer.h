/* The interactive viewer. It takes over /dev/tty and the signals while it runs, and puts both back
 * on every way out. One at a time. */
#ifndef LAYUP_TUI_VIEWER_H
#define LAYUP_TUI_VIEWER_H
#include "layup/render/scene.h"

/* What the terminal that TERM names can show. Touches nothing. */
enum colour_depth viewer_colour_depth(void);

/* Returns when the user quits. A signal that ends the program does so, once the terminal is
 * restored. Fails with ERROR_DAMAGED if the store turns out to be. `notice` may be NULL. */
bool viewer_run(const struct scene *start, const char *notice, struct error *err);
#endif
