#include "row_work.h"

struct row_work {
    struct work work;
    const struct row_task *task;
    struct scene scene;
    uint64_t key;
    uint32_t subject;
    void *value;
};

static bool run_task(struct work *work, struct error *err)
{
    struct row_work *self = (struct row_work *)work;
    self->value = self->task->compute(&self->scene, self->subject, &work->cancel, err);
    return self->value != NULL;
}

static bool is_stale(const struct app *app, const struct row_work *self)
{
    return is_cancelled(&self->work.cancel) ||
           self->work.stage->origin != app->scene.stage->origin ||
           self->key != self->task->key(&app->scene);
}

static void finish_task(struct app *app, struct work *work)
{
    struct row_work *self = (struct row_work *)work;
    if (!is_stale(app, self)) {
        if (self->value)
            self->task->apply(app, self->subject, self->value);
        else
            app_say(app, ROLE_BAR_ERROR, "%s", work->failure.message);
    }
    if (self->value)
        self->task->release(self->value);
    free(self);
}

void row_work_start(struct app *app, const struct row_task *task, uint32_t subject)
{
    work_cancel_queue(app, task);
    struct row_work *self = allocate(1, sizeof *self);
    if (!self) {
        app_say(app, ROLE_BAR_ERROR, "Out of memory");
        return;
    }
    self->work.run = run_task;
    self->work.finish = finish_task;
    self->work.queue = task;
    self->task = task;
    self->scene = app->scene;
    self->key = task->key(&app->scene);
    self->subject = subject;
    work_start(app, &self->work);
}

void row_work_cancel_stale(struct app *app)
{
    for (struct work *work = app->works; work; work = work->next)
        if (work->run == run_task && is_stale(app, (struct row_work *)work))
            atomic_store(&work->cancel, true);
}
