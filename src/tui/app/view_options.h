/* Changes to what is shown, and how. Each replaces the scene's stage, and says what it did. */
#ifndef LAYUP_TUI_APP_VIEW_OPTIONS_H
#define LAYUP_TUI_APP_VIEW_OPTIONS_H
#include "app.h"

void app_rearrange(struct app *app, const struct view_options *options); /* says only why not */

void app_hide_state(struct app *app, uint32_t state);
void app_show_state(struct app *app, uint32_t state); /* one that is hidden */
void app_isolate_state(struct app *app, uint32_t state);
void app_show_all_states(struct app *app);

/* Most time first; called again for the same state, reversed; and again, or for NO_ID,
 * in natural order. */
void app_sort_rows(struct app *app, uint32_t state);
#endif
