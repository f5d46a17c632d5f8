/* Opens the trace again off the key path, and puts the new stage in the old one's place. */
#include "actions.h"
#include "signals.h"

#include <stdio.h>

struct reopen_work {
    struct work work;
    const struct viewer_source *source;
    bool is_connected;
    const struct stage *stage;

    pthread_mutex_t lock; /* guards `progress` */
    char progress[100];
    atomic_bool has_news;
};

/* The first stage is the caller's, and the present one is still needed. */
void app_let_go(struct app *app, const struct stage *stage)
{
    if (stage == app->first_stage || stage == app->scene.stage)
        return;
    for (const struct work *work = app->works; work; work = work->next)
        if (work->stage == stage)
            return;
    app->source->close(stage);
}

/* Results point into their stage, so they go with it. Running work keeps it alive. */
void app_replace_stage(struct app *app, const struct stage *stage)
{
    const struct stage *old = app->scene.stage;
    results_free(&app->results);
    scene_set_stage(&app->scene, stage);
    app_let_go(app, old);
    app->needs_drawing = true;
}

static void note_progress(void *context, const char *line)
{
    struct reopen_work *self = context;
    pthread_mutex_lock(&self->lock);
    snprintf(self->progress, sizeof self->progress, "%s", line);
    pthread_mutex_unlock(&self->lock);
    atomic_store(&self->has_news, true);
    signals_wake();
}

static bool run_reopen(struct work *work, struct error *err)
{
    struct reopen_work *self = (struct reopen_work *)work;
    struct reopening request = {self->is_connected, &work->cancel, note_progress, self};
    self->stage = self->source->open(self->source->context, &request, err);
    return self->stage != NULL;
}

static void announce(struct app *app, const struct stage *stage)
{
    const struct trace *trace = stage->trace;
    const char *what = "Reloaded";
    if (stage->is_connected != app->scene.stage->is_connected)
        what = stage->is_connected ? "The pieces of each call are joined" : "Calls are in pieces";
    uint64_t count = stage->stored ? trace->table_count : trace->interval_count;
    app_say(app, trace->warning_count ? ROLE_BAR_WARNING : ROLE_BAR, "%s: %s %s%s%s%s", what,
            format_count(count).text, stage->stored ? "table" : "interval", count == 1 ? "" : "s",
            trace->warning_count ? "; " : "", trace->warning_count ? trace->warnings[0] : "");
}

static void finish_reopen(struct app *app, struct work *work)
{
    struct reopen_work *self = (struct reopen_work *)work;
    if (app->reopening == work)
        app->reopening = NULL;
    if (is_cancelled(&work->cancel)) {
        if (self->stage)
            self->source->close(self->stage);
    } else if (self->stage) {
        announce(app, self->stage);
        app_replace_stage(app, self->stage);
    } else {
        app_say(app, ROLE_BAR_ERROR, "Not opened again: %s", work->failure.message);
    }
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
    struct reopen_work *self = allocate(1, sizeof *self);
    if (!self) {
        app_say(app, ROLE_BAR_ERROR, "Not opened again: out of memory");
        return;
    }
    self->work.run = run_reopen;
    self->work.finish = finish_reopen;
    self->source = app->source;
    self->is_connected = is_connected;
    pthread_mutex_init(&self->lock, NULL);
    snprintf(self->progress, sizeof self->progress, "Opening again…");
    app->reopening = &self->work;
    work_start(app, &self->work);
}

void act_reload(struct app *app, int unused)
{
    (void)unused;
    start_reopen(app, app->scene.stage->is_connected);
}

void act_toggle_connected(struct app *app, int unused)
{
    (void)unused;
    const struct stage *stage = app->scene.stage;
    if (stage->is_connected || stage->has_pieces)
        start_reopen(app, !stage->is_connected);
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
    struct reopen_work *self = (struct reopen_work *)app->reopening;
    return self && atomic_exchange(&self->has_news, false);
}

void reopen_describe(const struct app *app, struct pen *pen)
{
    struct reopen_work *self = (struct reopen_work *)app->reopening;
    pthread_mutex_lock(&self->lock);
    pen_printf(pen, " %s  Esc cancels", self->progress);
    pthread_mutex_unlock(&self->lock);
}
