/* Keys that mean one thing on the rows and another in the pane. */
#ifndef LAYUP_TUI_PANE_ACTIONS_H
#define LAYUP_TUI_PANE_ACTIONS_H
#include "app.h"

/* Does "hide", "isolate", "sort" or "open" at the pane's cursor. False if the pane does not have
 * the focus. */
bool pane_takes(struct app *app, const char *what);
#endif
