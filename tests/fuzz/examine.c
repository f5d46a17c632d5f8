/* What the targets do with a store once they have one. */
#include "fuzzing.h"

#include "layup/analysis/clocks.h"
#include "layup/analysis/diff.h"
#include "layup/analysis/export.h"
#include "layup/analysis/findings.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/search.h"
#include "layup/analysis/table_writer.h"
#include "layup/render/frame.h"
#include "layup/render/pane.h"
#include "layup/store/sql.h"
#include "support/testing.h"

#include <stdio.h>

struct exam {
    struct analysis_request request;
    const struct document *document;
    const struct trace *trace;
    uint64_t seed;
    bool is_forged;
    struct error err;
};

/* A question may be refused, but a store that layup wrote is never damaged. */
static bool answered(struct exam *exam, bool ok)
{
    insist_ok(ok || (exam->err.message[0] && (exam->is_forged || exam->err.kind != ERROR_DAMAGED)),
              &exam->err);
    exam->err = (struct error){0};
    return ok;
}

static size_t at_cursor(struct exam *exam, size_t limit)
{
    return random_below(&exam->seed, limit);
}

static void insist_on_plain_text(struct buffer *out)
{
    insist(text_is_utf8(buffer_text(out)));
    for (struct text rest = buffer_text(out); rest.size;) {
        uint32_t character = text_next_character(&rest);
        insist(!is_control_character(character) || character == '\n' || character == '\t' ||
               character == '\f');
    }
    buffer_free(out);
}

/* ---- The summaries against the intervals ---- */

struct totals {
    int64_t exclusive, inclusive, count;
};

static bool add_tallies(void *context, size_t bin, const struct bin_sums *tallies, size_t count)
{
    struct totals *totals = context;
    for (size_t i = 0; i < count; i++) {
        totals->exclusive = sum_add(totals->exclusive, tallies[i].exclusive);
        totals->inclusive = sum_add(totals->inclusive, tallies[i].inclusive);
        totals->count = sum_add(totals->count, tallies[i].count);
    }
    return true;
}

static bool add_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct totals *totals = context;
    for (size_t i = 0; i < count; i++) {
        totals->exclusive = sum_add(totals->exclusive, intervals[i].exclusive);
        totals->inclusive = sum_add(totals->inclusive, intervals[i].end - intervals[i].begin);
    }
    totals->count += (int64_t)count;
    return true;
}

static void compare_sums(struct exam *exam)
{
    struct store_reader *reader = store_take_reader(exam->request.store, NULL);
    insist_ok(reader, &exam->err);
    for (uint32_t i = 0; i < exam->trace->thread_count; i++) {
        struct totals summed = {0}, scanned = {0};
        struct scan scan = {i, {0, exam->trace->span}, NULL, .exclusive = EXCLUSIVE_WHOLE};
        size_t bins = 1 + at_cursor(exam, (size_t)CLAMP(exam->trace->span, 1, 5));
        answered(exam,
                 store_bin_sums(reader, i, scan.window, bins, add_tallies, &summed, &exam->err));
        answered(exam, store_scan(reader, &scan, add_intervals, &scanned, &exam->err));
        if (exam->is_forged)
            continue;
        insist(memcmp(&summed, &scanned, sizeof summed) == 0);
        insist((uint64_t)scanned.count == exam->trace->threads[i].interval_count);
        insist(scanned.exclusive <= range_length(exam->trace->threads[i].life));
    }
    store_give_back(reader);
}

/* ---- Tables ---- */

/* A sum that wrapped round shows as a negative one. */
static void insist_on_no_negative(const struct table *table)
{
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        insist(table->values[i].type != VALUE_TIME || table->values[i].integer >= 0);
}

static void write_tables(struct exam *exam, table_list *tables)
{
    struct buffer out = {0};
    tables_write(tables->items, tables->count, exam->request.selection.window,
                 (enum table_format)at_cursor(exam, TABLE_FORMAT_COUNT), &out);
    insist_on_plain_text(&out);
    table_list_free(tables);
}

static const char *pick_word(struct exam *exam, const char *(*word_at)(size_t index))
{
    size_t count = 1;
    while (word_at(count))
        count++;
    return word_at(at_cursor(exam, count));
}

static void ask_pivots(struct exam *exam)
{
    table_list tables = {0};
    for (int i = 0; i < 4; i++) {
        const char *rows = pick_word(exam, pivot_dimension_at);
        const char *columns = pick_word(exam, pivot_dimension_at);
        char spec[100];
        snprintf(spec, sizeof spec, "%s/%s/%s", rows, columns, pick_word(exam, pivot_measure_at));
        struct table *table;
        const char *specs[] = {spec};
        if (!answered(exam, pivot_compute(&exam->request, specs, 1, &table, &exam->err)))
            continue;
        if (!exam->is_forged && !trace_has_only_tables(exam->trace))
            insist_on_no_negative(table);
        insist(table_list_add(&tables, table));
    }
    write_tables(exam, &tables);
}

static void ask_reports(struct exam *exam)
{
    table_list tables = {0};
    for (size_t i = 0; report_at(i); i++)
        answered(exam, report_compute(report_at(i), &exam->request, &tables, &exam->err));
    write_tables(exam, &tables);
}

