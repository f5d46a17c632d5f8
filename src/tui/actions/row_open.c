/* Opens a node into its ranks, a rank into its threads, and a thread into its call stack. */
#include "row_actions.h"

static uint64_t open_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return app->scene.view;
}

static bool compute_plan(struct task *task, struct error *err)
{
    task->value = stack_plan_new(task->scene.model->store, task->subject, &task->cancel, err);
    return task->value != NULL;
}

static bool has_room(struct app *app, size_t open_count)
{
    if (open_count == OPEN_LIMIT)
        app_say(app, ROLE_BAR, "%d rows are open; close one first", OPEN_LIMIT);
    return open_count < OPEN_LIMIT;
}

/* Scrolls so that what has opened under the cursor is seen, as far as it fits. */
static void reveal(struct scene *scene)
{
    const struct band_list *band_list = scene_band_list(scene);
    size_t head = scene->cursor_band, end = head + 1, page = scene->layout.page;
    while (end < band_list->count && end - head < page &&
           band_list->bands[end].row == band_list->bands[head].row)
        end++;
    scene->first_band = MAX(scene->first_band, end - MIN(end, page));
    scene_settle(scene);
}

static void apply_plan(struct app *app, struct task *task)
{
    struct stack_plan *plan = task->value;
    struct view_options options = app->scene.model->options;
    if (!task_check(app, task) || view_model_open_stack(app->scene.model, task->subject) ||
        !has_room(app, options.open_stack_count))
        return;
    options.open_stacks[options.open_stack_count++] = plan;
    app_rearrange(app, &options);
    reveal(&app->scene);
    app_say(app, ROLE_BAR, "The stack is %s deep; Enter closes it",
            format_count(plan->depth_count).text);
}

static void release_plan(struct task *task)
{
    stack_plan_release(task->value);
}

static const struct task_type open_type = {
    .key = open_key, .run = compute_plan, .finish = apply_plan, .destroy = release_plan};

static void toggle_stack(struct app *app, uint32_t thread)
{
    struct view_options options = app->scene.model->options;
    for (size_t i = 0; i < options.open_stack_count; i++) {
        if (options.open_stacks[i]->thread != thread)
            continue;
        options.open_stacks[i] = options.open_stacks[--options.open_stack_count];
        app_rearrange(app, &options);
        return;
    }
    app_say(app, ROLE_BAR, "Reading the stack…");
    task_cancel(app, &open_type, 0);
    struct task *task = task_add(app, &open_type, 0);
    task->subject = thread;
}

static void toggle_group(struct app *app, struct row_id id)
{
    struct view_options options = app->scene.model->options;
    size_t at = row_id_find(options.open_rows, options.open_row_count, id);
    if (at < options.open_row_count)
        options.open_rows[at] = options.open_rows[--options.open_row_count];
    else if (has_room(app, at))
        options.open_rows[options.open_row_count++] = id;
    app_rearrange(app, &options);
    reveal(&app->scene);
}

void app_open_row(struct app *app)
{
    const struct scene *scene = &app->scene;
    bool is_fitted = scene_band_list(scene)->is_fitted;
    if (scene->model->options.fit.lines)
        fit_toggle(app);
    if (is_fitted)
        return;
    const struct row *row = scene_row(scene, scene->cursor_band);
    if (scene->view == VIEW_NODE_CPU)
        app_say(app, ROLE_BAR, "A cpu has no call stack; V goes to the thread under the cursor");
    else if (row->rank == NO_ID)
        toggle_group(app, (struct row_id){VIEW_NODE, row->node});
    else if (row->thread_count > 1)
        toggle_group(app, (struct row_id){VIEW_RANK, row->rank});
    else
        toggle_stack(app, row->threads[0]);
}
