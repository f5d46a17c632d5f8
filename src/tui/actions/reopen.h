/* Opens the trace again in the background, and then replaces the document. */
#ifndef LAYUP_TUI_ACTIONS_REOPEN_H
#define LAYUP_TUI_ACTIONS_REOPEN_H
#include "tui/app/app.h"

/* For a task's thread: a model like `old`, without its options, of the files as they are now. */
const struct view_model *reopen_model(const struct viewer_source *source,
                                      const struct reopening *request, const struct view_model *old,
                                      struct error *err);
bool reopen_is_possible(struct app *app); /* says so if not */

void act_reload(struct app *app, int unused);
void act_toggle_connected(struct app *app, int unused);
bool reopen_cancel(struct app *app); /* false if there was nothing to cancel */

/* Reads more of a partial trace. Call it after a frame, with which the reading would compete. */
void reopen_read_on(struct app *app);

/* Imports the trace again on the first corruption error; later errors only appear in the status
 * line. Also asks for a frame when there is progress to show. */
void reopen_update(struct app *app);
/* Writes the progress. Returns false if the trace is not being opened. */
bool reopen_describe(const struct app *app, struct pen *pen);
#endif
