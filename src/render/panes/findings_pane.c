/* The Findings pane. */
#include "layup/analysis/findings.h"
#include "layup/render/pane.h"
#include "panes.h"
#include "render/widgets/report_view.h"

#include <stdio.h>

enum { INDENT = 3, WIDEST_TEXT = 96 };

struct listing {
    struct findings findings;
    ARRAY(const char *) commands; /* in the findings' arena */
};

static void release_listing(void *value)
{
    struct listing *listing = value;
    findings_free(&listing->findings);
    free(listing->commands.items);
    free(listing);
}

static void add_commands(struct listing *listing, const struct scene *scene, struct range window)
{
    struct findings *findings = &listing->findings;
    struct shell_command line = scene_command(scene, window, &findings->arena);
    struct buffer text = {0};
    for (size_t i = 0; i < findings->items.count; i++) {
        buffer_clear(&text);
        finding_write_command(&findings->items.items[i], line, &text);
        const char *command = arena_printf(&findings->arena, "$ %s", buffer_string(&text));
        ARRAY_PUSH(&listing->commands, command);
    }
    buffer_free(&text);
}

static void *make_listing(const struct scene *scene, const struct analysis_request *request,
                          struct error *err)
{
    struct listing *listing = xcalloc(1, sizeof *listing);
    if (findings_compute(request, &listing->findings, err)) {
        add_commands(listing, scene, request->selection.window);
        return listing;
    }
    release_listing(listing);
    return NULL;
}

static uint64_t findings_key(const struct scene *scene)
{
    return pane_is_shown(scene, PANE_FINDINGS) ? pane_key(scene) : 0;
}

static void *compute_listing(const struct scene *scene, const atomic_bool *cancel,
                             struct error *err)
{
    struct analysis_request request = pane_request(scene, cancel);
    return make_listing(scene, &request, err);
}

static struct rect indented(struct rect area)
{
    return (struct rect){area.x + INDENT, area.y, CLAMP(area.width - INDENT, 1, WIDEST_TEXT),
                         area.height};
}

/* With its heading, and the blank line under it. */
static int finding_height(const struct listing *listing, size_t index, struct rect area)
{
    int width = indented(area).width;
    const struct finding *finding = &listing->findings.items.items[index];
    return 1 + paragraph_height(finding_heading(finding, index).text, area.width) +
           paragraph_height(finding->text, width) +
           paragraph_height(listing->commands.items[index], width);
}

static void draw_finding(const struct scene *scene, const struct listing *listing, size_t index,
                         struct grid *grid, struct rect area)
{
    const struct finding *finding = &listing->findings.items.items[index];
    bool has_cursor = index == scene->panes[scene->pane].row;
    int line = draw_paragraph(grid, area, 0, finding_heading(finding, index).text,
                              cursor_style(scene, has_cursor, ROLE_HEADING));
    line = draw_paragraph(grid, indented(area), line, finding->text, role_style(scene, ROLE_TEXT));
    draw_paragraph(grid, indented(area), line, listing->commands.items[index],
                   role_style(scene, ROLE_FAINT));
}

/* What the opening line leaves for the findings. */
static struct rect below_summary(const struct listing *listing, struct rect area)
{
    const char *summary = listing->findings.summary;
    return summary ? rect_below(area, paragraph_height(summary, area.width)) : area;
}

static void draw_listing(const struct scene *scene, const void *value, struct grid *grid,
                         struct rect area)
{
    const struct listing *listing = value;
    const struct findings *findings = &listing->findings;
    size_t top = scene->panes[scene->pane].top;
    if (findings->summary)
        draw_paragraph(grid, area, 0, findings->summary, role_style(scene, ROLE_FAINT));
    area = below_summary(listing, area);
    int line = 1;
    if (findings->items.count == 0)
        line =
            1 + draw_paragraph(grid, area, line, findings->all_clear, role_style(scene, ROLE_TEXT));
    for (size_t i = top; i < findings->items.count; i++) {
        draw_finding(scene, listing, i, grid, rect_below(area, line));
        line += finding_height(listing, i, area);
    }
    for (size_t i = 0; i < findings->notes.count; i++)
        line = draw_paragraph(grid, area, line, findings->notes.items[i],
                              role_style(scene, ROLE_FAINT));
    area.width++;
    draw_scroll_marks(scene, grid, area, top > 0, line > area.height + 1);
}

static void limit_listing(const void *value, struct rect area, struct pane_state *state)
{
    const struct listing *listing = value;
    size_t count = listing->findings.items.count;
    state->row = MIN(state->row, MAX(count, 1) - 1);
    area = below_summary(listing, area);
    size_t earliest = state->row;
    int space_left = area.height - (count ? finding_height(listing, earliest, area) : 0);
    for (; earliest > 0; earliest--) {
        space_left -= finding_height(listing, earliest - 1, area);
        if (space_left < 0)
            break;
    }
    state->top = CLAMP(state->top, earliest, state->row);
}

static bool finding_evidence(const struct scene *scene, const void *value,
                             const struct pane_state *state, struct evidence *evidence)
{
    (void)scene;
    const struct findings *findings = &((const struct listing *)value)->findings;
    return findings->items.count &&
           evidence_of_label(&findings->items.items[state->row].evidence, evidence);
}

static bool click_listing(const void *value, struct rect area, struct pane_state *state, int x,
                          int y)
{
    (void)x;
    const struct listing *listing = value;
    area = below_summary(listing, area);
    for (size_t i = state->top; i < listing->findings.items.count && y > area.y; i++) {
        state->row = i;
        y -= finding_height(listing, i, area);
    }
    return false;
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    const struct listing *listing = value;
    out->command.command = "findings";
    return table_list_add(&out->tables,
                          findings_table(&listing->findings, scene->model->trace, err));
}

const struct pane findings_pane = {
    .name = "Findings",
    .job = {findings_key, compute_listing, release_listing},
    .names_places = true,
    .draw = draw_listing,
    .limit = limit_listing,
    .evidence = finding_evidence,
    .click = click_listing,
    .tabulate = tabulate,
};
