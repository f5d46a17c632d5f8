#include "app.h"
#include "tui/term/signals.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

enum { PRESSING_NICENESS = 3, USUAL_NICENESS = 8 };

static void *run_task(void *context)
{
    struct task *task = context;
    task->has_succeeded = task->run(task, &task->failure);
    atomic_store(&task->is_done, true);
    signals_wake();
    return NULL;
}

/* Where cores are few, the rows come before the panes, and the keys before both. On Linux a
 * priority is the calling thread's own, and passes to the threads that it starts. */
static void *run_task_politely(void *context)
{
    const struct task *task = context;
    signals_leave_to_event_loop();
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, 0) +
                    (task->is_urgent ? PRESSING_NICENESS : USUAL_NICENESS));
    return run_task(context);
}

/* The list has the newest work first. */
static bool must_wait(const struct task *task)
{
    for (const struct task *older = task->next; task->queue && older; older = older->next)
        if (older->queue == task->queue)
            return true;
    return false;
}

static void start_if_due(struct task *task)
{
    if (is_cancelled(&task->cancel)) {
        task->is_waiting = false;
        (void)fail_cancelled(&task->failure);
        atomic_store(&task->is_done, true);
        signals_wake();
    } else if (!must_wait(task)) {
        task->is_waiting = false;
        task->has_thread = pthread_create(&task->thread, NULL, run_task_politely, task) == 0;
        if (!task->has_thread)
            run_task(task); /* slow keys are better than no picture */
    }
}

void task_start(struct app *app, struct task *task)
{
    task->model = view_model_ref(app->scene.model);
    task->next = app->tasks;
    task->is_waiting = true;
    app->tasks = task;
    start_if_due(task);
}

static void finish(struct app *app, struct task **link)
{
    struct task *task = *link;
    *link = task->next;
    if (task->has_thread)
        pthread_join(task->thread, NULL);

    const struct view_model *model = task->model;
    struct error failure = task->failure;
    bool has_met_damage = !task->has_succeeded && failure.kind == ERROR_DAMAGED &&
                          task != app->reopening &&
                          task->model->document == app->scene.model->document;
    task->finish(app, task);
    if (has_met_damage && !app->is_quitting)
        reopen_repair(app, &failure);
    view_model_unref(model);
}

void tasks_collect(struct app *app)
{
    for (struct task **link = &app->tasks; *link;) {
        if (atomic_load(&(*link)->is_done))
            finish(app, link);
        else
            link = &(*link)->next;
    }
    for (struct task *task = app->tasks; task; task = task->next)
        if (task->is_waiting)
            start_if_due(task);
}

bool task_cancel_queue(struct app *app, const void *queue)
{
    bool has_cancelled = false;
    for (struct task *task = app->tasks; task; task = task->next)
        if (task->queue == queue)
            has_cancelled |= !atomic_exchange(&task->cancel, true);
    return has_cancelled;
}

void tasks_end_all(struct app *app)
{
    for (;;) {
        for (int number; (number = signals_next()) != 0;)
            if (number == SIGTSTP)
                signals_stop_program();
        tasks_collect(app);
        if (!app->tasks)
            return;
        for (struct task *task = app->tasks; task; task = task->next) {
            if (signals_ending() || !task->survives_quit)
                atomic_store(&task->cancel, true);
        }
        poll(&(struct pollfd){signals_descriptor(), POLLIN, 0}, 1, -1);
    }
}
