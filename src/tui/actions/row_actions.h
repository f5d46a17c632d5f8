/* Opening, sorting and fitting the rows. Each may start a task. */
#ifndef LAYUP_TUI_ACTIONS_ROW_ACTIONS_H
#define LAYUP_TUI_ACTIONS_ROW_ACTIONS_H
#include "tui/app/view_options.h"

void app_open_row(struct app *app); /* or closes it; a fitted line leads to its row */

/* Sorts by the time in a state, most first. The same state again reverses the order. A third time,
 * or NO_ID, restores the natural order. */
void app_sort_rows(struct app *app, uint32_t state);

void fit_toggle(struct app *app);
void fit_if_crowded(struct app *app); /* for the first screen */
/* These end a fit or a fold that hides the row. */
void thread_reveal(struct app *app, uint32_t thread, int32_t cpu);
void fit_reveal(struct app *app, const struct hit *hit);
void fit_update(struct app *app); /* follows changes of the window and the screen's size */
#endif
