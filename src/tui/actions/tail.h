/* Follows files that are still being written, as tail -f does. Each refresh is a whole import. */
#ifndef LAYUP_TUI_ACTIONS_TAIL_H
#define LAYUP_TUI_ACTIONS_TAIL_H
#include "tui/app/app.h"

void act_toggle_tail(struct app *app, int unused);
void tail_update(struct app *app); /* starts waiting for the next change */
#endif
