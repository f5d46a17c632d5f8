/* Actions on the side pane. On a narrow screen it is open just while it has the focus. */
#include "pane_actions.h"

#include "find_actions.h"
#include "row_actions.h"
#include "tui/app/view_options.h"

void place_go_to(struct app *app, const struct evidence *place, struct range held)
{
    struct scene *scene = &app->scene;
    app_remember_place(app);
    /* A line of fitted rows stands for the thread, but may draw another. */
    if (pane_go_to(scene, place, held) &&
        (scene->pane != PANE_REPORTS || place->thread >= scene->model->trace->thread_count))
        return;
    thread_reveal(app, place->thread, NO_CPU);
    if (!pane_go_to(scene, place, held))
        app_say(app, ROLE_BAR_WARNING, "No row here shows %s",
                thread_title(scene->model->trace, place->thread).text);
}

/* Draws the counter too, if its row is closed. */
static void go_to_peak(struct app *app, const struct evidence *place)
{
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    struct range held = pane_request(scene, NULL).selection.window;
    struct view_options options = scene->model->options;
    for (size_t i = 0; i < trace->counter_count; i++)
        if (strcmp(trace->counters[i].name, place->counter) == 0)
            options.visited_counter = trace->counters[i].name;
    app_rearrange(app, &options);
    place_go_to(app, place, held);
    scene_go_to_counter(scene, options.visited_counter);
}

static void open_evidence(struct app *app, const struct evidence *evidence)
{
    struct scene *scene = &app->scene;
    bool is_place = range_length(evidence->time) > 0
                        ? evidence->thread != NO_ID || evidence->state == NO_ID
                        : evidence->thread != NO_ID && evidence->hit.is_found;
    if (is_place && evidence->counter) {
        go_to_peak(app, evidence);
        return;
    }
    if (pane_at(scene->pane)->names_places && is_place) {
        place_go_to(app, evidence, pane_request(scene, NULL).selection.window);
        return;
    }
    if (!evidence->hit.is_found && !evidence->has_arrow) {
        search_task_for_longest(app, evidence);
        return;
    }
    scene->focus = FOCUS_ROWS;
    scene->panes[scene->pane].row = 0;
    scene_settle(scene);
    if (evidence->has_arrow)
        follow_to_end(app, &evidence->arrow, evidence->is_at_head);
    else
        find_go_to(app, &evidence->hit);
}

static bool is_hidden(const struct view_model *model, uint32_t state)
{
    return state != NO_ID && model->hidden_states && model->hidden_states[state];
}

/* What Enter does other than going to evidence. */
static bool open_within_pane(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct pane_state *state = &scene->panes[scene->pane];
    if (scene->pane == PANE_REPORTS && state->choice == REPORT_LIST)
        report_open(app, report_in_list(scene, state->row));
    else if (scene->pane == PANE_SQL && (!*scene->query || scene->is_query_cancelled))
        query_ask(app);
    else if (scene->pane == PANE_HISTOGRAM &&
             bucket_walk_start(scene, &app->results, &scene->bucket_walk))
        jump_to_instance(app, FORWARD);
    else
        return false;
    return true;
}

/* Returns the state at the pane's cursor. If there is none, it says so and returns NO_ID. */
static uint32_t state_in_pane(struct app *app, const char *verb)
{
    struct evidence evidence;
    if (pane_evidence(&app->scene, &app->results, &evidence) && evidence.state != NO_ID)
        return evidence.state;
    app_say(app, ROLE_BAR, "There is nothing to %s here", verb);
    return NO_ID;
}

static bool require_shown(struct app *app, uint32_t state)
{
    if (is_hidden(app->scene.model, state))
        app_say(app, ROLE_BAR, "This state is hidden; x shows it again");
    return !is_hidden(app->scene.model, state);
}

void open_in_pane(struct app *app)
{
    struct evidence evidence;
    if (open_within_pane(app))
        return;
    if (!pane_evidence(&app->scene, &app->results, &evidence))
        app_say(app, ROLE_BAR, "There is nothing to open here");
    else if (require_shown(app, evidence.state))
        open_evidence(app, &evidence);
}

void sort_in_pane(struct app *app)
{
    uint32_t state = pane_sort(&app->scene, &app->results) ? NO_ID : state_in_pane(app, "sort");
    if (state != NO_ID && require_shown(app, state))
        app_sort_rows(app, app->scene.model->trace->states[state].name,
                      scene_focus_range(&app->scene));
}

void hide_in_pane(struct app *app)
{
    uint32_t state = state_in_pane(app, "hide");
    if (state != NO_ID)
        (is_hidden(app->scene.model, state) ? app_show_state : app_hide_state)(app, state);
}

static void isolate_in_pane(struct app *app)
{
    uint32_t state = state_in_pane(app, "isolate");
    if (state != NO_ID)
        app_isolate_state(app, state);
}

static void act_isolate(struct app *app, int unused)
{
    (void)unused;
    struct hit hit;
    if (find_cursor_hit(app, &hit))
        app_isolate_state(app, trace_state_of(app->scene.model->trace, hit.interval.kind));
}

