/* All rows on one screen, each line showing the most unusual of those that it stands for. */
#include "layup/render/find.h"
#include "layup/render/outliers.h"
#include "row_actions.h"

#include <stdio.h>

static uint64_t fit_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    const struct scene *scene = &app->scene;
    uint64_t key = hash_number(scene_is_analysed(scene), scene->model->generation);
    key = hash_number((uint64_t)scene->window.from, key);
    return hash_number((uint64_t)scene->window.to, hash_number(scene->view, key));
}

static bool compute_outliers(struct task *task, struct error *err)
{
    task->value = outliers_find(&task->scene, &task->cancel, err);
    return task->value != NULL;
}

static void show_top_outlier(struct app *app, const struct outliers *outliers)
{
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    if (outliers->top_outlier == NO_ID) {
        app_say(app, ROLE_BAR, "All rows are alike in this window; z lets them scroll again");
        return;
    }
    scene->cursor_band = scene_band_list(scene)->band_of_row[outliers->top_outlier];
    scene_settle(scene);
    const struct row *row = &trace->rows[scene->view].items[outliers->top_outlier];
    bool is_far = outliers->rows[outliers->top_outlier].is_far;
    struct thread_title title = thread_title(trace, row->threads[0]);
    if (scene->view != VIEW_RANK_THREAD && scene->view != VIEW_NODE_THREAD)
        snprintf(title.text, sizeof title.text, "%s %s", view_name(scene->view), row->label);
    app_say(app, ROLE_BAR, "%s %s, %s %s in %.60s; Enter opens",
            is_far ? "Most unusual:" : "None is far off. Farthest:", title.text,
            format_duration(llabs(outliers->excess)).text, outliers->excess > 0 ? "more" : "less",
            outliers->state == NO_ID ? "small states" : trace->states[outliers->state].name);
}

static bool has_same_lines(const struct band_list *a, const struct band_list *b)
{
    bool is_same = a->count == b->count;
    for (size_t i = 0; is_same && i < a->count; i++)
        is_same = a->bands[i].row == b->bands[i].row && a->bands[i].is_far == b->bands[i].is_far;
    return is_same;
}

static void apply_outliers(struct app *app, struct task *task)
{
    if (!task_check(app, task))
        return;
    const struct outliers *outliers = task->value;
    struct view_options options = app->scene.model->options;
    options.fit.view = app->scene.view;
    options.fit.score = outliers->rows;
    const struct view_model *model = view_model_with_options(app->scene.model, &options);
    if (has_same_lines(&model->band_lists[app->scene.view], scene_band_list(&app->scene)))
        view_model_unref(model); /* the picture need not be made again */
    else
        app_replace_model(app, model);
    app->rows.fit_key = fit_key(app, 0);
    if (app->rows.seeks_top_outlier)
        show_top_outlier(app, outliers);
    app->rows.seeks_top_outlier = false;
}

static const struct task_type fit_type = {
    .key = fit_key, .run = compute_outliers, .finish = apply_outliers, .destroy = task_free_value};

static size_t lines_for_rows(const struct scene *scene)
{
    return (size_t)MAX(scene->layout.bars.height, 1);
}

void fit_update(struct app *app)
{
    const struct scene *scene = &app->scene;
    if (!scene->model->options.fit.lines || !scene->layout.bars.height)
        return;
    if (scene->model->options.fit.lines != lines_for_rows(scene)) {
        struct view_options options = scene->model->options;
        options.fit.lines = lines_for_rows(scene);
        app_rearrange(app, &options);
    }
    if (app->rows.fit_key != fit_key(app, 0)) {
        app->rows.fit_key = fit_key(app, 0);
        task_add(app, &fit_type, 0);
    }
}

void thread_reveal(struct app *app, uint32_t thread, int32_t cpu)
{
    const struct scene *scene = &app->scene;
    const struct band_list *band_list = scene_band_list(scene);
    uint32_t row = trace_row_of(scene->model->trace, scene->view, thread, cpu);
    if (row == NO_ID)
        return;
    struct view_options options = scene->model->options;
    uint32_t band = band_list->band_of_row[row];
    if (band == NO_ID && band_list->quiet_count)
        options.shows_quiet_rows = true;
    else if (band != NO_ID && band_list->is_fitted && band_list->bands[band].row != row)
        options.fit.lines = 0;
    else
        return;
    app_rearrange(app, &options);
}

void fit_reveal(struct app *app, const struct hit *hit)
{
    thread_reveal(app, hit->thread, app->scene.model->trace->kinds[hit->interval.kind].cpu);
}

void fit_if_crowded(struct app *app)
{
    struct view_options options = app->scene.model->options;
    options.fit.lines = lines_for_rows(&app->scene);
    if (scene_wants_fit(&app->scene))
        app_rearrange(app, &options);
}

void fit_toggle(struct app *app)
{
    struct view_options options = app->scene.model->options;
    options.fit.lines = options.fit.lines ? 0 : lines_for_rows(&app->scene);
    options.fit.score = NULL;
    app_rearrange(app, &options);
    if (!options.fit.lines)
        return;
    app->rows.seeks_top_outlier = true;
    app_say(app, ROLE_BAR, "Comparing the rows…");
}
