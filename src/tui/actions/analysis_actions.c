/* Actions that choose an analysis: its pane, its table, or its marks on the timeline. */
#include "actions.h"
#include "headline.h"
#include "keymap.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/report.h"
#include "layup/store/sql.h"
#include "pane_actions.h"

#include <ctype.h>
#include <stdio.h>

enum spec_part { SPEC_ROWS, SPEC_COLUMNS, SPEC_MEASURE, SPEC_PART_COUNT };

static bool open_and_focus(struct app *app, enum pane_id pane)
{
    if (!pane_open(app, pane))
        return false;
    app->scene.focus = FOCUS_PANE;
    return true;
}

static void act_findings(struct app *app, int unused)
{
    (void)unused;
    open_and_focus(app, PANE_FINDINGS);
}

/* It follows the timeline's cursor, which therefore keeps the focus. */
static void act_histogram(struct app *app, int unused)
{
    (void)unused;
    pane_open(app, PANE_HISTOGRAM);
}

static void act_calls(struct app *app, int unused)
{
    (void)unused;
    open_and_focus(app, PANE_CALLS);
}

/* ---- Reports ---- */

/* Where a report is in sight, it returns to the list. */
static void act_reports(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    size_t choice = scene->panes[scene->pane].choice;
    if (pane_is_shown(scene, PANE_REPORTS) && choice != REPORT_LIST) {
        pane_choose(scene, REPORT_LIST);
        for (size_t row = 0; report_in_list(scene, row) != REPORT_LIST; row++)
            if (report_in_list(scene, row) == choice)
                scene->panes[scene->pane].row = row;
    }
    open_and_focus(app, PANE_REPORTS);
}

void report_open(struct app *app, size_t choice)
{
    if (!open_and_focus(app, PANE_REPORTS))
        return;
    *app->scene.report_filter = 0;
    app->scene.listed = NO_ID;
    pane_choose(&app->scene, choice);
}

