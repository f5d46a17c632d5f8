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

size_t pane_count_choices(const struct scene *scene)
{
    const struct pane *pane = panes[scene->pane];
    return pane->count_choices ? pane->count_choices(scene) : 0;
}

struct rect pane_content(const struct scene *scene)
{
    struct rect area = scene->layout.pane;
    return (struct rect){area.x + 1, area.y, MAX(area.width - 2, 0), area.height};
}

static void limit_scroll(struct scene *scene, const struct results *results)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    if (value)
        pane->limit(value, pane_content(scene), &scene->panes[scene->pane]);
}

static size_t moved(size_t place, int64_t steps)
{
    return (size_t)MAX((int64_t)place + steps, 0);
}

void pane_move(struct scene *scene, const struct results *results, int64_t down, int64_t right)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    bool is_turned = value && pane->is_turned && pane->is_turned(value);
    struct pane_state *state = &scene->panes[scene->pane];
    limit_scroll(scene, results);
    state->row = moved(state->row, is_turned ? right : down);
    state->column = moved(state->column, is_turned ? down : right);
    limit_scroll(scene, results);
}

uint64_t pane_column_at_cursor(const struct scene *scene, const struct results *results)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    if (!value || !pane->column_at_cursor)
        return 0;
    struct pane_state state = scene->panes[scene->pane];
    pane->limit(value, pane_content(scene), &state);
    return pane->column_at_cursor(value, &state);
}

static struct text short_title(const struct scene *scene, size_t choice)
{
    static const char usual[] = "/sum(duration)";
    struct text title = text_of(panes[scene->pane]->name_choice(scene, choice));
    title.size -= text_ends(title, usual) ? strlen(usual) : 0;
    return title;
}

/* The list of the pane's tables, from as early as leaves the chosen one in sight. */
static void draw_choices(struct pen *pen, const struct scene *scene)
{
    size_t chosen = scene->panes[scene->pane].choice, count = pane_count_choices(scene);
    size_t at = chosen;
    int room = pen_room(pen) - 4 - text_columns(short_title(scene, chosen));
    for (; at > 0; at--) {
        room -= text_columns(short_title(scene, at - 1)) + 2;
        if (room < 0)
            break;
    }
    struct style faint = role_style(scene, ROLE_FAINT);
    pen_glyph(pen, at ? GLYPH_MORE_LEFT : ' ', faint);
    for (; at < count; at++) {
        struct text title = short_title(scene, at);
        if (at > chosen && text_columns(title) + 3 > pen_room(pen))
            break;
        pen->style = at == chosen ? role_style(scene, ROLE_FOCUSED) : faint;
        pen_printf(pen, " %.*s ", TEXT_ARGS(title));
    }
    pen_glyph(pen, at < count ? GLYPH_MORE_RIGHT : ' ', faint);
}

static void draw_tabs(const struct frame *frame, bool is_current)
{
    const struct scene *scene = frame->scene;
    struct pen pen = pen_in(frame->grid, scene->layout.tabs, 0, PLAIN_STYLE);
    for (size_t i = 0; i < COUNT_OF(panes) && !scene->stage->stored; i++) {
        enum role chosen = scene->focus == FOCUS_PANE ? ROLE_FOCUSED : ROLE_SELECTED;
        pen.style = role_style(scene, i == scene->pane ? chosen : ROLE_FAINT);
        pen_printf(&pen, " %zu %s ", i + 1, panes[i]->name);
    }
    if (scene->layout.has_only_pane && pane_count_choices(scene))
        draw_choices(&pen, scene);
    pen.style = role_style(scene, ROLE_FAINT);
    if (!is_current && !scene->layout.has_only_pane)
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
    struct rect whole = scene.layout.tabs, area = pane_content(&scene);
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
