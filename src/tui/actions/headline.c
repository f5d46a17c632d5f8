#include "headline.h"

#include "find_actions.h"
#include "pane_actions.h"

struct headline_task {
    struct task task;
    struct headline headline;
};

static uint64_t headline_key(const struct app *app, uint32_t slot)
{
    (void)app, (void)slot;
    return 0; /* only a new document outdates it */
}

/* One core is left for what the user asks for meanwhile. */
static bool run_headline(struct task *task, struct error *err)
{
    unsigned jobs = MAX(task->scene.model->jobs - 1, 1);
    return headline_find(&task->scene, jobs, &task->cancel,
                         &((struct headline_task *)task)->headline, err);
}

static void finish_headline(struct app *app, struct task *task)
{
    app->scene.headline = ((struct headline_task *)task)->headline;
    app->needs_drawing = true;
}

static const struct task_type headline_type = {.size = sizeof(struct headline_task),
                                               .key = headline_key,
                                               .run = run_headline,
                                               .finish = finish_headline};

void headline_update(struct app *app)
{
    const struct scene *scene = &app->scene;
    if (!scene->model->stored && !app_is_partial(app) && !scene_headline(scene) &&
        !task_find(app, &headline_type, 0))
        task_add(app, &headline_type, 0);
}

void act_evidence(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    const struct headline *headline = scene_headline(scene);
    if (!require_timeline(app))
        return;
    if (!headline || !headline->is_found) {
        app_say(app, ROLE_BAR,
                headline ? "There is no finding for the whole run" : "Still looking for findings");
        return;
    }

    struct evidence evidence = headline->evidence;
    if (range_length(evidence.time) <= 0)
        evidence.time = scene_whole_run(scene);
    if (evidence.thread == NO_ID && headline->rank != NO_ID)
        evidence.thread = scene->model->trace->ranks[headline->rank].first_thread;
    app_remember_place(app);
    scene->hides_messages = false;
    if (evidence.thread != NO_ID)
        thread_reveal(app, evidence.thread, NO_CPU);

    /* As much again on either side shows who waits, and what follows. */
    struct range time = evidence.time, extent = scene->model->trace->extent;
    int64_t around = range_length(time) / 2;
    scene->cursor_time = range_edge(time, 1, 2);
    scene_fit(scene, (struct range){MAX(time.from - around, extent.from),
                                    MIN(time.to + around, extent.to)});
    pane_go_to(scene, &evidence, scene_whole_run(scene));
    if (range_length(time) < scene->model->trace->span)
        range_select(scene, time);
    app_say(app, ROLE_BAR,
            "The evidence is selected; 4 lists the findings, u goes back, Esc clears");
}
