/* The time axis: round ticks, and the cursor's place. */
#include "render/grid/glyphs.h"
#include "render/widgets/ticks.h"
#include "timeline.h"

static void draw_axis(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    struct rect area = scene->layout.axis;
    if (area.height == 0 || area.width == 0)
        return;
    draw_ticks(scene, frame->grid, area, rows_shown_window(frame));
    if (scene->is_interactive)
        draw_pointer(scene, frame->grid, area.x + scene_cursor_column(scene), area.y,
                     GLYPH_POINTER);
}

const struct screen_element axis_element = {draw_axis, NULL};
