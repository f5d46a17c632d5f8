/* Searching, and stepping from interval to interval. */
#include "find_actions.h"
#include "layup/analysis/condition.h"
#include "layup/analysis/moves.h"

#include "pane_actions.h"

#include "row_actions.h"

#include <stdio.h>

bool find_cursor_hit(struct app *app, struct hit *hit)
{
    struct cursor_hit at_cursor = {0};
    struct error err;
    if (!scene_cursor_hit(&app->scene, NULL, &at_cursor, &err))
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    else if (!at_cursor.is_found)
        app_say(app, ROLE_BAR, "No interval is under the cursor");
    *hit = (struct hit){at_cursor.is_found, at_cursor.thread, at_cursor.interval};
    return hit->is_found;
}

void find_go_to(struct app *app, const struct hit *hit)
{
    app_remember_place(app);
    fit_reveal(app, hit);
    app->scene.followed.is_set = false;
    scene_go_to_interval(&app->scene, hit->thread, &hit->interval);
}

static void search_as_typed(struct app *app, const char *text)
{
    snprintf(app->scene.search, SEARCH_LIMIT, "%s", text);
    app->scene.listed = NO_ID;
}

static void ask_search(struct app *app, const char *text);

static void accept_search(struct app *app, const char *text)
{
    const struct condition *condition =
        condition_new(app->scene.model->trace, text, CONDITION_SEARCHES);
    search_as_typed(app, text);
    if (strlen(text) >= SEARCH_LIMIT) {
        *app->scene.search = '\0';
        app_say(app, ROLE_BAR_ERROR, "A search can have at most %d bytes", SEARCH_LIMIT - 1);
    } else if (show_counters(app, text, false)) {
        *app->scene.search = '\0';
    } else if (condition->fault) {
        ask_search(app, text);
        prompt_point_at(app, condition->fault_at, condition->fault);
    } else if (*text && require_timeline(app)) {
        search_task_for_match(app, FORWARD, true);
    }
    condition_unref(condition);
}

static void restore_search(struct app *app, const char *text)
{
    (void)text;
    search_as_typed(app, app->find.earlier);
}

static void ask_search(struct app *app, const char *text)
{
    prompt_open(app, "Search:", text, accept_search);
    app->prompt.change = search_as_typed;
    app->prompt.cancel = restore_search;
    snprintf(app->prompt.note, sizeof app->prompt.note,
             "a name, %sdur>10ms, bytes>=1M, tag=3, rank=0-3",
             app->scene.model->trace->counter_count ? "a counter, " : "");
}

static void search_for(struct app *app, const char *text)
{
    memcpy(app->find.earlier, app->scene.search, SEARCH_LIMIT);
    accept_search(app, text);
}

static void act_search(struct app *app, int unused)
{
    (void)unused;
    if (!require_timeline(app))
        return;
    search_task_cancel(app);
    memcpy(app->find.earlier, app->scene.search, SEARCH_LIMIT);
    app->scene.focus = FOCUS_ROWS;
    ask_search(app, "");
}

static void act_step_match(struct app *app, int direction)
{
    if (app->scene.bucket_walk.is_set)
        jump_to_instance(app, direction);
    else if (*app->scene.search)
        search_task_for_match(app, direction, false);
    else
        app_say(app, ROLE_BAR, "There is no search yet; / begins one");
}

static void act_search_state(struct app *app, int unused)
{
    (void)unused;
    const struct trace *trace = app->scene.model->trace;
    struct hit hit;
    if (!require_timeline(app) || !find_cursor_hit(app, &hit))
        return;
    search_task_cancel(app);
    const char *name = trace->states[trace_state_of(trace, hit.interval.kind)].name;
    app->scene.listed = NO_ID;
    search_pattern_for(name, app->scene.search, SEARCH_LIMIT);
    app_say(app, ROLE_BAR, "Searching for %s; n and N step, Esc clears", app->scene.search);
}

