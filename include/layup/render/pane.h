/* The side panes. A new one is a file, and a line in the table in src/render/pane.c. */
#ifndef LAYUP_RENDER_PANE_H
#define LAYUP_RENDER_PANE_H
#include "layup/analysis/evidence.h"
#include "layup/render/frame.h"

struct pane {
    const char *name;
    struct job job;
    bool ignores_range; /* the others answer for the range where one is set, and say so */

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

    /* Either may be NULL. What stands behind the cursor's place, false if nothing does: a table
     * has evidence_of_cell(). And a click, which moves the cursor and is true on a heading. */
    bool (*evidence)(const struct scene *scene, const void *value, const struct pane_state *state,
                     struct evidence *evidence);
    bool (*click)(const void *value, struct rect area, struct pane_state *state, int x, int y);
};

const struct pane *pane_at(size_t index); /* NULL past the last */
size_t pane_index(const struct pane *pane);

/* These are about the scene's pane. The cursor moves as far as the content goes. */
void pane_move(struct scene *scene, const struct results *results, int64_t down, int64_t right);
size_t pane_count_choices(const struct scene *scene);
uint64_t pane_column_at_cursor(const struct scene *scene, const struct results *results); /* or 0 */

bool pane_evidence(const struct scene *scene, const struct results *results,
                   struct evidence *evidence); /* false if there is none, or none yet */

/* By the cursor's column: largest first, then smallest first, then not at all. False if the cursor
 * is on no column. */
bool pane_sort(struct scene *scene, const struct results *results);

/* On a tab, a heading or a cell. False if the place is not in the pane. Settles the scene. */
bool pane_click(struct scene *scene, const struct results *results, int x, int y);

/* The start of a pane's key: its time, range or window, and its choice of rows. */
uint64_t pane_key(const struct scene *scene);

extern const struct pane states_pane, tables_pane, detail_pane;
#endif
