/* The Tables pane: a table as numbers or as a chart. For a trace it is one of the six tables of a
 * .stats file or the user's own, for the window; for such a file, one of its own. */
#include "layup/analysis/pivot.h"
#include "layup/render/pane.h"
#include "panes.h"
#include "render/model/stored_states.h"
#include "render/widgets/chart.h"
#include "render/widgets/report_view.h"

#include <stdio.h>

enum { LEAST_HEIGHT_FOR_BOTH = 32 };

struct shown_table {
    size_t choice;
    struct table_view view;
    bool has_chart;
    struct chart chart;
};

static size_t count_tables(const struct scene *scene)
{
    return scene->model->stored ? scene->model->trace->table_count
                                : STANDARD_TABLE_COUNT + (size_t)(*scene->spec != 0);
}

static const char *title_of(const struct scene *scene, size_t choice)
{
    if (scene->model->stored)
        return choice < count_tables(scene) ? scene->model->trace->tables[choice]->title : "";
    return choice < STANDARD_TABLE_COUNT ? standard_tables[choice] : scene->spec;
}

const char *tables_pane_spec(const struct scene *scene)
{
    return title_of(scene, scene->panes[PANE_TABLES].choice);
}

void tables_pane_choose(struct scene *scene, const char *spec)
{
    snprintf(scene->spec, sizeof scene->spec, "%s", spec);
    scene->pane = PANE_TABLES;
    pane_choose(scene, STANDARD_TABLE_COUNT);
}

static uint64_t tables_key(const struct scene *scene)
{
    if (!pane_is_shown(scene, PANE_TABLES))
        return 0;
    const struct pane_state *state = &scene->panes[scene->pane];
    uint64_t key = hash_number(state->choice, pane_key(scene));
    key = text_hash(text_of(tables_pane_spec(scene)), key);
    key = sorting_hash(scene->sorting, column_set_hash(&scene->switched_off, key));
    return hash_number(state->is_chart ? (uint64_t)scene->layout.pane.width : 0, key);
}

static void release_table(void *value)
{
    struct shown_table *shown = value;
    chart_free(&shown->chart);
    table_view_free(&shown->view);
    free(shown);
}

static struct table *fetch_table(const struct scene *scene, size_t choice,
                                 const atomic_bool *cancel, struct error *err)
{
    struct table *table;
    if (scene->model->stored) {
        table = table_copy(scene->model->trace->tables[choice], err);
        if (table)
            stored_states_mark(scene->model->stored, table);
        return table;
    }
    struct analysis_request request = scene_request(scene, cancel);
    const char *spec = title_of(scene, choice);
    return pivot_compute(&request, &spec, 1, &table, err) ? table : NULL;
}

/* Stacked means or percentiles would give totals that stand for nothing. */
static bool adds_up(const struct table *table)
{
    const char *slash = strrchr(table->title, '/');
    struct text measure = text_of(slash ? slash + 1 : "");
    return text_starts(measure, "sum(") || text_starts(measure, "count") ||
           !text_find(measure, "(");
}

static void *compute_table(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct shown_table *shown = xcalloc(1, sizeof *shown);
    shown->choice = scene->panes[scene->pane].choice;
    struct table *table = fetch_table(scene, shown->choice, cancel, err);
    bool ok = table;
    if (ok)
        table_view_make(&shown->view, table, &scene->switched_off);
    shown->has_chart =
        ok && scene->panes[scene->pane].is_chart && table->row_count && table->column_count;
    if (shown->has_chart && !adds_up(table)) {
        shown->has_chart = false;
        table_add_note(table, "There is no chart, since these figures do not add up.");
    }
    /* Bins that stand along a time axis keep their order. */
    if (ok && !(shown->has_chart && range_length(table->rows[0].time) > 0))
        table_view_sort(&shown->view, scene->sorting);
    if (ok && shown->has_chart)
        chart_make(&shown->chart, &shown->view, pane_content(scene).width);
    if (ok)
        return shown;
    release_table(shown);
    return NULL;
}

