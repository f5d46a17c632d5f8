/* Work that runs on a thread of its own, so that keys never wait for it. Make it the first member
 * of a struct that holds copies of all that it needs. */
#ifndef LAYUP_TUI_APP_TASK_H
#define LAYUP_TUI_APP_TASK_H
#include "layup/base/error.h"

#include <pthread.h>

struct app;

struct task {
    bool (*run)(struct task *task, struct error *err);  /* on its own thread */
    void (*finish)(struct app *app, struct task *task); /* on the event loop's; frees it */
    bool is_urgent;                                     /* the timeline waits for it */
    bool survives_quit;                                 /* quitting waits for it */
    const void *queue; /* work with the same queue runs one at a time, in order; may be NULL */

    atomic_bool cancel;
    bool has_succeeded;
    struct error failure;

    const struct view_model *model; /* the scene's at the start; it is kept alive for the work */
    atomic_bool is_done;
    bool is_waiting, has_thread;
    pthread_t thread;
    struct task *next;
};

void task_start(struct app *app, struct task *task);
void tasks_collect(struct app *app); /* finishes what is done, and starts what waited for it */
bool task_cancel_queue(struct app *app,
                       const void *queue); /* false if there was nothing to cancel */

/* Cancels all work that does not outlast a quit, and waits for the rest. A signal that ends the
 * program cancels that too. */
void tasks_end_all(struct app *app);
#endif
