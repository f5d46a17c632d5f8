/* Saves the scene's layout under a name, and applies one. */
#ifndef LAYUP_TUI_APP_LAYOUTS_H
#define LAYUP_TUI_APP_LAYOUTS_H
#include "app.h"

void app_save_layout(struct app *app, const char *name); /* asks before it replaces one */
void app_apply_layout(struct app *app, const char *name);
completer complete_layout;
#endif
