#include "theme_actions.h"

#include "keymap.h"
#include "tui/app/view_options.h"
#include "tui/term/terminal.h"

/* Work may still be reading an earlier theme, so all last until the end. */
struct theme_state {
    ARRAY(struct theme *) themes; /* the last is the one that is wanted */
    struct buffer problems;       /* in its file */
    bool is_painting;
};

static void release_themes(struct app *app)
{
    keymap_reset();
    if (!app->themes)
        return;
    for (size_t i = 0; i < app->themes->themes.count; i++)
        theme_unref(app->themes->themes.items[i]);
    free((void *)app->themes->themes.items);
    buffer_free(&app->themes->problems);
    free(app->themes);
}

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
    app_at_exit(app, release_themes);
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

static void keep_theme(struct app *app, struct theme *theme)
{
    app_at_exit(app, release_themes);
    if (!app->themes)
        app->themes = xcalloc(1, sizeof *app->themes);
    ARRAY_PUSH(&app->themes->themes, theme);
}

static const struct theme *wanted_theme(const struct app *app)
{
    const struct theme_state *themes = app->themes;
    return themes && themes->themes.count ? themes->themes.items[themes->themes.count - 1]
                                          : app->scene.model->theme;
}

/* Every state gets a colour anew, which is too slow for the key path when there are a million. */
struct painting {
    struct task task;
    struct view_options options;
    const struct view_model *painted;
};

static bool run_painting(struct task *task, struct error *err)
{
    struct painting *self = (struct painting *)task;
    self->painted = view_model_with_options(task->model, &self->options);
    (void)err;
    return self->painted != NULL;
}

static void start_painting(struct app *app);

static void finish_painting(struct app *app, struct task *task)
{
    struct painting *self = (struct painting *)task;
    app->themes->is_painting = false;
    if (!self->painted) {
        app_say(app, ROLE_BAR_ERROR, "%s", task->failure.message);
    } else if (task->model == app->scene.model && self->painted->theme == wanted_theme(app)) {
        app_replace_model(app, self->painted);
        app_say(app, ROLE_BAR, "Theme: %s", wanted_theme(app)->name);
        if (app->themes->problems.size)
            report_problems(app, &app->themes->problems);
    } else {
        view_model_unref(self->painted);
        if (!is_cancelled(&task->cancel))
            start_painting(app);
    }
    free(self);
}

static void start_painting(struct app *app)
{
    if (app->themes->is_painting)
        return;
    struct painting *self = xcalloc(1, sizeof *self);
    self->task.run = run_painting;
    self->task.finish = finish_painting;
    self->options = app->scene.model->options;
    self->options.theme = wanted_theme(app);
    app->themes->is_painting = true;
    task_start(app, &self->task);
}

/* The file is read afresh, so that an edit to it can be seen at once. */
static bool use_theme(struct app *app, const char *name)
{
    struct buffer problems = {0};
    struct error err;
    struct theme *theme =
        theme_load(name, app->scene.model->theme->terminal_depth, &problems, &err);
    bool ok = theme;
    if (ok)
        keep_theme(app, theme);
    if (ok) {
        buffer_clear(&app->themes->problems);
        buffer_add_text(&app->themes->problems, buffer_text(&problems));
        start_painting(app);
    } else {
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    }
    buffer_free(&problems);
    return ok;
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
