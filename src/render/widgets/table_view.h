/* A table in a pane: shaded, with a cursor, and scrolled both ways. Drawing costs O(visible cells).
 */
#ifndef LAYUP_RENDER_WIDGETS_TABLE_VIEW_H
#define LAYUP_RENDER_WIDGETS_TABLE_VIEW_H
#include "layup/render/scene.h"

struct table_view {
    struct table *table;
    size_t *columns;  /* in the order shown: states largest first, the others as they are */
    double *sums;     /* of each of the table's columns */
    bool *is_off;     /* likewise */
    double largest;   /* among the columns that are on */
    double *largests; /* of each column; they set the shades where columns differ in type */
    bool has_mixed_types;
    bool is_list;         /* see table_view_make_list() */
    bool has_swatches;    /* some row stands for a state */
    bool has_like_labels; /* each keeps what tells it from the others */
    int *text_widths;     /* of each column's texts; 0 for a column of figures */
    int *figure_widths;   /* likewise of its figures, in a list */
    int label_width, heading_width, value_width;
    size_t sorted_column;
    int sort_direction; /* 1 rising, -1 falling, 0 not sorted */
};

uint64_t column_key(const struct table *table, size_t column); /* for a column set; never 0 */

double value_magnitude(const struct value *value);
const char *value_text(const struct table *table, const struct value *value,
                       struct short_text *scratch);
const char *value_with_unit(const struct table *table, const struct value *value,
                            struct short_text *scratch);

/* Takes the table over. `off` may be NULL. O(cells). */
void table_view_make(struct table_view *view, struct table *table, const struct column_set *off);
/* Likewise for a table whose columns are different measures: each has its own width and scale, and
 * times carry their unit. */
void table_view_make_list(struct table_view *view, struct table *table);
void table_view_free(struct table_view *view); /* accepts a zeroed one */

const char *table_view_text(const struct table_view *view, size_t row, size_t column,
                            struct short_text *scratch);

/* Each call with the same key goes a step further: falling, rising, not sorted. */
void sorting_advance(struct sorting *sorting, uint64_t key);
uint64_t sorting_hash(struct sorting sorting, uint64_t seed);
uint64_t column_set_hash(const struct column_set *set, uint64_t seed);

/* Puts the table's rows in the order that is asked for, with n/a last. O(cells + rows * log
 * rows). */
void table_view_sort(struct table_view *view, struct sorting sorting);

/* Moves the cursor to a place on the screen. True if that is a column's heading. */
bool table_view_click(const struct table_view *view, struct rect area, struct pane_state *scroll,
                      int x, int y);

/* Headings, then rows. The row with the label `marked` stands out; without one, the
 * cursor's. */
void table_view_draw(const struct table_view *view, const struct scene *scene, struct grid *grid,
                     struct rect area, struct pane_state scroll, const char *marked);
void table_view_limit(const struct table_view *view, struct rect area, struct pane_state *scroll);

/* A row's swatch and name, in the pen's room. */
void table_view_label(struct pen *pen, const struct table_view *view, const struct scene *scene,
                      size_t row);

/* A line across the area with a title in it. */
void draw_rule(struct pen *pen, const struct scene *scene, const char *title);

/* Arrows in the area's last column, where there is more above or below. */
void draw_scroll_marks(const struct scene *scene, struct grid *grid, struct rect area,
                       bool has_above, bool has_below);

/* Keeps a cursor within a list, and scrolls the list as little as shows it. */
void follow_cursor(size_t *cursor, size_t *top, size_t count, int lines);

/* How far a list can scroll in this many lines. */
static inline size_t scroll_limit(size_t count, int lines)
{
    size_t shown = (size_t)MAX(lines, 1);
    return count > shown ? count - shown : 0;
}
#endif
