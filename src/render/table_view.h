/* A table in a pane: heat-shaded, and scrolled both ways. Drawing costs O(visible cells). */
#ifndef LAYUP_RENDER_TABLE_VIEW_H
#define LAYUP_RENDER_TABLE_VIEW_H
#include "layup/render/scene.h"

struct table_view {
    struct table *table;
    size_t *columns; /* in the order shown: states largest first, the others as they are */
    double largest;
    int label_width, value_width;
};

/* Takes the table over, also on failure. O(cells). */
bool table_view_make(struct table_view *view, struct table *table, struct error *err);
void table_view_free(struct table_view *view); /* accepts a zeroed one */

/* Headings, then rows. The row with the label `marked` stands out; that may be NULL. */
void table_view_draw(const struct table_view *view, const struct scene *scene, struct grid *grid,
                     struct rect area, struct pane_state scroll, const char *marked);
void table_view_limit(const struct table_view *view, struct rect area, struct pane_state *scroll);

/* A line across the area with a title in it. */
void draw_rule(struct pen *pen, const struct scene *scene, const char *title);

/* How far a list can scroll in this many lines. */
static inline size_t scroll_limit(size_t count, int lines)
{
    size_t shown = (size_t)MAX(lines, 1);
    return count > shown ? count - shown : 0;
}
#endif
