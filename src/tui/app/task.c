#include "app.h"
#include "tui/term/signals.h"

#include <assert.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

enum { URGENT_NICENESS = 3, USUAL_NICENESS = 8 };

static void *run_task(void *context)
{
    struct task *task = context;
    task->has_succeeded = task->type->run(task, &task->failure);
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
                    (task->is_urgent ? URGENT_NICENESS : USUAL_NICENESS));
    return run_task(context);
}

/* The list has the newest task first. */
static bool must_wait(const struct task *task)
{
    for (const struct task *older = task->next; older; older = older->next)
        if (older->type == task->type && older->slot == task->slot)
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

static uint64_t current_key(const struct app *app, const struct task *task)
{
    if (!task->type->key)
        return 0;
    return hash_number(app->scene.model->document->id, task->type->key(app, task->slot));
}

static void cancel_if_stale(const struct app *app, struct task *task)
{
    if (!is_cancelled(&task->cancel) && task->key != current_key(app, task))
        task->cancel = task->is_overtaken = true;
}

void *task_add(struct app *app, const struct task_type *type, uint32_t slot)
{
    assert(pthread_equal(pthread_self(), app->thread));
    struct task *task = xcalloc(1, MAX(type->size, sizeof *task));
    task->type = type;
    task->slot = slot;
    task->scene = app->scene;
    view_model_ref(task->scene.model);
    task->key = current_key(app, task);
    task->is_waiting = true;
    task->next = app->tasks;
    app->tasks = task;
    return task;
}

void *task_find(const struct app *app, const struct task_type *type, uint32_t slot)
{
    for (struct task *task = app->tasks; task; task = task->next) {
        if (task->type != type || task->slot != slot)
            continue;
        cancel_if_stale(app, task);
        if (!is_cancelled(&task->cancel))
            return task;
    }
    return NULL;
}

bool task_cancel(struct app *app, const struct task_type *type, uint32_t slot)
{
    bool has_cancelled = false;
    for (struct task *task; (task = task_find(app, type, slot));)
        task->cancel = has_cancelled = true;
    return has_cancelled;
}

bool task_check(struct app *app, const struct task *task)
{
    if (!task->has_succeeded)
        app_say(app, ROLE_BAR_ERROR, "%s", task->failure.message);
    return task->has_succeeded;
}

void task_free_value(struct task *task)
{
    free(task->value);
}

void tasks_update(struct app *app)
{
    for (struct task *task = app->tasks; task; task = task->next) {
        cancel_if_stale(app, task);
        if (task->is_waiting)
            start_if_due(task);
    }
}

static void finish(struct app *app, struct task *task)
{
    assert(task->is_done && !task->is_waiting);
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    if (!task->has_succeeded && task->failure.kind == ERROR_DAMAGED &&
        task->scene.model->document == app->scene.model->document)
        app->damage = task->failure;

    cancel_if_stale(app, task);
    if (!is_cancelled(&task->cancel))
        task->type->finish(app, task);
    else if (task->type->stale)
        task->type->stale(app, task);
    if (task->type->destroy)
        task->type->destroy(task);
    view_model_unref(task->scene.model);
    free(task);
}

void tasks_collect(struct app *app)
{
    for (struct task **link = &app->tasks; *link;) {
        struct task *task = *link;
        if (!atomic_load(&task->is_done)) {
            link = &task->next;
            continue;
        }
        *link = task->next;
        finish(app, task);
    }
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
        for (struct task *task = app->tasks; task; task = task->next)
            if (signals_ending() || !task->type->survives_quit)
                task->cancel = true;
        tasks_update(app);
        poll(&(struct pollfd){signals_descriptor(), POLLIN, 0}, 1, -1);
    }
}