static void act_step_interval(struct app *app, int direction)
{
    struct hit hit;
    struct error err;
    if (!require_timeline(app))
        return;
    if (!scene_neighbour(&app->scene, direction, &hit, &err)) {
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    } else if (hit.is_found) {
        app->scene.followed.is_set = false;
        scene_go_to_interval(&app->scene, hit.thread, &hit.interval);
    } else {
        app_say(app, ROLE_BAR, "This row has no %s interval", direction > 0 ? "later" : "earlier");
    }
}

static bool find_thread_at_cursor(struct app *app, struct hit *hit)
{
    struct error err;
    if (!scene_thread_hit(&app->scene, hit, &err))
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    else if (!hit->is_found)
        app_say(app, ROLE_BAR, "No thread is under the cursor");
    else if (app->scene.model->trace->threads[hit->thread].cpu_count == 0)
        app_say(app, ROLE_BAR, "The trace names no cpus for this thread");
    else
        return true;
    return false;
}

/* Lights it by a search. Returns false if it was lit already. */
static bool light_thread(struct app *app, const struct hit *hit)
{
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    const struct thread *thread = &trace->threads[hit->thread];
    char condition[SEARCH_LIMIT];
    snprintf(condition, sizeof condition, "rank=%s thread=%s", trace->ranks[thread->rank].label,
             thread->label);
    if (scene->view == VIEW_NODE_CPU && strcmp(condition, scene->search) == 0)
        return false;
    search_task_cancel(app);
    search_as_typed(app, condition);
    scene->bucket_walk.is_set = false;
    app_remember_place(app);
    scene->focus = FOCUS_ROWS;
    scene_set_view(scene, VIEW_NODE_CPU);
    if (!scene->chosen.is_set || scene->chosen.thread != hit->thread)
        scene_go_to_interval(scene, hit->thread, &hit->interval);
    app_say(app, ROLE_BAR, "Thread %s%s%s is lit; > and < walk its moves, Esc clears",
            thread->label, *thread->name ? " " : "", thread->name);
    return true;
}

static void act_step_move(struct app *app, int direction)
{
    const struct view_model *model = app->scene.model;
    struct hit hit;
    struct error err;
    int32_t from;
    if (!require_timeline(app) || !find_thread_at_cursor(app, &hit) || light_thread(app, &hit))
        return;
    if (!thread_next_move(model->store, direction, &hit, &from, &err)) {
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    } else if (!hit.is_found) {
        app_say(app, ROLE_BAR, "This thread has no %s move", direction > 0 ? "later" : "earlier");
    } else {
        int32_t to = model->trace->kinds[hit.interval.kind].cpu;
        find_go_to(app, &hit);
        app_say(app, ROLE_BAR, "It moved from cpu %d to cpu %d; > next, < previous", from, to);
    }
}

const struct action find_actions[] = {
    {"search", "/", "Find", "Search: a name, dur>1ms", .run = act_search, .usage = "CONDITION",
     .run_with = search_for},
    {"next-match", "n", "Find", "Next match", .run = act_step_match, .argument = FORWARD},
    {"previous-match", "N", "Find", "Previous match", .run = act_step_match, .argument = BACKWARD},
    {"search-state", "*", "Find", "Search for this state", .run = act_search_state},
    {"next-interval", ".", "Find", "Next interval", .run = act_step_interval, .argument = FORWARD},
    {"previous-interval", ",", "Find", "Previous interval", .run = act_step_interval,
     .argument = BACKWARD},
    {"next-move", ">", "Find", "Light a thread; next move", .run = act_step_move,
     .argument = FORWARD},
    {"previous-move", "<", "Find", "Its previous move", .run = act_step_move, .argument = BACKWARD},
    {"arrow-tail", "[", "Find", "To the sender or latecomer", .run = act_follow,
     .argument = BACKWARD},
    {"arrow-head", "]", "Find", "To the receiver or kernel", .run = act_follow,
     .argument = FORWARD},
    {"warnings", "!", "Find", "List the warnings", .run = act_warnings},
    {0},
};
