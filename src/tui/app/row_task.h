/* Work that ends in a new arrangement: a sort, a stack's plan, or the search for unusual rows. */
#ifndef LAYUP_TUI_APP_ROW_TASK_H
#define LAYUP_TUI_APP_ROW_TASK_H
#include "layup/analysis/search.h"
#include "view_options.h"

struct row_task {
    /* As in struct job. The work is cancelled once the key of the scene has changed. */
    uint64_t (*key)(const struct scene *scene);
    void *(*compute)(const struct scene *scene, uint32_t subject, const atomic_bool *cancel,
                     struct error *err);
    void (*apply)(struct app *app, uint32_t subject, void *value);
    void (*release)(void *value);
};

/* Takes the place of the same task's earlier work. `subject` is a state, a thread or a flag. */
void row_task_start(struct app *app, const struct row_task *task, uint32_t subject);

void row_task_cancel_stale(struct app *app);

void app_open_row(struct app *app); /* or closes it; a fitted line leads to its row */
void fit_toggle(struct app *app);
void fit_reveal(struct app *app,
                const struct hit *hit); /* ends the fit if that hides the hit's row */
void fit_update(struct app *app); /* keeps fitted rows up with the window and the screen's size */
#endif
