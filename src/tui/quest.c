/* Look-ups that may read much before they know where the cursor goes. One runs at a time. */
#include "find_actions.h"
#include "row_work.h"

struct quest {
    struct work work;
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

static bool find_longest(struct work *work, struct error *err)
{
    struct quest *quest = (struct quest *)work;
    struct inquiry inquiry = scene_inquiry(&quest->scene, &work->cancel);
    return evidence_longest(&inquiry, &quest->evidence, &quest->hit, err);
}

static bool is_at_instant(const struct scene *scene, const struct instant_visit *instant)
{
    return instant->hit.is_found && !scene->chosen.is_set &&
           instant->cursor_time == scene->cursor_time && instant->cursor_band == scene->cursor_band;
}

/* From the interval or instant that the last jump chose, or else from the cursor's time. */
static bool starting_place(const struct quest *quest, struct search_place *place, struct error *err)
{
    const struct scene *scene = &quest->scene;
    struct pick pick;
    if (!scene_pick(scene, &quest->work.cancel, &pick, err))
        return false;
    *place = (struct search_place){scene->cursor_time, -1, 0};
    if (!quest->may_stay && is_at_instant(scene, &quest->instant))
        *place = place_of_hit(&quest->instant.hit);
    else if (!quest->may_stay && pick.is_found && scene->chosen.is_set &&
             pick.thread == scene->chosen.thread &&
             pick.interval.index == scene->chosen.interval.index)
        *place = place_of_hit(&(struct hit){true, pick.thread, pick.interval});
    return true;
}

static bool find_match(struct work *work, struct error *err)
{
    struct quest *quest = (struct quest *)work;
    struct inquiry inquiry = scene_inquiry(&quest->scene, &work->cancel);
    struct search *search = search_new(&inquiry, quest->scene.search, quest->scope, err);
    struct search_place place;
    bool ok = search && starting_place(quest, &place, err);
    for (int i = 0; ok && i < quest->steps && (i == 0 || quest->hit.is_found); i++) {
        ok = search_step(search, place, quest->direction, &quest->hit, &quest->has_wrapped, err);
        place = place_of_hit(&quest->hit);
    }
    search_free(search);
    return ok;
}

/* Fitted lines change their rows as the window is compared, which is no move of the user's. */
static bool is_rearranged(const struct stage *now, const struct stage *then)
{
    const struct arrangement *a = &now->arrangement, *b = &then->arrangement;
    if (now == then)
        return false;
    if (now->origin != then->origin || !a->fit.lines || !b->fit.lines ||
        !text_is(text_of(a->row_pattern), text_of(b->row_pattern).data))
        return true;
    if (!a->hidden_states || !b->hidden_states)
        return a->hidden_states != b->hidden_states;
    return memcmp(a->hidden_states, b->hidden_states, now->trace->state_count * sizeof(bool)) != 0;
}

static bool has_moved(const struct scene *now, const struct scene *then)
{
    return is_rearranged(now->stage, then->stage) || now->view != then->view ||
           now->cursor_time != then->cursor_time || now->cursor_band != then->cursor_band ||
           now->window.from != then->window.from || now->window.to != then->window.to ||
           strcmp(now->search, then->search) != 0;
}

static void start(struct app *app, struct quest wanted);

static void start_steps(struct app *app, int steps, bool may_stay)
{
    start(app, (struct quest){.work.run = find_match,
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

static void arrive(struct app *app, const struct quest *quest)
{
    const struct hit *hit = &quest->hit;
    if (!quest->work.has_succeeded) {
        app_say(app, ROLE_BAR_ERROR, "%s", quest->work.failure.message);
    } else if (!hit->is_found && quest->steps) {
        say_no_match(app);
    } else if (!hit->is_found) {
        app_say(app, ROLE_BAR, "No interval stands behind this figure");
    } else if (!quest->steps) {
        app->scene.focus = FOCUS_ROWS;
        find_go_to(app, hit);
        app_say(app, ROLE_BAR, "The longest: %s on %s",
                format_duration(hit->interval.end - hit->interval.begin).text,
                thread_title(app->scene.stage->trace, hit->thread).text);
    } else {
        (hit_is_instant(hit) ? go_to_instant : find_go_to)(app, hit);
        if (quest->queued)
            start_steps(app, quest->queued, false);
        else if (quest->has_wrapped)
            app_say(app, ROLE_BAR, "Went round to the %s match",
                    quest->direction == FORWARD ? "first" : "last");
    }
}

static const char busy[] = "Looking…";

static void finish(struct app *app, struct work *work)
{
    struct quest *quest = (struct quest *)work;
    bool is_latest = app->find->quest == work;
    if (is_latest)
        app->find->quest = NULL;
    if (!app->find->quest && strcmp(buffer_string(&app->status), busy) == 0)
        buffer_clear(&app->status);
    if (is_latest && !is_cancelled(&work->cancel) && !has_moved(&app->scene, &quest->scene))
        arrive(app, quest);
    app->needs_drawing = true;
    free(quest);
}

static void start(struct app *app, struct quest wanted)
{
    quest_cancel(app);
    struct quest *quest = find_state(app) ? allocate(1, sizeof *quest) : NULL;
    if (!quest) {
        app_say(app, ROLE_BAR_ERROR, "Out of memory");
        return;
    }
    *quest = wanted;
    quest->work.finish = finish;
    quest->work.queue = &app->find;
    quest->scene = app->scene;
    quest->instant = app->find->instant;
    app->find->quest = &quest->work;
    app_say(app, ROLE_BAR, "%s", busy);
    work_start(app, &quest->work);
}

void quest_cancel(struct app *app)
{
    if (!app->find || !app->find->quest)
        return;
    atomic_store(&app->find->quest->cancel, true);
    app->find->quest = NULL;
}

void quest_cancel_stale(struct app *app)
{
    const struct quest *running = app->find ? (struct quest *)app->find->quest : NULL;
    if (running && has_moved(&app->scene, &running->scene)) {
        quest_cancel(app);
    } else if (running && running->steps && scene_lacks_matches(&app->scene, &app->results)) {
        quest_cancel(app);
        say_no_match(app);
    }
}

void quest_for_match(struct app *app, enum direction direction, bool may_stay)
{
    struct quest *running = app->find ? (struct quest *)app->find->quest : NULL;
    if (running && running->steps && !may_stay && !has_moved(&app->scene, &running->scene)) {
        running->queued += direction;
        app_say(app, ROLE_BAR, "%s", busy);
    } else {
        start_steps(app, direction, may_stay);
    }
}

void quest_for_longest(struct app *app, const struct evidence *evidence)
{
    start(app, (struct quest){.work.run = find_longest, .evidence = *evidence});
}
