/* Going from one interval to another: by search, by arrow, or from a figure in a pane. */
#ifndef LAYUP_TUI_ACTIONS_FIND_ACTIONS_H
#define LAYUP_TUI_ACTIONS_FIND_ACTIONS_H
#include "actions.h"
#include "layup/render/find.h"
#include "row_actions.h"

/* False where there is none, which it says. */
bool find_cursor_hit(struct app *app, struct hit *hit);

/* Remembers the place, and goes to the interval. */
void find_go_to(struct app *app, const struct hit *hit);

/* In search_task.c. These run in the background, and are dropped if the cursor moves meanwhile. */
void search_task_for_match(struct app *app, enum direction direction, bool may_stay);
void search_task_for_longest(struct app *app, const struct evidence *evidence);
void search_task_cancel(struct app *app);
void search_task_update(struct app *app); /* ends a search that is known to match nothing */

/* In follow.c. */
void act_follow(struct app *app, int direction);
void follow_to_end(struct app *app, const struct arrow *arrow, bool is_head);

/* In warnings.c. */
void act_warnings(struct app *app, int unused);
#endif
