#include "layup/render/annotations.h"

#include "overlays.h"
#include "render/grid/glyphs.h"
#include "render/timeline/timeline.h"
#include "render/widgets/ticks.h"

#include <stdio.h>

struct ruler {
    const struct scene *scene;
    struct grid *grid;
    struct rect axis;
    struct range window;
};

/* One cell beyond the axis for a time outside the window. */
static int x_of(const struct ruler *ruler, int64_t time)
{
    struct range window = ruler->window;
    if (time < window.from || time >= window.to)
        return ruler->axis.x + (time < window.from ? -1 : ruler->axis.width);
    return ruler->axis.x +
           (int)scale_down(time - window.from, ruler->axis.width, range_length(window));
}

static bool is_on_axis(const struct ruler *ruler, int x)
{
    return x >= ruler->axis.x && x < ruler->axis.x + ruler->axis.width;
}

static void draw_flag(const struct ruler *ruler, const struct flag *flag)
{
    enum { WIDEST = 14 };
    struct pen pen = pen_in(ruler->grid, ruler->axis, 0, role_style(ruler->scene, ROLE_MARK));
    pen.x = x_of(ruler, flag->time);
    pen.end = MIN(pen.end, pen.x + WIDEST);
    if (is_on_axis(ruler, pen.x))
        pen_printf(&pen, "'%s", flag->name);
}

/* Within the range if it fits there, or else beside it; at the edge if that is out of sight. */
static void draw_length(const struct ruler *ruler, int first, int last, int64_t length)
{
    struct pen pen = pen_in(ruler->grid, ruler->axis, 0, role_style(ruler->scene, ROLE_RANGE));
    char text[60];
    snprintf(text, sizeof text, "‹ %s ›", format_duration(length).text);
    int size = text_columns(text_of(text));
    int x = (first + last + 1 - size) / 2;
    if (last - first <= size)
        x = last + size < pen.end ? last + 1 : first - size;
    pen.x = CLAMP(x, pen.x, pen.end - size);
    pen_if_fits(&pen, 0, text);
}

static void light_axis(const struct ruler *ruler, int first, int last)
{
    for (int x = first; x <= last; x++)
        if (is_on_axis(ruler, x))
            ruler->grid->cells[ruler->axis.y * ruler->grid->width + x].style =
                role_style(ruler->scene, ROLE_RANGE);
}

static void draw_edge(const struct ruler *ruler, int x)
{
    struct rect bars = ruler->scene->layout.bars;
    if (is_on_axis(ruler, x))
        grid_fill(ruler->grid, (struct rect){x, bars.y, 1, bars.height}, GLYPH_UPRIGHT,
                  role_style(ruler->scene, ROLE_RANGE));
}

void annotations_draw(const struct scene *scene, const struct results *results,
                      const struct flag *flags, size_t count, struct grid *grid)
{
    struct rect axis = scene->layout.axis;
    if ((!count && !scene->range.is_set) || !axis.height || !axis.width)
        return;
    struct frame frame = {scene, results, grid};
    struct ruler ruler = {scene, grid, axis, rows_shown_window(&frame)};
    struct range range = scene_focus_range(scene);
    int first = x_of(&ruler, range.from), last = x_of(&ruler, range.to - 1);

    /* The axis is drawn anew, so that its times give way whole and none is misread. */
    grid_fill(grid, axis, ' ', role_style(scene, ROLE_TEXT));
    for (size_t i = 0; i < count; i++)
        draw_flag(&ruler, &flags[i]);
    bool is_begun = scene->range.is_growing && scene->range.anchor == scene->cursor_time;
    if (scene->range.is_set && !is_begun)
        draw_length(&ruler, first, last, range_length(range));
    draw_ticks(scene, grid, axis, ruler.window);
    if (scene->range.is_set) {
        light_axis(&ruler, first, last);
        if (last >= axis.x && first < axis.x + axis.width) {
            draw_edge(&ruler, first - 1);
            draw_edge(&ruler, last + 1);
        }
    }
    draw_axis_instants(&frame);
    draw_pointer(scene, grid, axis.x + scene_cursor_column(scene), axis.y, GLYPH_POINTER);
}
