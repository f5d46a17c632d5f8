/* Going to the next step, or to the next instance in a histogram's bucket. */
#include "find_actions.h"
#include "layup/analysis/steps.h"
#include "pane_actions.h"

#include <inttypes.h>

/* One runs at a time. Presses that come meanwhile are added up, and taken together in the next. */
struct stride {
    struct work work;
    struct scene scene;
    int presses; /* negative for backward */
    int queued;  /* only the event loop touches it */
    int taken;   /* presses that found an instance */
    bool has_steps;
    struct hit step;
    struct tour reached;
};

static enum direction direction_of(const struct stride *stride)
{
    return stride->presses > 0 ? FORWARD : BACKWARD;
}

static bool is_same_place(const struct tour *a, const struct tour *b)
{
    return a->is_set == b->is_set && a->state == b->state && a->number == b->number &&
           strcmp(a->bucket.text, b->bucket.text) == 0;
}

static void start(struct app *app, int presses, struct work work)
{
    struct stride *running = (struct stride *)app->stride;
    if (running && running->work.run == work.run && running->work.stage == app->scene.stage &&
        is_same_place(&running->scene.tour, &app->scene.tour)) {
        running->queued += presses;
        return;
    }
    work_cancel_queue(app, &app->stride);
    struct stride *stride = allocate(1, sizeof *stride);
    if (!stride) {
        app_say(app, ROLE_BAR_ERROR, "Out of memory");
        return;
    }
    stride->work.run = work.run;
    stride->work.finish = work.finish;
    stride->work.queue = &app->stride;
    stride->scene = app->scene;
    stride->presses = presses;
    app->stride = &stride->work;
    work_start(app, &stride->work);
}

/* Says why, where a look-up has failed. */
static bool still_counts(struct app *app, const struct work *work)
{
    if (app->stride == work)
        app->stride = NULL;
    if (is_cancelled(&work->cancel) || app->is_quitting || work->stage != app->scene.stage)
        return false;
    app->needs_drawing = true;
    if (!work->has_succeeded)
        app_say(app, ROLE_BAR_ERROR, "%s", work->failure.message);
    return work->has_succeeded;
}

static bool find_step(struct work *work, struct error *err)
{
    struct stride *stride = (struct stride *)work;
    const struct scene *scene = &stride->scene;
    struct inquiry inquiry = scene_inquiry(scene, &work->cancel);
    inquiry.selection.window = scene_whole_run(scene);
    uint32_t thread =
        scene_lineup(scene)->count ? scene_row(scene, scene->cursor_band)->threads[0] : NO_ID;
    struct classes *classes = classes_new(scene->stage->trace, err);
    struct step_guide guide = {0};
    bool ok = classes && step_guide_start(&guide, &inquiry, classes, err);
    struct hit next = {.is_found = true, .interval.begin = scene->cursor_time};
    for (int i = 0; ok && next.is_found && i < abs(stride->presses); i++) {
        ok = step_beside(&guide, inquiry.store, thread, next.interval.begin, direction_of(stride),
                         &next, err);
        if (next.is_found)
            stride->step = next;
    }
    stride->has_steps = guide.threads.count > 0;
    step_guide_free(&guide);
    classes_free(classes);
    return ok;
}

static void arrive_at_step(struct app *app, const struct stride *stride)
{
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->stage->trace;
    const struct interval *step = &stride->step.interval;
    if (!stride->has_steps) {
        app_say(app, ROLE_BAR, "No steps were found; --step names the state that is one iteration");
    } else if (!stride->step.is_found) {
        app_say(app, ROLE_BAR, "There is no %s step", stride->presses > 0 ? "later" : "earlier");
    } else {
        app_remember_place(app);
        scene_fit(scene, (struct range){step->begin, MAX(step->end, step->begin + 1)});
        scene_go_to_time(scene, step->begin);
        app_say(app, ROLE_BAR, "%.200s took %s on %s",
                trace->states[trace_state_of(trace, step->kind)].name,
                format_duration(step->end - step->begin).text,
                thread_title(trace, stride->step.thread).text);
    }
}

static void finish_step(struct app *app, struct work *work)
{
    const struct stride *stride = (struct stride *)work;
    if (still_counts(app, work)) {
        bool has_moved = app->scene.cursor_time != stride->scene.cursor_time;
        int remaining = stride->queued + (has_moved ? stride->presses : 0);
        if (!has_moved)
            arrive_at_step(app, stride);
        if (remaining)
            stride_to_step(app, remaining);
    }
    free(work);
}

void stride_to_step(struct app *app, int direction)
{
    if (require_timeline(app))
        start(app, direction, (struct work){.run = find_step, .finish = finish_step});
}

static bool find_instance(struct work *work, struct error *err)
{
    struct stride *stride = (struct stride *)work;
    struct tour next = stride->scene.tour;
    for (int i = 0; i < abs(stride->presses); i++) {
        if (!tour_step(&stride->scene, direction_of(stride), &work->cancel, &next, err))
            return false;
        if (!next.hit.is_found)
            break;
        stride->reached = next;
        stride->taken++;
    }
    return true;
}

static void arrive_at_instance(struct app *app, const struct stride *stride)
{
    const struct tour *reached = &stride->reached;
    struct tour *tour = &app->scene.tour;
    *tour = *reached;
    app_say(app, ROLE_BAR, "Instance %" PRId64 " of %" PRId64 " that take %s; n next, N previous",
            tour->number, tour->count, tour->bucket.text);
    struct evidence place = ANY_EVIDENCE;
    place.hit = tour->hit;
    place.thread = tour->hit.thread;
    place.time = (struct range){tour->hit.interval.begin, tour->hit.interval.end};
    place_go_to(app, &place, tour->window);
}

static void finish_instance(struct app *app, struct work *work)
{
    const struct stride *stride = (struct stride *)work;
    if (still_counts(app, work) && is_same_place(&app->scene.tour, &stride->scene.tour)) {
        if (stride->taken > 0)
            arrive_at_instance(app, stride);
        if (stride->taken < abs(stride->presses))
            app_say(app, ROLE_BAR, "There is no %s instance of %s; Esc ends the walk",
                    stride->presses > 0 ? "later" : "earlier", app->scene.tour.bucket.text);
        if (stride->queued)
            stride_to_instance(app, stride->queued);
    }
    free(work);
}

void stride_to_instance(struct app *app, int direction)
{
    *app->scene.search = 0; /* n and N can serve only one of them */
    start(app, direction, (struct work){.run = find_instance, .finish = finish_instance});
}
