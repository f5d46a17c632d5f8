/* The Calls pane: a flame graph that hangs from its roots. The cursor is a node, kept as the pane's
 * row. Where that is too narrow to read, the graph narrows to one of its callers. */
#include "layup/analysis/calltree.h"
#include "layup/render/pane.h"
#include "panes.h"
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/widgets/report_view.h"

enum { NODE_LIMIT = 4096, READING_LINES = 4, LEAST_CURSOR_CELLS = 8 };

struct flames {
    struct calltree tree;
    double *starts; /* of each node, in the unit of its total */
    double whole;
    uint32_t callee; /* NO_ID for top-down */
    size_t depth;    /* how many lines it has */
};

static size_t count_choices(const struct scene *scene)
{
    return scene->callee < scene->model->trace->state_count ? 2 : 1;
}

static const char *name_choice(const struct scene *scene, size_t choice)
{
    (void)scene;
    return choice == CALLS_CALLERS ? "callers" : "top-down";
}

static uint32_t callee_of(const struct scene *scene)
{
    return scene->panes[scene->pane].choice == CALLS_CALLERS ? scene->callee : NO_ID;
}

static uint64_t calls_key(const struct scene *scene)
{
    return pane_is_shown(scene, PANE_CALLS) ? hash_number(callee_of(scene), pane_key(scene)) : 0;
}

static void release_flames(void *value)
{
    struct flames *flames = value;
    calltree_free(&flames->tree);
    free(flames->starts);
    free(flames);
}

static double width_of(const struct call_node *node)
{
    return node->total == SUM_OVERFLOW ? (double)INT64_MAX : (double)node->total;
}

static void lay_out(struct flames *flames)
{
    size_t count = flames->tree.nodes.count;
    flames->starts = xcalloc(2 * count, sizeof *flames->starts);
    double *next_child = flames->starts + count;
    for (size_t i = 0; i < count; i++) {
        const struct call_node *node = &flames->tree.nodes.items[i];
        double *place = node->parent == NO_ID ? &flames->whole : &next_child[node->parent];
        flames->starts[i] = next_child[i] = *place;
        *place += width_of(node);
        flames->depth = MAX(flames->depth, (size_t)node->depth + 1);
    }
}

static void *compute_flames(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct flames *flames = xcalloc(1, sizeof *flames);
    struct analysis_request request = pane_request(scene, cancel);
    struct buffer pattern = {0};
    flames->callee = callee_of(scene);
    if (flames->callee != NO_ID) {
        pattern_add_name(&pattern, scene->model->trace->states[flames->callee].name);
        request.state = buffer_string(&pattern);
    }
    bool ok = calltree_compute(&request, NODE_LIMIT, &flames->tree, err);
    if (ok)
        lay_out(flames);
    buffer_free(&pattern);
    if (ok)
        return flames;
    release_flames(flames);
    return NULL;
}

static struct rect graph_area(const struct flames *flames, struct rect area)
{
    area = rect_below(area, 1);
    area.height = (int)MIN(flames->depth, (size_t)MAX(area.height - READING_LINES - 1, 1));
    return area;
}

/* The stretch that fills the width. */
struct span {
    double from, length;
};

static struct span shown_span(const struct flames *flames, size_t cursor, int width)
{
    const struct call_node *nodes = flames->tree.nodes.items;
    double widest = width_of(&nodes[cursor]) * width / LEAST_CURSOR_CELLS;
    if (flames->whole <= widest || widest <= 0)
        return (struct span){0, MAX(flames->whole, 1)};
    size_t top = cursor;
    while (nodes[top].parent != NO_ID && width_of(&nodes[nodes[top].parent]) <= widest)
        top = nodes[top].parent;
    if (top != cursor)
        return (struct span){flames->starts[top], width_of(&nodes[top])};
    double from = flames->starts[top] - widest / 2;
    return (struct span){CLAMP(from, 0, flames->whole - widest), widest};
}

/* Without width if it is out of sight, or too narrow. */
static struct rect node_area(const struct flames *flames, size_t index, struct span span,
                             struct rect area, size_t top)
{
    const struct call_node *node = &flames->tree.nodes.items[index];
    double from = (flames->starts[index] - span.from) / span.length;
    double to = from + width_of(node) / span.length;
    int left = (int)(CLAMP(from, 0, 1) * area.width + 0.5);
    int right = (int)(CLAMP(to, 0, 1) * area.width + 0.5);
    if (node->depth < top || node->depth - top >= (size_t)area.height)
        return (struct rect){0};
    return (struct rect){area.x + left, area.y + (int)(node->depth - top), right - left, 1};
}

static const char *shown_name(const struct trace *trace, const struct call_node *node)
{
    return node->name || node->state == NO_ID ? calltree_name(trace, node)
                                              : trace->states[node->state].shown_name;
}

static void draw_node(const struct scene *scene, struct grid *grid, const struct call_node *node,
                      struct rect box, bool has_cursor)
{
    const struct view_model *model = scene->model;
    struct style style = role_style(scene, ROLE_DIMMED);
    if (has_cursor)
        style = role_style(scene, ROLE_SELECTED);
    else if (node->state != NO_ID)
        style = style_on(paint_of_state(model, node->state)->colour, model->caps.depth);
    grid_fill(grid, box, ' ', style);
    struct pen pen = pen_in(grid, box, 0, style);
    uint32_t edge = uses_letters(model) ? '|' : glyph_left(1);
    pen_glyph(&pen, has_cursor ? GLYPH_MORE_RIGHT : edge, style);
    if (pen_space_left(&pen) >= 3)
        pen_name(&pen, shown_name(model->trace, node));
}

