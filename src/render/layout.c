/* Divides the screen. As it shrinks, the least needed lines go first. */
#include "parts.h"
#include "patches.h"

enum {
    DOCKING_WIDTH = 110,
    NARROWEST_PANE = 42,
    WIDEST_PANE = 60,
    NARROWEST_LABELS = 5,
    WIDEST_NAME = 22,
    LARGEST_PITCH = PATCH_LINE_LIMIT,
};

static struct rect take_top(struct rect *rest, bool is_wanted)
{
    struct rect line = {rest->x, rest->y, rest->width, is_wanted && rest->height > 0};
    rest->y += line.height;
    rest->height -= line.height;
    return line;
}

static struct rect take_bottom(struct rect *rest, bool is_wanted)
{
    int height = is_wanted && rest->height > 0;
    rest->height -= height;
    return (struct rect){rest->x, rest->y + rest->height, rest->width, height};
}

static int labels_width(const struct scene *scene, int room)
{
    const struct lineup *lineup = scene_lineup(scene);
    int name = MIN(lineup->name_width, MIN(WIDEST_NAME, room / 6));
    int width = lineup->label_width + (name ? name + 1 : 0) + 2;
    return MIN(MAX(width, NARROWEST_LABELS), room / 3);
}

/* Bands fill the height: tall and a line apart when few, a line each when many. */
static void space_bands(struct layout *layout, size_t count)
{
    int height = layout->bars.height;
    size_t pitch = (size_t)(height + 1) / MAX(count, 1);
    layout->pitch = (int)CLAMP(pitch, 1, LARGEST_PITCH);
    layout->band_height = MAX(layout->pitch - 1, 1);
    int page = (height + layout->pitch - layout->band_height) / layout->pitch;
    layout->page = (size_t)MAX(page, 1);
}

struct layout layout_of(const struct scene *scene)
{
    struct layout layout = {.can_dock = scene->width >= DOCKING_WIDTH};
    bool is_docked = layout.can_dock && !scene->hides_pane;
    int height = scene->height;

    struct rect rest = {0, 0, scene->width, height};
    layout.footer = take_bottom(&rest, scene->is_interactive && height >= 2);
    layout.title = take_top(&rest, height >= 3);
    layout.has_only_pane = scene->is_pane_enlarged;
    if (layout.has_only_pane) {
        layout.tabs = take_top(&rest, true);
        layout.pane = rest;
        space_bands(&layout, 0);
        return layout;
    }
    layout.pick = take_bottom(&rest, height >= 6);

    struct rect pane = {0};
    if (is_docked) {
        int width = CLAMP(rest.width * 28 / 100, NARROWEST_PANE, WIDEST_PANE);
        pane = (struct rect){rest.width - width, rest.y, width, rest.height};
        rest.width -= width + 1;
    } else if (scene->focus == FOCUS_PANE) {
        pane = rest;
    }
    layout.tabs = take_top(&pane, true);
    layout.pane = pane;

    layout.legend = take_bottom(&rest, !is_docked && height >= 12);
    int labels = labels_width(scene, rest.width);
    rest.x += labels;
    rest.width -= labels;
    layout.strip = take_top(&rest, height >= 9);
    layout.axis = take_top(&rest, height >= 5);
    layout.bars = rest;
    layout.labels = (struct rect){0, rest.y, labels, rest.height};
    space_bands(&layout, scene_lineup(scene)->count);
    return layout;
}
