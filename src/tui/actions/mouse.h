/* What the wheel, a click and a drag do. */
#ifndef LAYUP_TUI_ACTIONS_MOUSE_H
#define LAYUP_TUI_ACTIONS_MOUSE_H
#include "layup/render/scene.h"
#include "tui/term/keyboard.h"

struct app;

enum { LEFT_BUTTON = 1, WHEEL_UP = 4, WHEEL_DOWN = 5, WHEEL_LEFT = 6, WHEEL_RIGHT = 7 };
enum { WHEEL_LINES = 3 };

/* Where the button went down, while it is held. */
struct drag_state {
    enum { DRAG_NONE, DRAG_ROWS, DRAG_AXIS, DRAG_STRIP } on;
    int x, y;
    struct range window;
    size_t first_band;
    bool has_moved;
};

void mouse_take(struct app *app, const struct key *key);
#endif
