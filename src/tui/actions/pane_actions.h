/* Keys that mean one thing on the rows and another in the pane. */
#ifndef LAYUP_TUI_ACTIONS_PANE_ACTIONS_H
#define LAYUP_TUI_ACTIONS_PANE_ACTIONS_H
#include "layup/render/pane.h"
#include "tui/app/app.h"

/* Each acts at the pane's cursor. */
void open_in_pane(struct app *app);
void sort_in_pane(struct app *app);
void hide_in_pane(struct app *app);

/* False for a file of tables that has no such pane, which it says. */
bool pane_open(struct app *app, enum pane_id pane);
void place_go_to(struct app *app, const struct evidence *place, struct range held);

/* In analysis_actions.c. */
void report_open(struct app *app, size_t choice);
bool report_list_take_key(struct app *app, const struct key *key); /* true if it narrows by it */
void query_ask(struct app *app);
bool query_cancel(struct app *app); /* false if none is running */

/* In jump_task.c. These look in the background. */
void jump_to_step(struct app *app, int direction);
void jump_to_numbered_step(struct app *app, const char *number);
void jump_to_instance(struct app *app, int direction); /* of the scene's bucket walk */
#endif
