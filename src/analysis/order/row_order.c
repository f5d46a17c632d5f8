#include "layup/analysis/row_order.h"

#include "layup/analysis/pivot.h"
#include "layup/analysis/report.h"
#include "layup/analysis/row_times.h"

#include <math.h>

/* Figures are for each row of a view, and NAN where a row has none. */
static double *no_figures(size_t count)
{
    double *figures = xcalloc(count, sizeof *figures);
    for (size_t i = 0; i < count; i++)
        figures[i] = NAN;
    return figures;
}

static double *times_in_state(struct analysis_request request, uint32_t state, struct error *err)
{
    const struct trace *trace = store_trace(request.store);
    uint8_t *columns = xcalloc(trace->state_count, sizeof *columns);
    memset(columns, 1, trace->state_count);
    columns[state] = 0;
    request.selection.rows = request.selection.hidden_states = NULL;
    int64_t *times = row_times(&request, columns, 1, err);
    size_t count = trace->rows[request.selection.view].count;
    double *figures = times ? no_figures(count) : NULL;
    for (size_t i = 0; figures && i < count; i++)
        figures[i] = (double)times[i];
    free(columns);
    free(times);
    return figures;
}

/* ---- The table and column of a key ---- */

static bool fail_unknown(const struct trace *trace, const char *key, struct error *err)
{
    struct buffer advice = {0};
    suggest_states(trace, text_of(key), &advice);
    error_set(err, ERROR_USAGE, "no state is named '%.200s'%s", key,
              advice.size ? advice.data : "; name one, or a column such as waits:caused");
    buffer_free(&advice);
    return false;
}

/* A spec may have colons of its own, so the longest that the key begins with is meant. */
static size_t spec_size(const char *key)
{
    char spec[256];
    for (size_t size = MIN(strlen(key), sizeof spec - 1); size > 0; size--) {
        struct error unfit;
        memcpy(spec, key, size);
        spec[size] = '\0';
        if ((key[size] == ':' || !key[size]) && pivot_check(spec, &unfit))
            return size;
    }
    return 0;
}

static struct table *report_part(const struct report *report, struct text title,
                                 const struct analysis_request *request, struct error *err)
{
    table_list tables = {0};
    struct table *found = NULL;
    bool ok = report_compute(report, request, &tables, err);
    for (size_t i = 0; ok && !found && i < tables.count; i++) {
        const struct table *table = tables.items[i];
        if (text_is(title, table->title) || (tables.count == 1 && !table->row_count)) {
            found = tables.items[i];
            tables.items[i] = NULL;
        }
    }
    if (ok && !found)
        fail_as(err, ERROR_USAGE, "the report %s has no table '%.*s' here", report->name,
                TEXT_ARGS(title));
    table_list_free(&tables);
    return found;
}

/* Also gives the rest of the key, and whether it is a pivot table. */
static struct table *table_of(const struct analysis_request *request, const char *key,
                              struct text *column, bool *is_pivot, struct error *err)
{
    char *name = require_memory(strndup(key, strcspn(key, "/:")));
    const struct report *report = report_named(name);
    free(name);
    size_t size = report ? strcspn(key, ":") : spec_size(key);
    *column = text_after(text_of(key), size + 1);
    *is_pivot = !report;
    if (report)
        return report_part(report, (struct text){key, size}, request, err);

    struct table *table = NULL;
    char *spec = require_memory(strndup(key, size));
    bool ok = size ? pivot_compute(request, &(const char *){spec}, 1, &table, err)
                   : fail_unknown(store_trace(request->store), key, err);
    free(spec);
    return ok ? table : NULL;
}

static bool find_column(const struct table *table, struct text name, size_t *column,
                        struct error *err)
{
    enum { LISTED = 8 };
    if (!table->row_count || !table->column_count)
        return fail_as(err, ERROR_USAGE, "%s is empty here%s%s", table->title,
                       table->notes.count ? "; " : "",
                       table->notes.count ? table->notes.items[0] : "");
    for (*column = 0; *column < table->column_count; ++*column)
        if (!name.size || text_is(name, table->columns[*column].text))
            return true;
    struct buffer names = {0};
    for (size_t i = 0; i < MIN(table->column_count, LISTED); i++)
        buffer_printf(&names, "%s%.60s", i ? ", " : "", table->columns[i].text);
    fail_as(err, ERROR_USAGE, "%s has no column '%.*s', but %s%s", table->title, TEXT_ARGS(name),
            buffer_string(&names), table->column_count > LISTED ? " and more" : "");
    buffer_free(&names);
    return false;
}

/* ---- From a table's rows to a view's ---- */

