/* A report's or a query's table in a pane: as numbers or as a picture of the cursor's column, then
 * the cursor's row in words, then the notes. */
#ifndef LAYUP_RENDER_WIDGETS_REPORT_VIEW_H
#define LAYUP_RENDER_WIDGETS_REPORT_VIEW_H
#include "table_view.h"

enum report_view_form {
    FORM_NUMBERS,
    FORM_BARS,    /* a lying bar for each row */
    FORM_STACKS,  /* likewise, but of all its times, which are parts of a whole */
    FORM_COLUMNS, /* an upright one, for rows that follow each other in time */
    FORM_MATRIX,  /* a shade for each cell */
};

enum { WIDEST_SHADE = 10 }; /* of a matrix's cells, and of its labels */

struct report_view {
    struct table_view view;
    enum report_view_form form;
    double longest_stack;
    bool puts_rows_first; /* in a low pane, the words under them get only spare lines */
};

/* Takes the table over, also on failure; free it with table_view_free(). It has the form only while
 * the scene's pane asks for a chart. O(cells). */
void report_view_make(struct report_view *report_view, struct table *table,
                      enum report_view_form form, const struct scene *scene);

/* A copy of a matrix that shows whole in the area. */
struct table *fold_to_fit(const struct table *table, const struct scene *scene, struct rect area,
                          struct error *err);

/* These do for a sheet what their namesakes in struct pane do. */
void report_view_draw(const struct report_view *report_view, const struct scene *scene,
                      struct grid *grid, struct rect area);
void report_view_limit(const struct report_view *report_view, struct rect area,
                       struct pane_state *state);
bool report_view_click(const struct report_view *report_view, struct rect area,
                       struct pane_state *state, int x, int y);
uint64_t report_view_column(const struct report_view *report_view, const struct pane_state *state);
bool report_view_evidence(const struct report_view *report_view, const struct pane_state *state,
                          struct evidence *evidence);

/* False if the label stands for nothing. */
bool evidence_of_label(const struct label *label, struct evidence *evidence);

/* A table's notes get the lines that its rows leave, and if need be a third of the area. */
int notes_height(const struct table *table, struct rect area);
void draw_notes(const struct table *table, const struct scene *scene, struct grid *grid,
                struct rect area);

static inline double stacked_size(const struct value *value)
{
    return value->type == VALUE_TIME ? MAX(value_magnitude(value), 0) : 0;
}

/* In sheet_plot.c, for the forms but numbers. The first line of the area is for headings. Drawing
 * costs O(visible cells), but O(rows) for columns. */
void plot_draw(const struct report_view *report_view, const struct scene *scene, struct grid *grid,
               struct rect area, struct pane_state state);
void plot_limit(const struct report_view *report_view, struct rect area, struct pane_state *state);
void plot_click(const struct report_view *report_view, struct rect area, struct pane_state *state,
                int x, int y);

/* A stack of cells, filled from below to a share of its height. Something is never nothing. */
void draw_upright_bar(const struct scene *scene, struct grid *grid, struct rect bar, double share,
                      int colour);

static inline struct rect rect_below(struct rect area, int lines)
{
    lines = CLAMP(lines, 0, MAX(area.height, 0));
    return (struct rect){area.x, area.y + lines, area.width, area.height - lines};
}
#endif
