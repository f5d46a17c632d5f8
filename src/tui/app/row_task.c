#include "row_task.h"

struct running_row_task {
    struct task task;
    const struct row_task *job;
    struct scene scene;
    uint64_t key;
    uint32_t subject;
    void *value;
};

static bool run_task(struct task *task, struct error *err)
{
    struct running_row_task *self = (struct running_row_task *)task;
    self->value = self->job->compute(&self->scene, self->subject, &task->cancel, err);
    return self->value != NULL;
}

static bool is_stale(const struct app *app, const struct running_row_task *self)
{
    return is_cancelled(&self->task.cancel) ||
           self->task.model->document != app->scene.model->document ||
           self->key != self->job->key(&app->scene);
}

static void finish_task(struct app *app, struct task *task)
{
    struct running_row_task *self = (struct running_row_task *)task;
    if (!is_stale(app, self)) {
        if (self->value)
            self->job->apply(app, self->subject, self->value);
        else
            app_say(app, ROLE_BAR_ERROR, "%s", task->failure.message);
    }
    if (self->value)
        self->job->release(self->value);
    free(self);
}

void row_task_start(struct app *app, const struct row_task *job, uint32_t subject)
{
    task_cancel_queue(app, job);
    struct running_row_task *self = xcalloc(1, sizeof *self);
    self->task.run = run_task;
    self->task.finish = finish_task;
    self->task.queue = job;
    self->job = job;
    self->scene = app->scene;
    self->key = job->key(&app->scene);
    self->subject = subject;
    task_start(app, &self->task);
}

void row_task_cancel_stale(struct app *app)
{
    for (struct task *task = app->tasks; task; task = task->next)
        if (task->run == run_task && is_stale(app, (struct running_row_task *)task))
            atomic_store(&task->cancel, true);
}
