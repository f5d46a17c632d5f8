/* Opens the trace again off the key path, and puts the new stage in the old one's place. */
#include "actions.h"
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

/* Results point into their stage, so they go with it. Running work keeps it alive. */
void app_replace_model(struct app *app, const struct view_model *model)
{
    const struct view_model *old = app->scene.model;
    results_free(&app->results);
    scene_set_model(&app->scene, model);
    view_model_unref(old);
    app->needs_drawing = true;
}

/* What can be told by name holds for a trace that was read again. Else the stage stays as it is. */
static const struct view_model *arranged_like(const struct view_model *model,
                                              const struct view_model *old)
{
    const struct view_options *before = &old->options;
    const struct trace *trace = model->trace;
    bool *hidden = old->hidden_states ? xcalloc(trace->state_count, sizeof *hidden) : NULL;
    for (size_t i = 0; hidden && !model->stored && i < trace->state_count; i++) {
        uint32_t state = trace_find_state(old->trace, trace->states[i].name);
        hidden[i] = state == NO_ID ? model->hidden_states && model->hidden_states[i]
                                   : old->hidden_states[state];
    }
    struct view_options options = {before->theme, before->colouring, before->row_pattern, hidden,
                                   .fit.lines = before->fit.lines};
    for (size_t i = 0; i < before->pin_count; i++) {
        struct pin pin = before->pins[i];
        const struct rows *rows = &trace->rows[pin.view];
        const char *label = old->trace->rows[pin.view].items[pin.row].label;
        for (pin.row = 0; pin.row < rows->count; pin.row++) {
            if (strcmp(rows->items[pin.row].label, label) == 0) {
                options.pins[options.pin_count++] = pin;
                break;
            }
        }
    }
    const struct view_model *arranged = view_model_with_options(model, &options);
    free(hidden);
    return arranged;
}

static void note_progress(void *context, const char *line)
{
    struct reopen_task *self = context;
    pthread_mutex_lock(&self->lock);
    snprintf(self->progress, sizeof self->progress, "%s", line);
    pthread_mutex_unlock(&self->lock);
    atomic_store(&self->has_news, true);
    signals_wake();
}

static bool run_reopen(struct task *task, struct error *err)
{
    struct reopen_task *self = (struct reopen_task *)task;
    struct reopening request = {self->is_connected, self->distrusts_cache, &task->cancel,
                                note_progress, self};
    const struct document *document = self->source->open(self->source->context, &request, err);
    if (!document)
        return false;
    const struct view_model *old = task->model;
    self->model = view_model_new(&(struct view_model_request){
        document, old->theme, old->caps.has_unicode, old->title,
        .hide_pattern = self->source->hide_pattern, old->jobs, self->is_connected});
    document_unref(document);
    return true;
}

static void announce(struct app *app, const struct view_model *model)
{
    const struct trace *trace = model->trace;
    const char *what = "Reloaded";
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
    if (app->reopening == task)
        app->reopening = NULL;
    if (self->model && !is_cancelled(&task->cancel)) {
        announce(app, self->model);
        app_replace_model(app, arranged_like(self->model, app->scene.model));
    } else if (!is_cancelled(&task->cancel)) {
        app_say(app, ROLE_BAR_ERROR, "Not opened again: %s", task->failure.message);
    }
    view_model_unref(self->model);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static void start_reopen(struct app *app, bool is_connected)
{
    if (app->reopening)
        return; /* the footer shows how far that has come */
    if (app->source->pipe_name) {
        app_say(app, ROLE_BAR_ERROR, "%s is a pipe, which cannot be read again; save it to a file",
                app->source->pipe_name);
        return;
    }
    struct reopen_task *self = xcalloc(1, sizeof *self);
    self->task.run = run_reopen;
    self->task.finish = finish_reopen;
    self->source = app->source;
    self->is_connected = is_connected;
    self->distrusts_cache = app->has_met_damage;
    pthread_mutex_init(&self->lock, NULL);
    snprintf(self->progress, sizeof self->progress, "Opening again…");
    app->reopening = &self->task;
    task_start(app, &self->task);
}

void act_reload(struct app *app, int unused)
{
    (void)unused;
    start_reopen(app, app->scene.model->is_connected);
    app->has_met_damage = false;
}

void reopen_repair(struct app *app, const struct error *damage)
{
    if (app->reopening)
        return;
    if (app->has_met_damage || app->source->pipe_name) {
        app_say(app, ROLE_BAR_ERROR, "%s", damage->message);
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
    if (!app->reopening)
        return false;
    atomic_store(&app->reopening->cancel, true);
    app->reopening = NULL;
    app_say(app, ROLE_BAR, "Cancelled; the trace is shown as it was");
    return true;
}

bool reopen_has_news(const struct app *app)
{
    struct reopen_task *self = (struct reopen_task *)app->reopening;
    return self && atomic_exchange(&self->has_news, false);
}

void reopen_describe(const struct app *app, struct pen *pen)
{
    struct reopen_task *self = (struct reopen_task *)app->reopening;
    pthread_mutex_lock(&self->lock);
    pen_printf(pen, " %s  Esc cancels", self->progress);
    pthread_mutex_unlock(&self->lock);
}
