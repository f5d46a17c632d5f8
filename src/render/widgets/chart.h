/* A table as stacked bars: one for each row, with a segment for each column that is switched on.
 * Time bins stand along a time axis; other bars lie. Drawing costs O(visible cells * log columns).
 */
#ifndef LAYUP_RENDER_WIDGETS_CHART_H
#define LAYUP_RENDER_WIDGETS_CHART_H
#include "table_view.h"

struct chart {
    const struct table_view *view;
    struct range time; /* that the bins cover; empty if the rows are not time bins */
    size_t bar_count;  /* as the rows; but where bins outnumber cells, a bar is the mean of some */
    double *ends;      /* bar by bar, where each column's segment ends, in the view's order */
    double *totals;    /* of each row */
    double longest;
    bool is_time; /* the values are */
};

/* Borrows the view, which has rows and columns. `width` is that of the area that it will be drawn
 * in. O(cells). */
void chart_make(struct chart *chart, const struct table_view *view, int width);
void chart_free(struct chart *chart); /* accepts a zeroed one */

static inline bool chart_is_upright(const struct chart *chart)
{
    return range_length(chart->time) > 0;
}

/* The place of the column that covers this point of a bar; the number of columns past its end. */
size_t chart_place_at(const struct chart *chart, size_t bar, double point);

/* In chart_view.c. */
int chart_most_bins(const struct chart *chart, int width);
void chart_draw(const struct chart *chart, const struct scene *scene, struct grid *grid,
                struct rect area, struct pane_state state);
void chart_limit(const struct chart *chart, struct rect area, struct pane_state *state);

/* In chart_bars.c: the bars with their labels and axes. */
enum { CHART_SCALE_WIDTH = 9 }; /* to the left of upright bars */
void chart_draw_bars(const struct chart *chart, const struct scene *scene, struct grid *grid,
                     struct rect area, struct pane_state state);
struct short_text chart_format(const struct chart *chart, double amount);
#endif
