/* Keeps the frame's results up with the scene. Each job runs on a thread of its own, one run at a
 * time, so that a slow pane never holds up the rows. */
#include "row_task.h"
#include "tui/actions/find_actions.h"

struct job_task {
    struct task task;
    size_t job;
    struct scene scene;
    struct result result;
    bool is_overdue; /* a frame has been drawn without it */
};

static bool run_job(struct task *task, struct error *err)
{
    struct job_task *self = (struct job_task *)task;
    self->result.value = job_at(self->job)->compute(&self->scene, &task->cancel, err);
    return self->result.value != NULL;
}

static void finish_job(struct app *app, struct task *task)
{
    struct job_task *self = (struct job_task *)task;
    app->job_tasks[self->job] = NULL;
    self->result.failure = task->failure;
    if (task->model != app->scene.model) {
        if (self->result.value)
            job_at(self->job)->release(self->result.value);
        free(self);
        return;
    }
    if (task->has_succeeded || !is_cancelled(&task->cancel)) {
        results_put(&app->results, self->job, &self->result);
        app->needs_drawing = true;
    }
    if (!task->has_succeeded && task->failure.kind == ERROR_SYSTEM)
        app_say(app, ROLE_BAR_ERROR, "Not all is shown: %s", task->failure.message);
    free(self);
}

static void start_job(struct app *app, size_t job, uint64_t key)
{
    struct job_task *self = xcalloc(1, sizeof *self);
    self->task.run = run_job;
    self->task.finish = finish_job;
    self->task.is_urgent = job < BAND_KIND_COUNT;
    self->job = job;
    self->scene = app->scene;
    self->result.key = key;
    app->job_tasks[job] = &self->task;
    task_start(app, &self->task);
}

void jobs_update(struct app *app)
{
    fit_update(app);
    row_task_cancel_stale(app);
    search_task_cancel_stale(app);
    for (size_t job = 0; job_at(job); job++) {
        uint64_t key = job_key(job_at(job), &app->scene);
        struct job_task *running = (struct job_task *)app->job_tasks[job];
        if (running && running->result.key != key)
            atomic_store(&running->task.cancel, true);
        else if (!running && results_lack(&app->results, job, &app->scene))
            start_job(app, job, key);
    }
}

bool jobs_are_worth_awaiting(const struct app *app)
{
    for (size_t job = 0; job < JOB_LIMIT; job++) {
        const struct job_task *running = (const struct job_task *)app->job_tasks[job];
        if (running && (!running->is_overdue || is_cancelled(&running->task.cancel)))
            return true;
    }
    return false;
}

void jobs_note_frame(struct app *app)
{
    for (size_t job = 0; job < JOB_LIMIT; job++)
        if (app->job_tasks[job])
            ((struct job_task *)app->job_tasks[job])->is_overdue = true;
}
