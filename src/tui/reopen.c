/* Opens the trace again off the key path, and puts the new stage in the old one's place. */
#include "actions.h"
#include "signals.h"

#include <stdio.h>

struct reopen_work {
    struct work work;
    const struct viewer_source *source;
    bool is_connected, distrusts_cache;
    const struct stage *stage;

    pthread_mutex_t lock; /* guards `progress` */
    char progress[100];
    atomic_bool has_news;
};

static bool rests_on(const struct stage *user, const struct stage *stage)
{
    return user == stage || user->origin == stage;
}

static bool is_needed(const struct app *app, const struct stage *stage)
{
    for (const struct work *work = app->works; work; work = work->next)
        if (rests_on(work->stage, stage))
            return true;
    return rests_on(app->first_stage, stage) || rests_on(app->scene.stage, stage);
}

void app_let_go(struct app *app, const struct stage *stage)
{
    const struct stage *origin = stage->origin;
    if (stage != origin && !is_needed(app, stage))
        stage_free((struct stage *)stage);
    if (!is_needed(app, origin))
        app->source->close(origin);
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

/* What can be told by name holds for a trace that was read again. Else the stage stays as it is. */
static const struct stage *arranged_like(const struct stage *stage, const struct stage *old)
{
    const struct arrangement *before = &old->arrangement;
    const struct trace *trace = stage->trace;
    bool *hidden = old->hidden_states ? allocate(trace->state_count, sizeof *hidden) : NULL;
    for (size_t i = 0; hidden && !stage->stored && i < trace->state_count; i++) {
        uint32_t state = trace_find_state(old->trace, trace->states[i].name);
        hidden[i] = state == NO_ID ? stage->hidden_states && stage->hidden_states[i]
                                   : old->hidden_states[state];
    }
    struct arrangement arrangement = {before->theme, before->colouring, before->row_pattern, hidden,
                                      .fit.lines = before->fit.lines};
    for (size_t i = 0; i < before->pin_count; i++) {
        struct pin pin = before->pins[i];
        const struct rows *rows = &trace->rows[pin.view];
        const char *label = old->trace->rows[pin.view].items[pin.row].label;
        for (pin.row = 0; pin.row < rows->count; pin.row++) {
            if (strcmp(rows->items[pin.row].label, label) == 0) {
                arrangement.pins[arrangement.pin_count++] = pin;
                break;
            }
        }
    }
    struct error ignored;
    const struct stage *arranged = stage_rearranged(stage, &arrangement, &ignored);
    free(hidden);
    return arranged ? arranged : stage;
}

/* If the work began on an earlier stage, that is let go of after this, and needs its origin. */
static void take_reopened(struct app *app, struct work *work, const struct stage *stage)
{
    struct work *others = app->works;
    if (work->stage != app->scene.stage) {
        work->next = others;
        app->works = work;
    }
    app_replace_stage(app, arranged_like(stage, app->scene.stage));
    app->works = others;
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
    struct reopening request = {self->is_connected, self->distrusts_cache, &work->cancel,
                                note_progress, self};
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
        take_reopened(app, work, self->stage);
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
    self->distrusts_cache = app->has_met_damage;
    pthread_mutex_init(&self->lock, NULL);
    snprintf(self->progress, sizeof self->progress, "Opening again…");
    app->reopening = &self->work;
    work_start(app, &self->work);
}

void act_reload(struct app *app, int unused)
{
    (void)unused;
    start_reopen(app, app->scene.stage->is_connected);
    app->has_met_damage = false;
}

void reopen_mend(struct app *app, const struct error *damage)
{
    if (app->reopening)
        return;
    if (app->has_met_damage || app->source->pipe_name) {
        app_say(app, ROLE_BAR_ERROR, "%s", damage->message);
        return;
    }
    app->has_met_damage = true;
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
