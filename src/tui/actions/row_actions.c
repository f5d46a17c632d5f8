/* Actions that choose which rows and states are shown, in which order, and in which colours. */
#include "row_actions.h"
#include "actions.h"
#include "find_actions.h"
#include "pane_actions.h"

static bool require_row(struct app *app)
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
    uint32_t state = is_again ? now->sort.state : state_at_cursor(app);
    if (state != NO_ID)
        app_sort_rows(app, state);
}

static void sort_by_name(struct app *app, const char *name)
{
    if (!require_row(app))
        return;
    uint32_t state = trace_find_state(app->scene.model->trace, name);
    if (*name && state == NO_ID)
        app_say(app, ROLE_BAR_ERROR, "No state is named '%.200s'; the States pane lists them",
                name);
    else
        app_sort_rows(app, state);
}

static bool pin_holds(const struct trace *trace, struct row_id pin, struct row_id row)
{
    for (size_t i = 0; i < trace->rows[pin.view].items[pin.row].thread_count; i++)
        if (pin_row_in(trace, pin, i, row.view) == row.row)
            return true;
    return false;
}

static void act_pin(struct app *app, int unused)
{
    (void)unused;
    if (!require_row(app))
        return;
    const struct scene *scene = &app->scene;
    struct row_id pin = {scene->view, scene_band_list(scene)->bands[scene->cursor_band].row};
    struct view_options options = scene->model->options;
    size_t kept = 0;
    for (size_t i = 0; i < options.pin_count; i++)
        if (!pin_holds(scene->model->trace, options.pins[i], pin))
            options.pins[kept++] = options.pins[i];
    if (kept == PIN_LIMIT) {
        app_say(app, ROLE_BAR, "%d rows are pinned; p on one of them lets it go", PIN_LIMIT);
        return;
    }
    bool is_new = kept == options.pin_count;
    if (is_new)
        options.pins[kept++] = pin;
    options.pin_count = kept;
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, is_new ? "%s is pinned to the top" : "%s is back in its place",
            scene->model->trace->rows[pin.view].items[pin.row].label);
}

static void filter_rows(struct app *app, const char *pattern)
{
    if (!require_timeline(app))
        return;
    struct view_options options = app->scene.model->options;
    options.row_pattern = *pattern ? pattern : NULL;
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, "Showing %s of %s rows",
            format_count(scene_band_list(&app->scene)->row_count).text,
            format_count(app->scene.model->trace->rows[app->scene.view].count).text);
}

static void act_filter(struct app *app, int unused)
{
    (void)unused;
    const char *pattern = app->scene.model->options.row_pattern;
    if (require_timeline(app))
        prompt_open(app, "Rows (0-7, 3:*, NAME*):", pattern ? pattern : "", filter_rows);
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
     .usage = "STATE", .run_with = sort_by_name},
    {"pin", "p", "Rows", "Pin to the top", .run = act_pin},
    {"filter", "&", "Rows", "Filter", .run = act_filter, .usage = "ROWS", .run_with = filter_rows},
    {"hide", "x", "Rows", "Hide the state", .run = act_hide, .run_in_pane = hide_in_pane},
    {"show-all", "X", "Rows", "Show all states and rows", .run = act_show_all},
    {"colour-by", "c", "Rows", "Change the colouring", .run = act_colour,
     .usage = "state|category|cpu|thread", .run_with = colour_by_name},
    {0},
};
