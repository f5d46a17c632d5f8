/* The SQL pane: a query and its result, or else what can be asked. */
#include "layup/analysis/condition.h"
#include "layup/render/pane.h"
#include "layup/store/sql.h"
#include "panes.h"
#include "titled_report.h"

enum { ROW_LIMIT = 10000, QUERY_LINES = 2 };

static uint64_t sql_key(const struct scene *scene)
{
    if (!pane_is_shown(scene, PANE_SQL))
        return 0;
    if (!*scene->query || scene->is_query_cancelled)
        return 1 + 2 * (uint64_t)scene->is_query_cancelled;
    return text_hash(text_of(scene->query), pane_table_key(scene));
}

static struct table *notice(const char *message, struct error *err)
{
    struct table *table = table_new("sql", 0, 0, err);
    if (table)
        table_add_note(table, "%s", message);
    return table;
}

static struct table *guide(struct error *err)
{
    struct table *table = notice("These tables hold the window. A row of the result that has an "
                                 "id, or a time and a thread, leads there by Enter.",
                                 err);
    if (!table)
        return NULL;
    struct buffer line = {0};
    for (size_t i = 0; sql_table_name(i); i++) {
        buffer_clear(&line);
        for (size_t column = 0; sql_column_name(i, column); column++)
            buffer_printf(&line, "%s%s", column ? ", " : "", sql_column_name(i, column));
        table_add_note(table, "%s", "");
        table_add_note(table, "%s(%s)", sql_table_name(i), buffer_string(&line));
    }
    buffer_free(&line);
    return table;
}

static struct table *run_query(const struct scene *scene, const atomic_bool *cancel,
                               struct error *err)
{
    if (scene->is_query_cancelled)
        return notice("The query was cancelled.", err);
    if (!*scene->query)
        return guide(err);
    struct selection chosen = pane_request(scene, cancel).selection;
    if (!refuse_condition(&chosen, "a query", err))
        return NULL;
    struct sql_scope scope = {chosen.window, chosen.view, chosen.rows, chosen.hidden_states};
    struct sql_request request = {scene->model->store, scene->query, &scope, cancel};
    struct table *table = sql_table(&request, ROW_LIMIT, err);
    if (table && table->row_count == 0)
        table_add_note(table, "The query gives no rows for this window.");
    return table || err->kind != ERROR_USAGE ? table : notice(err->message, err);
}

static void *compute_sql(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return titled_new(run_query(scene, cancel, err), QUERY_LINES + 1, scene);
}

static void draw_sql(const struct scene *scene, const void *value, struct grid *grid,
                     struct rect area)
{
    const struct titled_report *titled = value;
    struct rect top = {area.x, area.y, area.width, MIN(area.height, QUERY_LINES)};
    draw_paragraph(grid, top, 0, *scene->query ? scene->query : "No query yet.",
                   role_style(scene, ROLE_HEADING));
    size_t rows = titled->report_view.view.table->row_count;
    struct buffer title = {0};
    if (rows)
        buffer_printf(&title, "%s row%s; ", format_count(rows).text, rows == 1 ? "" : "s");
    buffer_add_string(&title, "8 edits the query");
    struct pen pen = pen_in(grid, area, QUERY_LINES, role_style(scene, ROLE_FAINT));
    draw_rule(&pen, scene, buffer_string(&title));
    buffer_free(&title);
    report_view_draw(&titled->report_view, scene, grid, rect_below(area, titled->heading_lines));
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    if (!*scene->query || scene->is_query_cancelled)
        return true;
    out->command.command = "sql";
    out->command.step = NULL;
    out->command.query = arena_copy(&out->arena, text_of(scene->query));
    if (!pane_tables_add_copy(out, ((const struct titled_report *)value)->report_view.view.table,
                              err))
        return false;
    /* Times are written in seconds, but these columns are named for nanoseconds. */
    struct table *table = out->tables.items[0];
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        if (table->values[i].type == VALUE_TIME)
            table->values[i].type = VALUE_COUNT;
    return true;
}

const struct pane sql_pane = {
    .name = "SQL",
    .job = {sql_key, compute_sql, titled_release},
    .names_places = true,
    .draw = draw_sql,
    .limit = titled_limit,
    .column_at_cursor = titled_column,
    .evidence = titled_evidence,
    .click = titled_click,
    .tabulate = tabulate,
};
