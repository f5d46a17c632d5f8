/* Sorts the rows by their time in a state or by a table's column, and keeps them so. */
#include "row_actions.h"

struct sort_task {
    struct task task;
    struct row_order order; /* it owns the key and the rows */
    bool is_renewal;        /* which the user has not asked for */
};

static uint64_t sort_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return hash_number(app->scene.view, app->scene.model->filter_key) | 1;
}

static bool compute_order(struct task *task, struct error *err)
{
    struct analysis_request request = scene_request(&task->scene, &task->cancel);
    return row_order_find(&request, &((struct sort_task *)task)->order, err);
}

/* A fitted line would not show the first of its rows. */
static void set_order(struct app *app, struct row_order order, bool ends_fit)
{
    struct view_options options = app->scene.model->options;
    options.sort = order;
    if (ends_fit) {
        options.fit.lines = 0;
        options.fit.score = NULL;
    }
    app_rearrange(app, &options);
}

static void show_order(struct app *app, struct row_order order)
{
    struct scene *scene = &app->scene;
    set_order(app, order, order.key != NULL);
    const char *key = scene->model->options.sort.key;
    if (!key) {
        app_say(app, ROLE_BAR, "Rows are in their natural order");
        return;
    }
    app->rows.sorted_at = scene->cursor_time;
    scene->cursor_band = 0;
    if (!scene->layout.can_dock || scene->is_pane_enlarged) /* the pane covers the rows */
        scene->focus = FOCUS_ROWS;
    scene_settle(scene);
    if (trace_find_state(scene->model->trace, key) == NO_ID)
        app_say(app, ROLE_BAR, "Rows with the %s %.200s come first",
                order.is_reversed ? "lowest" : "highest", key);
    else
        app_say(app, ROLE_BAR, "Rows with the %s time in %.200s come first",
                order.is_reversed ? "least" : "most", key);
}

static bool is_same_order(const struct trace *trace, const struct row_order *a,
                          const struct row_order *b)
{
    return a->view == b->view && a->measured == b->measured &&
           memcmp(a->rows, b->rows, trace->rows[a->view].count * sizeof *a->rows) == 0;
}

static void apply_order(struct app *app, struct task *task)
{
    const struct sort_task *self = (struct sort_task *)task;
    const struct view_model *model = app->scene.model;
    if (self->is_renewal && !text_is(text_of(model->options.sort.key), self->order.key))
        return; /* a layout has replaced that order */
    if (task->has_succeeded) {
        app->rows.sort_key = sort_key(app, 0);
        if (!self->is_renewal)
            show_order(app, self->order);
        else if (!is_same_order(model->trace, &model->options.sort, &self->order))
            set_order(app, self->order, false);
        return;
    }
    if (self->is_renewal)
        set_order(app, (struct row_order){0}, false);
    error_prefix(&task->failure, self->is_renewal ? "No longer sorted: " : "Not sorted: ");
    task_check(app, task);
}

static void destroy_order(struct task *task)
{
    free((void *)((struct sort_task *)task)->order.key);
    free((void *)((struct sort_task *)task)->order.rows);
}

static const struct task_type sort_type = {.size = sizeof(struct sort_task),
                                           .key = sort_key,
                                           .run = compute_order,
                                           .finish = apply_order,
                                           .destroy = destroy_order};

static void start_sort(struct app *app, struct row_order order, bool is_renewal)
{
    struct sort_task *self = task_add(app, &sort_type, 0);
    self->order = (struct row_order){require_memory(strdup(order.key)), order.window,
                                     .is_reversed = order.is_reversed};
    self->is_renewal = is_renewal;
}

void sort_update(struct app *app)
{
    const struct row_order *order = &app->scene.model->options.sort;
    if (!app->rows.sort_key)
        app->rows.sort_key = sort_key(app, 0);
    if (order->key && app->rows.sort_key != sort_key(app, 0) &&
        scene_band_list(&app->scene)->count && !task_find(app, &sort_type, 0))
        start_sort(app, *order, true);
}

void app_sort_rows(struct app *app, const char *key, struct range window)
{
    struct row_order now = app->scene.model->options.sort;
    bool is_again = now.key && now.view == app->scene.view && strcmp(now.key, key) == 0;
    task_cancel(app, &sort_type, 0);
    if (app->scene.model->stored) {
        app_say(app, ROLE_BAR, "This file has no rows to sort");
    } else if (!*key || (is_again && now.is_reversed)) {
        show_order(app, (struct row_order){0});
    } else if (is_again) {
        now.is_reversed = true;
        show_order(app, now);
    } else {
        app_say(app, ROLE_BAR, "Sorting…");
        start_sort(app, (struct row_order){key, .window = window}, false);
    }
}
