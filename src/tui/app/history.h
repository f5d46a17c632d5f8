/* Where the user has been: the places before each jump, for going back and forward. */
#ifndef LAYUP_TUI_APP_HISTORY_H
#define LAYUP_TUI_APP_HISTORY_H
#include "layup/render/scene.h"

/* It holds nothing of a stage, so it outlasts sorting, filtering and reloading. */
struct place {
    struct range window;
    int64_t cursor_time;
    enum view view;
    uint64_t row; /* the hash of its label */
    size_t band;  /* where that row was; tried first */
};

uint64_t place_row_named(struct text label);
/* "r3" for a rank under a node, which may have a number too; "" where there is no such band. */
const char *place_label(const struct scene *scene, size_t band, struct short_text *scratch);

/* Where the row is no longer shown, the cursor keeps its line. O(rows) if the row has moved. */
void place_visit(const struct place *place, struct scene *scene);

enum { HISTORY_LIMIT = 200 };

struct history_stack {
    struct place items[HISTORY_LIMIT]; /* the latest last; the oldest gives way */
    size_t count;
};

struct history {
    struct history_stack back, forward;
};

/* False if there is no place in that direction. */
bool history_step(struct history *history, struct scene *scene, bool is_forward);
#endif
