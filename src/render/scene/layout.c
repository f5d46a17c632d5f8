#include "layout.h"

#include "layup/render/visible_bands.h"
#include "render/model/row_labels.h"

enum {
    DOCKING_WIDTH = 110,
    NARROWEST_PANE = 42,
    WIDEST_PANE = 60,
    WIDTH_FOR_ALL_TABS = 76,
    LARGEST_OPEN_PITCH = 2,
    LARGEST_PITCH = 16,
};

static struct rect take_top(struct rect *rest, int lines)
{
    struct rect top = {rest->x, rest->y, rest->width, MIN(lines, rest->height)};
    rest->y += top.height;
    rest->height -= top.height;
    return top;
}

static struct rect take_bottom(struct rect *rest, int lines)
{
    int height = MIN(lines, rest->height);
    rest->height -= height;
    return (struct rect){rest->x, rest->y + rest->height, rest->width, height};
}

/* Bands fill the height: tall and a line apart when few, a line each when many. */
static void space_bands(struct layout *layout, size_t count, bool has_open_rows)
{
    int height = layout->bars.height;
    if (has_open_rows) { /* the lines of a stack touch */
        layout->pitch = (int)CLAMP((size_t)height / MAX(count, 1), 1, LARGEST_OPEN_PITCH);
        layout->band_height = layout->pitch;
        layout->page = (size_t)MAX(height / layout->pitch, 1);
        return;
    }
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
        layout.tabs = take_top(&rest, 1);
        layout.pane = rest;
        space_bands(&layout, 0, false);
        return layout;
    }
    layout.cursor_line = take_bottom(&rest, height >= 6);

    struct rect pane = {0};
    if (is_docked) {
        int width = CLAMP(rest.width * 28 / 100, NARROWEST_PANE, WIDEST_PANE);
        pane = (struct rect){rest.width - width, rest.y, width, rest.height};
        rest.width -= width + 1;
    } else if (scene->focus == FOCUS_PANE) {
        pane = rest;
    }
    layout.tabs = take_top(&pane, pane.width < WIDTH_FOR_ALL_TABS && pane.height >= 16 ? 2 : 1);
    layout.pane = pane;

    bool is_by_state = scene->model->options.colouring == BY_STATE;
    layout.legend = take_bottom(&rest, is_by_state && !is_docked && height >= 12);
    layout.colour_key = take_bottom(&rest, !is_by_state && height >= 12);
    int labels = labels_width(scene_band_list(scene), scene->model->trace, rest.width);
    rest.x += labels;
    rest.width -= labels;
    layout.strip = take_top(&rest, height >= 9);
    layout.axis = take_top(&rest, height >= 5);
    layout.busy = take_bottom(&rest, scene->shows_busy ? MIN(height / 10, 4) : 0);
    take_bottom(&rest, layout.busy.height > 2);
    layout.bars = rest;
    layout.labels = (struct rect){0, rest.y, labels, rest.height};
    space_bands(&layout, scene_band_list(scene)->count, scene_band_list(scene)->has_open_rows);
    return layout;
}

static bool starts_group(const struct scene *scene, size_t band)
{
    if (band == 0)
        return false;
    const struct row *row = scene_row(scene, band), *above = scene_row(scene, band - 1);
    return scene->view == VIEW_RANK_THREAD ? row->rank != above->rank : row->node != above->node;
}

/* Spare lines go between the nodes or ranks where that suits their number, else between all bands.
 * Too few to share evenly go above and below. */
static int spare_lines_above(const struct scene *scene, int place)
{
    enum { WIDEST_GROUP_GAP = 3, FEW_LINES = 4 };
    const struct layout *layout = &scene->layout;
    int count = (int)scene_visible_bands(scene), groups = 0, groups_above = 0;
    int spare = layout->bars.height - (count - 1) * layout->pitch - layout->band_height;
    if (spare <= 0 || scene_band_list(scene)->has_open_rows)
        return 0;
    for (int i = 0; i < count; i++) {
        groups += starts_group(scene, (size_t)i);
        groups_above = i <= place ? groups : groups_above;
    }
    /* Between thin bands, gaps that differ by a line would look like groups. */
    bool must_be_even = layout->pitch <= 2;
    bool by_group =
        groups && spare >= groups && (must_be_even || spare <= WIDEST_GROUP_GAP * groups);
    int gaps = by_group ? groups : count - 1, passed = by_group ? groups_above : place;
    int margin = gaps ? spare % gaps : spare;
    if (by_group)
        margin = MAX(margin, spare - WIDEST_GROUP_GAP * gaps);
    if (gaps && margin > FEW_LINES && !must_be_even)
        margin = 0;
    return (margin + 1) / 2 + (gaps ? ((spare - margin) * passed + gaps / 2) / gaps : 0);
}

struct rect scene_band_area(const struct scene *scene, size_t band)
{
    struct rect area = scene->layout.bars;
    area.height = 0;
    size_t place = visible_place(scene_bands_in_view(scene), band);
    if (place != NO_BAND) {
        area.y += (int)place * scene->layout.pitch + spare_lines_above(scene, (int)place);
        area.height = scene->layout.band_height;
    }
    return area;
}

size_t scene_band_at(const struct scene *scene, int y)
{
    for (size_t i = 0; i < scene_visible_bands(scene); i++) {
        struct rect area = scene_band_area(scene, band_in_sight(scene, i));
        if (y >= area.y && y < area.y + area.height)
            return band_in_sight(scene, i);
    }
    return NO_BAND;
}
