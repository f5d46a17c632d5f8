/* Look-ups that may read much before they know where the cursor goes. One runs at a time. */
#include "find_actions.h"
#include "tui/app/row_task.h"

struct search_task {
    struct task task;
    struct scene scene;
    struct hit hit;

    struct instant_visit instant;
    struct evidence evidence;

    enum search_scope scope;
    enum direction direction;
    bool may_stay; /* a match at the cursor will do */
    bool has_wrapped;
    int steps;  /* to take in this run */
    int queued; /* asked for meanwhile; only the event loop touches it */
};

static bool find_longest(struct task *task, struct error *err)
{
    struct search_task *searching = (struct search_task *)task;
    struct analysis_request request = scene_request(&searching->scene, &task->cancel);
    return evidence_longest(&request, &searching->evidence, &searching->hit, err);
}

static bool is_at_instant(const struct scene *scene, const struct instant_visit *instant)
{
    return instant->hit.is_found && !scene->chosen.is_set &&
           instant->cursor_time == scene->cursor_time && instant->cursor_band == scene->cursor_band;
}

/* From the interval or instant that the last jump chose, or else from the cursor's time. */
static bool starting_place(const struct search_task *searching, struct search_place *place,
                           struct error *err)
{
    const struct scene *scene = &searching->scene;
    struct cursor_hit at_cursor;
    if (!scene_cursor_hit(scene, &searching->task.cancel, &at_cursor, err))
        return false;
    *place = (struct search_place){scene->cursor_time, -1, 0};
    if (!searching->may_stay && is_at_instant(scene, &searching->instant))
        *place = place_of_hit(&searching->instant.hit);
    else if (!searching->may_stay && at_cursor.is_found && scene->chosen.is_set &&
             at_cursor.thread == scene->chosen.thread &&
             at_cursor.interval.index == scene->chosen.interval.index)
        *place = place_of_hit(&(struct hit){true, at_cursor.thread, at_cursor.interval});
    return true;
}

static bool find_match(struct task *task, struct error *err)
{
    struct search_task *searching = (struct search_task *)task;
    struct analysis_request request = scene_request(&searching->scene, &task->cancel);
    struct search *search = search_new(&request, searching->scene.search, searching->scope, err);
    struct search_place place;
    bool ok = search && starting_place(searching, &place, err);
    for (int i = 0; ok && i < searching->steps && (i == 0 || searching->hit.is_found); i++) {
        ok = search_step(search, place, searching->direction, &searching->hit,
                         &searching->has_wrapped, err);
        place = place_of_hit(&searching->hit);
    }
    search_free(search);
    return ok;
}

/* Fitted lines change their rows as the window is compared, which is no move of the user's. */
static bool is_rearranged(const struct view_model *now, const struct view_model *then)
{
    const struct view_options *a = &now->options, *b = &then->options;
    if (now == then)
        return false;
    if (now->document != then->document || !a->fit.lines || !b->fit.lines ||
        !text_is(text_of(a->row_pattern), text_of(b->row_pattern).data))
        return true;
    if (!a->hidden_states || !b->hidden_states)
        return a->hidden_states != b->hidden_states;
    return memcmp(a->hidden_states, b->hidden_states, now->trace->state_count * sizeof(bool)) != 0;
}

static bool has_moved(const struct scene *now, const struct scene *then)
{
    return is_rearranged(now->model, then->model) || now->view != then->view ||
           now->cursor_time != then->cursor_time || now->cursor_band != then->cursor_band ||
           now->window.from != then->window.from || now->window.to != then->window.to ||
           strcmp(now->search, then->search) != 0;
}

static void start(struct app *app, struct search_task wanted);

static void start_steps(struct app *app, int steps, bool may_stay)
{
    start(app, (struct search_task){.task.run = find_match,
                                    .scope = scene_search_scope(&app->scene, &app->results),
                                    .direction = steps > 0 ? FORWARD : BACKWARD,
                                    .may_stay = may_stay,
                                    .steps = abs(steps)});
}

