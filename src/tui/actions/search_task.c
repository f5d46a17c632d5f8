/* Look-ups that may read much before they know where the cursor goes. One runs at a time. */
#include "find_actions.h"
#include "layup/analysis/condition.h"
#include "row_actions.h"

#include <stdio.h>

struct search_task {
    struct task task;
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
    struct analysis_request request = scene_request(&searching->task.scene, &task->cancel);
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
    const struct scene *scene = &searching->task.scene;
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
    struct analysis_request request = scene_request(&searching->task.scene, &task->cancel);
    struct search *search =
        search_new(&request, searching->task.scene.search, searching->scope, err);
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

static uint64_t search_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    const struct scene *scene = &app->scene;
    const struct view_model *model = scene->model;
    int64_t place[] = {scene->view, scene->cursor_time, (int64_t)scene->cursor_band,
                       scene->window.from, scene->window.to};
    uint64_t key =
        text_hash((struct text){(char *)place, sizeof place}, text_hash(text_of(scene->search), 0));
    if (!model->options.fit.lines)
        return hash_number(model->generation, key);

    /* Refitting makes a new model, but is no move of the user's. */
    key = text_hash(text_of(model->options.row_pattern), key);
    const char *hidden = (const char *)model->hidden_states;
    return hidden ? text_hash((struct text){hidden, model->trace->state_count}, key) : key;
}

static void start_steps(struct app *app, int steps, bool may_stay);

static void say_no_match(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct condition *condition =
        condition_new(scene->model->trace, scene->search, CONDITION_SEARCHES);
    if (show_counters(app, scene->search, true)) {
        *scene->search = '\0';
    } else if (condition->is_one_equation && strlen(scene->search) + sizeof "''" <= SEARCH_LIMIT) {
        snprintf(scene->search, SEARCH_LIMIT, "'%s'", condition->text);
        start_steps(app, FORWARD, true);
        app_say(app, ROLE_BAR, "No value is exactly that, so this is the text %s", scene->search);
    } else {
        app_say(app, ROLE_BAR_ERROR, "Nothing matches %s", scene->search);
        condition_advise(condition, &app->status);
    }
    condition_unref(condition);
}

static void go_to_instant(struct app *app, const struct hit *hit)
{
    struct scene *scene = &app->scene;
    app_remember_place(app);
    fit_reveal(app, hit);
    scene->followed.is_set = scene->chosen.is_set = false;
    scene_go_to_thread(scene, hit->thread, hit->interval.begin);
    app->find.instant = (struct instant_visit){*hit, scene->cursor_time, scene->cursor_band};
}

static void arrive(struct app *app, const struct search_task *searching)
{
    const struct hit *hit = &searching->hit;
    if (!hit->is_found && searching->steps) {
        say_no_match(app);
    } else if (!hit->is_found) {
        app_say(app, ROLE_BAR, "No interval matches this value");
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

static bool run(struct task *task, struct error *err)
{
    return ((struct search_task *)task)->steps ? find_match(task, err) : find_longest(task, err);
}

static const struct task_type search_type;

static void clear_status(struct app *app, struct task *task)
{
    (void)task;
    if (!task_find(app, &search_type, 0) && strcmp(buffer_string(&app->status), busy) == 0)
        buffer_clear(&app->status);
    app->needs_drawing = true;
}

static void finish(struct app *app, struct task *task)
{
    clear_status(app, task);
    if (task_check(app, task))
        arrive(app, (struct search_task *)task);
}

static const struct task_type search_type = {.size = sizeof(struct search_task),
                                             .key = search_key,
                                             .run = run,
                                             .finish = finish,
                                             .stale = clear_status};

static struct search_task *start(struct app *app)
{
    search_task_cancel(app);
    struct search_task *searching = task_add(app, &search_type, 0);
    searching->instant = app->find.instant;
    app_say(app, ROLE_BAR, "%s", busy);
    return searching;
}

static void start_steps(struct app *app, int steps, bool may_stay)
{
    struct search_task *searching = start(app);
    searching->scope = scene_search_scope(&app->scene, &app->results);
    searching->direction = steps > 0 ? FORWARD : BACKWARD;
    searching->may_stay = may_stay;
    searching->steps = abs(steps);
}

void search_task_cancel(struct app *app)
{
    task_cancel(app, &search_type, 0);
}

void search_task_update(struct app *app)
{
    const struct search_task *running = task_find(app, &search_type, 0);
    if (running && running->steps && scene_lacks_matches(&app->scene, &app->results)) {
        search_task_cancel(app);
        say_no_match(app);
    }
}

void search_task_for_match(struct app *app, enum direction direction, bool may_stay)
{
    struct search_task *running = task_find(app, &search_type, 0);
    if (running && running->steps && !may_stay) {
        running->queued += direction;
        app_say(app, ROLE_BAR, "%s", busy);
    } else {
        start_steps(app, direction, may_stay);
    }
}

void search_task_for_longest(struct app *app, const struct evidence *evidence)
{
    start(app)->evidence = *evidence;
}