/* A small letter begins, unless it is one of the keys that the list needs. */
static bool begins_typing(const struct key *key)
{
    static const char *const kept[] = {"down", "up", "next-table", "quit"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (keymap_action(key->name) == action_named(kept[i]))
            return false;
    return key->character >= 'a' && key->character <= 'z';
}

bool report_list_take_key(struct app *app, const struct key *key)
{
    struct scene *scene = &app->scene;
    char *typed = scene->report_filter;
    size_t size = strlen(typed);
    if (scene->focus != FOCUS_PANE || !pane_is_shown(scene, PANE_REPORTS) ||
        scene->panes[PANE_REPORTS].choice != REPORT_LIST || (!size && !begins_typing(key)))
        return false;
    if (key_is(key, "Esc"))
        *typed = 0;
    else if (key_is(key, "Backspace") || key_is(key, "Ctrl-h"))
        typed[size - 1] = 0;
    else if (key->character >= ' ' && key->character < 0x7f && key->character != '?')
        snprintf(typed + size, sizeof scene->report_filter - size, "%c", (char)key->character);
    else
        return false;
    pane_choose(scene, REPORT_LIST);
    return true;
}

static void choose_report(struct app *app, const char *name)
{
    size_t index = 0;
    while (report_at(index) && strcmp(report_at(index)->name, name) != 0)
        index++;
    if (!report_at(index))
        app_say(app, ROLE_BAR_ERROR, "No report '%.100s'; Tab after ':report ' lists them", name);
    else
        report_open(app, index + 1);
}

static void act_instances(struct app *app, int unused)
{
    (void)unused;
    app->scene.sorting = (struct sorting){0};
    choose_report(app, "instances");
}

/* Of the state at the pane's cursor, if it is on one. */
static void list_instances_in_pane(struct app *app)
{
    struct evidence evidence;
    bool has_state = !reports_pane_lists_instances(&app->scene) &&
                     pane_evidence(&app->scene, &app->results, &evidence);
    act_instances(app, 0);
    app->scene.listed = has_state ? evidence.state : NO_ID;
}

static void complete_report(struct app *app, struct completions *completions)
{
    struct analysis_request request = scene_request(&app->scene, NULL);
    for (size_t i = 0; report_at(i); i++)
        if (report_applies(report_at(i), &request))
            completions_offer(completions, report_at(i)->name);
}

/* ---- Tables ---- */

static void choose_table(struct app *app, const char *spec)
{
    struct error err;
    if (!require_timeline(app))
        return;
    if (!pivot_check(spec, &err))
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    else if (strlen(spec) >= SPEC_LIMIT)
        app_say(app, ROLE_BAR_ERROR, "A table's name can have at most %d bytes", SPEC_LIMIT - 1);
    else if (pane_open(app, PANE_TABLES))
        tables_pane_choose(&app->scene, spec);
}

static void complete_table(struct app *app, struct completions *completions)
{
    (void)app;
    struct text line = completions->word;
    size_t slashes = 0;
    for (size_t i = 0; i < line.size; i++) {
        slashes += line.data[i] == '/';
        if (line.data[i] == '/' || line.data[i] == ':')
            completions->word = text_after(line, i + 1);
    }
    const char *(*word_at)(size_t) = slashes < SPEC_MEASURE ? pivot_dimension_at : pivot_measure_at;
    for (size_t i = 0; word_at(i); i++)
        completions_offer(completions, word_at(i));
}

/* Changes a part of the table's spec to the next word that makes a table. */
static void act_cycle_spec(struct app *app, int part)
{
    if (!require_timeline(app))
        return;
    struct text rest = text_of(tables_pane_spec(&app->scene)), parts[SPEC_PART_COUNT];
    for (size_t i = 0; i < SPEC_PART_COUNT; i++)
        parts[i] = text_trim(text_split(&rest, '/'));
    if (parts[SPEC_MEASURE].size == 0)
        parts[SPEC_MEASURE] = text_of(pivot_measure_at(0));

    const char *(*word_at)(size_t) = part == SPEC_MEASURE ? pivot_measure_at : pivot_dimension_at;
    size_t count = 0, present = 0;
    for (; word_at(count); count++)
        present = text_is_any_case(parts[part], word_at(count)) ? count : present;
    for (size_t step = 1; step <= count; step++) {
        parts[part] = text_of(word_at((present + step) % count));
        char spec[SPEC_LIMIT];
        snprintf(spec, sizeof spec, "%.*s/%.*s/%.*s", TEXT_ARGS(parts[SPEC_ROWS]),
                 TEXT_ARGS(parts[SPEC_COLUMNS]), TEXT_ARGS(parts[SPEC_MEASURE]));
        struct error unfit;
        if (!text_equal(parts[SPEC_ROWS], parts[SPEC_COLUMNS]) && pivot_check(spec, &unfit)) {
            choose_table(app, spec);
            return;
        }
    }
}

/* ---- SQL ---- */

static void run_query(struct app *app, const char *query)
{
    struct scene *scene = &app->scene;
    if (!open_and_focus(app, PANE_SQL))
        return;
    snprintf(scene->query, sizeof scene->query, "%s", query);
    scene->is_query_cancelled = false;
    scene->sorting = (struct sorting){0};
    pane_choose(scene, 0);
}

static void complete_query(struct app *app, struct completions *completions)
{
    (void)app;
    struct text line = completions->word;
    for (size_t i = 0; i < line.size; i++)
        if (!isalnum((unsigned char)line.data[i]) && line.data[i] != '_')
            completions->word = text_after(line, i + 1);
    for (size_t table = 0; sql_table_name(table); table++) {
        completions_offer(completions, sql_table_name(table));
        for (size_t column = 0; sql_column_name(table, column); column++)
            completions_offer(completions, sql_column_name(table, column));
    }
}

void query_ask(struct app *app)
{
    prompt_open(app, "SQL:", app->scene.query, run_query);
    app->prompt.complete = complete_query;
}

bool query_cancel(struct app *app)
{
    struct scene *scene = &app->scene;
    if (!pane_is_shown(scene, PANE_SQL) || !*scene->query || scene->is_query_cancelled ||
        !pane_is_working(scene, &app->results))
        return false;
    scene->is_query_cancelled = true;
    return true;
}

/* The first press shows the last result, if there is one. */
static void act_sql(struct app *app, int unused)
{
    (void)unused;
    bool needs_query = pane_is_shown(&app->scene, PANE_SQL) || !*app->scene.query;
    if (open_and_focus(app, PANE_SQL) && needs_query)
        query_ask(app);
}

/* ---- On the timeline ---- */

static void act_toggle_busy(struct app *app, int unused)
{
    (void)unused;
    if (require_timeline(app))
        app->scene.shows_busy = !app->scene.shows_busy;
}

static void act_toggle_messages(struct app *app, int unused)
{
    (void)unused;
    app->scene.hides_messages = !app->scene.hides_messages;
    app_say(app, ROLE_BAR, "Messages and launches are %s",
            app->scene.hides_messages ? "off" : "on");
}

static void act_toggle_path(struct app *app, int unused)
{
    (void)unused;
    if (!require_timeline(app))
        return;
    app->scene.shows_path = !app->scene.shows_path;
    if (app->scene.shows_path)
        app_say(app, ROLE_BAR, "Lighting the critical path%s",
                app->scene.view == VIEW_NODE_CPU ? ", but not on threads that change cpus"
                                                 : "; :report critical-path adds it up");
}

static void ask_what_if(struct app *app, const char *change)
{
    choose_report(app, "what-if");
    snprintf(app->scene.what_if, sizeof app->scene.what_if, "%s", change);
}

const struct action analysis_actions[] = {
    {"findings", "4", "Analysis", "Who made the run slow", .run = act_findings},
    {"evidence", "E", "Analysis", "Show the top finding", .run = act_evidence},
    {"report", "5", "Analysis", "Reports, or their list", .run = act_reports, .usage = "NAME",
     .run_with = choose_report, .complete = complete_report},
    {"instances", "#", "Analysis", "List the longest matches", .run = act_instances,
     .run_in_pane = list_instances_in_pane},
    {"histogram", "6", "Analysis", "Histogram of this state", .run = act_histogram},
    {"calls", "7", "Analysis", "Flame graph of calls", .run = act_calls},
    {"sql", "8", "Analysis", "Ask in SQL", .run = act_sql, .usage = "QUERY", .run_with = run_query,
     .complete = complete_query},
    {"what-if", "", "Analysis", "Predict a change's gain", .usage = "CHANGE",
     .run_with = ask_what_if},
    {"table", "", "Analysis", "Show any table", .usage = "ROWS/COLUMNS[/MEASURE]",
     .run_with = choose_table, .complete = complete_table},
    {"table-rows", "R", "Analysis", "Other rows in the table", .run = act_cycle_spec,
     .argument = SPEC_ROWS},
    {"table-columns", "L", "Analysis", "Other columns", .run = act_cycle_spec,
     .argument = SPEC_COLUMNS},
    {"table-measure", "A", "Analysis", "Another measure", .run = act_cycle_spec,
     .argument = SPEC_MEASURE},
    {"busy", "B", "Analysis", "Chart of busy rows", .run = act_toggle_busy},
    {"messages", "\\", "Analysis", "Messages off or on", .run = act_toggle_messages},
    {"critical-path", "P", "Analysis", "Light the critical path", .run = act_toggle_path},
    {"next-step", "}", "Analysis", "Next step", .run = jump_to_step, .argument = 1},
    {"previous-step", "{", "Analysis", "Previous step", .run = jump_to_step, .argument = -1},
    {"step", "", "Analysis", "Fit a step", .usage = "NUMBER", .run_with = jump_to_numbered_step},
    {0},
};
