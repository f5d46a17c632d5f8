/* layup stats: tables for a window. */
#include "commands.h"
#include "console.h"
#include "opening.h"

#include "layup/analysis/pivot.h"

static size_t count_tables(const struct options *options, const struct trace *trace)
{
    if (options->tables.count > 0)
        return options->tables.count;
    return trace_has_only_tables(trace) ? trace->table_count : STANDARD_TABLE_COUNT;
}

static bool make_tables(const struct options *options, const struct opened *opened,
                        struct table **tables, struct error *err)
{
    const struct inquiry *inquiry = &opened->inquiry;
    if (options->tables.count > 0)
        return pivot_compute(inquiry, options->tables.items, options->tables.count, tables, err);
    if (trace_has_only_tables(opened->trace))
        return pivot_copy_stored(inquiry, tables, err);
    return pivot_compute(inquiry, standard_tables, STANDARD_TABLE_COUNT, tables, err);
}

static enum table_format chosen_format(const struct options *options)
{
    if (options->has_format)
        return options->format;
    return console_is_terminal(options) ? TABLE_TEXT : TABLE_STATS;
}

bool stats_command(const struct options *options, struct error *err)
{
    struct opened opened;
    if (!opened_from(options, &opened, err))
        return false;
    size_t count = count_tables(options, opened.trace);
    struct table **tables = allocate(count, sizeof *tables);
    bool ok = tables ? make_tables(options, &opened, tables, err) : fail_memory(err);
    if (ok) {
        struct buffer result = {0};
        tables_write(tables, count, opened.inquiry.selection.window, chosen_format(options),
                     &result);
        for (size_t i = 0; i < count; i++)
            table_free(tables[i]);
        console_warnings(opened.trace);
        ok = console_deliver(options, &result, err);
        buffer_free(&result);
    }
    free(tables);
    opened_close(&opened);
    return ok;
}
