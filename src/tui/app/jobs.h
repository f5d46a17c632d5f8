/* Keeps the frame's results up to date with the scene. Each job is a task of its own, so a slow
 * pane never holds up the rows. */
#ifndef LAYUP_TUI_APP_JOBS_H
#define LAYUP_TUI_APP_JOBS_H
#include "app.h"

void jobs_update(struct app *app); /* adds a task for each result that the scene lacks */
/* A frame waits a moment for its jobs, but not for a job that an earlier frame went without. */
bool jobs_are_worth_awaiting(const struct app *app);
bool jobs_are_pending(const struct app *app); /* whether the scene lacks any result */
void jobs_note_frame(struct app *app);
#endif
