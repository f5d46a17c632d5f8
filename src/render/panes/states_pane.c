/* The States pane: each state's exclusive time in the window, and below that the largest states
 * row by row. Where the pane is closed, a one-line legend stands in for it. */
#include "layup/analysis/pivot.h"
#include "layup/render/pane.h"
#include "panes.h"
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/overlays/overlays.h"
#include "render/widgets/share_table.h"

#include <stdio.h>

enum {
    BREAKDOWN_CELL_LIMIT = 1 << 18, /* rows times states; beyond it the list stands alone */
    BREAKDOWN_LEAST_HEIGHT = 12,
    LEAST_TIME_WIDTH = 11,
    SHARE_WIDTH = 7,
};

struct state_time {
    uint32_t state;
    int64_t time;
    bool is_hidden; /* it stays listed, so that it can be shown again, but has no share */
};

struct states {
    ARRAY(struct state_time) list; /* largest first */
    double total;
    int64_t longest; /* among those that are not hidden */
    int name_width;
    struct table_view breakdown; /* zeroed if there is none */
    struct share_table shares;   /* likewise */
};

static uint64_t states_key(const struct scene *scene)
{
    const struct layout *layout = &scene->layout;
    bool is_shown = layout->pane.height && scene->pane == PANE_STATES;
    return is_shown || layout->legend.height ? pane_key(scene) : 0;
}

static void release_states(void *value)
{
    struct states *states = value;
    free(states->list.items);
    share_table_free(&states->shares);
    table_view_free(&states->breakdown);
    free(states);
}

static int longer_first(const void *left, const void *right)
{
    const struct state_time *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->state, b->state);
}

static void list_states(struct states *states, const struct table *table, const bool *hidden)
{
    for (size_t row = 0; table->column_count && row < table->row_count; row++) {
        const struct value *value = table_at(table, row, 0);
        int64_t time = value->type == VALUE_TIME ? value->integer : SUM_OVERFLOW;
        uint32_t state = table->rows[row].state;
        bool is_hidden = hidden && hidden[state];
        ARRAY_PUSH(&states->list, (struct state_time){state, time, is_hidden});
        states->total += is_hidden ? 0 : (double)time;
        states->longest = MAX(states->longest, is_hidden ? 0 : time);
        int width = text_columns(text_of(table->rows[row].text));
        states->name_width = MAX(states->name_width, width);
    }
    ARRAY_SORT(&states->list, longer_first);
}

static void *compute_states(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    struct states *states = xcalloc(1, sizeof *states);
    if (trace->interval_count == 0)
        return states;

    char by_row[40];
    snprintf(by_row, sizeof by_row, "%s/type/sum(duration)", view_name(scene->view));
    const char *specs[] = {"type/all/sum(duration)", by_row};
    size_t cells = scene_band_list(scene)->row_count * trace->state_count;
    size_t count = cells && cells <= BREAKDOWN_CELL_LIMIT ? 2 : 1;

    struct analysis_request request = scene_request(scene, cancel);
    if (scene_band_list(scene)->drawn_rows)
        request.selection.rows = scene_band_list(scene)->drawn_rows;
    const bool *hidden = request.selection.hidden_states;
    struct table *tables[2] = {0};
    bool ok = !hidden || count == 1 || pivot_compute(&request, &specs[1], 1, &tables[1], err);
    request.selection.hidden_states = NULL;
    ok = ok && pivot_compute(&request, specs, hidden ? 1 : count, tables, err);
    if (tables[1]) {
        table_view_make(&states->breakdown, tables[1], NULL);
        ok = ok && share_table_make(&states->shares, &states->breakdown, scene, &request, err);
    }
    if (ok)
        list_states(states, tables[0], hidden);
    table_free(tables[0]);
    if (ok)
        return states;
    release_states(states);
    return NULL;
}

/* The list gets the lines that it needs, but leaves the breakdown up to three fifths. */
static struct rect breakdown_area(const struct states *states, struct rect area)
{
    enum { HEADINGS = 3 }; /* the list's, a blank line and the rule */
    const struct table *table = states->breakdown.table;
    if (!table || states->list.count == 0 || area.height < BREAKDOWN_LEAST_HEIGHT)
        return (struct rect){area.x, area.y + area.height + 2, area.width, 0};
    int kept = (int)MIN(table->row_count + 3, (size_t)(area.height - HEADINGS) * 3 / 5);
    int top = HEADINGS + (int)MIN(states->list.count, (size_t)(area.height - HEADINGS - kept));
    return (struct rect){area.x, area.y + top, area.width, area.height - top};
}

