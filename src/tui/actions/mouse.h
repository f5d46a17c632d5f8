/* What the wheel, a click and a drag do. */
#ifndef LAYUP_TUI_ACTIONS_MOUSE_H
#define LAYUP_TUI_ACTIONS_MOUSE_H
#include "layup/render/scene.h"
#include "tui/term/keyboard.h"

struct app;

enum { LEFT_BUTTON = 1, WHEEL_UP = 4, WHEEL_DOWN = 5, WHEEL_LEFT = 6, WHEEL_RIGHT = 7 };
enum { WHEEL_LINES = 3 };

bool mouse_is_within(struct rect area, const struct key *key);
void mouse_take(struct app *app, const struct key *key);
#endif
