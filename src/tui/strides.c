/* Going to the next step, or to the next instance in a histogram's bucket. */
#include "find_actions.h"
#include "layup/analysis/steps.h"
#include "pane_actions.h"

#include <inttypes.h>

struct stride {
    struct work work;
    struct scene scene;
    enum direction direction;
    struct hit step;
    bool has_steps;
};

static void start(struct app *app, int direction, struct work work)
{
    struct stride *stride = allocate(1, sizeof *stride);
    if (!stride) {
        app_say(app, ROLE_BAR_ERROR, "Out of memory");
        return;
    }
    stride->work.run = work.run;
    stride->work.finish = work.finish;
    stride->scene = app->scene;
    stride->direction = direction > 0 ? FORWARD : BACKWARD;
    work_start(app, &stride->work);
}

/* Says why, where a look-up has failed. */
static bool still_counts(struct app *app, const struct work *work)
{
    if (is_cancelled(&work->cancel) || work->stage != app->scene.stage)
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
    bool ok = classes && step_guide_start(&guide, &inquiry, classes, err) &&
              step_beside(&guide, inquiry.store, thread, scene->cursor_time, stride->direction,
                          &stride->step, err);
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
    if (scene->cursor_time != stride->scene.cursor_time) { /* an earlier press arrived first */
        stride_to_step(app, stride->direction);
    } else if (!stride->has_steps) {
        app_say(app, ROLE_BAR, "No steps were found; --step names the state that is one iteration");
    } else if (!stride->step.is_found) {
        app_say(app, ROLE_BAR, "There is no %s step",
                stride->direction == FORWARD ? "later" : "earlier");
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
    if (still_counts(app, work))
        arrive_at_step(app, (struct stride *)work);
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
    return tour_step(&stride->scene, stride->direction, &work->cancel, &stride->scene.tour, err);
}

static void arrive_at_instance(struct app *app, const struct stride *stride)
{
    const struct tour *reached = &stride->scene.tour;
    struct tour *tour = &app->scene.tour;
    if (!tour->is_set || strcmp(tour->bucket.text, reached->bucket.text) != 0)
        return;
    if (tour->number + stride->direction != reached->number) { /* an earlier press arrived first */
        stride_to_instance(app, stride->direction);
        return;
    }
    if (!reached->hit.is_found) {
        app_say(app, ROLE_BAR, "There is no %s instance of %s; Esc ends the walk",
                stride->direction == FORWARD ? "later" : "earlier", tour->bucket.text);
        return;
    }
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
    if (still_counts(app, work))
        arrive_at_instance(app, (struct stride *)work);
    free(work);
}

void stride_to_instance(struct app *app, int direction)
{
    *app->scene.search = 0; /* n and N can serve only one of them */
    start(app, direction, (struct work){.run = find_instance, .finish = finish_instance});
}
