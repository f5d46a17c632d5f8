/* The Tables pane: one of the six tables of a .stats file, for the window. */
#include "layup/analysis/pivot.h"
#include "layup/render/pane.h"
#include "parts.h"
#include "table_view.h"

#include <stdio.h>

struct shown_table {
    size_t choice;
    struct table_view view;
};

static uint64_t tables_key(const struct scene *scene)
{
    if (scene->layout.pane.height == 0 || pane_at(scene->pane) != &tables_pane)
        return 0;
    return hash_number(scene->panes[scene->pane].choice, selection_key(scene));
}

static void release_table(void *value)
{
    struct shown_table *shown = value;
    table_view_free(&shown->view);
    free(shown);
}

static void *compute_table(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct shown_table *shown = job_allocate(sizeof *shown, err);
    if (!shown)
        return NULL;
    shown->choice = scene->panes[scene->pane].choice;
    struct inquiry inquiry = scene_inquiry(scene, cancel);
    struct table *table;
    if (pivot_compute(&inquiry, &standard_tables[shown->choice], 1, &table, err) &&
        table_view_make(&shown->view, table, err))
        return shown;
    release_table(shown);
    return NULL;
}

static struct rect below_title(struct rect area)
{
    return (struct rect){area.x, area.y + 1, area.width, area.height - 1};
}

static void draw_table(const struct scene *scene, const void *value, struct grid *grid,
                       struct rect area)
{
    const struct shown_table *shown = value;
    char title[100];
    snprintf(title, sizeof title, "%zu/%d %s", shown->choice + 1, STANDARD_TABLE_COUNT,
             standard_tables[shown->choice]);
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_TEXT));
    draw_rule(&pen, scene, title);
    table_view_draw(&shown->view, scene, grid, below_title(area), scene->panes[scene->pane], NULL);
}

static void limit_table(const void *value, struct rect area, struct pane_state *state)
{
    const struct shown_table *shown = value;
    table_view_limit(&shown->view, below_title(area), state);
}

const struct pane tables_pane = {
    .name = "Tables",
    .job = {tables_key, compute_table, release_table},
    .choice_count = STANDARD_TABLE_COUNT,
    .draw = draw_table,
    .limit = limit_table,
};
