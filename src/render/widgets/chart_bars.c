/* A chart's bars, lying or upright, with their labels and axes. */
#include "chart.h"
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "ticks.h"

#include <math.h>
#include <stdio.h>

enum { TOTAL_WIDTH = 11, LEAST_WIDTH_FOR_TOTALS = 44, LARGEST_PITCH = 6 };

struct plot {
    const struct chart *chart;
    const struct scene *scene;
    struct grid *grid;
    struct rect area; /* of the bars alone */
    double cell;      /* the amount that one cell stands for */
};

struct short_text chart_format(const struct chart *chart, double amount)
{
    struct short_text text = {"n/a"};
    if (!chart->is_time)
        text = format_real(amount);
    else if (amount < (double)TIME_LIMIT)
        text = format_duration((int64_t)amount);
    return text;
}

/* The smallest of 1, 2, 5, 10, ... that spans this many cells. */
static double round_step(const struct plot *plot, int cells)
{
    double least = MAX(plot->cell * cells, plot->chart->is_time ? 1 : 1e-12);
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static struct short_text format_tick(const struct chart *chart, double tick, double step)
{
    if (chart->is_time && MAX(chart->longest, step) < (double)TIME_LIMIT)
        return format_moment((int64_t)tick, (int64_t)chart->longest, (int64_t)step);
    return chart_format(chart, tick);
}

static struct palette_entry paint_at(const struct plot *plot, size_t place)
{
    const struct table_view *view = plot->chart->view;
    if (place == view->table->column_count)
        return (struct palette_entry){role_style(plot->scene, ROLE_TEXT).background, ' '};
    return paint_of_column(plot->scene->model, view->table, view->columns[place]);
}

/* Gives the place of the column that has the cell to itself, or else SIZE_MAX. */
static size_t draw_cell(const struct plot *plot, size_t bar, int along, int x, int y)
{
    size_t places[8];
    for (int i = 0; i < 8; i++)
        places[i] = chart_place_at(plot->chart, bar, (along + (i + 0.5) / 8) * plot->cell);
    /* Something short is never drawn as nothing. */
    if (along == 0 && places[0] == plot->chart->view->table->column_count)
        places[0] = chart_place_at(plot->chart, bar, 0);
    int eighths = 1;
    while (eighths < 8 && places[eighths] != places[7])
        eighths++;
    bool is_whole = places[0] == places[7];

    const struct view_model *model = plot->scene->model;
    struct palette_entry first = paint_at(plot, places[(eighths - 1) / 2]);
    struct cell cell = {' ', style_on(first.colour, model->caps.depth)};
    if (uses_letters(model)) {
        cell.character = (uint32_t)(is_whole ? first.letter : first.letter | 0x20);
    } else if (!is_whole) {
        cell.character = chart_is_upright(plot->chart) ? glyph_lower(eighths) : glyph_left(eighths);
        cell.style = (struct style){first.colour, paint_at(plot, places[7]).colour, 0};
    }
    grid_put(plot->grid, x, y, cell.character, cell.style);
    return is_whole ? places[0] : SIZE_MAX;
}

static void name_segment(const struct plot *plot, size_t place, int from, int to, int y)
{
    const struct table_view *view = plot->chart->view;
    if (place >= view->table->column_count || uses_letters(plot->scene->model))
        return;
    struct style style = style_on(paint_at(plot, place).colour, plot->scene->model->caps.depth);
    struct pen pen = {plot->grid, plot->area.x + from, y, plot->area.x + to, style};
    pen_if_fits(&pen, 1, view->table->columns[view->columns[place]].text);
}

static void draw_lying_line(const struct plot *plot, size_t bar, int y, bool has_names)
{
    size_t run = SIZE_MAX;
    for (int x = 0, from = 0; x <= plot->area.width; x++) {
        size_t place =
            x < plot->area.width ? draw_cell(plot, bar, x, plot->area.x + x, y) : SIZE_MAX;
        if (place == run)
            continue;
        if (has_names)
            name_segment(plot, run, from, x, y);
        run = place;
        from = x;
    }
}

static void draw_lying_scale(const struct plot *plot, struct rect whole)
{
    double step = round_step(plot, 10);
    struct pen pen = pen_in(plot->grid, whole, 0, role_style(plot->scene, ROLE_FAINT));
    for (int i = 0; i * step <= plot->chart->longest && i < whole.width; i++) {
        pen.x = plot->area.x + (int)(i * step / plot->cell);
        pen_glyph(&pen, GLYPH_UPRIGHT, role_style(plot->scene, ROLE_BORDER));
        pen_if_fits(&pen, 0, format_tick(plot->chart, i * step, step).text);
    }
}

static void draw_lying(struct plot *plot, struct pane_state state)
{
    const struct chart *chart = plot->chart;
    const struct scene *scene = plot->scene;
    struct rect whole = plot->area;
    int labels = MIN(chart->view->label_width, whole.width / 3);
    bool has_totals = whole.width >= LEAST_WIDTH_FOR_TOTALS;
    int width = MAX(whole.width - labels - 2 - (has_totals ? TOTAL_WIDTH : 0), 1);
    plot->area = (struct rect){whole.x + labels + 1, whole.y + 1, width, whole.height - 1};
    plot->cell = chart->longest / width;
    draw_lying_scale(plot, whole);

    int pitch = (int)CLAMP((size_t)whole.height / chart->bar_count, 1, LARGEST_PITCH);
    int height = MAX(pitch - 1, 1);
    size_t bar = state.top;
    for (int top = 1; top + height <= whole.height && bar < chart->bar_count; top += pitch, bar++) {
        int middle = top + (height - 1) / 2;
        for (int line = top; line < top + height; line++)
            draw_lying_line(plot, bar, whole.y + line, line == middle);
        struct pen pen =
            pen_in(plot->grid, whole, middle, cursor_style(scene, bar == state.row, ROLE_TEXT));
        const char *label = chart->view->table->rows[bar].text;
        pen_name_field(&pen, label, labels, TO_RIGHT);
        pen.style = role_style(scene, ROLE_FAINT);
        pen.x = plot->area.x + (int)MIN(ceil(chart->totals[bar] / plot->cell), width);
        if (has_totals && chart->totals[bar] > 0)
            pen_if_fits(&pen, 1, chart_format(chart, chart->totals[bar]).text);
    }
    draw_scroll_marks(scene, plot->grid,
                      (struct rect){whole.x, whole.y + 1, whole.width, whole.height - 1},
                      state.top > 0, bar < chart->bar_count);
}

static void draw_upright_scale(const struct plot *plot, struct rect whole)
{
    double step = round_step(plot, 3);
    for (int i = 0; i * step < plot->chart->longest && i < whole.height; i++) {
        int line = plot->area.height - 1 - (int)(i * step / plot->cell);
        struct pen pen = pen_in(plot->grid, whole, line, role_style(plot->scene, ROLE_FAINT));
        pen_field(&pen, format_tick(plot->chart, i * step, step).text, CHART_SCALE_WIDTH - 1,
                  TO_RIGHT);
    }
}

static void draw_upright(struct plot *plot, struct pane_state state)
{
    const struct chart *chart = plot->chart;
    struct rect whole = plot->area;
    struct rect area = {whole.x + CHART_SCALE_WIDTH, whole.y, whole.width - CHART_SCALE_WIDTH,
                        whole.height - 1};
    if (area.width < 1)
        return;
    plot->area = area;
    plot->cell = chart->longest / area.height;
    draw_upright_scale(plot, whole);

    size_t width = (size_t)area.width;
    for (size_t x = 0; x < width; x++)
        for (int up = 0; up < area.height; up++)
            draw_cell(plot, (2 * x + 1) * chart->bar_count / (2 * width), up, area.x + (int)x,
                      area.y + area.height - 1 - up);

    struct rect axis = {area.x, area.y + area.height, area.width, 1};
    draw_ticks(plot->scene, plot->grid, axis, chart->time);
    size_t cursor = (2 * state.row + 1) * width / (2 * chart->view->table->row_count);
    if (pane_has_cursor(plot->scene))
        draw_pointer(plot->scene, plot->grid, axis.x + (int)cursor, axis.y, GLYPH_POINTER_UP);
}

void chart_draw_bars(const struct chart *chart, const struct scene *scene, struct grid *grid,
                     struct rect area, struct pane_state state)
{
    struct plot plot = {.chart = chart, .scene = scene, .grid = grid, .area = area};
    if (area.height < 2)
        return;
    if (chart->longest <= 0)
        draw_paragraph(grid, area, 1, "The columns that are switched on hold nothing.",
                       role_style(scene, ROLE_FAINT));
    else if (chart_is_upright(chart))
        draw_upright(&plot, state);
    else
        draw_lying(&plot, state);
}