static void ask_findings(struct exam *exam)
{
    struct findings findings = {0};
    if (answered(exam, findings_compute(&exam->request, &findings, &exam->err)))
        for (size_t i = 0; i < findings.items.count; i++)
            insist(exam->is_forged || findings.items.items[i].cost >= 0);
    findings_free(&findings);
}

static void ask_diff(struct exam *exam)
{
    struct analysis_request whole = exam->request;
    whole.selection.window = (struct range){0, exam->trace->span};
    table_list tables = {0};
    struct verdict verdict;
    answered(exam, diff_compute((struct diff_runs){&exam->request, 1},
                                (struct diff_runs){&whole, 1}, &tables, &verdict, &exam->err));
    write_tables(exam, &tables);
}

static void ask_sql(struct exam *exam)
{
    const struct selection *selection = &exam->request.selection;
    struct sql_scope scope = {selection->window, selection->view};
    table_list tables = {0};
    for (size_t i = 0; sql_table_name(i); i++) {
        char query[100];
        snprintf(query, sizeof query, "SELECT * FROM %s", sql_table_name(i));
        struct sql_request request = {exam->request.store, query,
                                      at_cursor(exam, 2) ? &scope : NULL};
        answered(exam, table_list_add(&tables, sql_table(&request, 50, &exam->err)));
    }
    write_tables(exam, &tables);
}

/* ---- The rest ---- */

static void ask_export(struct exam *exam)
{
    enum export_format format = (enum export_format)at_cursor(exam, EXPORT_FORMAT_COUNT);
    answered(exam, export_save(&exam->request, format == EXPORT_SVG ? EXPORT_JSON : format,
                               "/dev/null", &exam->err));
}

static void ask_search(struct exam *exam)
{
    struct search *search = search_new(&exam->request, "a|1", SEARCH_ALL, &exam->err);
    uint64_t count;
    struct hit hit;
    bool has_wrapped;
    struct search_place place = {exam->request.selection.window.from, -1};
    answered(exam, search && search_count(search, &count, &exam->err) &&
                       search_step(search, place, at_cursor(exam, 2) ? FORWARD : BACKWARD, &hit,
                                   &has_wrapped, &exam->err));
    search_free(search);
}

static void draw_scene(struct exam *exam, const struct view_model *view_model)
{
    const struct selection *selection = &exam->request.selection;
    int width = 1 + (int)at_cursor(exam, 140), height = 1 + (int)at_cursor(exam, 30);
    struct scene scene = scene_new(view_model, selection->window, selection->view, width, height);
    scene.is_interactive = true;
    scene.shows_busy = at_cursor(exam, 4) == 0;
    scene.shows_path = at_cursor(exam, 4) == 0;
    struct results results = {0};
    struct grid grid = {0};
    for (int i = 0; i < 2; i++) {
        size_t pane = at_cursor(exam, PANE_COUNT);
        scene.pane = pane_at(pane) ? pane : 0;
        scene_settle(&scene);
        if (answered(exam, frame_render(&scene, &results, &grid, &exam->err))) {
            struct buffer out = {0};
            grid_write(&grid, true, &out);
            insist_on_plain_text(&out);
        }
        scene_zoom(&scene, at_cursor(exam, 2));
        scene_step_cursor(&scene, (int)at_cursor(exam, 200) - 100);
        scene_step_bands(&scene, (int64_t)at_cursor(exam, 4));
    }
    grid_free(&grid);
    results_free(&results);
}

static void ask_picture(struct exam *exam)
{
    static struct theme *theme;
    static struct buffer problems;
    if (!theme) {
        term_caps_set_locale();
        theme = theme_parse("", TEXT(""), COLOURS_256, &problems);
    }
    struct view_model_request request = {exam->document, theme, true, "title", .jobs = 1};
    const struct view_model *view_model = view_model_new(&request);
    draw_scene(exam, view_model);
    view_model_unref(view_model);
}

static struct range pick_window(struct exam *exam)
{
    int64_t span = exam->trace->span, from = (int64_t)at_cursor(exam, (size_t)span + 1);
    switch (at_cursor(exam, 6)) {
    case 0:
        return (struct range){-TIME_LIMIT, TIME_LIMIT};
    case 1:
        return (struct range){from - 1, span};
    case 2:
        return (struct range){from / 2 - 1, from};
    default:
        return (struct range){0, span};
    }
}

void examine_store(struct store *store, uint64_t seed, bool is_forged)
{
    static void (*const questions[])(struct exam * exam) = {
        ask_pivots, ask_reports, ask_findings, ask_diff,
        ask_sql,    ask_export,  ask_search,   ask_picture,
    };
    struct exam exam = {{store, .jobs = 1, .digits = -1}, .seed = seed, .is_forged = is_forged};
    if (at_cursor(&exam, 4) == 0)
        answered(&exam, clocks_align(store, 1, NULL, &exam.err));
    exam.document = document_new(store);
    exam.trace = store_trace(store);
    exam.request.context = exam.document->analysis;
    exam.request.selection.window = pick_window(&exam);
    exam.request.selection.view = (enum view)at_cursor(&exam, VIEW_COUNT);
    compare_sums(&exam);
    /* What is forged is a large trace, of which all the questions would take too long. */
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (!is_forged || at_cursor(&exam, 5) == 0)
            questions[i](&exam);
    document_unref(exam.document);
}
