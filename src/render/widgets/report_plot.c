/* A sheet as a picture. Bars and columns are of the cursor's column, so that unlike measures are
 * never added up. */
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/scene/screen.h"
#include "report_view.h"

#include <math.h>

enum { WIDEST_COLUMN = 6, LEAST_TOTAL_WIDTH = 11 };

static double size_at(const struct table_view *view, size_t row, size_t column)
{
    return value_magnitude(table_at(view->table, row, column));
}

static struct style ink(const struct scene *scene, int colour)
{
    return (struct style){colour, role_style(scene, ROLE_TEXT).background, 0};
}

/* Of a whole bar. Shares are drawn against 100%, and the rest against their column's largest. */
static double share_at(const struct table_view *view, size_t row, size_t column)
{
    double whole = view->largests[column];
    if (table_at(view->table, row, column)->type == VALUE_SHARE)
        whole = MAX(whole, 1);
    return whole > 0 ? size_at(view, row, column) / whole : 0;
}

/* The columns to choose among, from as early as leaves the chosen one in sight. */
static void draw_measures(const struct table_view *view, const struct scene *scene, struct pen pen,
                          size_t chosen)
{
    const struct label *columns = view->table->columns;
    size_t place = chosen;
    int space_left =
        pen_space_left(&pen) - 4 - text_columns(text_of(columns[view->columns[chosen]].text));
    for (; place > 0; place--) {
        space_left -= text_columns(text_of(columns[view->columns[place - 1]].text)) + 2;
        if (space_left < 0)
            break;
    }
    struct style faint = pen.style;
    if (place > 0)
        pen_glyph(&pen, GLYPH_MORE_LEFT, faint);
    for (; place < view->table->column_count; place++) {
        const char *name = columns[view->columns[place]].text;
        if (place > chosen && text_columns(text_of(name)) + 3 > pen_space_left(&pen)) {
            pen_glyph(&pen, GLYPH_MORE_RIGHT, faint);
            return;
        }
        pen.style = place == chosen ? role_style(scene, ROLE_SELECTED) : faint;
        pen_printf(&pen, " %s", name);
        bool is_sorted = view->sort_direction && view->sorted_column == view->columns[place];
        pen_glyph(&pen,
                  !is_sorted                 ? ' '
                  : view->sort_direction > 0 ? GLYPH_UP
                                             : GLYPH_DOWN,
                  pen.style);
    }
}

static void draw_lying_bar(const struct scene *scene, struct pen pen, double share, int colour)
{
    int eighths = share > 0 ? MAX((int)(share * 8 * pen_space_left(&pen) + 0.5), 1) : 0;
    for (; eighths > 0; eighths -= 8)
        pen_glyph(&pen, uses_letters(scene->model) ? '#' : glyph_left(MIN(eighths, 8)),
                  ink(scene, colour));
}

static void draw_stack(const struct report_view *report_view, const struct scene *scene,
                       struct pen pen, size_t row)
{
    const struct table *table = report_view->view.table;
    struct value total = {.type = VALUE_TIME};
    for (size_t column = 0; column < table->column_count; column++) {
        const struct value *part = table_at(table, row, column);
        total.integer = sum_add(total.integer, part->type == VALUE_TIME ? part->integer : 0);
        total.is_estimate |= part->type == VALUE_TIME && part->is_estimate;
    }
    struct short_text scratch;
    int64_t longest = (int64_t)MIN(report_view->longest_stack, (double)TIME_LIMIT);
    int width = MAX((int)strlen(format_duration(longest).text) + 1, LEAST_TOTAL_WIDTH);
    pen_field(&pen, value_with_unit(table, &total, &scratch), width, TO_RIGHT);
    pen.x++;
    double end = pen.x, scale = pen_space_left(&pen) / MAX(report_view->longest_stack, 1);
    for (size_t column = 0; column < table->column_count; column++) {
        struct palette_entry paint = paint_of_column(scene->model, table, column);
        end += stacked_size(table_at(table, row, column)) * scale;
        struct pen segment = pen;
        segment.end = pen.x = MIN((int)(end + 0.5), pen.end);
        segment.style = style_on(paint.colour, scene->model->caps.depth);
        pen_if_fits(&segment, 0, table->columns[column].text);
        while (pen_space_left(&segment) > 0)
            pen_glyph(&segment, uses_letters(scene->model) ? (uint32_t)paint.letter : ' ',
                      segment.style);
    }
}

static void draw_stack_legend(const struct table *table, const struct scene *scene, struct pen pen)
{
    for (size_t column = 0; column < table->column_count; column++) {
        const char *name = table->columns[column].text;
        if (table_at(table, 0, column)->type != VALUE_TIME ||
            pen_space_left(&pen) < text_columns(text_of(name)) + 2)
            continue;
        pen_paint(&pen, scene->model, paint_of_column(scene->model, table, column));
        pen_text(&pen, name);
        pen.x++;
    }
}