static void say_no_match(struct app *app)
{
    app_say(app, ROLE_BAR_ERROR, "Nothing matches %s", app->scene.search);
}

static void go_to_instant(struct app *app, const struct hit *hit)
{
    struct scene *scene = &app->scene;
    app_remember_place(app);
    fit_reveal(app, hit);
    scene->followed.is_set = scene->chosen.is_set = false;
    scene_go_to_thread(scene, hit->thread, hit->interval.begin);
    app->find->instant = (struct instant_visit){*hit, scene->cursor_time, scene->cursor_band};
}

static void arrive(struct app *app, const struct search_task *searching)
{
    const struct hit *hit = &searching->hit;
    if (!searching->task.has_succeeded) {
        app_say(app, ROLE_BAR_ERROR, "%s", searching->task.failure.message);
    } else if (!hit->is_found && searching->steps) {
        say_no_match(app);
    } else if (!hit->is_found) {
        app_say(app, ROLE_BAR, "No interval stands behind this figure");
    } else if (!searching->steps) {
        app->scene.focus = FOCUS_ROWS;
        find_go_to(app, hit);
        app_say(app, ROLE_BAR, "The longest: %s on %s",
                format_duration(hit->interval.end - hit->interval.begin).text,
                thread_title(app->scene.model->trace, hit->thread).text);
    } else {
        (hit_is_instant(hit) ? go_to_instant : find_go_to)(app, hit);
        if (searching->queued)
            start_steps(app, searching->queued, false);
        else if (searching->has_wrapped)
            app_say(app, ROLE_BAR, "Went round to the %s match",
                    searching->direction == FORWARD ? "first" : "last");
    }
}

static const char busy[] = "Looking…";

static void finish(struct app *app, struct task *task)
{
    struct search_task *searching = (struct search_task *)task;
    bool is_latest = app->find->searching == task;
    if (is_latest)
        app->find->searching = NULL;
    if (!app->find->searching && strcmp(buffer_string(&app->status), busy) == 0)
        buffer_clear(&app->status);
    if (is_latest && !is_cancelled(&task->cancel) && !has_moved(&app->scene, &searching->scene))
        arrive(app, searching);
    app->needs_drawing = true;
    free(searching);
}

static void start(struct app *app, struct search_task wanted)
{
    search_task_cancel(app);
    find_state(app);
    struct search_task *searching = xcalloc(1, sizeof *searching);
    *searching = wanted;
    searching->task.finish = finish;
    searching->task.queue = &app->find;
    searching->scene = app->scene;
    searching->instant = app->find->instant;
    app->find->searching = &searching->task;
    app_say(app, ROLE_BAR, "%s", busy);
    task_start(app, &searching->task);
}

void search_task_cancel(struct app *app)
{
    if (!app->find || !app->find->searching)
        return;
    atomic_store(&app->find->searching->cancel, true);
    app->find->searching = NULL;
}

void search_task_cancel_stale(struct app *app)
{
    const struct search_task *running =
        app->find ? (struct search_task *)app->find->searching : NULL;
    if (running && has_moved(&app->scene, &running->scene)) {
        search_task_cancel(app);
    } else if (running && running->steps && scene_lacks_matches(&app->scene, &app->results)) {
        search_task_cancel(app);
        say_no_match(app);
    }
}

void search_task_for_match(struct app *app, enum direction direction, bool may_stay)
{
    struct search_task *running = app->find ? (struct search_task *)app->find->searching : NULL;
    if (running && running->steps && !may_stay && !has_moved(&app->scene, &running->scene)) {
        running->queued += direction;
        app_say(app, ROLE_BAR, "%s", busy);
    } else {
        start_steps(app, direction, may_stay);
    }
}

void search_task_for_longest(struct app *app, const struct evidence *evidence)
{
    start(app, (struct search_task){.task.run = find_longest, .evidence = *evidence});
}
