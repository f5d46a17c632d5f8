/* What the keys and the mouse do where two runs are compared. */
#ifndef LAYUP_TUI_ACTIONS_PAIR_ACTIONS_H
#define LAYUP_TUI_ACTIONS_PAIR_ACTIONS_H
#include "actions.h"
#include "tui/app/pair.h"

/* The action itself, or one that stands in for it; NULL if it makes no sense for two runs. */
const struct action *pair_action(const struct action *action);
/* Scrolls the pane or leaves it, if it has the keys and the action is of that kind. */
bool pair_acts_in_pane(struct pair *pair, const struct action *action);
/* A press gives the focus to what lies under it. Gives false if that is no run. Otherwise the
 * event's place is now counted within the run that has the focus. */
bool pair_aim_mouse(struct pair *pair, struct key *key);
#endif
