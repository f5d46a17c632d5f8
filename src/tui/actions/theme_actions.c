#include "theme_actions.h"

#include "keymap.h"
#include "tui/app/view_options.h"
#include "tui/term/terminal.h"

static void report_problems(struct app *app, const struct buffer *problems)
{
    struct text rest = buffer_text(problems);
    struct text first = text_split(&rest, '\n');
    size_t more = 0;
    for (; rest.size; more++)
        text_split(&rest, '\n');
    /* The folder would push the reason off a narrow screen. */
    const char *colon = text_find(first, ": ");
    const char *slash = colon ? memrchr(first.data, '/', (size_t)(colon - first.data)) : NULL;
    if (slash)
        first = text_after(first, (size_t)(slash + 1 - first.data));
    if (more)
        app_say(app, ROLE_BAR_WARNING, "%.*s (and %zu more)", TEXT_ARGS(first), more);
    else
        app_say(app, ROLE_BAR_WARNING, "%.*s", TEXT_ARGS(first));
}

void app_apply_settings(struct app *app, const char *known_problems)
{
    const struct settings *settings = &app->scene.model->theme->settings;
    terminal_set_mouse(app->terminal, !settings->ignores_mouse);

    struct buffer problems = {0};
    buffer_add_string(&problems, known_problems);
    for (size_t i = 0; i < settings->keys.count; i++) {
        const struct key_setting *setting = &settings->keys.items[i];
        struct error err;
        if (!keymap_bind(setting->key, setting->command, &err))
            buffer_printf(&problems, "%s:%zu: %s\n", settings->path, setting->line, err.message);
    }
    if (problems.size)
        report_problems(app, &problems);
    buffer_free(&problems);
}

static const struct theme *wanted_theme(const struct app *app)
{
    return app->wanted_theme ? app->wanted_theme : app->scene.model->theme;
}

static uint64_t theme_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return hash_number(app->scene.model->generation, (uintptr_t)app->wanted_theme);
}

/* Every state gets a new colour, which is too slow for the event loop when there are a million. */
struct theme_task {
    struct task task;
    const struct theme *theme;
    const struct view_model *model;
};

static bool run_theme(struct task *task, struct error *err)
{
    (void)err;
    struct theme_task *self = (struct theme_task *)task;
    struct view_options options = task->scene.model->options;
    options.theme = self->theme;
    self->model = view_model_with_options(task->scene.model, &options);
    return true;
}

static void finish_theme(struct app *app, struct task *task)
{
    app_replace_model(app, view_model_ref(((struct theme_task *)task)->model));
    app_say(app, ROLE_BAR, "Theme: %s", app->wanted_theme->name);
    if (app->theme_problems.size)
        report_problems(app, &app->theme_problems);
    theme_unref(app->wanted_theme);
    app->wanted_theme = NULL;
}

static void destroy_theme(struct task *task)
{
    struct theme_task *self = (struct theme_task *)task;
    theme_unref(self->theme);
    view_model_unref(self->model);
}

static const struct task_type theme_type = {.size = sizeof(struct theme_task),
                                            .key = theme_key,
                                            .run = run_theme,
                                            .finish = finish_theme,
                                            .destroy = destroy_theme};

void theme_update(struct app *app)
{
    if (!app->wanted_theme || task_find(app, &theme_type, 0))
        return;
    struct theme_task *self = task_add(app, &theme_type, 0);
    self->theme = theme_ref(app->wanted_theme);
}

/* The file is read afresh, so that an edit to it can be seen at once. */
static bool use_theme(struct app *app, const char *name)
{
    struct buffer problems = {0};
    struct error err;
    struct theme *theme =
        theme_load(name, app->scene.model->theme->terminal_depth, &problems, &err);
    if (!theme) {
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
        buffer_free(&problems);
        return false;
    }
    theme_unref(app->wanted_theme);
    app->wanted_theme = theme;
    buffer_free(&app->theme_problems);
    app->theme_problems = problems;
    return true;
}

static void choose_theme(struct app *app, const char *name)
{
    use_theme(app, name);
}

static void act_next_theme(struct app *app, int unused)
{
    (void)unused;
    struct buffer names = {0}, name = {0};
    theme_list(&names);
    struct text rest = buffer_text(&names);
    while (rest.size && !text_is(text_split(&rest, '\n'), wanted_theme(app)->name))
        continue;
    /* One that cannot be read must not block the way round. */
    do {
        if (!rest.size)
            rest = buffer_text(&names);
        buffer_clear(&name);
        buffer_add_text(&name, text_split(&rest, '\n'));
    } while (!use_theme(app, buffer_string(&name)) && !text_is(buffer_text(&name), "default") &&
             name.size);
    buffer_free(&name);
    buffer_free(&names);
}

static void complete_theme(struct app *app, struct completions *completions)
{
    (void)app;
    struct buffer names = {0};
    theme_list(&names);
    for (struct text rest = buffer_text(&names); rest.size;)
        completions_offer(completions, arena_copy(&completions->arena, text_split(&rest, '\n')));
    buffer_free(&names);
}

const struct action theme_actions[] = {
    {"theme", "Ctrl-t", "Program", "Next theme", .run = act_next_theme, .usage = "NAME",
     .run_with = choose_theme, .complete = complete_theme},
    {0},
};
