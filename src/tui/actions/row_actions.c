/* Actions that choose which rows and states are shown, in which order, and in which colours. */
#include "row_actions.h"
#include "actions.h"
#include "find_actions.h"
#include "layup/analysis/condition.h"
#include "layup/analysis/counters.h"
#include "pane_actions.h"

bool require_row(struct app *app)
{
    if (!require_timeline(app))
        return false;
    if (scene_band_list(&app->scene)->count == 0)
        app_say(app, ROLE_BAR, "No row is shown");
    return scene_band_list(&app->scene)->count > 0;
}

/* Says so where there is none, and gives NO_ID. */
static uint32_t state_at_cursor(struct app *app)
{
    struct hit hit;
    return find_cursor_hit(app, &hit) ? trace_state_of(app->scene.model->trace, hit.interval.kind)
                                      : NO_ID;
}

static void act_open(struct app *app, int unused)
{
    (void)unused;
    if (require_row(app))
        app_open_row(app);
}

static void act_fit_rows(struct app *app, int unused)
{
    (void)unused;
    if (require_timeline(app))
        fit_toggle(app);
}

/* A sort takes the cursor to the first row. While it stays there, the same state is meant. */
static void act_sort(struct app *app, int unused)
{
    (void)unused;
    const struct scene *scene = &app->scene;
    const struct view_options *now = &scene->model->options;
    if (!require_row(app))
        return;
    bool is_again = now->sort.rows && now->sort.view == scene->view && scene->cursor_band == 0 &&
                    app->rows.sorted_at == scene->cursor_time;
    uint32_t state = is_again ? NO_ID : state_at_cursor(app);
    if (is_again || state != NO_ID)
        app_sort_rows(app, is_again ? now->sort.key : scene->model->trace->states[state].name,
                      scene_focus_range(scene));
}

static void sort_by_name(struct app *app, const char *key)
{
    if (require_row(app))
        app_sort_rows(app, key, scene_focus_range(&app->scene));
}

static void complete_sort(struct app *app, struct completions *completions)
{
    const struct trace *trace = app->scene.model->trace;
    for (size_t i = 0; i < trace->state_count; i++)
        completions_offer(completions, trace->states[i].name);
    for (size_t i = 0; report_at(i); i++)
        completions_offer(completions, report_at(i)->name);
}

static void act_sort_by_column(struct app *app, int unused)
{
    (void)unused;
    struct buffer key = {0};
    if (!require_row(app))
        return;
    if (pane_column_as_key(&app->scene, &app->results, &key))
        app_sort_rows(app, buffer_string(&key), pane_request(&app->scene, NULL).selection.window);
    else
        app_say(app, ROLE_BAR, "First choose a column of a report (5) or a table (2)");
    buffer_free(&key);
}

static void ask_filter(struct app *app, const char *text);

static void apply_filter(struct app *app, const char *rows, const struct condition *where)
{
    struct view_options options = app->scene.model->options;
    options.row_pattern = rows;
    if (!rows && !where)
        options.counter_pattern = NULL;
    options.where = where ? where->text : NULL;
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, "Showing %s of %s rows",
            format_count(scene_band_list(&app->scene)->row_count).text,
            format_count(app->scene.model->trace->rows[app->scene.view].count).text);
    if (where)
        buffer_add_string(&app->status, "; only the lit intervals count, and # lists them");
}

bool show_counters(struct app *app, const char *text, bool may_guess)
{
    static const char prefix[] = "counter=";
    struct scene *scene = &app->scene;
    struct view_options options = scene->model->options;
    bool is_asked = text_starts(text_of(text), prefix);
    options.counter_pattern = is_asked ? text + strlen(prefix) : text;
    size_t count =
        is_asked || may_guess ? counters_matching(scene->model->trace, options.counter_pattern) : 0;
    if (!count && is_asked)
        app_say(app, ROLE_BAR_ERROR, "No counter has '%.200s' in its name",
                options.counter_pattern);
    if (!count)
        return is_asked;
    options.fit.lines = 0;
    app_rearrange(app, &options);
    bool is_drawn = scene_go_to_counter(scene, NULL);
    app_say(app, ROLE_BAR, "%s of %s counters%s; the report counters (5) has figures; X shows all",
            format_count(count).text, format_count(scene->model->trace->counter_count).text,
            is_drawn ? "" : ", in no row here");
    return true;
}