static void draw_bars(const struct report_view *report_view, const struct scene *scene,
                      struct grid *grid, struct rect area, struct pane_state state)
{
    const struct table_view *view = &report_view->view;
    const struct table *table = view->table;
    size_t column = view->columns[state.column], row = state.top;
    int labels = MIN(view->label_width + 2 * view->has_swatches, area.width / 2);
    int figures = MAX(view->figure_widths[column], view->text_widths[column]);
    figures = MIN(figures, area.width - labels - 2);
    int colour = paint_of_column(scene->model, table, column).colour;
    for (int line = 0; line < area.height && row < table->row_count; line++, row++) {
        struct pen pen = pen_in(grid, area, line, role_style(scene, ROLE_TEXT)), label = pen;
        label.end = MIN(pen.end, pen.x + labels);
        label.style = cursor_style(scene, row == state.row, ROLE_TEXT);
        table_view_label(&label, view, scene, row);
        pen.x = MIN(pen.end, label.end + 1);
        pen.end--;
        if (report_view->form == FORM_STACKS) {
            draw_stack(report_view, scene, pen, row);
            continue;
        }
        struct short_text scratch;
        pen_field(&pen, table_view_text(view, row, column, &scratch), MAX(figures, 0),
                  view->text_widths[column] ? TO_LEFT : TO_RIGHT);
        pen.x++;
        uint32_t own = view->has_swatches ? table->rows[row].state : NO_ID;
        draw_lying_bar(scene, pen, share_at(view, row, column),
                       own == NO_ID ? colour : paint_of_state(scene->model, own)->colour);
    }
    draw_scroll_marks(scene, grid, area, state.top > 0, row < table->row_count);
}

void draw_upright_bar(const struct scene *scene, struct grid *grid, struct rect bar, double share,
                      int colour)
{
    int eighths = share > 0 ? MAX((int)(MIN(share, 1) * 8 * bar.height + 0.5), 1) : 0;
    for (int y = bar.y + bar.height - 1; eighths > 0 && y >= bar.y; y--, eighths -= 8) {
        struct cell cell = {glyph_lower(MIN(eighths, 8)), ink(scene, colour)};
        if (uses_letters(scene->model))
            cell.character = eighths >= 4 ? '#' : '.';
        else if (eighths >= 8) /* many fonts leave a seam between full blocks */
            cell = (struct cell){' ', style_on(colour, scene->model->caps.depth)};
        grid_fill(grid, (struct rect){bar.x, y, bar.width, 1}, cell.character, cell.style);
    }
}

/* How many upright bars there are. Where rows outnumber cells, a bar is the largest of some. */
static size_t count_columns(const struct table *table, struct rect area, int *pitch)
{
    size_t width = (size_t)MAX(area.width, 1), count = CLAMP(table->row_count, 1, width);
    *pitch = (int)MIN(width / count, WIDEST_COLUMN);
    return count;
}

static void draw_columns(const struct table_view *view, const struct scene *scene,
                         struct grid *grid, struct rect area, struct pane_state state)
{
    const struct table *table = view->table;
    size_t column = view->columns[state.column], rows = table->row_count, tallest = 0;
    int pitch, colour = paint_of_column(scene->model, table, column).colour;
    size_t count = count_columns(table, area, &pitch);
    struct rect bar = {area.x, area.y + 1, pitch - (pitch > 2), area.height - 3};
    for (size_t i = 0; i < count; i++, bar.x += pitch) {
        size_t first = i * rows / count, past = (i + 1) * rows / count, best = first;
        for (size_t row = first; row < past; row++)
            best = size_at(view, row, column) > size_at(view, best, column) ? row : best;
        tallest = size_at(view, best, column) > size_at(view, tallest, column) ? best : tallest;
        draw_upright_bar(scene, grid, bar, share_at(view, best, column), colour);
        bool has_cursor = pane_has_cursor(scene) && state.row >= first && state.row < past;
        if (has_cursor && area.height >= 2)
            grid_put(grid, bar.x + (bar.width - 1) / 2, bar.y + bar.height, GLYPH_POINTER_UP,
                     role_style(scene, ROLE_CURSOR));
    }
    struct short_text scratch;
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    if (!view->text_widths[column])
        pen_printf(&pen, "largest: %s%s", table_view_text(view, tallest, column, &scratch),
                   count < rows ? "; bars merge rows" : "");
    pen = pen_in(grid, area, area.height - 1, pen.style);
    pen_text(&pen, table->rows[0].text);
    int gap = bar.x - pen.x - text_columns(text_of(table->rows[rows - 1].text));
    if (rows > 1)
        pen_if_fits(&pen, MAX(gap, 2), table->rows[rows - 1].text);
}

/* With a space after them. */
static int matrix_labels(const struct table_view *view)
{
    return MIN(view->label_width, WIDEST_SHADE) + 1;
}

static int shade_width(const struct table_view *view, struct rect area)
{
    const struct table *table = view->table;
    size_t space_left = (size_t)MAX(area.width - matrix_labels(view) - 1, 1);
    return (int)CLAMP(space_left / table->column_count, 1, WIDEST_SHADE);
}

