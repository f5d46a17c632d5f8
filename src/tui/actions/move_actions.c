/* Actions that move the window, the cursor or the view. */
#include "actions.h"
#include "layup/render/pane.h"
#include "layup/render/visible_bands.h"

enum { PAN_PARTS = 4 }; /* a pan moves by about one of this many parts of the window */
static const int64_t all_the_way = INT32_MAX;

bool require_timeline(struct app *app)
{
    if (app->scene.model->stored)
        app_say(app, ROLE_BAR, "This file holds finished tables, and no timeline");
    return !app->scene.model->stored;
}

static void act_zoom(struct app *app, int direction)
{
    if (require_timeline(app))
        scene_zoom(&app->scene, direction > 0);
}

/* By whole cells, so that the picture slides without changing. */
static void act_pan(struct app *app, int direction)
{
    int width = MAX(app->scene.layout.bars.width, PAN_PARTS);
    int64_t ns = scale_down(range_length(app->scene.window), width / PAN_PARTS, width);
    if (require_timeline(app))
        scene_pan(&app->scene, direction * MAX(ns, 1));
}

static void act_fit_selection(struct app *app, int unused)
{
    (void)unused;
    if (!require_timeline(app))
        return;
    app_remember_place(app);
    struct cursor_hit at_cursor;
    struct error err;
    if (app->scene.range.is_set) {
        range_select(&app->scene, scene_focus_range(&app->scene));
        scene_fit(&app->scene, scene_focus_range(&app->scene));
        return;
    }
    if (!scene_cursor_hit(&app->scene, NULL, &at_cursor, &err))
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    else if (at_cursor.is_found)
        scene_fit(&app->scene, (struct range){at_cursor.interval.begin, at_cursor.interval.end});
    else
        app_say(app, ROLE_BAR, "No interval is under the cursor");
}

static void act_fit_run(struct app *app, int unused)
{
    (void)unused;
    if (!require_timeline(app))
        return;
    app_remember_place(app);
    app->scene.window = scene_whole_run(&app->scene);
}

static void move_down(struct app *app, int64_t lines)
{
    if (app->scene.focus == FOCUS_PANE)
        pane_move(&app->scene, &app->results, lines, 0);
    else
        scene_step_bands(&app->scene, lines);
}

static void act_step_down(struct app *app, int direction)
{
    move_down(app, direction);
}

static void act_page(struct app *app, int direction)
{
    enum { PANE_HEADINGS = 2 };
    struct scene *scene = &app->scene;
    int64_t lines = MAX(scene->layout.pane.height - PANE_HEADINGS, 1);
    if (scene->focus == FOCUS_ROWS) {
        lines = (int64_t)(scene->layout.page - held_bands(scene));
        scene->first_band = (size_t)MAX((int64_t)scene->first_band + direction * lines, 0);
    }
    move_down(app, direction * lines);
}

static void act_row_end(struct app *app, int direction)
{
    if (app->scene.focus == FOCUS_ROWS)
        app_remember_place(app);
    move_down(app, direction * all_the_way);
}

static void act_step_sideways(struct app *app, int direction)
{
    if (app->scene.focus == FOCUS_PANE)
        pane_move(&app->scene, &app->results, 0, direction);
    else
        scene_step_cursor(&app->scene, direction);
}

static void act_time_end(struct app *app, int direction)
{
    if (app->scene.focus == FOCUS_PANE) {
        pane_move(&app->scene, &app->results, 0, direction * all_the_way);
        return;
    }
    app_remember_place(app);
    scene_go_to_time(&app->scene, direction < 0 ? 0 : scene_whole_run(&app->scene).to - 1);
}

static void act_change_view(struct app *app, int direction)
{
    int view = ((int)app->scene.view + VIEW_COUNT + direction) % VIEW_COUNT;
    if (!require_timeline(app))
        return;
    scene_set_view(&app->scene, (enum view)view);
    if (view == VIEW_NODE_CPU && app->scene.model->options.colouring == BY_CPU)
        app_say(app, ROLE_BAR, "Each row is one cpu here; c colours by thread instead");
    else if (view == VIEW_NODE && !app->scene.model->trace->names_nodes)
        app_say(app, ROLE_BAR, "This trace names no nodes, so each %s counts as one",
                app->scene.model->trace->rows[VIEW_NODE_CPU].count ? "file" : "rank");
}

const struct action move_actions[] = {
    {"zoom-in", "w + =", "Time", "Zoom in at the cursor", .run = act_zoom, .argument = 1},
    {"zoom-out", "s -", "Time", "Zoom out", .run = act_zoom, .argument = -1},
    {"pan-left", "a", "Time", "Pan to earlier", .run = act_pan, .argument = -1},
    {"pan-right", "d", "Time", "Pan to later", .run = act_pan, .argument = 1},
    {"fit", "f", "Time", "Fit the range or interval", .run = act_fit_selection},
    {"fit-run", "F", "Time", "Fit the whole run", .run = act_fit_run},
    {"start", "0 Home", "Time", "Go to the start", .run = act_time_end, .argument = -1},
    {"end", "$ End", "Time", "Go to the end", .run = act_time_end, .argument = 1},
    {"left", "h Left", "Cursor", "Left", .run = act_step_sideways, .argument = -1},
    {"right", "l Right", "Cursor", "Right", .run = act_step_sideways, .argument = 1},
    {"up", "k Up", "Cursor", "Up", .run = act_step_down, .argument = -1, .scroll = SCROLL_LINE},
    {"down", "j Down", "Cursor", "Down", .run = act_step_down, .argument = 1,
     .scroll = SCROLL_LINE},
    {"page-up", "PgUp", "Cursor", "Up a page", .run = act_page, .argument = -1,
     .scroll = SCROLL_PAGE},
    {"page-down", "PgDn", "Cursor", "Down a page", .run = act_page, .argument = 1,
     .scroll = SCROLL_PAGE},
    {"first-row", "g", "Cursor", "First row", .run = act_row_end, .argument = -1,
     .scroll = SCROLL_END},
    {"last-row", "G", "Cursor", "Last row", .run = act_row_end, .argument = 1,
     .scroll = SCROLL_END},
    {"next-view", "v", "Views", "Next view", .run = act_change_view, .argument = 1},
    {"previous-view", "V", "Views", "Previous view", .run = act_change_view, .argument = -1},
    {0},
};
