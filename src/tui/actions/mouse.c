#include "mouse.h"

#include "actions.h"
#include "layup/render/pane.h"
#include "layup/render/title.h"
#include "layup/render/visible_bands.h"

bool mouse_is_within(struct rect area, const struct key *key)
{
    return key->x >= area.x && key->x < area.x + area.width && key->y >= area.y &&
           key->y < area.y + area.height;
}

static int column_at(const struct scene *scene, int x)
{
    return CLAMP(x - scene->layout.bars.x, 0, scene->layout.bars.width - 1);
}

/* The middle of the cell, where the bars' width stands for `span`. */
static int64_t time_at(const struct scene *scene, struct range span, int x)
{
    int64_t halves = 2 * (int64_t)MAX(scene->layout.bars.width, 1);
    return span.from + scale_down(range_length(span), 2 * column_at(scene, x) + 1, halves);
}

static void point_at_column(struct scene *scene, int x)
{
    if (x >= scene->layout.bars.x && scene_cursor_column(scene) != column_at(scene, x))
        scene->cursor_time = time_at(scene, scene->window, x);
}

/* The cursor comes along where it would be left behind. */
static void scroll_to(struct scene *scene, int64_t first)
{
    int64_t page = (int64_t)scene->layout.page, count = (int64_t)scene_band_list(scene)->count;
    scene->first_band = (size_t)CLAMP(first, 0, count - page);
    size_t held = held_bands(scene);
    if (scene->cursor_band >= held)
        scene->cursor_band = CLAMP(scene->cursor_band, scene->first_band + held,
                                   scene->first_band + (size_t)page - 1);
}

static void turn_wheel(struct app *app, const struct key *key)
{
    struct scene *scene = &app->scene;
    const struct layout *layout = &scene->layout;
    int64_t direction = key->button == WHEEL_UP || key->button == WHEEL_LEFT ? -1 : 1;
    bool is_sideways = key->button >= WHEEL_LEFT;
    if (mouse_is_within(layout->pane, key) || mouse_is_within(layout->tabs, key)) {
        pane_move(scene, &app->results, is_sideways ? 0 : direction * WHEEL_LINES,
                  is_sideways ? direction : 0);
    } else if (is_sideways) {
        int64_t cell = range_length(scene->window) / MAX(layout->bars.width, 1);
        scene_pan(scene, direction * MAX(cell, 1));
    } else if (mouse_is_within(layout->labels, key)) {
        scroll_to(scene, (int64_t)scene->first_band + direction * WHEEL_LINES);
    } else if (mouse_is_within(layout->bars, key) || mouse_is_within(layout->axis, key)) {
        point_at_column(scene, key->x);
        scene_zoom(scene, direction < 0);
    }
}

static void centre_on_strip(struct scene *scene, int x)
{
    int64_t time = time_at(scene, scene_whole_run(scene), x);
    scene_pan(scene, time - range_edge(scene->window, 1, 2));
    scene->cursor_time = time;
}

static void press(struct app *app, const struct key *key)
{
    struct scene *scene = &app->scene;
    const struct layout *layout = &scene->layout;
    struct drag_state *drag = &app->drag;
    *drag = (struct drag_state){DRAG_NONE, key->x, key->y, scene->window, scene->first_band, false};
    if (pane_click(scene, &app->results, key->x, key->y))
        return;
    if (mouse_is_within(title_warnings_area(scene), key)) {
        command_run(app, "warnings");
    } else if (mouse_is_within(layout->strip, key)) {
        drag->on = DRAG_STRIP;
        app_remember_place(app);
        centre_on_strip(scene, key->x);
    } else if (mouse_is_within(layout->axis, key)) {
        drag->on = DRAG_AXIS;
    } else if (mouse_is_within(layout->bars, key) || mouse_is_within(layout->labels, key)) {
        drag->on = DRAG_ROWS;
    }
}

/* From the outer edge of one cell to that of the other. */
static void select_columns(struct scene *scene, int x, int other_x)
{
    size_t width = (size_t)MAX(scene->layout.bars.width, 1);
    int64_t from = range_edge(scene->window, (size_t)column_at(scene, MIN(x, other_x)), width);
    int64_t to = range_edge(scene->window, (size_t)column_at(scene, MAX(x, other_x)) + 1, width);
    range_select(scene, (struct range){from, MAX(to, from + 1)});
}

static void continue_drag(struct app *app, const struct key *key)
{
    struct scene *scene = &app->scene;
    struct drag_state *drag = &app->drag;
    drag->has_moved |= key->x != drag->x || key->y != drag->y;
    if (drag->on == DRAG_STRIP) {
        centre_on_strip(scene, key->x);
    } else if (drag->on == DRAG_AXIS && drag->has_moved) {
        select_columns(scene, drag->x, key->x);
    } else if (drag->on == DRAG_ROWS && drag->has_moved) {
        int width = MAX(scene->layout.bars.width, 1);
        int64_t cells = CLAMP(drag->x - key->x, -width, width);
        scene->window = drag->window;
        scene_pan(scene, scale_down(range_length(drag->window), cells, width));
        scroll_to(scene, (int64_t)drag->first_band + drag->y - key->y);
    }
}

static void click(struct app *app, const struct key *key)
{
    struct scene *scene = &app->scene;
    point_at_column(scene, key->x);
    scene->focus = FOCUS_ROWS;
    size_t band = scene_band_at(scene, key->y);
    if (app->drag.on == DRAG_ROWS && band < scene_band_list(scene)->count)
        scene->cursor_band = band;
}

void mouse_take(struct app *app, const struct key *key)
{
    struct drag_state *drag = &app->drag;
    if (key->type == MOUSE_PRESS && key->button >= WHEEL_UP) {
        turn_wheel(app, key);
    } else if (key->type == MOUSE_PRESS && key->button == LEFT_BUTTON) {
        press(app, key);
    } else if (key->type == MOUSE_DRAG) {
        continue_drag(app, key);
    } else if (key->type == MOUSE_RELEASE) {
        continue_drag(app, key);
        if (!drag->has_moved && (drag->on == DRAG_ROWS || drag->on == DRAG_AXIS))
            click(app, key);
        drag->on = DRAG_NONE;
    }
}
