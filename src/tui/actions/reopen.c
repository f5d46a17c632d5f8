#include "reopen.h"

#include "row_actions.h"

#include "tui/term/signals.h"

#include <stdio.h>

struct reopen_task {
    struct task task;
    const struct viewer_source *source;
    bool is_connected, distrusts_cache;
    const struct view_model *model;

    pthread_mutex_t lock; /* guards `progress` */
    char progress[100];
    atomic_bool has_news;
};

static void note_progress(void *context, const char *line)
{
    struct reopen_task *self = context;
    pthread_mutex_lock(&self->lock);
    snprintf(self->progress, sizeof self->progress, "%s", line);
    pthread_mutex_unlock(&self->lock);
    atomic_store(&self->has_news, true);
    signals_wake();
}

const struct view_model *reopen_model(const struct viewer_source *source,
                                      const struct reopening *request, const struct view_model *old,
                                      struct error *err)
{
    const struct document *document = source->open(source->context, request, err);
    if (!document)
        return NULL;
    const struct view_model *model = view_model_new(
        &(struct view_model_request){document, old->theme, old->caps.has_unicode, old->title,
                                     .hide_pattern = source->hide_pattern, .jobs = old->jobs,
                                     .is_connected = request->is_connected});
    document_unref(document);
    return model;
}

static bool run_reopen(struct task *task, struct error *err)
{
    enum { GROWTH = 8 }; /* so all partial imports together add at most a seventh to the work */
    struct reopen_task *self = (struct reopen_task *)task;
    const struct view_model *old = task->scene.model;
    struct reopening request = {self->is_connected,
                                self->distrusts_cache,
                                &task->cancel,
                                note_progress,
                                self,
                                .byte_budget = old->trace->partial_bytes * GROWTH,
                                .is_growing =
                                    old->trace->partial_bytes && task->scene.is_following};
    self->model = reopen_model(self->source, &request, old, err);
    return self->model != NULL;
}

static void announce(struct app *app, const struct view_model *model)
{
    const struct trace *trace = model->trace;
    const char *what = app_is_partial(app) ? "Read" : "Reloaded";
    if (model->is_connected != app->scene.model->is_connected)
        what = model->is_connected ? "The pieces of each call are joined" : "Calls are in pieces";
    uint64_t count = model->stored ? trace->table_count : trace->interval_count;
    app_say(app, trace->warning_count ? ROLE_BAR_WARNING : ROLE_BAR, "%s: %s %s%s%s%s", what,
            format_count(count).text, model->stored ? "table" : "interval", count == 1 ? "" : "s",
            trace->warning_count ? "; " : "", trace->warning_count ? trace->warnings[0] : "");
}

static void finish_reopen(struct app *app, struct task *task)
{
    struct reopen_task *self = (struct reopen_task *)task;
    app->damage.kind = ERROR_FAILED; /* this was the repair */
    if (!task->has_succeeded) {
        app_say(app, ROLE_BAR_ERROR, "%s: %s",
                app_is_partial(app) ? "The rest was not read" : "Not opened again",
                task->failure.message);

        return;
    }
    if (!self->model->trace->partial_bytes)
        announce(app, self->model);
    bool may_fit = app_is_partial(app) && !scene_wants_fit(&app->scene);
    app_set_document(app, self->model);
    if (may_fit)
        fit_if_crowded(app);
    app->reads_on = app_is_partial(app);
}

static void destroy_reopen(struct task *task)
{
    struct reopen_task *self = (struct reopen_task *)task;
    view_model_unref(self->model);
    pthread_mutex_destroy(&self->lock);
}

static const struct task_type reopen_type = {.size = sizeof(struct reopen_task),
                                             .run = run_reopen,
                                             .finish = finish_reopen,
                                             .destroy = destroy_reopen};

bool reopen_is_possible(struct app *app)
{
    if (app->source->pipe_name)
        app_say(app, ROLE_BAR_ERROR, "%s is a pipe, which cannot be read again; save it to a file",
                app->source->pipe_name);
    return !app->source->pipe_name;
}

static void start_reopen(struct app *app, bool is_connected)
{
    if (task_find(app, &reopen_type, 0))
        return; /* the footer shows its progress */
    if (!reopen_is_possible(app))
        return;
    struct reopen_task *self = task_add(app, &reopen_type, 0);
    self->source = app->source;
    self->is_connected = is_connected;
    self->distrusts_cache = app->has_met_damage;
    pthread_mutex_init(&self->lock, NULL);
    snprintf(self->progress, sizeof self->progress,
             app_is_partial(app) ? "Reading…" : "Opening again…");
}

void act_reload(struct app *app, int unused)
{
    (void)unused;
    start_reopen(app, app->scene.model->is_connected);
    app->has_met_damage = false;
}

void reopen_read_on(struct app *app)
{
    if (!app->reads_on)
        return;
    app->reads_on = false;
    start_reopen(app, app->scene.model->is_connected);
    tasks_update(app);
}

void reopen_update(struct app *app)
{
    struct reopen_task *running = task_find(app, &reopen_type, 0);
    if (running && atomic_exchange(&running->has_news, false))
        app->needs_drawing = true;

    bool is_damaged = app->damage.kind == ERROR_DAMAGED;
    app->damage.kind = ERROR_FAILED;
    if (!is_damaged || running)
        return;
    if (app->has_met_damage || app->source->pipe_name) {
        app_say(app, ROLE_BAR_ERROR, "%s", app->damage.message);
        return;
    }
    app->has_met_damage = true;
    start_reopen(app, app->scene.model->is_connected);
}

void act_toggle_connected(struct app *app, int unused)
{
    (void)unused;
    const struct view_model *model = app->scene.model;
    if (model->is_connected || model->document->has_pieces)
        start_reopen(app, !model->is_connected);
    else
        app_say(app, ROLE_BAR, "This trace stores no call in pieces, so there is nothing to join");
}

bool reopen_cancel(struct app *app)
{
    if (app_is_partial(app) || !task_cancel(app, &reopen_type, 0))
        return false;
    app_say(app, ROLE_BAR, "Cancelled; the trace is shown as it was");
    return true;
}

bool reopen_describe(const struct app *app, struct pen *pen)
{
    struct reopen_task *self = task_find(app, &reopen_type, 0);
    if (!self)
        return false;
    pthread_mutex_lock(&self->lock);
    pen_printf(pen, " %s  %s", self->progress, app_is_partial(app) ? "q quits" : "Esc cancels");
    pthread_mutex_unlock(&self->lock);
    return true;
}
