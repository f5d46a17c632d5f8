/* Going to the next step, or to the next instance in a histogram's bucket. */
#include "find_actions.h"
#include "layup/analysis/steps.h"
#include "pane_actions.h"

#include <inttypes.h>

/* One runs at a time. Presses that come meanwhile are added up, and taken together in the next. */
struct jump_task {
    struct task task;
    struct scene scene;
    int presses; /* negative for backward */
    int queued;  /* only the event loop touches it */
    int taken;   /* presses that found an instance */
    bool has_steps;
    struct hit step;
    struct bucket_walk reached;
};

static enum direction direction_of(const struct jump_task *jump)
{
    return jump->presses > 0 ? FORWARD : BACKWARD;
}

static bool is_same_place(const struct bucket_walk *a, const struct bucket_walk *b)
{
    return a->is_set == b->is_set && a->state == b->state && a->number == b->number &&
           strcmp(a->bucket.text, b->bucket.text) == 0;
}

static void start(struct app *app, int presses, struct task task)
{
    struct jump_task *running = (struct jump_task *)app->jump;
    if (running && running->task.run == task.run && running->task.model == app->scene.model &&
        is_same_place(&running->scene.bucket_walk, &app->scene.bucket_walk)) {
        running->queued += presses;
        return;
    }
    task_cancel_queue(app, &app->jump);
    struct jump_task *jump = xcalloc(1, sizeof *jump);
    jump->task.run = task.run;
    jump->task.finish = task.finish;
    jump->task.queue = &app->jump;
    jump->scene = app->scene;
    jump->presses = presses;
    app->jump = &jump->task;
    task_start(app, &jump->task);
}

/* Says why, where a look-up has failed. */
static bool still_counts(struct app *app, const struct task *task)
{
    if (app->jump == task)
        app->jump = NULL;
    if (is_cancelled(&task->cancel) || app->is_quitting || task->model != app->scene.model)
        return false;
    app->needs_drawing = true;
    if (!task->has_succeeded)
        app_say(app, ROLE_BAR_ERROR, "%s", task->failure.message);
    return task->has_succeeded;
}

static bool find_step(struct task *task, struct error *err)
{
    struct jump_task *jump = (struct jump_task *)task;
    const struct scene *scene = &jump->scene;
    struct analysis_request request = scene_request(scene, &task->cancel);
    request.selection.window = scene_whole_run(scene);
    uint32_t thread =
        scene_band_list(scene)->count ? scene_row(scene, scene->cursor_band)->threads[0] : NO_ID;
    struct classes *classes = classes_new(scene->model->trace, err);
    struct step_guide guide = {0};
    bool ok = classes && step_guide_start(&guide, &request, classes, err);
    struct hit next = {.is_found = true, .interval.begin = scene->cursor_time};
    for (int i = 0; ok && next.is_found && i < abs(jump->presses); i++) {
        ok = step_beside(&guide, request.store, thread, next.interval.begin, direction_of(jump),
                         &next, err);
        if (next.is_found)
            jump->step = next;
    }
    jump->has_steps = guide.threads.count > 0;
    step_guide_free(&guide);
    classes_free(classes);
    return ok;
}

static void arrive_at_step(struct app *app, const struct jump_task *jump)
{
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    const struct interval *step = &jump->step.interval;
    if (!jump->has_steps) {
        app_say(app, ROLE_BAR, "No steps were found; --step names the state that is one iteration");
    } else if (!jump->step.is_found) {
        app_say(app, ROLE_BAR, "There is no %s step", jump->presses > 0 ? "later" : "earlier");
    } else {
        app_remember_place(app);
        scene_fit(scene, (struct range){step->begin, MAX(step->end, step->begin + 1)});
        scene_go_to_time(scene, step->begin);
        app_say(app, ROLE_BAR, "%.200s took %s on %s",
                trace->states[trace_state_of(trace, step->kind)].name,
                format_duration(step->end - step->begin).text,
                thread_title(trace, jump->step.thread).text);
    }
}

static void finish_step(struct app *app, struct task *task)
{
    const struct jump_task *jump = (struct jump_task *)task;
    if (still_counts(app, task)) {
        bool has_moved = app->scene.cursor_time != jump->scene.cursor_time;
        int remaining = jump->queued + (has_moved ? jump->presses : 0);
        if (!has_moved)
            arrive_at_step(app, jump);
        if (remaining)
            jump_to_step(app, remaining);
    }
    free(task);
}

void jump_to_step(struct app *app, int direction)
{
    if (require_timeline(app))
        start(app, direction, (struct task){.run = find_step, .finish = finish_step});
}

static bool find_instance(struct task *task, struct error *err)
{
    struct jump_task *jump = (struct jump_task *)task;
    struct bucket_walk next = jump->scene.bucket_walk;
    for (int i = 0; i < abs(jump->presses); i++) {
        if (!bucket_walk_step(&jump->scene, direction_of(jump), &task->cancel, &next, err))
            return false;
        if (!next.hit.is_found)
            break;
        jump->reached = next;
        jump->taken++;
    }
    return true;
}

static void arrive_at_instance(struct app *app, const struct jump_task *jump)
{
    const struct bucket_walk *reached = &jump->reached;
    struct bucket_walk *bucket_walk = &app->scene.bucket_walk;
    *bucket_walk = *reached;
    app_say(app, ROLE_BAR, "Instance %" PRId64 " of %" PRId64 " that take %s; n next, N previous",
            bucket_walk->number, bucket_walk->count, bucket_walk->bucket.text);
    struct evidence place = ANY_EVIDENCE;
    place.hit = bucket_walk->hit;
    place.thread = bucket_walk->hit.thread;
    place.time = (struct range){bucket_walk->hit.interval.begin, bucket_walk->hit.interval.end};
    place_go_to(app, &place, bucket_walk->window);
}

static void finish_instance(struct app *app, struct task *task)
{
    const struct jump_task *jump = (struct jump_task *)task;
    if (still_counts(app, task) &&
        is_same_place(&app->scene.bucket_walk, &jump->scene.bucket_walk)) {
        if (jump->taken > 0)
            arrive_at_instance(app, jump);
        if (jump->taken < abs(jump->presses))
            app_say(app, ROLE_BAR, "There is no %s instance of %s; Esc ends the walk",
                    jump->presses > 0 ? "later" : "earlier", app->scene.bucket_walk.bucket.text);
        if (jump->queued)
            jump_to_instance(app, jump->queued);
    }
    free(task);
}

void jump_to_instance(struct app *app, int direction)
{
    *app->scene.search = 0; /* n and N can serve only one of them */
    start(app, direction, (struct task){.run = find_instance, .finish = finish_instance});
}
