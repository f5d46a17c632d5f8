/* Finds the top finding in the background, and goes to its evidence. */
#ifndef LAYUP_TUI_ACTIONS_HEADLINE_H
#define LAYUP_TUI_ACTIONS_HEADLINE_H
#include "tui/app/app.h"

void headline_update(struct app *app); /* starts the task, if the document has no headline yet */
/* Shows a headline of the run at an earlier time, which `trace` is of, until there is a newer one.
 */
void headline_carry(struct scene *scene, struct headline headline, const struct trace *trace);
void act_evidence(struct app *app, int unused);
#endif
