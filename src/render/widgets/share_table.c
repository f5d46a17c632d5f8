#include "share_table.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/context.h"
#include "render/grid/colour.h"
#include "render/model/palette.h"
#include "render/scene/screen.h"

#include <stdio.h>

enum { ALL = SHARE_COLUMN_LIMIT, CELL_WIDTH = 4, SUMMARY_LINES = 2, COLDEST = 235 };
static const float least_main_share = 0.005F; /* in some row */

/* NULL in node:cpu: a cpu has the window once, however many threads visit it. */
static const struct row *row_of(const struct scene *scene, const struct label *label)
{
    const struct trace *trace = scene->model->trace;
    uint32_t row = trace_row_of(trace, scene->view, label->thread, NO_CPU);
    return row == NO_ID ? NULL : &trace->rows[scene->view].items[row];
}

struct row_times {
    const struct trace *trace;
    const bool *labels;      /* of each kind */
    const size_t *column_of; /* of each state, plus 1; or 0 */
    double *times;           /* of each column */
};

static bool take_off_labels(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    (void)bin;
    const struct row_times *own = context;
    for (size_t i = 0; i < count; i++) {
        const struct kind *kind = &own->trace->kinds[sums[i].kind];
        if (own->labels[sums[i].kind] && own->column_of[kind->state])
            own->times[own->column_of[kind->state] - 1] -= (double)sums[i].exclusive;
    }
    return true;
}

/* The table's cells, less the annotations of devices. A host's state may have the same name. */
static bool read_times(double *times, const struct table *table, const struct scene *scene,
                       const struct analysis_request *request, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    const struct classes *classes = analysis_classes(request, err);
    if (!classes)
        return false;
    bool *labels = classes_select(classes, trace, CLASS_ANNOTATION), ok = true;
    size_t *column_of = xcalloc(trace->state_count, sizeof *column_of);
    for (size_t column = 0; column < table->column_count; column++)
        column_of[table->columns[column].state] = column + 1;
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    for (size_t i = 0; ok && i < table->row_count; i++, times += table->column_count) {
        const struct row *row = row_of(scene, &table->rows[i]);
        struct row_times own = {trace, labels, column_of, times};
        for (size_t column = 0; column < table->column_count; column++)
            times[column] = value_magnitude(table_at(table, i, column));
        for (size_t t = 0; ok && row && t < row->thread_count; t++)
            ok = !*trace->threads[row->threads[t]].device ||
                 sums_where(request, reader, row->threads[t], request->selection.window, 1,
                            WITHOUT_RUNNING, take_off_labels, &own, err);
    }
    store_give_back(reader);
    free(column_of);
    free(labels);
    return ok;
}

/* Returns how many there are. Equal ones keep the view's order. */
static size_t choose_columns(struct share_table *shares, const double *times)
{
    const struct table *table = shares->view->table;
    double *sums = xcalloc(table->column_count, sizeof *sums);
    for (size_t cell = 0; cell < table->row_count * table->column_count; cell++)
        sums[cell % table->column_count] += times[cell];
    size_t count = MIN(table->column_count, (size_t)SHARE_COLUMN_LIMIT);
    for (size_t place = 0; place < count; place++) {
        size_t best = shares->view->columns[0];
        for (size_t i = 1; i < table->column_count; i++)
            best = sums[shares->view->columns[i]] > sums[best] ? shares->view->columns[i] : best;
        shares->columns[place] = best;
        sums[best] = -1;
    }
    free(sums);
    return count;
}

bool share_table_make(struct share_table *shares, const struct table_view *view,
                      const struct scene *scene, const struct analysis_request *request,
                      struct error *err)
{
    const struct table *table = view->table;
    *shares = (struct share_table){
        .view = view, .shares = xcalloc(table->row_count + SUMMARY_LINES, sizeof *shares->shares)};
    double *times = xcalloc(table->row_count * table->column_count, sizeof *times);
    bool ok = read_times(times, table, scene, request, err);
    size_t count = choose_columns(shares, times);
    float *mean = shares->shares[table->row_count], *most = shares->shares[table->row_count + 1];
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = row_of(scene, &table->rows[i]);
        double whole =
            (double)range_length(scene_focus_range(scene)) * (double)(row ? row->thread_count : 1);
        const double *own_times = &times[i * table->column_count];
        float *own = shares->shares[i];
        for (size_t column = 0; column < table->column_count; column++)
            own[ALL] += (float)(own_times[column] / whole);
        for (size_t place = 0; place < count; place++)
            own[place] = (float)(own_times[shares->columns[place]] / whole);
        for (size_t place = 0; place <= ALL; place++) {
            mean[place] += own[place] / (float)table->row_count;
            most[place] = MAX(most[place], own[place]);
        }
    }
    while (shares->column_count < count && most[shares->column_count] >= least_main_share)
        shares->column_count++;
    free(times);
    return ok;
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
    return paint_of_state(scene->model, shares->view->table->columns[shares->columns[place]].state);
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
