/* Two runs stacked under one zoom and cursor, with a pane of their difference. Each keeps its own
 * scene and results, since joining the stores would merge their ranks, zeros and arrows. */
#ifndef LAYUP_RENDER_COMPARISON_H
#define LAYUP_RENDER_COMPARISON_H
#include "layup/analysis/diff.h"
#include "layup/render/frame.h"

/* It borrows all that it points to. */
struct comparison {
    struct scene *scenes[SIDE_COUNT];
    const struct results *results[SIDE_COUNT];
    int64_t origins[SIDE_COUNT]; /* the moments that are aligned, each in its run's time */
    enum diff_side focus; /* whose window, cursor, view, range and search the other follows */
    int width, height;
    bool is_interactive; /* the last line is left for a footer */

    const char *scope; /* "Step 20: ", or "" where the sentence is for the whole runs */
    const char *sentence;
    const struct table *difference; /* by diff_states(), or NULL while there is none */
    bool is_difference_stale;
    bool has_pane_focus;
    int64_t pane_top; /* the first row of the difference that is shown */

    struct rect heading, runs[SIDE_COUNT], pane, footer; /* these follow from the rest */
};

/* Aligns the starts of the scenes' windows, widens both to the longer, and gives the second scene
 * a model with the first one's colours. */
void comparison_start(struct comparison *comparison);
/* Call it after any change of the size, the sentence or the scene that has the focus. */
void comparison_settle(struct comparison *comparison);
int comparison_pane_rows(const struct comparison *comparison); /* how many fit */
/* Resets the grid. O(cells). */
void comparison_draw(const struct comparison *comparison, struct grid *grid);

/* These are slow. They answer for the scenes' ranges, or else their windows. */
struct table *comparison_difference(const struct scene *before, const struct scene *after,
                                    const atomic_bool *cancel, struct error *err);
bool comparison_verdict(const struct scene *before, const struct scene *after,
                        const atomic_bool *cancel, struct verdict *verdict, struct error *err);
#endif
