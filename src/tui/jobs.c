/* Keeps the frame's results up with the scene. Each job runs on a thread of its own, one run at a
 * time, so that a slow pane never holds up the rows. */
#include "find_actions.h"
#include "row_work.h"

struct job_work {
    struct work work;
    size_t job;
    struct scene scene;
    struct result result;
    bool is_overdue; /* a frame has been drawn without it */
};

static bool run_job(struct work *work, struct error *err)
{
    struct job_work *self = (struct job_work *)work;
    self->result.value = job_at(self->job)->compute(&self->scene, &work->cancel, err);
    return self->result.value != NULL;
}

static void finish_job(struct app *app, struct work *work)
{
    struct job_work *self = (struct job_work *)work;
    app->job_works[self->job] = NULL;
    self->result.failure = work->failure;
    if (work->stage != app->scene.stage) {
        if (self->result.value)
            job_at(self->job)->release(self->result.value);
        free(self);
        return;
    }
    if (work->has_succeeded || !is_cancelled(&work->cancel)) {
        results_put(&app->results, self->job, &self->result);
        app->needs_drawing = true;
    }
    if (!work->has_succeeded && work->failure.kind == ERROR_SYSTEM)
        app_say(app, ROLE_BAR_ERROR, "Not all is shown: %s", work->failure.message);
    free(self);
}

static void start_job(struct app *app, size_t job, uint64_t key)
{
    struct job_work *self = allocate(1, sizeof *self);
    if (!self) {
        struct result result = {.key = key};
        (void)fail_memory(&result.failure);
        results_put(&app->results, job, &result);
        return;
    }
    self->work.run = run_job;
    self->work.finish = finish_job;
    self->work.is_pressing = job < BAND_KIND_COUNT;
    self->job = job;
    self->scene = app->scene;
    self->result.key = key;
    app->job_works[job] = &self->work;
    work_start(app, &self->work);
}

void jobs_update(struct app *app)
{
    fit_update(app);
    row_work_cancel_stale(app);
    quest_cancel_stale(app);
    for (size_t job = 0; job_at(job); job++) {
        uint64_t key = job_key(job_at(job), &app->scene);
        struct job_work *running = (struct job_work *)app->job_works[job];
        if (running && running->result.key != key)
            atomic_store(&running->work.cancel, true);
        else if (!running && results_lack(&app->results, job, &app->scene))
            start_job(app, job, key);
    }
}

bool jobs_are_worth_awaiting(const struct app *app)
{
    for (size_t job = 0; job < JOB_LIMIT; job++) {
        const struct job_work *running = (const struct job_work *)app->job_works[job];
        if (running && (!running->is_overdue || is_cancelled(&running->work.cancel)))
            return true;
    }
    return false;
}

void jobs_note_frame(struct app *app)
{
    for (size_t job = 0; job < JOB_LIMIT; job++)
        if (app->job_works[job])
            ((struct job_work *)app->job_works[job])->is_overdue = true;
}
