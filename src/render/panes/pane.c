/* The table of panes, and the tabs and border around the one that is shown. */
#include "layup/render/pane.h"

#include "panes.h"
#include "render/grid/glyphs.h"
#include "render/widgets/table_view.h"
#include "render/widgets/ticks.h"

#include <stdio.h>

#define PANE_ADDRESS(id, pane) &(pane),
static const struct pane *const panes[] = {PANES(PANE_ADDRESS)};

const struct pane *pane_at(size_t index)
{
    return index < COUNT_OF(panes) ? panes[index] : NULL;
}

size_t pane_count_choices(const struct scene *scene)
{
    const struct pane *pane = panes[scene->pane];
    return pane->count_choices ? pane->count_choices(scene) : 0;
}

bool pane_is_shown(const struct scene *scene, enum pane_id pane)
{
    return scene->layout.pane.height > 0 && scene->pane == pane;
}

bool pane_is_working(const struct scene *scene, const struct results *results)
{
    const struct job *job = &panes[scene->pane]->job;
    uint64_t key = job_key(job, scene);
    return key && key != results_of(results, job)->key;
}

static bool is_about_run(const struct scene *scene)
{
    const struct pane *pane = panes[scene->pane];
    return !scene->range.is_set && pane->is_about_run && pane->is_about_run(scene);
}

static bool is_held(const struct scene *scene)
{
    struct range time = scene->held.time, window = scene->held.window;
    return scene->held.pane == scene->pane && panes[scene->pane]->names_places &&
           !scene->range.is_set && !is_about_run(scene) && window.from == scene->window.from &&
           window.to == scene->window.to && (time.from != window.from || time.to != window.to);
}

struct analysis_request pane_request(const struct scene *scene, const atomic_bool *cancel)
{
    struct analysis_request request = scene_request(scene, cancel);
    if (is_held(scene))
        request.selection.window = scene->held.time;
    if (is_about_run(scene))
        request.selection.window = scene_whole_run(scene);
    return request;
}

uint64_t pane_key(const struct scene *scene)
{
    struct range time = pane_request(scene, NULL).selection.window;
    uint64_t key = hash_number((uint64_t)time.from, scene->view);
    return hash_number((uint64_t)time.to, key);
}

uint64_t pane_table_key(const struct scene *scene)
{
    const struct pane_state *state = &scene->panes[scene->pane];
    uint64_t key = hash_number(state->choice, hash_number(state->is_chart, pane_key(scene)));
    return sorting_hash(scene->sorting, key);
}

static bool follows_range(const struct scene *scene)
{
    return (scene->range.is_set || is_held(scene)) && !panes[scene->pane]->ignores_range &&
           scene->layout.pane.height;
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
    if (value && pane->limit)
        pane->limit(value, pane_content(scene), &scene->panes[scene->pane]);
}

void pane_choose(struct scene *scene, size_t choice)
{
    struct pane_state *state = &scene->panes[scene->pane];
    *state = (struct pane_state){.choice = choice, .is_chart = state->is_chart};
}

static bool is_offered(const struct scene *scene, size_t choice)
{
    return !panes[scene->pane]->offers || panes[scene->pane]->offers(scene, choice);
}

void pane_turn(struct scene *scene, const struct results *results, int direction)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    bool has_parts = value && pane->count_parts && !pane_is_working(scene, results);
    size_t parts = has_parts ? MAX(pane->count_parts(value), 1) : 1;
    struct pane_state *state = &scene->panes[scene->pane];
    size_t part = MIN(state->part, parts - 1) + (size_t)direction;
    size_t count = pane_count_choices(scene), step = direction > 0 ? 1 : count - 1;
    if (count == 0)
        return;
    size_t next = (state->choice + step) % count;
    while (!is_offered(scene, next))
        next = (next + step) % count;
    pane_choose(scene, part < parts ? state->choice : next);
    state->part = part == parts ? 0 : part; /* going back, it has wrapped to beyond the last */
}

static size_t moved(size_t place, int64_t steps)
{
    return (size_t)MAX((int64_t)place + steps, 0);
}

void pane_move(struct scene *scene, const struct results *results, int64_t down, int64_t right)
{
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    struct pane_state *state = &scene->panes[scene->pane];
    bool is_turned = value && pane->is_turned && pane->is_turned(value, state);
    limit_scroll(scene, results);
    if (!pane->move) {
        state->row = moved(state->row, is_turned ? right : down);
        state->column = moved(state->column, is_turned ? down : right);
    } else if (value) {
        pane->move(value, state, down, right);
    }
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
    sorting_advance(&scene->sorting, key);
    scene->panes[scene->pane].row = 0;
    return true;
}

/* The tabs share their lines evenly. Where the names do not fit, or the list of tables needs the
 * room, only the chosen tab has one. */
static bool tab_has_name(const struct scene *scene, size_t tab)
{
    enum { ROOM_FOR_CHOICES = 50, SLACK = 3 };
    const struct layout *layout = &scene->layout;
    int width = layout->has_only_pane && pane_count_choices(scene) ? ROOM_FOR_CHOICES : 0;
    for (size_t i = 0; i < COUNT_OF(panes); i++)
        width += (int)strlen(panes[i]->name) + 3;
    return tab == scene->pane ||
           width <= (layout->tabs.width - SLACK) * layout->tabs.height + SLACK;
}

