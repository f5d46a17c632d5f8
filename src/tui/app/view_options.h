/* Changes to what is shown, and how. Each replaces the view model, and reports the change. */
#ifndef LAYUP_TUI_APP_VIEW_OPTIONS_H
#define LAYUP_TUI_APP_VIEW_OPTIONS_H
#include "app.h"

void app_rearrange(struct app *app, const struct view_options *options); /* reports nothing */

void app_hide_state(struct app *app, uint32_t state);
void app_show_state(struct app *app, uint32_t state); /* one that is hidden */
void app_isolate_state(struct app *app, uint32_t state);
void app_show_all_states(struct app *app);

#endif
