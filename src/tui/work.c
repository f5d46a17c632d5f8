#include "app.h"
#include "signals.h"

#include <poll.h>
#include <signal.h>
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
    signals_leave_to_event_loop();
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, 0) +
                    (work->is_pressing ? PRESSING_NICENESS : USUAL_NICENESS));
    return run_work(context);
}

/* The list has the newest work first. */
static bool must_wait(const struct work *work)
{
    for (const struct work *older = work->next; work->queue && older; older = older->next)
        if (older->queue == work->queue)
            return true;
    return false;
}

static void start_if_due(struct work *work)
{
    if (is_cancelled(&work->cancel)) {
        work->is_waiting = false;
        (void)fail_cancelled(&work->failure);
        atomic_store(&work->is_done, true);
        signals_wake();
    } else if (!must_wait(work)) {
        work->is_waiting = false;
        work->has_thread = pthread_create(&work->thread, NULL, run_work_politely, work) == 0;
        if (!work->has_thread)
            run_work(work); /* slow keys are better than no picture */
    }
}

void work_start(struct app *app, struct work *work)
{
    work->stage = app->scene.stage;
    work->next = app->works;
    work->is_waiting = true;
    app->works = work;
    start_if_due(work);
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
    for (struct work *work = app->works; work; work = work->next)
        if (work->is_waiting)
            start_if_due(work);
}

bool work_cancel_queue(struct app *app, const void *queue)
{
    bool has_cancelled = false;
    for (struct work *work = app->works; work; work = work->next)
        if (work->queue == queue)
            has_cancelled |= !atomic_exchange(&work->cancel, true);
    return has_cancelled;
}

void work_end_all(struct app *app)
{
    for (;;) {
        for (int number; (number = signals_next()) != 0;)
            if (number == SIGTSTP)
                signals_stop_program();
        work_collect(app);
        if (!app->works)
            return;
        for (struct work *work = app->works; work; work = work->next) {
            if (signals_ending() || !work->outlasts_quit)
                atomic_store(&work->cancel, true);
        }
        poll(&(struct pollfd){signals_descriptor(), POLLIN, 0}, 1, -1);
    }
}
