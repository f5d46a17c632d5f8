/* Work that runs on a thread of its own, so that keys never wait for it. Make it the first member
 * of a struct that holds copies of all that it needs. */
#ifndef LAYUP_TUI_WORK_H
#define LAYUP_TUI_WORK_H
#include "layup/base/error.h"

#include <pthread.h>

struct app;

struct work {
    bool (*run)(struct work *work, struct error *err);  /* on its own thread */
    void (*finish)(struct app *app, struct work *work); /* on the event loop's; frees it */
    bool is_pressing;                                   /* the timeline waits for it */
    bool outlasts_quit;                                 /* quitting waits for it */
    const void *queue; /* work with the same queue runs one at a time, in order; may be NULL */

    atomic_bool cancel;
    bool has_succeeded;
    struct error failure;

    const struct stage *stage; /* the scene's at the start; it is kept alive for the work */
    atomic_bool is_done;
    bool is_waiting, has_thread;
    pthread_t thread;
    struct work *next;
};

void work_start(struct app *app, struct work *work);
void work_collect(struct app *app); /* finishes what is done, and starts what waited for it */
bool work_cancel_queue(struct app *app,
                       const void *queue); /* false if there was nothing to cancel */

/* Cancels all work that does not outlast a quit, and waits for the rest. A signal that ends the
 * program cancels that too. */
void work_end_all(struct app *app);
#endif
