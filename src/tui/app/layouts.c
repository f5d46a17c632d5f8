#include "layouts.h"

#include "layup/render/arrangement.h"
#include "layup/render/saved_layout.h"
#include "view_options.h"

/* `value` is the model that the layout gives. */
struct layout_task {
    struct task task;
    char *name;
    struct saved_layout layout;
    enum view view;
    struct buffer lacking;
};

static bool require_rows(struct app *app)
{
    if (app->scene.model->stored)
        app_say(app, ROLE_BAR, "This file has no timeline, and so no layout");
    return !app->scene.model->stored && app_require_whole(app);
}

static void save_layout(struct app *app, const char *name)
{
    struct error err;
    if (saved_layout_save(&app->scene, name, &err))
        app_say(app, ROLE_BAR, "Saved the layout '%s'; :layout or --layout applies it", name);
    else
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s", err.message);
}

static void keep_layout(struct app *app, const char *name)
{
    app_say(app, ROLE_BAR, "The layout '%s' stays as it was", name);
}

void app_save_layout(struct app *app, const char *name)
{
    if (!require_rows(app))
        return;
    if (saved_layout_exists(name))
        prompt_confirm(app, name, "is a layout already. Replace it?", save_layout, keep_layout);
    else
        save_layout(app, name);
}

static uint64_t layout_key(const struct app *app, uint32_t slot)
{
    (void)app, (void)slot;
    return 0; /* only a new document outdates it */
}

static bool arrange(struct task *task, struct error *err)
{
    struct layout_task *self = (struct layout_task *)task;
    if (!saved_layout_load(self->name, &self->layout, err))
        return false;
    struct scene plain = task->scene;
    plain.view = self->view = saved_layout_view(&self->layout, &plain, &self->lacking);
    plain.model =
        view_model_with_options(plain.model, &(struct view_options){.theme = plain.model->theme});
    task->value =
        (void *)arrange_as_asked(&plain, &self->layout.line, &task->cancel, &self->lacking, err);
    view_model_unref(plain.model);
    return task->value != NULL;
}

static void finish_layout(struct app *app, struct task *task)
{
    struct layout_task *self = (struct layout_task *)task;
    struct scene *scene = &app->scene;
    if (!task_check(app, task))
        return;
    struct view_options options = ((const struct view_model *)task->value)->options;
    options.theme = scene->model->theme;
    options.shows_quiet_rows = scene->model->options.shows_quiet_rows;
    scene_set_view(scene, self->view);
    app_rearrange(app, &options);
    app->rows.sort_key = 0;
    saved_layout_set_panes(&self->layout, scene, &self->lacking);
    options.fit.lines = (size_t)scene->layout.bars.height;
    if (scene_wants_fit(scene))
        app_rearrange(app, &options);
    if (options.sort.key) {
        scene->cursor_band = 0;
        scene_settle(scene);
    }

    struct buffer lack = saved_layout_describe_lack(self->name, &self->lacking);
    if (self->lacking.size)
        app_say(app, ROLE_BAR_WARNING, "%s", buffer_string(&lack));
    else
        app_say(app, ROLE_BAR, "Applied the layout '%s'", self->name);
    buffer_free(&lack);
}

static void start_again(struct app *app, struct task *task)
{
    if (task->is_overtaken && !app->is_quitting)
        app_apply_layout(app, ((struct layout_task *)task)->name);
}

static void destroy_layout(struct task *task)
{
    struct layout_task *self = (struct layout_task *)task;
    view_model_unref(task->value);
    saved_layout_free(&self->layout);
    buffer_free(&self->lacking);
    free(self->name);
}

static const struct task_type layout_type = {.size = sizeof(struct layout_task),
                                             .key = layout_key,
                                             .run = arrange,
                                             .finish = finish_layout,
                                             .stale = start_again,
                                             .destroy = destroy_layout};

void app_apply_layout(struct app *app, const char *name)
{
    if (!require_rows(app))
        return;
    task_cancel(app, &layout_type, 0);
    struct layout_task *self = task_add(app, &layout_type, 0);
    self->name = require_memory(strdup(name));
    app_say(app, ROLE_BAR, "Arranging the rows…");
}

void complete_layout(struct app *app, struct completions *completions)
{
    (void)app;
    struct buffer names = {0};
    saved_layout_list(&names);
    for (struct text rest = buffer_text(&names); rest.size;)
        completions_offer(completions, arena_copy(&completions->arena, text_split(&rest, '\n')));
    buffer_free(&names);
}
