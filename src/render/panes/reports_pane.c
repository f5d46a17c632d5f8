/* The Reports pane: the list of reports, or one table of one of them. */
#include "instance_list.h"
#include "layup/analysis/instances.h"
#include "layup/analysis/report.h"
#include "layup/render/pane.h"
#include "panes.h"
#include "render/widgets/report_view.h"
#include "report_list.h"

#include <stdio.h>

struct shown_report {
    size_t choice, count; /* the list has no sheets */
    size_t list_length;
    table_list unfolded; /* for each table, NULL unless it is shown as a folded matrix */
    struct report_view report_views[];
};

static size_t count_choices(const struct scene *scene)
{
    (void)scene;
    size_t count = 0;
    while (report_at(count))
        count++;
    return count + 1;
}

static const char *name_choice(const struct scene *scene, size_t choice)
{
    (void)scene;
    return choice == REPORT_LIST ? "list" : report_at(choice - 1)->name;
}

static bool is_open(const struct scene *scene, const char *name)
{
    return strcmp(name_choice(scene, scene->panes[scene->pane].choice), name) == 0;
}

bool reports_pane_lists_instances(const struct scene *scene)
{
    return scene->pane == PANE_REPORTS && is_open(scene, "instances");
}

static bool is_about_run(const struct scene *scene)
{
    return reports_pane_lists_instances(scene) && instance_list_follows_search(scene);
}

static enum report_view_form form_of(const struct table *table)
{
    static const char *const stacked[] = {"device", "device/idle", "device/streams", "waits/states",
                                          "waits/ranks"};
    struct text title = text_of(table->title);
    if (text_is(title, "steps") || text_is(title, "concurrency"))
        return FORM_COLUMNS;
    for (size_t i = 0; i < COUNT_OF(stacked); i++)
        if (text_is(title, stacked[i]))
            return FORM_STACKS;
    bool is_square = table->column_count && table->columns[0].thread != NO_ID;
    if (text_starts(title, "messages") && is_square)
        return FORM_MATRIX;
    bool is_to_read = text_starts(title, "rules") || text_starts(title, "clocks") ||
                      text_is(title, "instances") || text_starts(title, "runqueue") ||
                      (text_starts(title, "counters") && !text_is(title, "counters/means"));
    return is_to_read || table->row_count < 2 ? FORM_NUMBERS : FORM_BARS;
}

/* One for each cell, where the report is cut into bins. */
static size_t bins_for(const struct scene *scene)
{
    bool has_bins = is_open(scene, "concurrency");
    return has_bins ? (size_t)pane_content(scene).width : 0;
}

static const char *what_if_for(const struct scene *scene)
{
    bool is_chosen = is_open(scene, "what-if");
    return is_chosen && *scene->what_if ? scene->what_if : NULL;
}

static uint64_t reports_key(const struct scene *scene)
{
    if (!pane_is_shown(scene, PANE_REPORTS))
        return 0;
    size_t choice = scene->panes[scene->pane].choice;
    if (choice == REPORT_LIST)
        return text_hash(text_of(scene->report_filter), 0) | 1;
    if (reports_pane_lists_instances(scene))
        return instance_list_key(scene);
    uint64_t key = hash_number(bins_for(scene), pane_table_key(scene));
    if (is_open(scene, "messages"))
        key = hash_number((uint64_t)pane_content(scene).width,
                          hash_number((uint64_t)pane_content(scene).height, key));
    return text_hash(text_of(what_if_for(scene)), key);
}

static void release_report(void *value)
{
    struct shown_report *shown = value;
    for (size_t i = 0; i < shown->count; i++)
        table_view_free(&shown->report_views[i].view);
    table_list_free(&shown->unfolded);
    free(shown);
}

static void *compute_report(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    size_t choice = scene->panes[scene->pane].choice;
    struct analysis_request request = pane_request(scene, cancel);
    request.bins = bins_for(scene);
    request.what_if = what_if_for(scene);
    table_list tables = {0};
    struct shown_report *shown = NULL;
    if (reports_pane_lists_instances(scene)
            ? instance_list_compute(scene, request, &tables, err)
            : choice == REPORT_LIST ||
                  report_compute(report_at(choice - 1), &request, &tables, err))
        shown = xcalloc(1, sizeof *shown + tables.count * sizeof *shown->report_views);
    bool ok = shown != NULL;
    for (size_t i = 0; ok && i < tables.count; i++) {
        struct table *table = tables.items[i];
        enum report_view_form form = form_of(table);
        if (form == FORM_MATRIX && scene->panes[scene->pane].is_chart)
            table = fold_to_fit(table, scene, rect_below(pane_content(scene), 1), err);
        else
            tables.items[i] = NULL;
        ok = table != NULL;
        if (ok)
            report_view_make(&shown->report_views[shown->count++], table, form, scene);
        shown->report_views[i].puts_rows_first = reports_pane_lists_instances(scene);
    }
    if (!ok) {
        table_list_free(&tables);
        if (shown)
            release_report(shown);
        return NULL;
    }
    shown->unfolded = tables;
    shown->choice = choice;
    shown->list_length = report_list_length(scene);
    return shown;
}