/* Under the title. A tall chart leaves part of its room to the numbers. */
static struct rect main_area(const struct shown_table *shown, struct rect area)
{
    area = (struct rect){area.x, area.y + 1, area.width, area.height - 1};
    area.height -= notes_height(shown->view.table, area);
    size_t rows = shown->view.table->row_count;
    if (!shown->has_chart || area.height < LEAST_HEIGHT_FOR_BOTH)
        return area;
    int numbers = (int)MIN(rows + 2, (size_t)area.height * 2 / 5);
    if (chart_is_upright(&shown->chart) || rows + 5 <= (size_t)(area.height - numbers))
        area.height -= numbers;
    return area;
}

static void draw_numbers_below(const struct scene *scene, const struct shown_table *shown,
                               struct grid *grid, struct rect area)
{
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    draw_rule(&pen, scene, shown->chart.is_time ? "seconds" : "numbers");
    area = (struct rect){area.x, area.y + 1, area.width, area.height - 1};
    const struct pane_state *chart = &scene->panes[scene->pane];
    struct pane_state state = {.row = chart->row, .column = chart->column};
    table_view_limit(&shown->view, area, &state);
    table_view_draw(&shown->view, scene, grid, area, state, NULL);
}

static void draw_table(const struct scene *scene, const void *value, struct grid *grid,
                       struct rect area)
{
    const struct shown_table *shown = value;
    char title[200];
    snprintf(title, sizeof title, "%zu/%zu %s", shown->choice + 1, count_tables(scene),
             shown->view.table->title);
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_TEXT));
    draw_rule(&pen, scene, title);

    struct rect upper = main_area(shown, area);
    if (shown->has_chart)
        chart_draw(&shown->chart, scene, grid, upper, scene->panes[scene->pane]);
    else
        table_view_draw(&shown->view, scene, grid, upper, scene->panes[scene->pane], NULL);
    struct rect below = {area.x, upper.y, area.width, area.height - 1};
    int notes = notes_height(shown->view.table, below);
    draw_notes(shown->view.table, scene, grid,
               (struct rect){area.x, area.y + area.height - notes, area.width, notes});
    below.y += upper.height;
    below.height -= upper.height + notes;
    if (below.height > 0)
        draw_numbers_below(scene, shown, grid, below);
}

static void limit_table(const void *value, struct rect area, struct pane_state *state)
{
    const struct shown_table *shown = value;
    if (shown->has_chart)
        chart_limit(&shown->chart, main_area(shown, area), state);
    else
        table_view_limit(&shown->view, main_area(shown, area), state);
}

static bool is_turned(const void *value, const struct pane_state *state)
{
    (void)state;
    const struct shown_table *shown = value;
    return shown->has_chart && chart_is_upright(&shown->chart);
}

static uint64_t key_at_cursor(const void *value, const struct pane_state *state)
{
    const struct shown_table *shown = value;
    const struct table_view *view = &shown->view;
    if (shown->choice != state->choice || state->column >= view->table->column_count)
        return 0;
    return column_key(view->table, view->columns[state->column]);
}

static bool cell_evidence(const struct scene *scene, const void *value,
                          const struct pane_state *state, struct evidence *evidence)
{
    const struct table_view *view = &((const struct shown_table *)value)->view;
    if (scene->model->stored || view->table->row_count == 0 || view->table->column_count == 0)
        return false;
    *evidence = evidence_of_cell(scene->model->trace, view->table, state->row,
                                 view->columns[state->column]);
    return true;
}

static bool click_table(const void *value, struct rect area, struct pane_state *state, int x, int y)
{
    const struct shown_table *shown = value;
    return !shown->has_chart && table_view_click(&shown->view, main_area(shown, area), state, x, y);
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    const struct shown_table *shown = value;
    out->command.command = "stats";
    out->command.table = arena_copy(&out->arena, text_of(title_of(scene, shown->choice)));
    out->are_standard = scene->model->stored || shown->choice < STANDARD_TABLE_COUNT;
    return pane_tables_add_copy(out, shown->view.table, err);
}

const struct pane tables_pane = {
    .name = "Tables",
    .job = {tables_key, compute_table, release_table},
    .count_choices = count_tables,
    .name_choice = title_of,
    .draw = draw_table,
    .limit = limit_table,
    .is_turned = is_turned,
    .column_at_cursor = key_at_cursor,
    .evidence = cell_evidence,
    .click = click_table,
    .tabulate = tabulate,
};
