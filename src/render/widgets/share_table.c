#include "share_table.h"

#include "render/grid/colour.h"
#include "render/model/palette.h"
#include "render/scene/screen.h"

#include <stdio.h>

enum { ALL = SHARE_COLUMN_LIMIT, CELL_WIDTH = 4, SUMMARY_LINES = 2, COLDEST = 235 };
static const float least_main_share = 0.005F; /* in some row */

static const struct row *row_of(const struct scene *scene, const struct label *label)
{
    const struct trace *trace = scene->model->trace;
    uint32_t row = trace_row_of(trace, scene->view, label->thread, NO_CPU);
    return row == NO_ID ? NULL : &trace->rows[scene->view].items[row];
}

void share_table_make(struct share_table *shares, const struct table_view *view,
                      const struct scene *scene)
{
    const struct table *table = view->table;
    *shares = (struct share_table){
        view, 0, xcalloc(table->row_count + SUMMARY_LINES, sizeof *shares->shares)};
    float *mean = shares->shares[table->row_count], *most = shares->shares[table->row_count + 1];
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = row_of(scene, &table->rows[i]);
        double whole =
            (double)range_length(scene_focus_range(scene)) * (double)(row ? row->thread_count : 1);
        float *own = shares->shares[i];
        for (size_t place = 0; place < table->column_count; place++) {
            float share =
                (float)(value_magnitude(table_at(table, i, view->columns[place])) / whole);
            own[ALL] += share;
            if (place < SHARE_COLUMN_LIMIT)
                own[place] = share;
        }
        for (size_t place = 0; place <= ALL; place++) {
            mean[place] += own[place] / (float)table->row_count;
            most[place] = MAX(most[place], own[place]);
        }
    }
    while (shares->column_count < SHARE_COLUMN_LIMIT &&
           most[shares->column_count] >= least_main_share)
        shares->column_count++;
}

void share_table_free(struct share_table *shares)
{
    free(shares->shares);
}

static float rest_of(const float *shares, size_t columns)
{
    float rest = shares[ALL];
    for (size_t place = 0; place < columns; place++)
        rest -= shares[place];
    return rest;
}

/* Greys get lighter with the share, and from half on a cell has its state's colour. */
static struct style heat(const struct scene *scene, int colour, float share)
{
    if (share < 0.1F || scene->model->caps.depth != COLOURS_256)
        return role_style(scene, share < 0.005F ? ROLE_FAINT
                                 : share < 0.5F ? ROLE_TEXT
                                                : ROLE_HEADING);
    return style_on(share >= 0.5F ? colour : COLDEST + (int)(share * 15), COLOURS_256);
}

static void draw_share(struct pen *pen, float share, struct style style)
{
    char text[16];
    snprintf(text, sizeof text, "%.0f", 100 * (double)share);
    pen->x++;
    pen->style = style;
    pen_field(pen, share < 0.005F ? "·" : text, CELL_WIDTH - 1, TO_RIGHT);
}

static const struct palette_entry *paint_at(const struct share_table *shares,
                                            const struct scene *scene, size_t place)
{
    return paint_of_state(scene->model,
                          shares->view->table->columns[shares->view->columns[place]].state);
}

static void draw_headings(const struct share_table *shares, const struct scene *scene,
                          struct pen pen, size_t columns)
{
    for (size_t place = 0; place < columns; place++) {
        const struct palette_entry *paint = paint_at(shares, scene, place);
        pen.x++;
        pen.style = style_on(paint->colour, scene->model->caps.depth);
        pen_printf(&pen, "  %c", paint->letter);
    }
    pen.style = role_style(scene, ROLE_FAINT);
    if (columns < shares->view->table->column_count)
        pen_text(&pen, " rest");
}

void share_table_draw(const struct share_table *shares, const struct scene *scene,
                      struct grid *grid, struct rect area, size_t marked)
{
    const struct table *table = shares->view->table;
    int label_width = CLAMP(shares->view->label_width, 4, area.width / 3);
    size_t columns =
        MIN(shares->column_count, (size_t)MAX(area.width - label_width - 5, 0) / CELL_WIDTH);
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    pen.x += label_width;
    draw_headings(shares, scene, pen, columns);

    size_t summaries = table->row_count > 2 && area.height > 3 * SUMMARY_LINES ? SUMMARY_LINES : 0;
    int lines = (int)MIN(table->row_count, (size_t)MAX(area.height - 1 - (int)summaries, 1));
    size_t top = MIN(scroll_limit(marked, lines / 2), scroll_limit(table->row_count, lines));
    for (int line = 0; line < lines + (int)summaries; line++) {
        bool is_summary = line >= lines;
        size_t at = is_summary ? table->row_count + (size_t)(line - lines) : top + (size_t)line;
        const struct row *row = is_summary ? NULL : row_of(scene, &table->rows[at]);
        enum role role = row && scene_blames(scene, row) ? ROLE_FINDING : ROLE_TEXT;
        pen = pen_in(grid, area, line + 1,
                     role_style(scene, is_summary     ? ROLE_FAINT
                                       : at == marked ? ROLE_SELECTED
                                                      : role));
        pen_name_field(&pen,
                       !is_summary     ? table->rows[at].text
                       : line == lines ? "mean"
                                       : "max",
                       label_width, TO_LEFT);

        struct style faint = role_style(scene, ROLE_FAINT);
        const float *own = shares->shares[at];
        for (size_t place = 0; place < columns; place++)
            draw_share(&pen, own[place],
                       is_summary
                           ? faint
                           : heat(scene, paint_at(shares, scene, place)->colour, own[place]));
        pen.x++;
        if (columns < table->column_count && at <= table->row_count)
            draw_share(&pen, rest_of(own, columns), faint);
    }
    draw_scroll_marks(scene, grid, (struct rect){area.x, area.y + 1, area.width + 1, lines},
                      top > 0, top + (size_t)lines < table->row_count);
}
