/* Sorts the rows by their time in one state. */
#include "layup/analysis/row_times.h"
#include "tui/app/row_task.h"

static void *compute_order(const struct scene *scene, uint32_t state, const atomic_bool *cancel,
                           struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    return rows_by_time(&request, state, err);
}

static void set_order(struct app *app, uint32_t state, const uint32_t *order, bool is_reversed)
{
    struct view_options options = app->scene.model->options;
    options.sort.rows = order;
    options.sort.view = app->scene.view;
    options.sort.state = state;
    options.sort.is_reversed = is_reversed;
    if (!is_reversed)
        options.sort.window = scene_focus_range(&app->scene);
    app_rearrange(app, &options);
    if (!order) {
        app_say(app, ROLE_BAR, "Rows are in their natural order");
        return;
    }
    app->rows.sorted_at = app->scene.cursor_time;
    app->scene.cursor_band = 0;
    if (!app->scene.layout.can_dock || app->scene.is_pane_enlarged) /* the pane covers the rows */
        app->scene.focus = FOCUS_ROWS;
    scene_settle(&app->scene);
    app_say(app, ROLE_BAR, "Rows with the %s time in %.200s come first",
            is_reversed ? "least" : "most", app->scene.model->trace->states[state].name);
}

static void apply_order(struct app *app, uint32_t state, void *order)
{
    set_order(app, state, order, false);
}

static uint64_t sort_key(const struct scene *scene)
{
    struct range range = scene_focus_range(scene);
    return hash_number((uint64_t)range.from, hash_number((uint64_t)range.to, scene->view));
}

static const struct row_task sort_task = {sort_key, compute_order, apply_order, free};

void app_sort_rows(struct app *app, uint32_t state)
{
    const struct view_options *now = &app->scene.model->options;
    if (app->scene.model->stored) {
        app_say(app, ROLE_BAR, "This file has no rows to sort");
    } else if (state == NO_ID) {
        set_order(app, state, NULL, false);
    } else if (now->sort.rows && now->sort.view == app->scene.view && now->sort.state == state) {
        set_order(app, state, now->sort.is_reversed ? NULL : now->sort.rows, true);
    } else {
        app_say(app, ROLE_BAR, "Sorting…");
        row_task_start(app, &sort_task, state);
    }
}
