/* Saves or copies what the scene shows, in the background. */
#ifndef LAYUP_TUI_ACTIONS_EXPORT_H
#define LAYUP_TUI_ACTIONS_EXPORT_H
#include "tui/app/app.h"

void export_ask(struct app *app);
void export_to(struct app *app, const char *typed_path);
void export_copy(struct app *app);
bool export_cancel(struct app *app);                    /* false if no file is being saved */
void export_announce_unfinished(const struct app *app); /* on standard error */
#endif
