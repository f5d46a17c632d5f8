#include "app.h"
#include "signals.h"

#include <sys/resource.h>

enum { PRESSING_NICENESS = 3, USUAL_NICENESS = 8 };

static void *run_work(void *context)
{
    struct work *work = context;
    work->has_succeeded = work->run(work, &work->failure);
    atomic_store(&work->is_done, true);
    signals_wake();
    return NULL;
}

/* Where cores are few, the rows come before the panes, and the keys before both. On Linux a
 * priority is the calling thread's own, and passes to the threads that it starts. */
static void *run_work_politely(void *context)
{
    const struct work *work = context;
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, 0) +
                    (work->is_pressing ? PRESSING_NICENESS : USUAL_NICENESS));
    return run_work(context);
}

void work_start(struct app *app, struct work *work)
{
    work->stage = app->scene.stage;
    work->next = app->works;
    app->works = work;
    work->has_thread = pthread_create(&work->thread, NULL, run_work_politely, work) == 0;
    if (!work->has_thread)
        run_work(work); /* slow keys are better than no picture */
}

static void finish(struct app *app, struct work **link)
{
    struct work *work = *link;
    *link = work->next;
    if (work->has_thread)
        pthread_join(work->thread, NULL);

    /* A stage that finishing itself replaces is let go of there. */
    const struct stage *retired = work->stage != app->scene.stage ? work->stage : NULL;
    struct error failure = work->failure;
    bool has_met_damage = !work->has_succeeded && failure.kind == ERROR_DAMAGED &&
                          work != app->reopening && work->stage->origin == app->scene.stage->origin;
    work->finish(app, work);
    if (has_met_damage && !app->is_quitting)
        reopen_mend(app, &failure);
    if (retired)
        app_let_go(app, retired);
}

void work_collect(struct app *app)
{
    for (struct work **link = &app->works; *link;) {
        if (atomic_load(&(*link)->is_done))
            finish(app, link);
        else
            link = &(*link)->next;
    }
}

void work_end_all(struct app *app, bool is_urgent)
{
    for (struct work *work = app->works; work; work = work->next)
        if (is_urgent || !work->outlasts_quit)
            atomic_store(&work->cancel, true);
    while (app->works)
        finish(app, &app->works);
}