static void draw_reading(const struct scene *scene, struct grid *grid, struct rect area,
                         const struct flames *flames, const struct call_node *node)
{
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_HEADING));
    if (node->state != NO_ID)
        pen_swatch(&pen, scene->model, node->state);
    pen_name(&pen, shown_name(scene->model->trace, node));
    bool is_known = node->inclusive != SUM_OVERFLOW && node->exclusive != SUM_OVERFLOW;
    struct buffer text = {0};
    buffer_printf(&text, "%.1f%% of all, inclusive %s, exclusive %s, count %s",
                  100 * width_of(node) / MAX(flames->whole, 1),
                  is_known ? format_duration(node->inclusive).text : "n/a",
                  is_known ? format_duration(node->exclusive).text : "n/a",
                  format_count((uint64_t)node->count).text);
    int line = draw_paragraph(grid, area, 1, buffer_string(&text), role_style(scene, ROLE_TEXT));
    buffer_free(&text);
    pen = pen_in(grid, area, line, role_style(scene, ROLE_FAINT));
    pen_text(&pen, flames->callee == NO_ID ? "t shows its callers" : "t returns to top-down");
}

static void draw_flames(const struct scene *scene, const void *value, struct grid *grid,
                        struct rect area)
{
    const struct flames *flames = value;
    const struct pane_state *state = &scene->panes[scene->pane];
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_TEXT));
    if (flames->tree.nodes.count == 0) {
        draw_paragraph(grid, area, 1, "No such call in this window.",
                       role_style(scene, ROLE_FAINT));
        return;
    }
    struct rect graph = graph_area(flames, area);
    struct span span = shown_span(flames, state->row, graph.width);
    struct buffer title = {0};
    buffer_add_string(&title, flames->callee == NO_ID ? "Calls, top-down" : "Callers, downward");
    if (span.length < flames->whole)
        buffer_printf(&title, ", enlarged %.1fx", flames->whole / span.length);
    draw_rule(&pen, scene, buffer_string(&title));
    buffer_free(&title);

    for (size_t i = 0; i < flames->tree.nodes.count; i++) {
        struct rect box = node_area(flames, i, span, graph, state->top);
        if (box.width > 0)
            draw_node(scene, grid, &flames->tree.nodes.items[i], box,
                      i == state->row && pane_has_cursor(scene));
    }
    graph.width++;
    draw_scroll_marks(scene, grid, graph, state->top > 0,
                      state->top + (size_t)graph.height < flames->depth);
    draw_reading(scene, grid, rect_below(area, graph.height + 2), flames,
                 &flames->tree.nodes.items[state->row]);
}

static void limit_flames(const void *value, struct rect area, struct pane_state *state)
{
    const struct flames *flames = value;
    size_t count = flames->tree.nodes.count;
    state->row = MIN(state->row, MAX(count, 1) - 1);
    size_t line = count ? flames->tree.nodes.items[state->row].depth : 0;
    follow_cursor(&line, &state->top, flames->depth, graph_area(flames, area).height);
}

/* Down is the largest child, and sideways the next node of the same depth. */
static void move_cursor(const void *value, struct pane_state *state, int64_t down, int64_t right)
{
    const struct calltree *tree = &((const struct flames *)value)->tree;
    const struct call_node *nodes = tree->nodes.items;
    size_t at = state->row, count = tree->nodes.count;
    if (count == 0)
        return;
    for (; down > 0 && at + 1 < count && nodes[at + 1].parent == at; down--)
        at++;
    for (; down < 0 && nodes[at].parent != NO_ID; down++)
        at = nodes[at].parent;
    int64_t step = right > 0 ? 1 : -1;
    for (size_t next = at + (size_t)step; right != 0 && next < count; next += (size_t)step) {
        if (nodes[next].depth == nodes[at].depth) {
            at = next;
            right -= step;
        }
    }
    state->row = at;
}

static bool node_evidence(const struct scene *scene, const void *value,
                          const struct pane_state *state, struct evidence *evidence)
{
    (void)scene;
    const struct flames *flames = value;
    if (flames->tree.nodes.count == 0)
        return false;
    const struct call_node *node = &flames->tree.nodes.items[state->row];
    evidence->state = flames->callee == NO_ID ? node->state : flames->callee;
    evidence->thread = node->thread;
    evidence->time = node->instance;
    return node->state != NO_ID;
}

static bool click_flames(const void *value, struct rect area, struct pane_state *state, int x,
                         int y)
{
    const struct flames *flames = value;
    if (flames->tree.nodes.count == 0)
        return false;
    struct rect graph = graph_area(flames, area);
    struct span span = shown_span(flames, state->row, graph.width);
    for (size_t i = 0; i < flames->tree.nodes.count; i++) {
        struct rect box = node_area(flames, i, span, graph, state->top);
        if (y == box.y && x >= box.x && x < box.x + box.width)
            state->row = i;
    }
    return false;
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    (void)scene;
    out->command.command = "stats";
    out->command.report = "calltree";
    pane_tables_set_state(out, ((const struct flames *)value)->callee);
    return report_compute(report_named("calltree"), &out->request, &out->tables, err);
}

const struct pane calls_pane = {
    .name = "Calls",
    .job = {calls_key, compute_flames, release_flames},
    .names_places = true,
    .count_choices = count_choices,
    .name_choice = name_choice,
    .move = move_cursor,
    .draw = draw_flames,
    .limit = limit_flames,
    .evidence = node_evidence,
    .click = click_flames,
    .tabulate = tabulate,
};
