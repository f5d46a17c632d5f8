/* The side panes. A new one is a file, and a line in the table in src/render/pane.c. */
#ifndef LAYUP_RENDER_PANE_H
#define LAYUP_RENDER_PANE_H
#include "layup/render/frame.h"

struct pane {
    const char *name;
    struct job job;
    size_t choice_count; /* of tables; 0 if there is nothing to choose */

    /* `value` is the job's. The caller greys the picture if that was for an earlier scene. */
    void (*draw)(const struct scene *scene, const void *value, struct grid *grid, struct rect area);

    /* Brings the scroll position within what there is to show. */
    void (*limit)(const void *value, struct rect area, struct pane_state *state);
};

const struct pane *pane_at(size_t index); /* NULL past the last */
size_t pane_index(const struct pane *pane);

/* Scrolls the scene's pane by lines and columns, as far as its content goes. */
void pane_scroll(struct scene *scene, const struct results *results, int64_t down, int64_t right);

extern const struct pane states_pane, tables_pane;
#endif
