#include "jobs.h"

struct job_task {
    struct task task;
    uint64_t result_key;
    bool is_overdue; /* a frame has been drawn without it */
};

static uint64_t key_of_job(const struct app *app, uint32_t job)
{
    return job_key(job_at(job), &app->scene);
}

static bool run_job(struct task *task, struct error *err)
{
    task->value = job_at(task->slot)->compute(&task->scene, &task->cancel, err);
    return task->value != NULL;
}

static void finish_job(struct app *app, struct task *task)
{
    struct result result = {((struct job_task *)task)->result_key, task->value, task->failure};
    results_put(&app->results, job_at(task->slot), &result);
    task->value = NULL;
    app->needs_drawing = true;
    if (!task->has_succeeded && task->failure.kind == ERROR_SYSTEM)
        app_say(app, ROLE_BAR_ERROR, "Not all is shown: %s", task->failure.message);
}

/* While the user keeps moving, an outdated picture is better than none. */
static void keep_stale_result(struct app *app, struct task *task)
{
    if (task->has_succeeded && task->scene.model == app->scene.model)
        finish_job(app, task);
}

static void destroy_job(struct task *task)
{
    if (task->value)
        job_at(task->slot)->release(task->value);
}

static const struct task_type job_type = {
    .size = sizeof(struct job_task),
    .key = key_of_job,
    .run = run_job,
    .finish = finish_job,
    .stale = keep_stale_result,
    .destroy = destroy_job,
};

void jobs_update(struct app *app)
{
    for (uint32_t job = 0; job_at(job); job++) {
        if (!results_lack(&app->results, job_at(job), &app->scene) ||
            task_find(app, &job_type, job))
            continue;
        struct job_task *self = task_add(app, &job_type, job);
        self->task.is_urgent = job < BAND_KIND_COUNT;
        self->result_key = key_of_job(app, job);
    }
}

bool jobs_are_pending(const struct app *app)
{
    for (uint32_t job = 0; job_at(job); job++)
        if (results_lack(&app->results, job_at(job), &app->scene))
            return true;
    return false;
}

bool jobs_are_worth_awaiting(const struct app *app)
{
    for (const struct task *task = app->tasks; task; task = task->next)
        if (task->type == &job_type && !((const struct job_task *)task)->is_overdue)
            return true;
    return false;
}

void jobs_note_frame(struct app *app)
{
    for (struct task *task = app->tasks; task; task = task->next)
        if (task->type == &job_type)
            ((struct job_task *)task)->is_overdue = true;
}
