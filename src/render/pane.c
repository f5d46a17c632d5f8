/* The table of panes, and the tabs and border around the one that is shown. */
#include "layup/render/pane.h"

#include "glyphs.h"
#include "parts.h"

static const struct pane *const panes[] = {
    &states_pane,
    &tables_pane,
};

_Static_assert(COUNT_OF(panes) <= PANE_LIMIT, "each pane needs a digit key");

const struct pane *pane_at(size_t index)
{
    return index < COUNT_OF(panes) ? panes[index] : NULL;
}

size_t pane_index(const struct pane *pane)
{
    size_t index = 0;
    while (index + 1 < COUNT_OF(panes) && panes[index] != pane)
        index++;
    return index;
}

static struct rect content_area(const struct scene *scene)
{
    struct rect area = scene->layout.pane;
    return (struct rect){area.x + 1, area.y, MAX(area.width - 2, 0), area.height};
}

static void limit_scroll(struct scene *scene, const struct results *results)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    if (value)
        pane->limit(value, content_area(scene), &scene->panes[scene->pane]);
}

void pane_scroll(struct scene *scene, const struct results *results, int64_t down, int64_t right)
{
    struct pane_state *state = &scene->panes[scene->pane];
    limit_scroll(scene, results);
    state->top = (size_t)MAX((int64_t)state->top + down, 0);
    state->left = (size_t)MAX((int64_t)state->left + right, 0);
    limit_scroll(scene, results);
}

static void draw_tabs(const struct frame *frame, bool is_current)
{
    const struct scene *scene = frame->scene;
    struct pen pen = pen_in(frame->grid, scene->layout.tabs, 0, PLAIN_STYLE);
    for (size_t i = 0; i < COUNT_OF(panes); i++) {
        enum role chosen = scene->focus == FOCUS_PANE ? ROLE_FOCUSED : ROLE_SELECTED;
        pen.style = role_style(scene, i == scene->pane ? chosen : ROLE_FAINT);
        pen_printf(&pen, " %zu %s ", i + 1, panes[i]->name);
    }
    pen.style = role_style(scene, ROLE_FAINT);
    if (!is_current)
        pen_field(&pen, "updating… ", pen_room(&pen), TO_RIGHT);
}

static void grey_out(struct grid *grid, struct rect area, struct style style)
{
    style.flags |= STYLE_DIM;
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            grid->cells[y * grid->width + x].style = style;
}

static void draw_pane(const struct frame *frame)
{
    struct scene scene = *frame->scene;
    struct rect whole = scene.layout.tabs, area = content_area(&scene);
    if (whole.height == 0)
        return;
    whole.height += area.height;
    grid_fill(frame->grid, whole, ' ', role_style(&scene, ROLE_TEXT));
    grid_fill(frame->grid, (struct rect){whole.x - 1, whole.y, 1, whole.height}, GLYPH_UPRIGHT,
              role_style(&scene, ROLE_BORDER));

    const struct pane *pane = panes[scene.pane];
    const struct result *result = results_of(frame->results, &pane->job);
    bool is_current = frame_result(frame, &pane->job) != NULL;
    draw_tabs(frame, is_current || area.height == 0);

    limit_scroll(&scene, frame->results);
    if (result->value)
        pane->draw(&scene, result->value, frame->grid, area);
    else if (is_current)
        draw_paragraph(frame->grid, area, 1, result->failure.message,
                       role_style(&scene, ROLE_ERROR));
    if (!is_current)
        grey_out(frame->grid, area, role_style(&scene, ROLE_FAINT));
}

const struct part pane_part = {draw_pane, NULL};
