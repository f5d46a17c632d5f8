/* Sorts the rows by their time in one state. */
#include "layup/analysis/row_times.h"
#include "row_actions.h"

static bool compute_order(struct task *task, struct error *err)
{
    struct analysis_request request = scene_request(&task->scene, &task->cancel);
    task->value = rows_by_time(&request, task->subject, err);
    return task->value != NULL;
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

static void apply_order(struct app *app, struct task *task)
{
    if (task_check(app, task))
        set_order(app, task->subject, task->value, false);
}

static uint64_t sort_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    const struct scene *scene = &app->scene;
    struct range range = scene_focus_range(scene);
    return hash_number((uint64_t)range.from, hash_number((uint64_t)range.to, scene->view));
}

static const struct task_type sort_type = {
    .key = sort_key, .run = compute_order, .finish = apply_order, .destroy = task_free_value};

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
        task_cancel(app, &sort_type, 0);
        struct task *task = task_add(app, &sort_type, 0);
        task->subject = state;
    }
}
