/* The side panes. A new one is a file, and a line in the table in src/render/pane.c. */
#ifndef LAYUP_RENDER_PANE_H
#define LAYUP_RENDER_PANE_H
#include "layup/render/frame.h"

struct pane {
    const char *name;
    struct job job;

    /* Its tables. Both are NULL if there is nothing to choose. */
    size_t (*count_choices)(const struct scene *scene);
    const char *(*name_choice)(const struct scene *scene, size_t choice);

    /* `value` is the job's. The caller greys the picture if that was for an earlier scene. */
    void (*draw)(const struct scene *scene, const void *value, struct grid *grid, struct rect area);

    /* Brings the cursor within what there is to show, and scrolls to it. */
    void (*limit)(const void *value, struct rect area, struct pane_state *state);

    /* Either may be NULL. Whether its rows run from left to right; and the key, for a column set,
     * of the cursor's column, or 0. */
    bool (*is_turned)(const void *value);
    uint64_t (*column_at_cursor)(const void *value, const struct pane_state *state);
};

const struct pane *pane_at(size_t index); /* NULL past the last */
size_t pane_index(const struct pane *pane);

/* These are about the scene's pane. The cursor moves as far as the content goes. */
void pane_move(struct scene *scene, const struct results *results, int64_t down, int64_t right);
size_t pane_count_choices(const struct scene *scene);
uint64_t pane_column_at_cursor(const struct scene *scene, const struct results *results); /* or 0 */

extern const struct pane states_pane, tables_pane;
#endif
