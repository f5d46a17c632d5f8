#include "report_view.h"

#include "layup/analysis/matrix.h"
#include "render/grid/glyphs.h"
#include "render/scene/screen.h"

enum { LEAST_HEIGHT_FOR_READING = 10, LOW_PANE = 16, TALLEST_COLUMNS = 18 };

static bool is_empty(const struct report_view *report_view)
{
    return report_view->view.table->row_count == 0 || report_view->view.table->column_count == 0;
}

/* A row's state may be only the way to its evidence, and then has no place beside its label. */
static bool rows_name_states(const struct table *table, const struct trace *trace)
{
    for (const struct label *row = table->rows; row < table->rows + table->row_count; row++)
        if (row->state != NO_ID)
            return text_find(text_of(row->text), trace->states[row->state].name) != NULL;
    return false;
}

static double longest_stack(const struct table *table)
{
    double longest = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        double sum = 0;
        for (size_t column = 0; column < table->column_count; column++)
            sum += stacked_size(table_at(table, row, column));
        longest = MAX(longest, sum);
    }
    return longest;
}

void report_view_make(struct report_view *report_view, struct table *table,
                      enum report_view_form form, const struct scene *scene)
{
    if (form == FORM_MATRIX)
        table_view_make(&report_view->view, table, NULL);
    else
        table_view_make_list(&report_view->view, table);
    bool has_picture = scene->panes[scene->pane].is_chart && report_view->view.largest > 0;
    report_view->form = has_picture ? form : FORM_NUMBERS;
    report_view->longest_stack = form == FORM_STACKS ? longest_stack(table) : 0;
    report_view->view.has_swatches = rows_name_states(table, scene->model->trace);
    report_view->view.has_like_labels =
        text_starts(text_of(table->title), "counters") && !report_view->view.has_swatches;
    table_view_sort(&report_view->view, scene->sorting);
}

int notes_height(const struct table *table, struct rect area)
{
    int lines = 0;
    for (size_t i = 0; i < table->notes.count && lines < area.height; i++)
        lines += paragraph_height(table->notes.items[i], area.width);
    int spare = area.height - 1 - (int)MIN(table->row_count, GRID_SIDE_LIMIT);
    return MAX(MIN(lines, MAX(area.height / 3, spare)), 0);
}

void draw_notes(const struct table *table, const struct scene *scene, struct grid *grid,
                struct rect area)
{
    struct style style = role_style(scene, table->row_count ? ROLE_FAINT : ROLE_TEXT);
    int line = 0;
    for (size_t i = 0; i < table->notes.count && line <= area.height; i++)
        line = draw_paragraph(grid, area, line, table->notes.items[i], style);
    if (line > area.height && area.height > 0)
        grid_put(grid, area.x + area.width, area.y + area.height - 1, GLYPH_ELLIPSIS, style);
}

struct regions {
    struct rect body, reading, notes;
};

/* Enough for any row, with a blank line above, but at most a quarter of the area. */
static int reading_height(const struct report_view *report_view, struct rect area)
{
    const struct table_view *view = &report_view->view;
    int most = area.height >= LEAST_HEIGHT_FOR_READING ? MAX(area.height / 4, 3) : 0;
    if (report_view->form == FORM_MATRIX)
        return MIN(3, most);
    int width = MAX(area.width * 7 / 8, 1), size = MIN(view->label_width, width);
    for (size_t i = 0; i < view->table->column_count && size < most * width; i++)
        size += text_columns(text_of(view->table->columns[i].text)) + 3 +
                MAX(view->figure_widths[i], view->text_widths[i]);
    return MIN(2 + size / width, most);
}

static struct regions divide(const struct report_view *report_view, struct rect area)
{
    const struct table *table = report_view->view.table;
    int reading = reading_height(report_view, area);
    struct rect body = area;
    if (report_view->puts_rows_first && area.height < LOW_PANE) {
        reading = 0;
    } else {
        body.height -= reading;
        body.height -= notes_height(table, body);
    }
    size_t wanted = report_view->form == FORM_COLUMNS ? TALLEST_COLUMNS : table->row_count + 1;
    if (report_view->form == FORM_COLUMNS)
        body.height = MAX(body.height, area.height / 2);
    body.height = (int)MIN((size_t)MAX(body.height, 0), wanted);
    return (struct regions){body,
                            {area.x, area.y + body.height, area.width, reading},
                            rect_below(area, body.height + reading)};
}

