/* Everything that the user can do, in one table from which the key map, the hints and the help
 * come. A new action is a function, and a line in the section at the end of its file. */
#ifndef LAYUP_TUI_ACTIONS_ACTIONS_H
#define LAYUP_TUI_ACTIONS_ACTIONS_H
#include "tui/app/app.h"

struct action {
    const char *name;
    const char *keys; /* names as in struct key, with spaces between */
    const char *group, *help;
    void (*run)(struct app *app, int argument);
    int argument; /* a direction or a number, so that actions can share a function */
    void (*run_in_pane)(
        struct app *app); /* replaces `run` while a pane has the focus; may be NULL */
    enum { SCROLL_NONE, SCROLL_LINE, SCROLL_PAGE, SCROLL_END } scroll; /* its meaning in a dialog */

    /* For one that takes words after its name at the `:` prompt; else NULL. */
    const char *usage;                                    /* "TIME" */
    void (*run_with)(struct app *app, const char *words); /* `run` may then be NULL */
    completer *complete;                                  /* of those words; may be NULL */
};

/* The table's sections. Each ends with an action without a name. */
extern const struct action move_actions[], find_actions[], row_actions[], pane_actions[],
    analysis_actions[], theme_actions[], place_actions[];

const struct action *action_at(size_t index); /* NULL past the last */
size_t action_count(void);
const struct action *action_named(const char *name); /* or NULL */

/* The index of the next action in the order of the help, where each group stands together. The
 * first is 0, and the last is followed by action_count(). O(actions²). */
size_t action_next_by_group(size_t index);

void action_run(struct app *app, const struct action *action, const char *words); /* or "" */
void actions_take_key(struct app *app, const struct key *key);

/* Scrolls the dialog if that is what the key does. Any other key or click closes it. */
void dialog_take_key(struct app *app, const struct key *key);
extern const struct dialog help_dialog;

void command_run(struct app *app, const char *line);
void command_ask(struct app *app, const struct action *action); /* begun with its name, if any */

void range_select(struct scene *scene, struct range range);

bool require_timeline(struct app *app); /* says so where there is none */

#endif