static int list_lines(const struct states *states, struct rect area)
{
    return breakdown_area(states, area).y - area.y - 3;
}

static struct short_text format_share(const struct states *states, int64_t time)
{
    struct short_text share = {"n/a"};
    if (states->total > 0 && states->longest != SUM_OVERFLOW)
        snprintf(share.text, sizeof share.text, "%.1f%%", 100 * (double)time / states->total);
    return share;
}

static void draw_share_bar(struct pen *pen, const struct scene *scene, uint32_t state, double share)
{
    struct style style = pen->style;
    style.foreground = paint_of_state(scene->model, state)->colour;
    int eighths = MAX((int)(share * 8 * pen_space_left(pen) + 0.5), share > 0);
    for (; eighths > 0; eighths -= 8)
        pen_glyph(pen, glyph_left(MIN(eighths, 8)), style);
}

static void draw_list(const struct scene *scene, const struct states *states, struct grid *grid,
                      struct rect area)
{
    int bar_width = CLAMP(area.width - 21 - states->name_width, 0, 8);
    int64_t longest = states->list.items[0].time;
    int time_width = MAX((int)strlen(format_duration(longest).text) + 1, LEAST_TIME_WIDTH);
    int space_left = area.width - 2 - time_width - SHARE_WIDTH - 1 - bar_width;
    int name_width = MAX(MIN(states->name_width, space_left), 5);
    size_t at = scene->panes[scene->pane].top;
    int lines = list_lines(states, area);

    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    pen_field(&pen, "  state", name_width + 2, TO_LEFT);
    pen_field(&pen, "time", time_width, TO_RIGHT);
    pen_field(&pen, "share", SHARE_WIDTH, TO_RIGHT);
    size_t below = scroll_limit(states->list.count - at, lines);
    if (below) {
        struct pen note = pen_in(grid, area, 0, pen.style);
        note.x += (int)strlen("  state");
        pen_printf(&note, " ↓%zu", below);
    }

    for (int line = 1; line <= lines && at < states->list.count; line++, at++) {
        struct state_time entry = states->list.items[at];
        pen = pen_in(grid, area, line, role_style(scene, ROLE_TEXT));
        enum role role = entry.is_hidden ? ROLE_FAINT : ROLE_TEXT;
        if (entry.is_hidden) {
            pen_glyph(&pen, GLYPH_SWATCH_OFF, role_style(scene, role));
        } else {
            const struct palette_entry *paint = paint_of_state(scene->model, entry.state);
            bool has_letter = paint->letter != '#' || uses_letters(scene->model);
            pen_glyph(&pen, has_letter ? (uint32_t)paint->letter : ' ',
                      style_on(paint->colour, scene->model->caps.depth));
        }
        pen_text(&pen, " ");
        pen.style = cursor_style(scene, at == scene->panes[scene->pane].row, role);
        pen_name_field(&pen, scene->model->trace->states[entry.state].shown_name, name_width,
                       TO_LEFT);
        pen.style = role_style(scene, role);
        pen_field(&pen, entry.time == SUM_OVERFLOW ? "n/a" : format_duration(entry.time).text,
                  time_width, TO_RIGHT);
        pen_field(&pen, entry.is_hidden ? "hidden" : format_share(states, entry.time).text,
                  SHARE_WIDTH, TO_RIGHT);
        pen_glyph(&pen, ' ', pen.style);
        if (entry.time > 0 && !entry.is_hidden)
            draw_share_bar(&pen, scene, entry.state, (double)entry.time / (double)states->longest);
    }
}

/* The table has the view's rows in their natural order, whatever the order of the bands. */
static size_t row_labelled(const struct table *table, const char *label)
{
    for (size_t row = 0; label && row < table->row_count; row++)
        if (strcmp(table->rows[row].text, label) == 0)
            return row;
    return 0;
}

