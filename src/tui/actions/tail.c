#include "tail.h"

#include "headline.h"
#include "reopen.h"
#include "tui/app/jobs.h"

#include <poll.h>

enum { LEAST_PAUSE_MS = 500, NAP_MS = 20 };
/* Files that have stopped growing get one ordinary import, after some 20 times as long as that
 * takes. */
enum { LEAST_QUIET_MS = 2000, INTERVALS_PER_QUIET_MS = 300 };

struct tail_task {
    struct task task;
    const struct viewer_source *source;
    struct tail_state state;
    const struct view_model *model;
    struct headline headline;
};

static uint64_t tail_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return app->scene.is_following;
}

static bool await_change(struct tail_task *self)
{
    uint64_t intervals = self->task.scene.model->trace->interval_count;
    int64_t quiet_ms = MAX(LEAST_QUIET_MS, (int64_t)(intervals / INTERVALS_PER_QUIET_MS));
    for (int64_t pause_ms = self->state.pause_ms;; pause_ms = LEAST_PAUSE_MS) {
        quiet_ms -= pause_ms;
        for (; pause_ms > 0 && !is_cancelled(&self->task.cancel); pause_ms -= NAP_MS)
            poll(NULL, 0, NAP_MS);
        if (is_cancelled(&self->task.cancel))
            return false;
        uint64_t before = self->state.stamp;
        self->state.stamp = self->source->stamp(self->source->context);
        if (self->state.stamp != before || (self->state.is_growing && quiet_ms <= 0)) {
            self->state.is_growing = self->state.stamp != before;
            return true;
        }
    }
}

/* A hang is sought here, so that it never lags behind the picture. */
static bool refresh(struct tail_task *self, struct error *err)
{
    struct scene scene = self->task.scene;
    struct reopening request = {scene.model->is_connected, .cancel = &self->task.cancel,
                                .is_growing = self->state.is_growing};
    self->model = reopen_model(self->source, &request, scene.model, err);
    if (!self->model || self->model->stored)
        return self->model != NULL;
    scene_set_model(&scene, self->model);
    return headline_find(&scene, true, self->model->jobs, &self->task.cancel, &self->headline, err);
}

static bool run_tail(struct task *task, struct error *err)
{
    struct tail_task *self = (struct tail_task *)task;
    if (!await_change(self))
        return fail_cancelled(err);
    int64_t start = monotonic_ns();
    bool ok = refresh(self, err);
    /* The job may need the same cores, so at most a third of the time goes to reading. */
    self->state.pause_ms = MAX(2 * (monotonic_ns() - start) / NS_PER_MS, LEAST_PAUSE_MS);
    self->state.has_failed = !ok;
    return ok;
}

static void finish_tail(struct app *app, struct task *task)
{
    struct tail_task *self = (struct tail_task *)task;
    struct scene *scene = &app->scene;
    if (app->tail.has_failed)
        buffer_clear(&app->status);
    self->state.next_findings = app->tail.next_findings;
    app->tail = self->state;
    if (!task->has_succeeded) {
        app_say(app, ROLE_BAR_WARNING, "Not refreshed: %s", task->failure.message);
        return;
    }
    struct range window = scene->window;
    int64_t end = scene->model->trace->span, growth = self->model->trace->span - end;
    app_set_document(app, self->model);
    if (self->headline.is_hang)
        scene->headline = self->headline;
    else if (scene->headline.document == task->scene.model->document->id)
        headline_carry(scene, scene->headline, task->scene.model->trace);
    if (window.from > 0 && window.to >= end && growth > 0) {
        scene->window = (struct range){sum_add(window.from, growth), sum_add(window.to, growth)};
        scene->cursor_time = sum_add(scene->cursor_time, growth);
        scene_settle(scene);
    }
}

static void destroy_tail(struct task *task)
{
    view_model_unref(((struct tail_task *)task)->model);
}

static const struct task_type tail_type = {.size = sizeof(struct tail_task),
                                           .key = tail_key,
                                           .run = run_tail,
                                           .finish = finish_tail,
                                           .destroy = destroy_tail};

/* A refresh cancels the frame's jobs, so a slow pane is waited for. */
void tail_update(struct app *app)
{
    if (!app->scene.is_following || app_is_partial(app) || jobs_are_pending(app) ||
        task_find(app, &tail_type, 0))
        return;
    struct tail_task *self = task_add(app, &tail_type, 0);
    self->source = app->source;
    self->state = app->tail;
}

void act_toggle_tail(struct app *app, int unused)
{
    (void)unused;
    if (!reopen_is_possible(app))
        return;
    app->scene.is_following = !app->scene.is_following;
    app_say(app, ROLE_BAR,
            app->scene.is_following ? "Following the files as they grow" : "No longer following");
}