/* What names a row is a pattern of rows. */
static void filter(struct app *app, const char *text)
{
    if (!require_timeline(app))
        return;
    const struct trace *trace = app->scene.model->trace;
    const struct condition *where = condition_new(trace, text, CONDITION_SELECTS);
    size_t rows;
    free(rows_matching(trace, app->scene.view, text, &rows));
    bool may_be_counter =
        !rows && !where->names_state && (!where->has_comparison || where->is_one_equation);
    if (show_counters(app, text, may_be_counter)) {
        condition_unref(where);
        return;
    }
    if (rows ||
        !(where->fault || where->has_comparison || where->names_state || strchr(text, '='))) {
        apply_filter(app, *text ? text : NULL, NULL);
        if (!rows)
            condition_advise(where, &app->status);
    } else if (where->fault) {
        ask_filter(app, text);
        prompt_point_at(app, where->fault_at, where->fault);
    } else if (app->pair) {
        app_say(app, ROLE_BAR_ERROR, "A comparison is filtered only by rows; / takes a condition");
    } else {
        apply_filter(app, NULL, where);
    }
    condition_unref(where);
}

static void ask_filter(struct app *app, const char *text)
{
    prompt_open(app,
                app->scene.model->trace->counter_count
                    ? "Rows (0-7, NAME*), counter or condition (dur>1ms):"
                    : "Rows (0-7, 3:*, NAME*) or condition (dur>1ms):",
                text, filter);
}

static void act_filter(struct app *app, int unused)
{
    (void)unused;
    const struct view_options *now = &app->scene.model->options;
    if (require_timeline(app))
        ask_filter(app, text_of(now->where ? now->where : now->row_pattern).data);
}

static void act_hide(struct app *app, int unused)
{
    (void)unused;
    uint32_t state = require_row(app) ? state_at_cursor(app) : NO_ID;
    if (state != NO_ID)
        app_hide_state(app, state);
}

static void act_show_all(struct app *app, int unused)
{
    (void)unused;
    if (require_timeline(app))
        app_show_all_states(app);
}

static void colour_by(struct app *app, enum colouring colouring)
{
    struct view_options options = app->scene.model->options;
    options.colouring = colouring;
    if (!require_timeline(app))
        return;
    if (!can_colour_by(app->scene.model->trace, colouring)) {
        app_say(app, ROLE_BAR, "This trace names no %s", colouring_name(colouring));
    } else {
        app_rearrange(app, &options);
        app_say(app, ROLE_BAR, "The bars are coloured by %s", colouring_name(colouring));
    }
}

static void act_colour(struct app *app, int unused)
{
    (void)unused;
    enum colouring colouring = app->scene.model->options.colouring;
    do
        colouring = (colouring + 1) % COLOURING_COUNT;
    while (!can_colour_by(app->scene.model->trace, colouring));
    colour_by(app, colouring);
}

static void colour_by_name(struct app *app, const char *name)
{
    enum colouring colouring = BY_STATE;
    while (colouring < COLOURING_COUNT && strcmp(name, colouring_name(colouring)) != 0)
        colouring++;
    if (colouring < COLOURING_COUNT)
        colour_by(app, colouring);
    else
        app_say(app, ROLE_BAR_ERROR, "colour-by takes state, category, cpu or thread");
}

const struct action row_actions[] = {
    {"open", "Enter", "Rows", "Open or close the row", .run = act_open,
     .run_in_pane = open_in_pane},
    {"fit-rows", "z", "Rows", "Fit all; mark odd ones", .run = act_fit_rows},
    {"sort", "o", "Rows", "Sort by the state", .run = act_sort, .run_in_pane = sort_in_pane,
     .usage = "STATE|TABLE:COLUMN", .run_with = sort_by_name, .complete = complete_sort},
    {"sort-by-column", "O", "Rows", "Sort by the pane's column", .run = act_sort_by_column},
    {"pin", "p", "Rows", "Pin to the top", .run = act_pin},
    {"pin-median", "D", "Rows", "Pin culprit and median", .run = act_pin_median},
    {"filter", "&", "Rows", "Filter rows or intervals", .run = act_filter,
     .usage = "ROWS|CONDITION", .run_with = filter},
    {"hide", "x", "Rows", "Hide the state", .run = act_hide, .run_in_pane = hide_in_pane},
    {"show-all", "X", "Rows", "Show all states and rows", .run = act_show_all},
    {"colour-by", "c", "Rows", "Change the colouring", .run = act_colour,
     .usage = "state|category|cpu|thread", .run_with = colour_by_name},
    {0},
};