static void act_switch_focus(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    if (!require_timeline(app))
        return;
    scene->focus = scene->focus == FOCUS_ROWS ? FOCUS_PANE : FOCUS_ROWS;
    scene->hides_pane = false;
}

bool pane_open(struct app *app, enum pane_id pane)
{
    struct scene *scene = &app->scene;
    if (pane != PANE_TABLES && !require_timeline(app))
        return false;
    scene->pane = pane;
    scene->hides_pane = false;
    if (!scene->layout.can_dock)
        scene->focus = FOCUS_PANE;
    return true;
}

static void act_choose_pane(struct app *app, int index)
{
    pane_open(app, (enum pane_id)index);
}

static void act_toggle_pane(struct app *app, int unused)
{
    struct scene *scene = &app->scene;
    if (!scene->layout.can_dock || scene->model->stored) {
        act_switch_focus(app, unused);
        return;
    }
    scene->hides_pane = !scene->hides_pane;
    scene->focus = FOCUS_ROWS;
}

static void act_enlarge_pane(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    if (!require_timeline(app))
        return;
    scene->is_pane_enlarged = !scene->is_pane_enlarged;
    scene->focus = scene->is_pane_enlarged ? FOCUS_PANE : FOCUS_ROWS;
}

/* The state at the flame graph's cursor, or else at the timeline's. */
static bool choose_callee(struct app *app)
{
    struct scene *scene = &app->scene;
    struct evidence evidence;
    struct hit hit;
    if (scene->focus == FOCUS_PANE && pane_evidence(scene, &app->results, &evidence))
        scene->callee = evidence.state;
    else if (find_cursor_hit(app, &hit))
        scene->callee = trace_state_of(scene->model->trace, hit.interval.kind);
    else
        return false;
    return true;
}

/* From a pane that has no tables to choose among, the first press opens the Tables pane. */
static void act_change_table(struct app *app, int direction)
{
    struct scene *scene = &app->scene;
    size_t count = pane_count_choices(scene);
    if (count == 0 || scene->layout.tabs.height == 0) {
        act_choose_pane(app, (int)(count ? scene->pane : PANE_TABLES));
        return;
    }
    bool needs_callee =
        scene->pane == PANE_CALLS && scene->panes[scene->pane].choice == CALLS_TOP_DOWN;
    if (!needs_callee || choose_callee(app))
        pane_turn(scene, &app->results, direction);
}

/* Where no table is in sight, it opens one as a chart. */
static void act_toggle_chart(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    bool is_shown = scene->layout.tabs.height && pane_at(scene->pane)->column_at_cursor;
    size_t index = is_shown ? scene->pane : PANE_TABLES;
    scene->panes[index].is_chart = !is_shown || !scene->panes[index].is_chart;
    scene->panes[index].left = 0;
    act_choose_pane(app, (int)index);
}

static void act_toggle_seconds(struct app *app, int unused)
{
    (void)unused;
    app->scene.shows_seconds = !app->scene.shows_seconds;
    pane_open(app, PANE_STATES);
}

static void act_switch_column(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    uint64_t key = pane_column_at_cursor(scene, &app->results);
    if (scene->focus != FOCUS_PANE || scene->pane != PANE_TABLES || key == 0)
        app_say(app, ROLE_BAR, "First put the cursor on a column in the Tables pane");
    else if (!column_set_toggle(&scene->switched_off, key))
        app_say(app, ROLE_BAR_ERROR, "At most %d columns can be off", COLUMN_SET_LIMIT);
}

static void act_show_all_columns(struct app *app, int unused)
{
    (void)unused;
    app->scene.switched_off.count = 0;
}

const struct action pane_actions[] = {
    {"focus", "Tab Shift-Tab", "Pane", "Focus the pane or rows", .run = act_switch_focus},
    {"states", "1", "Pane", "States", .run = act_choose_pane},
    {"tables", "2", "Pane", "Tables", .run = act_choose_pane, .argument = 1},
    {"detail", "3", "Pane", "Detail", .run = act_choose_pane, .argument = 2},
    {"isolate", "S", "Pane", "Show only this state", .run = act_isolate,
     .run_in_pane = isolate_in_pane},
    {"next-table", "t", "Pane", "Next table", .run = act_change_table, .argument = 1},
    {"previous-table", "T", "Pane", "Previous table", .run = act_change_table, .argument = -1},
    {"toggle-pane", "|", "Pane", "Hide or show the pane", .run = act_toggle_pane},
    {"enlarge-pane", "Z", "Pane", "Pane on the whole screen", .run = act_enlarge_pane},
    {"chart", "b", "Pane", "Bar chart or numbers", .run = act_toggle_chart},
    {"seconds", "%", "Pane", "Seconds or percentages", .run = act_toggle_seconds},
    {"switch-column", "i", "Pane", "Column off or on", .run = act_switch_column},
    {"all-columns", "I", "Pane", "All columns on", .run = act_show_all_columns},
    {0},
};
