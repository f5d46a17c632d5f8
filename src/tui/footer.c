#include "footer.h"

#include "layup/analysis/run_queue.h"
#include "layup/render/pane.h"
#include "tui/actions/keymap.h"
#include "tui/actions/pair_actions.h"
#include "tui/actions/reopen.h"

#include <assert.h>
#include <stdio.h>

struct hint {
    const char *action, *partner; /* shown by their first keys; the partner may be NULL */
    const char *label;
};

/* The most useful first, as a narrow screen drops the last. Each list ends without an action. */
static const struct hint hints_for_rows[] = {
    {"zoom-in", "zoom-out", "zoom"}, {"pan-left", "pan-right", "pan"}, {"next-view", NULL, "view"},
    {"focus", NULL, "pane"},         {"findings", NULL, "findings"},   {"search", NULL, "search"},
    {"open", NULL, "open"},          {"range", NULL, "range"},         {"fit", "fit-run", "fit"},
    {"sort", NULL, "sort"},          {"pin-median", NULL, "median"},   {"hide", NULL, "hide"},
    {"back", NULL, "back"},          {"next-table", NULL, "tables"},   {"export", NULL, "export"},
    {"copy", NULL, "copy"},          {"command", NULL, "command"},     {0},
};

static const struct hint hint_for_many_rows[] = {{"fit-rows", NULL, "all rows"}, {0}};
static const struct hint hint_for_fitted_rows[] = {{"fit-rows", NULL, "scroll"}, {0}};

static const struct hint hint_for_nodes[] = {{"open", NULL, "open"}, {0}};
static const struct hint hints_for_cpus[] = {
    {"report", NULL, "reports"}, {"next-move", NULL, "thread"}, {0}};

static const struct hint hints_for_search[] = {
    {"next-match", "previous-match", "match"},
    {"instances", NULL, "list"},
    {"cancel", NULL, "clear"},
    {"detail", NULL, "detail"},
    {"zoom-in", "zoom-out", "zoom"},
    {"arrow-tail", "arrow-head", "follow"},
    {"fit", "fit-run", "fit"},
    {"back", NULL, "back"},
    {"pan-left", "pan-right", "pan"},
    {0},
};

static const struct hint hints_for_detail[] = {
    {"focus", NULL, "rows"},           {"down", "up", "move"},
    {"open", NULL, "go there"},        {"next-interval", "previous-interval", "step"},
    {"enlarge-pane", NULL, "enlarge"}, {0},
};

static const struct hint hints_for_findings[] = {
    {"focus", NULL, "rows"},
    {"down", "up", "move"},
    {"open", NULL, "go to the evidence"},
    {"report", NULL, "reports"},
    {"enlarge-pane", NULL, "enlarge"},
    {"back", NULL, "back"},
    {0},
};

static const struct hint hints_for_growing_range[] = {
    {"left", "right", "stretch"},
    {"range", NULL, "end the range"},
    {"cancel", NULL, "clear"},
    {"fit", NULL, "fit"},
    {"pan-left", "pan-right", "pan"},
    {"zoom-in", "zoom-out", "zoom"},
    {0},
};

static const struct hint hints_for_range[] = {
    {"fit", NULL, "fit the range"},  {"cancel", NULL, "clear"},
    {"copy", NULL, "copy"},          {"next-view", NULL, "view"},
    {"export", NULL, "export"},      {"focus", NULL, "pane"},
    {"zoom-in", "zoom-out", "zoom"}, {"pan-left", "pan-right", "pan"},
    {"back", NULL, "back"},          {0},
};

static const struct hint hints_for_report[] = {
    {"focus", NULL, "rows"},
    {"open", NULL, "go there"},
    {"next-table", NULL, "table"},
    {"sort-by-column", NULL, "sort timeline"},
    {"left", "right", "columns"},
    {"copy", NULL, "copy"},
    {"sort", NULL, "sort"},
    {"down", "up", "move"},
    {"enlarge-pane", NULL, "enlarge"},
    {"export", NULL, "export"},
    {0},
};

static const struct hint hints_for_pane[] = {
    {"focus", NULL, "rows"},
    {"down", "up", "move"},
    {"open", NULL, "go there"},
    {"hide", NULL, "hide"},
    {"sort", NULL, "sort"},
    {"next-table", NULL, "next table"},
    {"enlarge-pane", NULL, "enlarge"},
    {"left", "right", "columns"},
    {"export", NULL, "export"},
    {"zoom-in", "zoom-out", "zoom"},
    {"pan-left", "pan-right", "pan"},
    {0},
};

static const struct hint hint_for_states[] = {{"instances", NULL, "list"}, {0}};

static const struct hint hints_for_instances[] = {
    {"down", "up", "move"},
    {"open", NULL, "go there"},
    {"left", "right", "columns"},
    {"sort", NULL, "sort"},
    {"enlarge-pane", NULL, "enlarge"},
    {"focus", NULL, "rows"},
    {"export", NULL, "export"},
    {0},
};

static const struct hint hints_for_report_list[] = {
    {"open", NULL, "open"},
    {"focus", NULL, "rows"},
    {"down", "up", "move"},
    {"next-table", NULL, "next table"},
    {"enlarge-pane", NULL, "enlarge"},
    {0},
};

/* A file of tables has no rows to go back to, so it leaves out the first two. */
static const struct hint hints_for_tables[] = {
    {"focus", NULL, "rows"},
    {"open", NULL, "go there"},
    {"next-table", NULL, "table"},
    {"chart", NULL, "chart/numbers"},
    {"switch-column", NULL, "column off/on"},
    {"sort", NULL, "sort"},
    {"export", NULL, "export"},
    {"left", "right", "across"},
    {"down", "up", "down"},
    {"all-columns", NULL, "all on"},
    {0},
};