/* NULL for the list, and while the result is another report's. */
static const struct report_view *report_view_of(const struct shown_report *shown,
                                                const struct pane_state *state)
{
    if (shown->count == 0 || shown->choice != state->choice)
        return NULL;
    return &shown->report_views[MIN(state->part, shown->count - 1)];
}

static void draw_report(const struct scene *scene, const void *value, struct grid *grid,
                        struct rect area)
{
    const struct shown_report *shown = value;
    const struct pane_state *state = &scene->panes[scene->pane];
    const struct report_view *report_view = report_view_of(shown, state);
    char title[200];
    if (report_view && shown->count > 1)
        snprintf(title, sizeof title, "%s (%td of %zu; t turns)", report_view->view.table->title,
                 report_view - shown->report_views + 1, shown->count);
    else if (reports_pane_lists_instances(scene))
        instance_list_title(scene, title, sizeof title);
    else if (state->choice == REPORT_LIST)
        snprintf(title, sizeof title, "Reports%s%s",
                 *scene->report_filter    ? ": "
                 : pane_has_cursor(scene) ? " (type to narrow)"
                                          : "",
                 scene->report_filter);
    else
        snprintf(title, sizeof title, "%s", name_choice(scene, state->choice));
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_TEXT));
    draw_rule(&pen, scene, title);
    if (report_view)
        report_view_draw(report_view, scene, grid, rect_below(area, 1));
    else if (state->choice == REPORT_LIST)
        report_list_draw(scene, grid, rect_below(area, 1));
}

static void limit_report(const void *value, struct rect area, struct pane_state *state)
{
    const struct shown_report *shown = value;
    const struct report_view *report_view = report_view_of(shown, state);
    if (report_view)
        report_view_limit(report_view, rect_below(area, 1), state);
    else if (state->choice == REPORT_LIST)
        follow_cursor(&state->row, &state->top, shown->list_length, area.height - 1);
}

static size_t count_parts(const void *value)
{
    return ((const struct shown_report *)value)->count;
}

static bool is_turned(const void *value, const struct pane_state *state)
{
    const struct report_view *report_view = report_view_of(value, state);
    return report_view && report_view->form == FORM_COLUMNS;
}

static uint64_t column_at_cursor(const void *value, const struct pane_state *state)
{
    const struct report_view *report_view = report_view_of(value, state);
    return report_view ? report_view_column(report_view, state) : 0;
}

static bool row_evidence(const struct scene *scene, const void *value,
                         const struct pane_state *state, struct evidence *evidence)
{
    const struct report_view *report_view = report_view_of(value, state);
    if (!report_view || !report_view_evidence(report_view, state, evidence))
        return false;
    if (is_open(scene, "counters") && evidence->state == NO_ID)
        evidence->counter = report_view->view.table->rows[state->row].text;
    if (reports_pane_lists_instances(scene))
        evidence->hit = instance_in_row(scene->model->store, report_view->view.table, state->row);
    return true;
}

static bool click_report(const void *value, struct rect area, struct pane_state *state, int x,
                         int y)
{
    const struct report_view *report_view = report_view_of(value, state);
    if (state->choice == REPORT_LIST && y > area.y)
        state->row = state->top + (size_t)(y - area.y - 1);
    return report_view && report_view_click(report_view, rect_below(area, 1), state, x, y);
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    const struct shown_report *shown = value;
    out->command.command = "stats";
    out->command.report = name_choice(scene, shown->choice);
    out->command.bins = bins_for(scene);
    if (is_open(scene, "counters"))
        out->command.counter = scene->model->options.counter_pattern;
    if (what_if_for(scene))
        out->command.what_if = arena_copy(&out->arena, text_of(scene->what_if));
    if (reports_pane_lists_instances(scene))
        instance_list_command(scene, out);
    bool ok = true;
    for (size_t i = 0; ok && i < shown->count; i++)
        ok = pane_tables_add_copy(out,
                                  shown->unfolded.items[i] ? shown->unfolded.items[i]
                                                           : shown->report_views[i].view.table,
                                  err);
    return ok;
}

const struct pane reports_pane = {
    .name = "Reports",
    .job = {reports_key, compute_report, release_report},
    .names_places = true,
    .count_choices = count_choices,
    .name_choice = name_choice,
    .offers = report_list_offers,
    .is_about_run = is_about_run,
    .count_parts = count_parts,
    .draw = draw_report,
    .limit = limit_report,
    .is_turned = is_turned,
    .column_at_cursor = column_at_cursor,
    .evidence = row_evidence,
    .click = click_report,
    .tabulate = tabulate,
};
