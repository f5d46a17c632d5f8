/* layup stats: tables and reports for a window. */
#include "cli/common/console.h"
#include "cli/common/opening.h"
#include "commands.h"

#include "layup/analysis/pivot.h"

static bool add_pivots(const struct options *options, const struct opened *opened,
                       table_list *tables, struct error *err)
{
    const struct analysis_request *request = &opened->request;
    bool is_stored = options->tables.count == 0 && trace_has_only_tables(opened->trace);
    size_t count = is_stored ? opened->trace->table_count : STANDARD_TABLE_COUNT;
    const char *const *specs = standard_tables;
    if (options->tables.count > 0 || options->reports.count > 0) {
        count = options->tables.count;
        specs = options->tables.items;
    }
    if (count == 0)
        return true;
    ARRAY_RESERVE(tables, count);
    bool ok = is_stored ? pivot_copy_stored(request, tables->items, err)
                        : pivot_compute(request, specs, count, tables->items, err);
    tables->count = ok ? count : 0;
    return ok;
}

static bool add_reports(const struct options *options, const struct opened *opened,
                        table_list *tables, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < options->reports.count; i++)
        ok = report_compute(options->reports.items[i], &opened->request, tables, err);
    return ok;
}

static bool check_list_options(const struct options *options, struct error *err)
{
    for (size_t i = 0; i < options->reports.count; i++)
        if (options->reports.items[i] == report_named("instances"))
            return true;
    return !(options->limit || options->sort || options->reverse) ||
           fail_as(err, ERROR_USAGE, "--limit, --sort and --reverse need --report instances");
}

bool stats_command(const struct options *options, struct error *err)
{
    struct opened opened;
    if (!check_list_options(options, err) || !opened_from(options, &opened, err))
        return false;
    table_list tables = {0};
    bool ok =
        add_pivots(options, &opened, &tables, err) && add_reports(options, &opened, &tables, err);
    if (ok) {
        console_warnings(opened.trace);
        enum table_format usual = console_is_terminal(options) ? TABLE_TEXT : TABLE_STATS;
        ok = console_deliver_tables(options, &tables, opened.request.selection.window, usual, err);
    }
    table_list_free(&tables);
    opened_close(&opened);
    return ok;
}
