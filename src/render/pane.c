/* The table of panes, and the tabs and border around the one that is shown. */
#include "layup/render/pane.h"

#include "glyphs.h"
#include "parts.h"
#include "table_view.h"

static const struct pane *const panes[] = {
    &states_pane,
    &tables_pane,
    &detail_pane,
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

uint64_t pane_key(const struct scene *scene)
{
    struct range time = scene_inquiry(scene, NULL).selection.window;
    uint64_t key = hash_number((uint64_t)time.from, scene->view);
    return hash_number((uint64_t)time.to, key);
}

static bool follows_range(const struct scene *scene)
{
    return scene->range.is_set && !panes[scene->pane]->ignores_range && scene->layout.pane.height;
}

struct rect pane_content(const struct scene *scene)
{
    struct rect area = scene->layout.pane;
    int above = follows_range(scene);
    return (struct rect){area.x + 1, area.y + above, MAX(area.width - 2, 0), area.height - above};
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

bool pane_evidence(const struct scene *scene, const struct results *results,
                   struct evidence *evidence)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    if (!value || !pane->evidence)
        return false;
    struct pane_state state = scene->panes[scene->pane];
    pane->limit(value, pane_content(scene), &state);
    *evidence = ANY_EVIDENCE;
    return pane->evidence(scene, value, &state, evidence);
}

bool pane_sort(struct scene *scene, const struct results *results)
{
    uint64_t key = pane_column_at_cursor(scene, results);
    if (key == 0)
        return false;
    column_set_sort_by(&scene->switched_off, key);
    scene->panes[scene->pane].row = 0;
    return true;
}

/* Where not all names fit, only the chosen tab has one. */
static bool tab_has_name(const struct scene *scene, size_t tab)
{
    int width = 0;
    for (size_t i = 0; i < COUNT_OF(panes); i++)
        width += (int)strlen(panes[i]->name) + 4;
    return tab == scene->pane || width <= scene->layout.tabs.width;
}

static size_t tab_at(const struct scene *scene, int x)
{
    size_t tab = 0;
    for (x -= scene->layout.tabs.x; tab < COUNT_OF(panes); tab++) {
        x -= tab_has_name(scene, tab) ? (int)strlen(panes[tab]->name) + 4 : 3;
        if (x < 0)
            break;
    }
    return tab;
}

bool pane_click(struct scene *scene, const struct results *results, int x, int y)
{
    struct rect tabs = scene->layout.tabs;
    if (tabs.height == 0 || x < tabs.x || x >= tabs.x + tabs.width || y < tabs.y ||
        y > tabs.y + scene->layout.pane.height)
        return false;
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    if (y > tabs.y) {
        scene->focus = FOCUS_PANE;
        limit_scroll(scene, results);
        if (value && pane->click &&
            pane->click(value, pane_content(scene), &scene->panes[scene->pane], x, y))
            pane_sort(scene, results);
        limit_scroll(scene, results);
    } else if (pane_at(tab_at(scene, x))) {
        scene->pane = tab_at(scene, x);
    }
    scene_settle(scene);
    return true;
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
        pen_printf(&pen, " %zu ", i + 1);
        if (tab_has_name(scene, i))
            pen_printf(&pen, "%s ", panes[i]->name);
    }
    if (scene->layout.has_only_pane && pane_count_choices(scene))
        draw_choices(&pen, scene);
    pen.style = role_style(scene, ROLE_FAINT);
    if (!is_current && !scene->layout.has_only_pane && pen_room(&pen) >= 10)
        pen_field(&pen, "updating… ", pen_room(&pen), TO_RIGHT);
}

static void draw_range_line(const struct scene *scene, struct grid *grid)
{
    struct range time = scene_inquiry(scene, NULL).selection.window;
    struct pen pen = pen_in(grid, scene->layout.pane, 0, role_style(scene, ROLE_HEADING));
    int64_t length = range_length(time);
    pen_printf(&pen, " For the range: %s", format_duration(length).text);
    pen.style = role_style(scene, ROLE_FAINT);
    if (pen_if_room(&pen, 1, "from"))
        pen_printf(&pen, " %s", format_moment(time.from, time.to, length / 100).text);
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
    whole.height += scene.layout.pane.height;
    grid_fill(frame->grid, whole, ' ', role_style(&scene, ROLE_TEXT));
    grid_fill(frame->grid, (struct rect){whole.x - 1, whole.y, 1, whole.height}, GLYPH_UPRIGHT,
              role_style(&scene, ROLE_BORDER));

    const struct pane *pane = panes[scene.pane];
    const struct result *result = results_of(frame->results, &pane->job);
    bool is_current = frame_result(frame, &pane->job) != NULL;
    draw_tabs(frame, is_current || area.height == 0);
    if (follows_range(&scene))
        draw_range_line(&scene, frame->grid);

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
