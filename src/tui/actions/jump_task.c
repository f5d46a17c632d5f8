/* Going to the next step, or to the next instance in a histogram's bucket. */
#include "find_actions.h"
#include "layup/analysis/context.h"
#include "layup/analysis/steps.h"
#include "pane_actions.h"

#include <inttypes.h>

/* One runs at a time. Presses that come meanwhile are added up, and taken together in the next. */
struct jump_task {
    struct task task;
    int presses; /* negative for backward */
    int queued;  /* only the event loop touches it */
    int taken;   /* presses that found an instance */
    bool has_steps;
    int64_t number; /* of the step that is asked for */
    struct step_place step;
    struct bucket_walk reached;
};

static enum direction direction_of(const struct jump_task *jump)
{
    return jump->presses > 0 ? FORWARD : BACKWARD;
}

static void start(struct app *app, const struct task_type *type, int presses)
{
    struct jump_task *running = task_find(app, type, 0);
    if (running)
        running->queued += presses;
    else
        ((struct jump_task *)task_add(app, type, 0))->presses = presses;
}

static uint64_t step_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return hash_number(app->scene.model->generation, (uint64_t)app->scene.cursor_time);
}

static bool find_step(struct task *task, struct error *err)
{
    struct jump_task *jump = (struct jump_task *)task;
    const struct scene *scene = &jump->task.scene;
    struct analysis_request request = scene_request(scene, &task->cancel);
    request.selection.window = scene_whole_run(scene);
    uint32_t thread =
        scene_band_list(scene)->count ? scene_row(scene, scene->cursor_band)->threads[0] : NO_ID;
    const struct classes *classes = analysis_classes(&request, err);
    struct step_guide guide = {0};
    bool ok = classes && step_guide_start(&guide, &request, classes, STEPS_MARKED_OR_INFERRED, err);
    struct step_place next = {.is_found = true, .time.from = scene->cursor_time};
    for (int i = 0; ok && next.is_found && i < abs(jump->presses); i++) {
        ok = step_beside(&guide, request.store, thread, next.time.from, direction_of(jump), &next,
                         err);
        if (next.is_found)
            jump->step = next;
    }
    jump->has_steps = guide.threads.count > 0;
    step_guide_free(&guide);
    return ok;
}

static void arrive_at_step(struct app *app, const struct jump_task *jump)
{
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    struct range time = jump->step.time;
    if (!jump->has_steps) {
        app_say(app, ROLE_BAR, "No steps were found; --step names the state that is one iteration");
    } else if (!jump->step.is_found) {
        app_say(app, ROLE_BAR, "There is no %s step", jump->presses > 0 ? "later" : "earlier");
    } else {
        app_remember_place(app);
        scene_fit(scene, (struct range){time.from, MAX(time.to, time.from + 1)});
        scene_go_to_time(scene, time.from);
        app_say(app, ROLE_BAR, "%s took %s on %s", jump->step.name,
                format_duration(range_length(time)).text,
                thread_title(trace, jump->step.thread).text);
    }
}

static void finish_step(struct app *app, struct task *task)
{
    const struct jump_task *jump = (struct jump_task *)task;
    if (!task_check(app, task))
        return;
    arrive_at_step(app, jump);
    if (jump->queued)
        jump_to_step(app, jump->queued);
}

/* The presses still count if the cursor has moved meanwhile. */
static void repeat_step(struct app *app, struct task *task)
{
    const struct jump_task *jump = (struct jump_task *)task;
    if (task->is_overtaken && task->scene.model == app->scene.model && jump->presses + jump->queued)
        jump_to_step(app, jump->presses + jump->queued);
}

static const struct task_type step_type = {.size = sizeof(struct jump_task),
                                           .key = step_key,
                                           .run = find_step,
                                           .finish = finish_step,
                                           .stale = repeat_step};

void jump_to_step(struct app *app, int direction)
{
    if (require_timeline(app))
        start(app, &step_type, direction);
}

static bool find_numbered_step(struct task *task, struct error *err)
{
    struct jump_task *jump = (struct jump_task *)task;
    struct analysis_request request = scene_request(&task->scene, &task->cancel);
    jump->has_steps = true;
    const struct classes *classes = analysis_classes(&request, err);
    return classes && step_numbered(&request, classes, jump->number, &jump->step, err);
}

static const struct task_type numbered_step_type = {.size = sizeof(struct jump_task),
                                                    .key = step_key,
                                                    .run = find_numbered_step,
                                                    .finish = finish_step};

void jump_to_numbered_step(struct app *app, const char *number)
{
    int64_t wanted;
    if (!parse_integer(text_trim(text_of(number)), &wanted)) {
        app_say(app, ROLE_BAR_ERROR, "'%.100s' is not a step's number; write one such as :step 37",
                number);
    } else if (require_timeline(app)) {
        task_cancel(app, &numbered_step_type, 0);
        ((struct jump_task *)task_add(app, &numbered_step_type, 0))->number = wanted;
    }
}

static uint64_t instance_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    const struct bucket_walk *walk = &app->scene.bucket_walk;
    uint64_t key = text_hash(text_of(walk->bucket.text), app->scene.model->generation);
    return hash_number((uint64_t)walk->number,
                       hash_number(walk->is_set ? walk->state : NO_ID, key));
}

static bool find_instance(struct task *task, struct error *err)
{
    struct jump_task *jump = (struct jump_task *)task;
    struct bucket_walk next = jump->task.scene.bucket_walk;
    for (int i = 0; i < abs(jump->presses); i++) {
        if (!bucket_walk_step(&jump->task.scene, direction_of(jump), &task->cancel, &next, err))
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
    if (!task_check(app, task))
        return;
    if (jump->taken > 0)
        arrive_at_instance(app, jump);
    if (jump->taken < abs(jump->presses))
        app_say(app, ROLE_BAR, "There is no %s instance of %s; Esc ends the walk",
                jump->presses > 0 ? "later" : "earlier", app->scene.bucket_walk.bucket.text);
    if (jump->queued)
        jump_to_instance(app, jump->queued);
}

static const struct task_type instance_type = {.size = sizeof(struct jump_task),
                                               .key = instance_key,
                                               .run = find_instance,
                                               .finish = finish_instance};

void jump_to_instance(struct app *app, int direction)
{
    *app->scene.search = 0; /* n and N can serve only one of them */
    task_cancel(app, &step_type, 0);
    start(app, &instance_type, direction);
}
