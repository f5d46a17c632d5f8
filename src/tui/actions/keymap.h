/* The keys in force: those of the table of actions, as changed by the user's bindings. Key names
 * are those of struct key. */
#ifndef LAYUP_TUI_ACTIONS_KEYMAP_H
#define LAYUP_TUI_ACTIONS_KEYMAP_H
#include "actions.h"

const struct action *keymap_action(const char *key); /* or NULL */
const char *keymap_words(const char *key); /* for the action's run_with(); "" if there are none */

/* With spaces between, the user's own first; "" if there are none. Lasts until the next call. */
const char *keymap_keys(const struct action *action);

/* `command` is an action's name and any words for it, or "" to make the key do nothing. */
bool keymap_bind(const char *key, const char *command, struct error *err);
void keymap_reset(void);
#endif