/* With a space on either side, which it shares with its neighbour. */
static struct rect tab_area(const struct scene *scene, size_t tab)
{
    struct rect tabs = scene->layout.tabs;
    size_t lines = (size_t)MAX(tabs.height, 1), per_line = (COUNT_OF(panes) + lines - 1) / lines;
    struct rect area = {tabs.x, tabs.y + (int)(tab / per_line), 1, tabs.height > 0};
    for (size_t i = tab - tab % per_line; i <= tab; i++) {
        area.x += area.width - 1;
        area.width = tab_has_name(scene, i) ? (int)strlen(panes[i]->name) + 4 : 3;
    }
    return area;
}

static size_t tab_at(const struct scene *scene, int x, int y)
{
    size_t tab = 0;
    for (; tab < COUNT_OF(panes); tab++) {
        struct rect area = tab_area(scene, tab);
        if (y == area.y && x < area.x + area.width - 1)
            break;
    }
    return tab;
}

bool pane_click(struct scene *scene, const struct results *results, int x, int y)
{
    struct rect tabs = scene->layout.tabs;
    if (tabs.height == 0 || x < tabs.x || x >= tabs.x + tabs.width || y < tabs.y ||
        y >= tabs.y + tabs.height + scene->layout.pane.height)
        return false;
    const struct pane *pane = panes[scene->pane];
    const void *value = results_of(results, &pane->job)->value;
    if (y >= tabs.y + tabs.height) {
        scene->focus = FOCUS_PANE;
        limit_scroll(scene, results);
        if (value && pane->click &&
            pane->click(value, pane_content(scene), &scene->panes[scene->pane], x, y))
            pane_sort(scene, results);
        limit_scroll(scene, results);
    } else if (pane_at(tab_at(scene, x, y))) {
        scene->pane = (enum pane_id)tab_at(scene, x, y);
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
    int space_left = pen_space_left(pen) - 4 - text_columns(short_title(scene, chosen));
    for (; at > 0; at--) {
        if (!is_offered(scene, at - 1))
            continue;
        space_left -= text_columns(short_title(scene, at - 1)) + 2;
        if (space_left < 0)
            break;
    }
    struct style faint = role_style(scene, ROLE_FAINT);
    pen_glyph(pen, at ? GLYPH_MORE_LEFT : ' ', faint);
    for (; at < count; at++) {
        struct text title = short_title(scene, at);
        if (at != chosen && !is_offered(scene, at))
            continue;
        if (at > chosen && text_columns(title) + 3 > pen_space_left(pen))
            break;
        pen->style = at == chosen ? role_style(scene, ROLE_FOCUSED) : faint;
        pen_printf(pen, " %.*s ", TEXT_ARGS(title));
    }
    pen_glyph(pen, at < count ? GLYPH_MORE_RIGHT : ' ', faint);
}

static void draw_tab(struct pen *pen, const struct scene *scene, size_t tab, enum role role)
{
    struct rect area = tab_area(scene, tab);
    struct pen own = {pen->grid, area.x, area.y, pen->end, role_style(scene, role)};
    struct pen number = own;
    number.style = role_style(scene, role == ROLE_FAINT ? ROLE_TEXT : role);
    pen_printf(&number, " %zu ", tab + 1);
    own.x = number.x;
    if (tab_has_name(scene, tab))
        pen_printf(&own, "%s ", panes[tab]->name);
    if (own.y == pen->y)
        pen->x = MAX(pen->x, own.x);
}

static void draw_tabs(const struct frame *frame, bool is_current)
{
    const struct scene *scene = frame->scene;
    struct pen pen = pen_in(frame->grid, scene->layout.tabs, 0, PLAIN_STYLE);
    if (!scene->model->stored) {
        for (size_t i = 0; i < COUNT_OF(panes); i++)
            draw_tab(&pen, scene, i, ROLE_FAINT);
        draw_tab(&pen, scene, scene->pane,
                 scene->focus == FOCUS_PANE ? ROLE_FOCUSED : ROLE_SELECTED);
    }
    if (scene->layout.has_only_pane && pane_count_choices(scene))
        draw_choices(&pen, scene);
    pen.style = role_style(scene, ROLE_FAINT);
    if (!is_current && !scene->layout.has_only_pane && pen_space_left(&pen) >= 10)
        pen_field(&pen, "updating… ", pen_space_left(&pen), TO_RIGHT);
}

static void draw_range_line(const struct scene *scene, struct grid *grid)
{
    struct range time = pane_request(scene, NULL).selection.window;
    struct pen pen = pen_in(grid, scene->layout.pane, 0, role_style(scene, ROLE_HEADING));
    int64_t length = range_length(time);
    pen_printf(&pen, " For the %s: %s", is_held(scene) ? "earlier window" : "range",
               format_duration(length).text);
    pen.style = role_style(scene, ROLE_FAINT);
    char start[60];
    snprintf(start, sizeof start, "from %s", format_moment(time.from, time.to, length / 100).text);
    pen_if_fits(&pen, 1, start);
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
    if (whole.x == 0 && !scene.layout.has_only_pane)
        grid_fill(frame->grid, scene.layout.tabs, GLYPH_RULE, role_style(&scene, ROLE_BORDER));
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

const struct screen_element pane_element = {draw_pane, NULL};
