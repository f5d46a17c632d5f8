/* Background work, so that keys never wait. There is one rule for all of it: a task is stale once
 * its key changes, and tasks_update() then cancels it. Only the event loop may call these. */
#ifndef LAYUP_TUI_APP_TASK_H
#define LAYUP_TUI_APP_TASK_H
#include "layup/render/scene.h"

#include <pthread.h>

struct app;
struct task;

struct task_type {
    size_t size; /* of the struct whose first member is the task; 0 if there is none */
    /* A hash of the inputs. NULL if the task never goes stale. A new document changes every key. */
    uint64_t (*key)(const struct app *app, uint32_t slot);
    bool (*run)(struct task *task, struct error *err);  /* on the task's own thread */
    void (*finish)(struct app *app, struct task *task); /* if it is still current, even if failed */
    void (*stale)(struct app *app, struct task *task);  /* otherwise; may be NULL */
    void (*destroy)(struct task *task);                 /* frees what it holds; may be NULL */
    bool survives_quit;                                 /* quitting waits for it */
};

struct task {
    const struct task_type *type;
    uint32_t slot;      /* tasks of one type and slot run one at a time, oldest first */
    struct scene scene; /* a copy from the start; the task holds a reference to its model */
    bool is_urgent;     /* the timeline waits for it */
    uint32_t subject;   /* for the type's own use, like `value` */
    void *value;

    atomic_bool cancel;
    bool has_succeeded;
    bool is_overtaken; /* it was cancelled because its key changed */
    struct error failure;

    uint64_t key;
    atomic_bool is_done;
    bool is_waiting, has_thread;
    pthread_t thread;
    struct task *next;
};

/* Returns the new task, zeroed past its base. Fill it in: it starts at the next tasks_update(). */
void *task_add(struct app *app, const struct task_type *type, uint32_t slot);
/* The newest task of this type and slot that is not cancelled, or NULL. */
void *task_find(const struct app *app, const struct task_type *type, uint32_t slot);
/* Returns false if there was nothing to cancel. */
bool task_cancel(struct app *app, const struct task_type *type, uint32_t slot);
/* Returns whether the task succeeded, and otherwise shows its error. */
bool task_check(struct app *app, const struct task *task);
void task_free_value(struct task *task); /* a `destroy` */

void tasks_update(struct app *app);  /* cancels stale tasks, and starts those whose turn it is */
void tasks_collect(struct app *app); /* finishes and frees those that are done */
/* Cancels every task that does not survive a quit, and waits for the rest. A signal that ends the
 * program cancels those too. */
void tasks_end_all(struct app *app);
#endif
