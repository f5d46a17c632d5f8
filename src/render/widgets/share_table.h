/* A table of rows and states as percentages: a column for each main state, headed by its colour and
 * letter, and one for the rest. Drawing costs O(visible cells). */
#ifndef LAYUP_RENDER_WIDGETS_SHARE_TABLE_H
#define LAYUP_RENDER_WIDGETS_SHARE_TABLE_H
#include "table_view.h"

enum { SHARE_COLUMN_LIMIT = 12 };

struct share_table {
    const struct table_view *view;                    /* borrowed */
    size_t columns[SHARE_COLUMN_LIMIT], column_count; /* the table's largest, in that order */
    /* For each row, then the mean and the largest: the share of each column, then of all states. */
    float (*shares)[SHARE_COLUMN_LIMIT + 1];
};

/* A share is of the row's time in the window, which counts each of its threads. An annotation on a
 * device is not work, and has none. O(cells + streams * log n). */
bool share_table_make(struct share_table *shares, const struct table_view *view,
                      const struct scene *scene, const struct analysis_request *request,
                      struct error *err);
void share_table_free(struct share_table *shares); /* accepts a zeroed one */
/* Scrolls to keep the marked row in sight. */
void share_table_draw(const struct share_table *shares, const struct scene *scene,
                      struct grid *grid, struct rect area, size_t marked);
#endif