static struct cell shade(const struct scene *scene, double share)
{
    static const int colours[] = {54, 90, 126, 162, 203, 209, 215, 221};
    static const char letters[] = ":-=+*%#@";
    if (share <= 0)
        return (struct cell){'.', role_style(scene, ROLE_BORDER)};
    size_t levels = COUNT_OF(colours);
    size_t level = MIN((size_t)ceil(share * (double)levels), levels) - 1;
    if (scene->model->caps.depth != COLOURS_256)
        return (struct cell){(uint32_t)letters[level], role_style(scene, ROLE_TEXT)};
    return (struct cell){' ', style_on(colours[level], COLOURS_256)};
}

/* With its figure, where every figure fits. */
static void draw_shade(const struct table_view *view, const struct scene *scene, struct pen pen,
                       size_t row, size_t column, bool has_cursor)
{
    struct cell cell = shade(scene, size_at(view, row, column) / view->largest);
    if (has_cursor)
        cell = (struct cell){'X', role_style(scene, ROLE_FOCUSED)};
    pen.style = cell.style;
    struct short_text scratch;
    if (view->value_width < pen_space_left(&pen))
        pen_field(&pen, table_view_text(view, row, column, &scratch), pen_space_left(&pen),
                  TO_LEFT);
    for (int i = 0; pen_space_left(&pen) > 0; i++)
        pen_glyph(&pen, i > 0 && cell.character == '.' ? ' ' : cell.character, cell.style);
}

static void draw_matrix(const struct table_view *view, const struct scene *scene, struct grid *grid,
                        struct rect area, struct pane_state state)
{
    const struct table *table = view->table;
    int width = shade_width(view, area), end = area.x + area.width - 1;
    int lines = (int)MIN(table->row_count - state.top, (size_t)MAX(area.height - 1, 0));
    struct pen heading = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    size_t place = state.left;
    for (int x = area.x + matrix_labels(view); x + width <= end && place < table->column_count;
         x += width, place++) {
        if (x > heading.x)
            pen_if_fits(&heading, x - heading.x, table->columns[view->columns[place]].text);
        for (int line = 0; line < lines; line++) {
            size_t row = state.top + (size_t)line;
            struct pen pen = {grid, x, area.y + 1 + line, x + width, PLAIN_STYLE};
            draw_shade(view, scene, pen, row, view->columns[place],
                       pane_has_cursor(scene) && row == state.row && place == state.column);
        }
    }
    if (place < table->column_count && area.height > 0)
        grid_put(grid, end, area.y, GLYPH_MORE_RIGHT, heading.style);
    for (int line = 0; line < lines; line++) {
        size_t row = state.top + (size_t)line;
        struct pen pen =
            pen_in(grid, area, line + 1, cursor_style(scene, row == state.row, ROLE_TEXT));
        pen_name_field(&pen, table->rows[row].text, matrix_labels(view) - 1, TO_RIGHT);
    }
    draw_scroll_marks(scene, grid, rect_below(area, 1), state.top > 0,
                      state.top + (size_t)lines < table->row_count);
}

void plot_draw(const struct report_view *report_view, const struct scene *scene, struct grid *grid,
               struct rect area, struct pane_state state)
{
    if (report_view->form == FORM_MATRIX) {
        draw_matrix(&report_view->view, scene, grid, area, state);
        return;
    }
    struct pen heading = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    if (report_view->form == FORM_STACKS)
        draw_stack_legend(report_view->view.table, scene, heading);
    else
        draw_measures(&report_view->view, scene, heading, state.column);
    if (report_view->form == FORM_COLUMNS)
        draw_columns(&report_view->view, scene, grid, rect_below(area, 1), state);
    else
        draw_bars(report_view, scene, grid, rect_below(area, 1), state);
}

void plot_limit(const struct report_view *report_view, struct rect area, struct pane_state *state)
{
    const struct table_view *view = &report_view->view;
    const struct table *table = view->table;
    follow_cursor(&state->row, &state->top, table->row_count, area.height - 1);
    follow_cursor(&state->column, &state->left, table->column_count,
                  (area.width - matrix_labels(view) - 1) / shade_width(view, area));
}

void plot_click(const struct report_view *report_view, struct rect area, struct pane_state *state,
                int x, int y)
{
    const struct table_view *view = &report_view->view;
    const struct table *table = view->table;
    x = MAX(x - area.x, 0);
    if (report_view->form == FORM_COLUMNS) {
        int pitch;
        size_t count = count_columns(table, area, &pitch);
        state->row = (size_t)(x / pitch) * table->row_count / count;
        return;
    }
    state->row = state->top + (size_t)(y - area.y - 1);
    if (report_view->form == FORM_MATRIX && x >= matrix_labels(view))
        state->column = state->left + (size_t)((x - matrix_labels(view)) / shade_width(view, area));
}
