#include "headline.h"

#include "find_actions.h"
#include "pane_actions.h"

struct headline_task {
    struct task task;
    struct headline headline;
    int64_t start;
};

/* One core is left for what the user asks for meanwhile. */
static bool run_headline(struct task *task, struct error *err)
{
    unsigned jobs = MAX(task->scene.model->jobs - 1, 1);
    return headline_find(&task->scene, false, jobs, &task->cancel,
                         &((struct headline_task *)task)->headline, err);
}

/* A hang is sought at every refresh, so an older word on that does not count. */
void headline_carry(struct scene *scene, struct headline headline, const struct trace *trace)
{
    const struct trace *now = scene->model->trace;
    if (!headline.document || headline.is_hang || headline.span > now->span ||
        (scene_headline(scene) && scene->headline.is_hang))
        return;
    headline.document = scene->model->document->id;
    headline.is_fresh = false;
    if (trace->all_thread_count != now->all_thread_count ||
        trace->state_count != now->state_count) {
        headline.rank = NO_ID;
        headline.evidence = ANY_EVIDENCE;
    }
    scene->headline = headline;
}

static void finish_headline(struct app *app, struct task *task)
{
    const struct headline_task *self = (struct headline_task *)task;
    if (task->scene.model->document == app->scene.model->document)
        app->scene.headline = self->headline;
    else
        headline_carry(&app->scene, self->headline, task->scene.model->trace);
    /* A job that is followed may need the same cores. */
    app->tail.next_findings = monotonic_ns() + 3 * (monotonic_ns() - self->start);
    app->needs_drawing = true;
}

static const struct task_type headline_type = {
    .size = sizeof(struct headline_task), .run = run_headline, .finish = finish_headline};

/* While the files grow, the task outlasts refreshes, or it might never end. */
void headline_update(struct app *app)
{
    const struct scene *scene = &app->scene;
    bool is_growing = scene->is_following && app->tail.is_growing;
    const struct task *running = task_find(app, &headline_type, 0);
    if (running && (is_growing || running->scene.model->document == scene->model->document))
        return;
    task_cancel(app, &headline_type, 0);
    if (scene->model->stored || app_is_partial(app) || scene_is_analysed(scene) ||
        (is_growing && monotonic_ns() < app->tail.next_findings))
        return;
    ((struct headline_task *)task_add(app, &headline_type, 0))->start = monotonic_ns();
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
