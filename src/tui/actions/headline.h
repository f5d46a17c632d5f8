/* Finds the top finding in the background, and goes to its evidence. */
#ifndef LAYUP_TUI_ACTIONS_HEADLINE_H
#define LAYUP_TUI_ACTIONS_HEADLINE_H
#include "tui/app/app.h"

void headline_update(struct app *app); /* starts the task, if the document has no headline yet */
void act_evidence(struct app *app, int unused);
#endif
