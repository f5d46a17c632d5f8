/* What stands around a chart's bars: the legend, and a line with the figure under the cursor. */
#include "chart.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/scene/screen.h"

#include <stdio.h>

enum {
    LEAST_WIDTH_FOR_SIDE_LEGEND = 100,
    WIDEST_NAME = 22,
    SUM_WIDTH = 11,
    MOST_LINES_BELOW = 3,
};

/* The legend is a list beside the bars where there is room, or else a few lines below them. */
struct regions {
    struct rect bars, legend, reading;
    bool is_beside;
    int name_width, per_line;
};

/* A bare number says little in a legend, so there "3" becomes "cpu 3". */
static struct text name_prefix(const struct table *table)
{
    struct text key = table_key(table, SIDE_COLUMNS);
    bool is_bare = table->columns[0].state == NO_ID && is_digit(table->columns[0].text[0]);
    return is_bare && key.size <= strlen("thread") ? key : TEXT("");
}

static void write_name(struct pen *pen, const struct table *table, size_t column)
{
    struct text prefix = name_prefix(table);
    pen_printf(pen, "%.*s%s", TEXT_ARGS(prefix), prefix.size ? " " : "");
    pen_name(pen, table->columns[column].text);
}

static struct regions divide(const struct chart *chart, struct rect area)
{
    const struct table_view *view = chart->view;
    int prefix = (int)name_prefix(view->table).size;
    struct regions regions = {
        .reading = {area.x, area.y + area.height - 1, area.width, area.height >= 5},
        .is_beside = area.width >= LEAST_WIDTH_FOR_SIDE_LEGEND,
        .name_width = CLAMP(view->heading_width + prefix + (prefix > 0), 1, WIDEST_NAME),
        .per_line = 1,
    };
    area.height -= regions.reading.height;
    regions.bars = area;
    if (regions.is_beside) {
        int width = 2 + regions.name_width + SUM_WIDTH + 2;
        regions.legend = (struct rect){area.x + area.width - width, area.y, width, area.height};
        regions.bars.width -= width + 2;
        return regions;
    }
    regions.name_width = MIN(regions.name_width, 14);
    regions.per_line = MAX(area.width / (regions.name_width + 4), 1);
    size_t needed = (view->table->column_count - 1) / (size_t)regions.per_line + 1;
    int lines = (int)MIN(needed, (size_t)CLAMP(area.height / 4, 0, MOST_LINES_BELOW));
    regions.legend = (struct rect){area.x, area.y + area.height - lines, area.width, lines};
    regions.bars.height -= lines;
    return regions;
}

int chart_most_bins(const struct chart *chart, int width)
{
    return MAX(divide(chart, (struct rect){0, 0, width, 0}).bars.width - CHART_SCALE_WIDTH, 1);
}

/* `left` counts the legend's lines. */
void chart_limit(const struct chart *chart, struct rect area, struct pane_state *state)
{
    const struct table *table = chart->view->table;
    struct regions regions = divide(chart, area);
    size_t per_line = (size_t)regions.per_line;
    follow_cursor(&state->row, &state->top, table->row_count, regions.bars.height - 1);
    state->column = MIN(state->column, MAX(table->column_count, 1) - 1);
    size_t line = state->column / per_line;
    follow_cursor(&line, &state->left, (table->column_count + per_line - 1) / per_line,
                  regions.legend.height);
}

static void draw_entry(struct pen *pen, const struct chart *chart, const struct scene *scene,
                       const struct regions *regions, size_t column, bool is_at_cursor)
{
    const struct table_view *view = chart->view;
    bool is_off = view->is_off[column];
    if (is_off) {
        pen_glyph(pen, GLYPH_SWATCH_OFF, role_style(scene, ROLE_FAINT));
        pen->x++;
    } else {
        pen_paint(pen, scene->model, paint_of_column(scene->model, view->table, column));
    }
    pen->style = cursor_style(scene, is_at_cursor, is_off ? ROLE_FAINT : ROLE_TEXT);
    struct pen name = *pen;
    name.end = MIN(pen->end, pen->x + regions->name_width);
    write_name(&name, view->table, column);
    pen->x = name.end;
    pen->style = role_style(scene, ROLE_FAINT);
    if (regions->is_beside)
        pen_field(pen, is_off ? "off" : chart_format(chart, view->sums[column]).text, SUM_WIDTH,
                  TO_RIGHT);
}

static void draw_legend(const struct chart *chart, const struct scene *scene, struct grid *grid,
                        const struct regions *regions, struct pane_state state)
{
    size_t count = chart->view->table->column_count;
    size_t place = state.left * (size_t)regions->per_line;
    for (int line = 0; line < regions->legend.height; line++) {
        for (int i = 0; i < regions->per_line && place < count; i++, place++) {
            struct pen pen = pen_in(grid, regions->legend, line, role_style(scene, ROLE_TEXT));
            pen.x += i * (regions->name_width + 4);
            draw_entry(&pen, chart, scene, regions, chart->view->columns[place],
                       place == state.column);
        }
    }
    draw_scroll_marks(scene, grid, regions->legend, state.left > 0, place < count);
}

static void draw_reading(struct pen *pen, const struct chart *chart, const struct scene *scene,
                         struct pane_state state)
{
    const struct table *table = chart->view->table;
    size_t column = chart->view->columns[state.column];
    const struct value *value = table_at(table, state.row, column);
    struct short_text scratch;
    char text[100];
    snprintf(text, sizeof text, "%s%s", value_text(table, value, &scratch),
             value->type == VALUE_TIME ? " s" : "");

    /* The names give way to the figure. */
    struct pen names = *pen;
    names.end -= (int)strlen(text) + 2;
    bool is_bin = chart_is_upright(chart);
    const char *row =
        short_name(&pen->grid->names, table->rows[state.row].text, pen_space_left(&names) / 2);
    pen_printf(&names, "%s%s%s  ", is_bin ? "to " : "", row, is_bin ? " s" : "");
    pen_paint(&names, scene->model, paint_of_column(scene->model, table, column));
    write_name(&names, table, column);
    pen->x = names.x;
    pen->style = role_style(scene, ROLE_HEADING);
    pen_if_fits(pen, 2, text);

    double total = chart->totals[state.row];
    pen->style = role_style(scene, ROLE_FAINT);
    if (chart->view->is_off[column]) {
        pen_if_fits(pen, 2, "switched off");
    } else if (total > 0 && total < (double)TIME_LIMIT) {
        snprintf(text, sizeof text, "%.1f%% of %s", 100 * value_magnitude(value) / total,
                 chart_format(chart, total).text);
        pen_if_fits(pen, 2, text);
    }
    if (chart->bar_count < table->row_count)
        pen_if_fits(pen, 2, "(a bar is the mean of its bins)");
}

void chart_draw(const struct chart *chart, const struct scene *scene, struct grid *grid,
                struct rect area, struct pane_state state)
{
    struct regions regions = divide(chart, area);
    chart_draw_bars(chart, scene, grid, regions.bars, state);
    draw_legend(chart, scene, grid, &regions, state);
    struct pen pen = pen_in(grid, regions.reading, 0, role_style(scene, ROLE_TEXT));
    if (pane_has_cursor(scene))
        draw_reading(&pen, chart, scene, state);
}
