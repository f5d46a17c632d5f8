/* Opening, sorting, pinning and fitting the rows. Each may start a task. */
#ifndef LAYUP_TUI_ACTIONS_ROW_ACTIONS_H
#define LAYUP_TUI_ACTIONS_ROW_ACTIONS_H
#include "tui/app/view_options.h"

bool require_row(struct app *app); /* says so where none is shown */

void app_open_row(struct app *app); /* or closes it; a fitted line leads to its row */

/* Sorts by a key of struct row_order, largest first. The same key again reverses the order. A third
 * time, or "", restores the natural order. */
void app_sort_rows(struct app *app, const char *key, struct range window);
void sort_update(struct app *app); /* follows changes of the view, the filter and the document */

void act_pin(struct app *app, int unused);
/* Pins the top finding's rank, or else the cursor's, with the median rank under it. */
void act_pin_median(struct app *app, int unused);

void fit_toggle(struct app *app);
void fit_if_crowded(struct app *app); /* for the first screen */
/* These end a fit or a fold that hides the row. */
void thread_reveal(struct app *app, uint32_t thread, int32_t cpu);
void fit_reveal(struct app *app, const struct hit *hit);
void fit_update(struct app *app); /* follows changes of the window and the screen's size */
/* Shows just the counters that "counter=PATTERN" names, or with `may_guess` a bare pattern, and
 * goes to the first. False if the text is about something else. */
bool show_counters(struct app *app, const char *text, bool may_guess);
#endif