/* A label is a row's, perhaps with a name after it, and leads to one of that row's threads. */
static uint32_t row_of_label(const struct trace *trace, enum view view, const struct label *label)
{
    if (label->thread >= trace->thread_count)
        return NO_ID;
    const struct thread *thread = &trace->threads[label->thread];
    bool is_cpu = view == VIEW_NODE_CPU;
    for (size_t i = 0; i < (is_cpu ? thread->cpu_count : 1); i++) {
        uint32_t row = trace_row_of(trace, view, label->thread, is_cpu ? thread->cpus[i] : NO_CPU);
        const char *own = trace->rows[view].items[row].label;
        size_t size = strlen(own);
        bool may_have_name = view == VIEW_RANK_THREAD || view == VIEW_NODE_THREAD;
        if (strncmp(label->text, own, size) == 0 &&
            (!label->text[size] || (may_have_name && label->text[size] == ' ')))
            return row;
    }
    return NO_ID;
}

/* Totals lead to no thread. */
static bool has_rows_of(const struct trace *trace, enum view view, const struct table *table)
{
    size_t matched = 0;
    for (const struct label *label = table->rows; label < table->rows + table->row_count; label++) {
        if (label->thread == NO_ID)
            continue;
        if (row_of_label(trace, view, label) == NO_ID)
            return false;
        matched++;
    }
    return matched > 0;
}

static bool find_view(const struct trace *trace, const struct table *table, bool is_pivot,
                      enum view *view, struct error *err)
{
    for (*view = 0; *view < VIEW_COUNT; ++*view)
        if (is_pivot ? text_is(table_key(table, SIDE_ROWS), view_name(*view))
                     : has_rows_of(trace, *view, table))
            return true;
    return fail_as(err, ERROR_USAGE, "the rows of %s are not ranks, threads or nodes",
                   table->title);
}

static double figure_of(const struct value *value)
{
    if (value->type == VALUE_TIME || value->type == VALUE_COUNT)
        return (double)value->integer;
    return value->type == VALUE_SHARE || value->type == VALUE_REAL ? value->real : NAN;
}

static double *spread(const struct trace *trace, const struct table *table, size_t column,
                      enum view from, enum view to)
{
    double *figures = no_figures(trace->rows[to].count),
           *of_thread = no_figures(trace->thread_count);
    for (size_t i = 0; i < table->row_count; i++) {
        uint32_t id = row_of_label(trace, from, &table->rows[i]);
        double figure = figure_of(table_at(table, i, column));
        if (id != NO_ID && from == to)
            figures[id] = fmax(figures[id], figure);
        for (size_t k = 0; id != NO_ID && k < trace->rows[from].items[id].thread_count; k++) {
            uint32_t thread = trace->rows[from].items[id].threads[k];
            of_thread[thread] = fmax(of_thread[thread], figure);
        }
    }
    for (size_t i = 0; from != to && i < trace->rows[to].count; i++)
        for (size_t k = 0; k < trace->rows[to].items[i].thread_count; k++)
            figures[i] = fmax(figures[i], of_thread[trace->rows[to].items[i].threads[k]]);
    free(of_thread);
    return figures;
}

static double *figures_in_column(const struct analysis_request *request, const char *key,
                                 struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct text name;
    bool is_pivot;
    size_t column = 0;
    enum view view;
    struct table *table = table_of(request, key, &name, &is_pivot, err);
    bool ok = table && find_column(table, name, &column, err) &&
              find_view(trace, table, is_pivot, &view, err);
    bool has_number = false;
    for (size_t i = 0; ok && i < table->row_count; i++)
        has_number |= !isnan(figure_of(table_at(table, i, column)));
    ok = ok && (has_number || fail_as(err, ERROR_USAGE, "the column '%.200s' of %s has no numbers",
                                      table->columns[column].text, table->title));
    double *figures = ok ? spread(trace, table, column, view, request->selection.view) : NULL;
    table_free(table);
    return figures;
}

/* ---- The order ---- */

static int largest_first(const void *left, const void *right, void *context)
{
    const double *figures = context;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    int order = COMPARE(!!isnan(figures[i]), !!isnan(figures[j]));
    order = order ? order : COMPARE(figures[j], figures[i]);
    return order ? order : COMPARE(i, j);
}

bool row_order_find(const struct analysis_request *request, struct row_order *order,
                    struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct analysis_request own = *request;
    own.selection.window = order->window;
    uint32_t state = trace_find_state(trace, order->key);
    double *figures =
        state == NO_ID ? figures_in_column(&own, order->key, err) : times_in_state(own, state, err);
    if (!figures)
        return false;
    order->view = own.selection.view;
    order->measured = 0;
    size_t count = trace->rows[order->view].count;
    uint32_t *rows = xcalloc(count, sizeof *rows);
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = i;
        order->measured += isnan(figures[i]) ? 0 : 1;
    }
    qsort_r(rows, count, sizeof *rows, largest_first, figures);
    order->rows = rows;
    free(figures);
    return true;
}