static const struct hint hints_for_pair[] = {
    {"zoom-in", "zoom-out", "zoom"},
    {"pan-left", "pan-right", "pan"},
    {"focus", NULL, "other run"},
    {"states", NULL, "pane"},
    {"search", NULL, "search"},
    {"range", NULL, "range"},
    {"fit", "fit-run", "fit"},
    {"next-view", NULL, "view"},
    {"open", NULL, "open"},
    {"hide", NULL, "hide"},
    {"back", NULL, "back"},
    {"command", NULL, "command"},
    {0},
};

static const struct hint hints_for_difference[] = {
    {"focus", NULL, "rows"},
    {"down", "up", "scroll"},
    {"zoom-in", "zoom-out", "zoom"},
    {"pan-left", "pan-right", "pan"},
    {0},
};

static const struct hint lasting_hints[] = {{"help", NULL, "help"}, {"quit", NULL, "quit"}, {0}};
enum { LASTING_HINTS_WIDTH = 16 };

static const struct hint *hints_for(const struct app *app)
{
    const struct scene *scene = &app->scene;
    if (app->pair && app->pair->comparison.has_pane_focus)
        return hints_for_difference;
    if (app->pair && !scene->range.is_growing)
        return *scene->search ? hints_for_search : hints_for_pair;
    if (scene->focus == FOCUS_PANE && scene->pane == PANE_TABLES)
        return hints_for_tables + (scene->model->stored ? 2 : 0);
    if (scene->focus == FOCUS_PANE && scene->pane == PANE_FINDINGS)
        return hints_for_findings;
    if (scene->focus == FOCUS_PANE && reports_pane_lists_instances(scene))
        return hints_for_instances;
    if (scene->focus == FOCUS_PANE && scene->pane == PANE_REPORTS)
        return scene->panes[PANE_REPORTS].choice == REPORT_LIST ? hints_for_report_list
                                                                : hints_for_report;
    if (scene->focus == FOCUS_PANE)
        return scene->pane == PANE_DETAIL ? hints_for_detail : hints_for_pane;
    if (scene->range.is_set)
        return scene->range.is_growing ? hints_for_growing_range : hints_for_range;
    return *scene->search ? hints_for_search : hints_for_rows;
}

static struct short_text first_key(const char *action_name)
{
    const struct action *action = action_name ? action_named(action_name) : NULL;
    assert(action || !action_name);
    const char *keys = action ? keymap_keys(action) : "";
    struct short_text key;
    snprintf(key.text, sizeof key.text, "%.*s", (int)strcspn(keys, " "), keys);
    return key;
}

/* An action that has no key has no hint. */
static void draw_hints(struct pen *pen, const struct app *app, const struct hint *hints)
{
    const struct theme *theme = app->scene.model->theme;
    for (const struct hint *hint = hints; hint->action; hint++) {
        if (app->pair && !pair_action(action_named(hint->action)))
            continue;
        struct short_text key = first_key(hint->action), partner = first_key(hint->partner);
        char keys[100];
        int size = snprintf(keys, sizeof keys, " %s%s%s ", key.text, *partner.text ? "/" : "",
                            partner.text);
        if (!*key.text || size + (int)strlen(hint->label) + 1 > pen_space_left(pen))
            continue;
        pen->style = theme->roles[ROLE_BAR_STRONG];
        pen_text(pen, keys);
        pen->style = theme->roles[ROLE_BAR_FAINT];
        pen_printf(pen, "%s ", hint->label);
    }
}

void footer_draw(const struct app *app, struct grid *grid)
{
    const struct theme *theme = app->scene.model->theme;
    struct style style = theme->roles[app->status.size ? app->status_role : ROLE_BAR];
    grid_fill(grid, app->scene.layout.footer, ' ', style);
    struct pen pen = pen_in(grid, app->scene.layout.footer, 0, style);
    if (app->status.size) {
        pen_printf(&pen, " %s", buffer_string(&app->status));
        return;
    }
    if (*app->news.state) {
        pen.style = theme->roles[app->news.is_failure ? ROLE_BAR_ERROR : ROLE_BAR_WARNING];
        pen_printf(&pen, " %s ", app->news.state);
    }
    pen.style = theme->roles[ROLE_BAR_WARNING];
    if (reopen_describe(app, &pen))
        return;
    if (*app->scene.report_filter) {
        pen.style = theme->roles[ROLE_BAR_FAINT];
        pen_text(&pen, " Type on; Up and Down move, Enter opens, Esc shows all");
        return;
    }
    pen.end -= LASTING_HINTS_WIDTH;
    const struct scene *scene = &app->scene;
    const struct hint *hints = hints_for(app);
    if (hints == hints_for_rows && scene->model->options.fit.lines)
        draw_hints(&pen, app, hint_for_fitted_rows);
    else if (hints == hints_for_rows && scene_band_list(scene)->row_count > scene->layout.page)
        draw_hints(&pen, app, hint_for_many_rows);
    else if (hints == hints_for_pane && scene->pane == PANE_STATES)
        draw_hints(&pen, app, hint_for_states);
    if (scene->view == VIEW_NODE &&
        (hints == hints_for_range || (hints == hints_for_rows && !scene->layout.can_dock)))
        draw_hints(&pen, app, hint_for_nodes);
    if (hints == hints_for_rows && scene->view == VIEW_NODE_CPU &&
        trace_may_have_run_queue(scene->model->trace))
        draw_hints(&pen, app, hints_for_cpus);
    draw_hints(&pen, app, hints);
    pen.end += LASTING_HINTS_WIDTH;
    draw_hints(&pen, app, lasting_hints);
}
