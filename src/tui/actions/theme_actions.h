/* The user's settings and themes, in the running viewer. */
#ifndef LAYUP_TUI_ACTIONS_THEME_ACTIONS_H
#define LAYUP_TUI_ACTIONS_THEME_ACTIONS_H
#include "tui/app/app.h"

/* Applies the mouse setting and the key bindings, once the terminal is open. Bad bindings are
 * reported in the status line, after the lines of `known_problems`. */
void app_apply_settings(struct app *app, const char *known_problems);
void theme_update(struct app *app); /* starts the task that applies a newly chosen theme */
#endif
