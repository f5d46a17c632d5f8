#include "layout.h"

#include "layup/render/visible_bands.h"
#include "render/model/row_labels.h"

enum {
    DOCKING_WIDTH = 110,
    NARROWEST_PANE = 42,
    WIDEST_PANE = 60,
    WIDTH_FOR_ALL_TABS = 76,
    LEAST_HEIGHT_FOR_HEADLINE = 14,
    LEAST_HEIGHT_TO_SHARE = 16, /* between the rows and a pane under them */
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

static void place_bars(const struct scene *scene, struct rect bars, struct layout *layout)
{
    layout->bars = bars;
    layout->labels = (struct rect){0, bars.y, bars.x, bars.height};
    layout->page = (size_t)MAX(bars.height, 1);
    band_places_choose(scene, layout);
}

static struct layout stacked_layout(const struct scene *scene)
{
    struct layout layout = {.footer = scene->stacked.footer};
    struct rect rest = {0, 0, scene->width, scene->height};
    layout.title = take_top(&rest, scene->height >= 2);
    layout.cursor_line = take_bottom(&rest, scene->is_interactive && scene->height >= 6);
    layout.colour_key =
        take_bottom(&rest, scene->model->options.colouring != BY_STATE && scene->height >= 6);
    rest.x += scene->stacked.label_width;
    rest.width -= scene->stacked.label_width;
    layout.axis = take_top(&rest, scene->height >= 4);
    place_bars(scene, rest, &layout);
    return layout;
}

struct layout layout_of(const struct scene *scene)
{
    if (scene->stacked.name)
        return stacked_layout(scene);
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
        layout.page = 1;
        return layout;
    }
    layout.headline = take_top(&rest, height >= LEAST_HEIGHT_FOR_HEADLINE);
    layout.cursor_line = take_bottom(&rest, height >= 6);

    struct rect pane = {0};
    if (is_docked) {
        int width = CLAMP(rest.width * 28 / 100, NARROWEST_PANE, WIDEST_PANE);
        pane = (struct rect){rest.width - width, rest.y, width, rest.height};
        rest.width -= width + 1;
    } else if (scene->focus == FOCUS_PANE) {
        pane =
            take_bottom(&rest, height >= LEAST_HEIGHT_TO_SHARE ? rest.height * 2 / 3 : rest.height);
    }
    layout.tabs = take_top(&pane, pane.width < WIDTH_FOR_ALL_TABS && pane.height >= 16 ? 2 : 1);
    layout.pane = pane;

    bool is_by_state = scene->model->options.colouring == BY_STATE;
    layout.legend = take_bottom(&rest, is_by_state && !layout.tabs.height && height >= 12);
    layout.colour_key = take_bottom(&rest, !is_by_state && height >= 12);
    int labels = labels_width(scene_band_list(scene), scene->model->trace, rest.width);
    rest.x += labels;
    rest.width -= labels;
    layout.strip = take_top(&rest, height >= 9 && (is_docked || !layout.tabs.height));
    layout.axis = take_top(&rest, height >= 5);
    layout.busy = take_bottom(&rest, scene->shows_busy ? MIN(height / 10, 4) : 0);
    take_bottom(&rest, layout.busy.height > 2);
    place_bars(scene, rest, &layout);
    return layout;
}

struct rect scene_band_area(const struct scene *scene, size_t band)
{
    const struct layout *layout = &scene->layout;
    struct rect area = layout->bars;
    size_t place = visible_place(scene_bands_in_view(scene), band);
    area.height = place != NO_BAND;
    if (place < layout->place_count) {
        area.y += layout->places[place].top;
        area.height = layout->places[place].height;
    } else if (place != NO_BAND) {
        area.y += (int)place;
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