struct table *fold_to_fit(const struct table *table, const struct scene *scene, struct rect area,
                          struct error *err)
{
    struct table shape = *table;
    struct report_view square = {{.table = &shape}, .form = FORM_MATRIX};
    struct rect body = divide(&square, area).body;
    return matrix_fold(scene->model->trace, scene->view, table, (size_t)MAX(body.height - 1, 1),
                       (size_t)MAX(body.width - WIDEST_SHADE - 2, 1), err);
}

/* The cursor's row, from the cursor's column on, as far as whole figures fit. */
static void draw_reading(const struct report_view *report_view, const struct scene *scene,
                         struct grid *grid, struct rect area)
{
    enum { MOST_FIGURES = 12 };
    const struct table_view *view = &report_view->view;
    const struct pane_state *state = &scene->panes[scene->pane];
    size_t count = view->table->column_count;
    struct buffer text = {0};
    buffer_add_string(&text,
                      short_name(&grid->names, view->table->rows[state->row].text, area.width));
    for (size_t i = 0; i < (report_view->form == FORM_MATRIX ? 1 : MIN(count, MOST_FIGURES)); i++) {
        size_t column = view->columns[(state->column + i) % count];
        struct short_text scratch;
        const char *figure = table_view_text(view, state->row, column, &scratch);
        size_t before = text.size;
        if (i > 0 && !*figure)
            continue;
        buffer_printf(&text,
                      report_view->form == FORM_MATRIX ? "%.0s to %s: %.500s" : "%s %s %.500s",
                      i ? "," : ":", view->table->columns[column].text, figure);
        if (i > 0 && paragraph_height(buffer_string(&text), area.width) >= area.height) {
            text.data[text.size = before] = 0;
            break;
        }
    }
    if (report_view->form == FORM_MATRIX)
        buffer_printf(&text, ". The brightest shade is %.0f.", view->largest);
    draw_paragraph(grid, area, 1, buffer_string(&text), role_style(scene, ROLE_TEXT));
    buffer_free(&text);
}

void report_view_draw(const struct report_view *report_view, const struct scene *scene,
                      struct grid *grid, struct rect area)
{
    const struct table *table = report_view->view.table;
    if (is_empty(report_view) && table->notes.count) {
        draw_notes(table, scene, grid, area);
        return;
    }
    struct regions regions = divide(report_view, area);
    struct pane_state state = scene->panes[scene->pane];
    if (report_view->form == FORM_NUMBERS)
        table_view_draw(&report_view->view, scene, grid, regions.body, state, NULL);
    else
        plot_draw(report_view, scene, grid, regions.body, state);
    if (!is_empty(report_view))
        draw_reading(report_view, scene, grid, regions.reading);
    draw_notes(table, scene, grid, regions.notes);
}

void report_view_limit(const struct report_view *report_view, struct rect area,
                       struct pane_state *state)
{
    if (report_view->form == FORM_NUMBERS)
        table_view_limit(&report_view->view, divide(report_view, area).body, state);
    else
        plot_limit(report_view, divide(report_view, area).body, state);
}

bool report_view_click(const struct report_view *report_view, struct rect area,
                       struct pane_state *state, int x, int y)
{
    struct rect body = divide(report_view, area).body;
    if (report_view->form == FORM_NUMBERS)
        return table_view_click(&report_view->view, body, state, x, y);
    if (y > body.y && y < body.y + body.height)
        plot_click(report_view, body, state, x, y);
    return false;
}

uint64_t report_view_column(const struct report_view *report_view, const struct pane_state *state)
{
    return is_empty(report_view)
               ? 0
               : column_key(report_view->view.table, report_view->view.columns[state->column]);
}

bool evidence_of_label(const struct label *label, struct evidence *evidence)
{
    evidence->state = label->state;
    evidence->thread = label->thread;
    evidence->time = label->time;
    return label->state != NO_ID || label->thread != NO_ID || range_length(label->time) > 0;
}

bool report_view_evidence(const struct report_view *report_view, const struct pane_state *state,
                          struct evidence *evidence)
{
    return !is_empty(report_view) &&
           evidence_of_label(&report_view->view.table->rows[state->row], evidence);
}
