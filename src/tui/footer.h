/* The bottom line: the latest message, or else the keys that matter most now. */
#ifndef LAYUP_TUI_FOOTER_H
#define LAYUP_TUI_FOOTER_H
#include "tui/app/app.h"

void footer_draw(const struct app *app, struct grid *grid);
#endif
