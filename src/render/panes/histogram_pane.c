/* The Histogram pane: how long the instances of the state under the cursor take. */
#include "layup/analysis/histogram.h"
#include "layup/analysis/report.h"
#include "layup/render/pane.h"
#include "panes.h"
#include "render/model/palette.h"
#include "render/scene/at_cursor.h"
#include "titled_report.h"

#include <stdio.h>

static uint64_t histogram_key(const struct scene *scene)
{
    if (!pane_is_shown(scene, PANE_HISTOGRAM))
        return 0;
    return hash_number(scene->bucket_walk.is_set ? scene->bucket_walk.state : cursor_key(scene),
                       pane_table_key(scene));
}

/* Of the state with the most time, for NO_ID. `pattern` keeps the text of inquiry->state. */
static struct table *histogram_of(struct analysis_request *request, uint32_t state,
                                  struct buffer *pattern, struct error *err)
{
    if (state != NO_ID) {
        pattern_add_name(pattern, store_trace(request->store)->states[state].name);
        request->state = buffer_string(pattern);
    }
    table_list tables = {0};
    struct table *table = NULL;
    if (report_compute(report_named("histogram"), request, &tables, err))
        table = table_copy(tables.items[0], err);
    table_list_free(&tables);
    return table;
}

static void *compute_histogram(const struct scene *scene, const atomic_bool *cancel,
                               struct error *err)
{
    struct cursor_hit at_cursor;
    if (!scene_cursor_hit(scene, cancel, &at_cursor, err))
        return NULL;
    uint32_t state =
        at_cursor.is_found ? trace_state_of(scene->model->trace, at_cursor.interval.kind) : NO_ID;
    if (scene->bucket_walk.is_set)
        state = scene->bucket_walk.state;
    struct analysis_request request = pane_request(scene, cancel);
    struct buffer pattern = {0};
    struct titled_report *titled =
        titled_new(histogram_of(&request, state, &pattern, err), 1, scene);
    buffer_free(&pattern);
    if (!titled)
        return NULL;
    const struct table *table = titled->report_view.view.table;
    for (size_t row = 0; row < table->row_count && state == NO_ID; row++)
        state = table->rows[row].state;
    titled->state = state;
    return titled;
}

static void draw_histogram(const struct scene *scene, const void *value, struct grid *grid,
                           struct rect area)
{
    const struct titled_report *titled = value;
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_HEADING));
    if (titled->state != NO_ID) {
        pen_swatch(&pen, scene->model, titled->state);
        pen_name(&pen, scene->model->trace->states[titled->state].shown_name);
    }
    report_view_draw(&titled->report_view, scene, grid, rect_below(area, 1));
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    (void)scene;
    const struct titled_report *titled = value;
    out->command.command = "stats";
    out->command.report = "histogram";
    pane_tables_set_state(out, titled->state);
    return pane_tables_add_copy(out, titled->report_view.view.table, err);
}

const struct pane histogram_pane = {
    .name = "Histogram",
    .job = {histogram_key, compute_histogram, titled_release},
    .names_places = true,
    .draw = draw_histogram,
    .limit = titled_limit,
    .column_at_cursor = titled_column,
    .click = titled_click,
    .tabulate = tabulate,
};

bool bucket_walk_start(const struct scene *scene, const struct results *results,
                       struct bucket_walk *bucket_walk)
{
    const struct titled_report *titled = results_of(results, &histogram_pane.job)->value;
    if (!titled || titled->report_view.view.table->row_count == 0)
        return false;
    const struct table *table = titled->report_view.view.table;
    size_t row = MIN(scene->panes[scene->pane].row, table->row_count - 1);
    int64_t count = table_at(table, row, 0)->integer;
    if (count == 0)
        return false;
    *bucket_walk = (struct bucket_walk){.is_set = true,
                                        .origin = scene->model->document->id,
                                        .window = pane_request(scene, NULL).selection.window,
                                        .state = titled->state,
                                        .count = count};
    snprintf(bucket_walk->bucket.text, sizeof bucket_walk->bucket.text, "%s",
             table->rows[row].text);
    return true;
}

bool bucket_walk_step(const struct scene *scene, enum direction direction,
                      const atomic_bool *cancel, struct bucket_walk *bucket_walk, struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.window = bucket_walk->window;
    struct buffer pattern = {0};
    struct table *table = histogram_of(&request, bucket_walk->state, &pattern, err);
    size_t row = 0;
    while (table && row < table->row_count &&
           strcmp(table->rows[row].text, bucket_walk->bucket.text) != 0)
        row++;
    bool ok = table && histogram_next(&request, table, row, direction, &bucket_walk->hit, err);
    bucket_walk->number += direction;
    table_free(table);
    buffer_free(&pattern);
    return ok;
}
