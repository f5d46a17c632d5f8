/* Everything that the user can do, in one table from which the key map, the hints and the help
 * come. A new action is a function, and a line in the table in actions.c. */
#ifndef LAYUP_TUI_ACTIONS_H
#define LAYUP_TUI_ACTIONS_H
#include "app.h"

struct action {
    const char *name;
    const char *keys; /* names as in struct key, with spaces between */
    const char *group, *help;
    void (*run)(struct app *app, int argument);
    int argument; /* a direction or a number, so that actions can share a function */
};

extern const struct action actions[];
extern const size_t action_count;

const struct action *action_named(const char *name);   /* or NULL */
const struct action *action_for_key(const char *name); /* or NULL */
void actions_take_key(struct app *app, const struct key *key);

/* In move_actions.c. With the focus on the pane, moves are of its cursor. */
bool require_timeline(struct app *app); /* says so where there is none */
void act_zoom(struct app *app, int direction);
void act_pan(struct app *app, int direction);
void act_fit_selection(struct app *app, int unused);
void act_fit_run(struct app *app, int unused);
void act_step_sideways(struct app *app, int direction);
void act_step_down(struct app *app, int direction);
void act_page(struct app *app, int direction);
void act_row_end(struct app *app, int direction);
void act_time_end(struct app *app, int direction);
void act_change_view(struct app *app, int direction);

/* In pane_actions.c. */
void act_switch_focus(struct app *app, int unused);
void act_choose_pane(struct app *app, int index);
void act_toggle_pane(struct app *app, int unused);
void act_change_table(struct app *app, int direction);
void act_enlarge_pane(struct app *app, int unused);
void act_toggle_chart(struct app *app, int unused);
void act_switch_column(struct app *app, int unused);
void act_show_all_columns(struct app *app, int unused);

/* In reopen.c. */
void act_reload(struct app *app, int unused);
void act_toggle_connected(struct app *app, int unused);
#endif