/* It scrolls with the timeline, to keep the cursor's row in sight. */
static void draw_breakdown(const struct scene *scene, const struct states *states,
                           struct grid *grid, struct rect area)
{
    const struct table_view *view = &states->breakdown;
    const char *marked = NULL;
    const struct band_list *band_list = scene_band_list(scene);
    if (band_list->count)
        marked = scene->model->trace->rows[scene->view]
                     .items[band_list->bands[scene->cursor_band].row]
                     .label;
    struct pane_state scroll = scene->panes[scene->pane];
    scroll.row = row_labelled(view->table, marked);
    scroll.top = scroll_limit(scroll.row, area.height / 2);
    table_view_limit(view, area, &scroll);
    scroll.row = SIZE_MAX; /* the pane's cursor is on a line of the list */

    struct rect rule = {area.x, area.y - 1, area.width, 1};
    struct pen pen = pen_in(grid, rule, 0, role_style(scene, ROLE_FAINT));
    draw_rule(&pen, scene,
              scene->shows_seconds    ? view->table->title
              : scene->is_interactive ? "% of each row; % shows seconds"
                                      : "% of each row");
    if (scene->shows_seconds)
        table_view_draw(view, scene, grid, area, scroll, marked);
    else
        share_table_draw(&states->shares, scene, grid, area, row_labelled(view->table, marked));
}

static void draw_states(const struct scene *scene, const void *value, struct grid *grid,
                        struct rect area)
{
    const struct states *states = value;
    if (states->list.count == 0) {
        draw_paragraph(grid, area, 1, "Nothing in this window.", role_style(scene, ROLE_FAINT));
        return;
    }
    draw_list(scene, states, grid, area);
    struct rect below = breakdown_area(states, area);
    if (below.height)
        draw_breakdown(scene, states, grid, below);
}

static void limit_states(const void *value, struct rect area, struct pane_state *state)
{
    const struct states *states = value;
    struct pane_state sideways = {0};
    if (states->breakdown.table) {
        sideways = *state;
        table_view_limit(&states->breakdown, area, &sideways);
    }
    state->left = sideways.left;
    state->column = sideways.column;
    follow_cursor(&state->row, &state->top, states->list.count, list_lines(states, area));
}

static bool state_at_cursor(const struct scene *scene, const void *value,
                            const struct pane_state *state, struct evidence *evidence)
{
    (void)scene;
    const struct states *states = value;
    if (states->list.count)
        evidence->state = states->list.items[state->row].state;
    return states->list.count > 0;
}

static bool click_list(const void *value, struct rect area, struct pane_state *state, int x, int y)
{
    (void)x;
    if (y > area.y && y - area.y <= list_lines(value, area))
        state->row = state->top + (size_t)(y - area.y - 1);
    return false;
}

const struct pane states_pane = {
    .name = "States",
    .job = {states_key, compute_states, release_states},
    .draw = draw_states,
    .limit = limit_states,
    .evidence = state_at_cursor,
    .click = click_list,
};

static void draw_legend(const struct frame *frame)
{
    enum { LONGEST_NAME = 20 };
    const struct scene *scene = frame->scene;
    const struct states *states = results_of(frame->results, &states_pane.job)->value;
    bool is_current = frame_result(frame, &states_pane.job) != NULL;
    struct pen pen = pen_in(frame->grid, scene->layout.legend, 0, role_style(scene, ROLE_TEXT));

    if (scene_shows_cpu_waits(scene)) {
        pen.x++;
        pen_glyph(&pen, GLYPH_SHADE, cpu_wait_style(scene));
        pen_text(&pen, " waits for a cpu ");
    }
    if (scene->range.is_set)
        pen_text(&pen, " range:");
    for (size_t i = 0; states && i < states->list.count; i++) {
        struct state_time entry = states->list.items[i];
        if (entry.is_hidden)
            continue;
        const char *name = scene->model->trace->states[entry.state].shown_name;
        struct short_text share = format_share(states, entry.time);
        name = short_name(&frame->grid->names, name, LONGEST_NAME);
        int width = text_columns(text_of(name));
        if (3 + width + 1 + (int)strlen(share.text) > pen_space_left(&pen))
            break;
        pen.x++;
        pen.style = role_style(scene, ROLE_TEXT);
        pen_swatch(&pen, scene->model, entry.state);
        pen_text(&pen, name);
        pen.style = role_style(scene, ROLE_FAINT);
        pen.x++;
        pen_field(&pen, is_current ? share.text : "", (int)strlen(share.text) + 1, TO_LEFT);
    }
}

const struct screen_element legend_element = {draw_legend, NULL};
