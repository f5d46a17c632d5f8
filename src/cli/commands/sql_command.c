/* layup sql: the rows of a query, written as they come. */
#include "cli/common/console.h"
#include "cli/common/interruption.h"
#include "cli/common/streaming.h"
#include "commands.h"
#include "layup/analysis/row_writer.h"

#include "layup/analysis/pivot.h"
#include "layup/base/file.h"
#include "layup/import/overwrite.h"
#include "layup/render/grid.h"
#include "layup/store/sql.h"

enum { WRITE_SIZE = 1 << 16 };

struct progress {
    uint64_t pieces, hash;
};

struct printer {
    const struct options *options;
    struct output *file; /* NULL for standard output */
    struct row_writer writer;
    struct buffer text;
    struct progress printed;
    bool has_begun;
};

/* A query that meets damage in the cache is run again, and must go on where its output stopped. */
static struct progress delivered;

static bool print_once(struct printer *printer, struct error *err)
{
    struct progress *printed = &printer->printed;
    printed->hash = text_hash(buffer_text(&printer->text), printed->hash);
    if (++printed->pieces > delivered.pieces) {
        delivered = *printed;
        return console_deliver(printer->options, &printer->text, err);
    }
    return (printed->pieces < delivered.pieces && printer->text.size >= WRITE_SIZE) ||
           printed->hash == delivered.hash ||
           fail(err, "the rows changed while they were written; run the query again");
}

static bool print_text(struct printer *printer, struct error *err)
{
    const struct options *options = printer->options;
    if (printer->file && !printer->has_begun &&
        !overwrite_check(options->output, &options->reading, buffer_text(&printer->text), err))
        return false;
    printer->has_begun = true;
    bool ok = printer->file ? output_write(printer->file, buffer_text(&printer->text), err)
                            : print_once(printer, err);
    buffer_clear(&printer->text);
    return ok;
}

static bool print_columns(void *context, const char *const *names, size_t count, struct error *err)
{
    (void)err;
    struct printer *printer = context;
    row_writer_begin(&printer->writer, names, count);
    return true;
}

static bool print_row(void *context, const struct value *values, size_t count, struct error *err)
{
    (void)count;
    struct printer *printer = context;
    row_writer_add(&printer->writer, values);
    return printer->text.size < WRITE_SIZE || print_text(printer, err);
}

static bool print_result(const struct options *options, const struct sql_request *request,
                         struct error *err)
{
    struct printer printer = {.options = options};
    printer.writer.out = &printer.text;
    printer.writer.format = options->has_format ? options->format : TABLE_TEXT;
    if (options->output && !(printer.file = output_create(options->output, err)))
        return false;
    bool ok = sql_run(request, &(struct sql_visitor){print_columns, print_row, &printer}, err);
    if (ok) {
        row_writer_end(&printer.writer);
        ok = print_text(&printer, err);
    }
    if (ok && printer.file) {
        output_mark(printer.file);
        ok = output_finish(printer.file, err);
    } else {
        output_abandon(printer.file);
    }
    row_writer_free(&printer.writer);
    buffer_free(&printer.text);
    return ok;
}

static bool answer(const struct options *options, const struct opened *opened, const char *query,
                   struct error *err)
{
    if (trace_has_only_tables(opened->trace))
        return fail(err, "%s holds finished tables and no events to ask about; try layup stats",
                    options->paths.items[0]);
    if (options->where)
        return fail_as(err, ERROR_USAGE, "sql takes no --where; put the condition in the query");
    console_warnings(opened->trace);
    struct selection part = selection_with_all_events(options, opened);
    struct sql_scope scope = {part.window, part.view, part.rows, part.hidden_states};
    struct sql_request request = {opened->request.store, query, &scope, guard_output(options)};
    bool ok = print_result(options, &request, err);
    if (request.cancel)
        interruption_allow();
    return ok;
}

bool sql_command(const struct options *options, struct error *err)
{
    if (options->paths.count < 2)
        return fail_as(err, ERROR_USAGE,
                       "sql needs a trace and then a query, as in: layup sql run/ 'SELECT * FROM "
                       "intervals LIMIT 5'");
    struct options on_files = *options;
    const char *query = options->paths.items[--on_files.paths.count];
    term_caps_set_locale(); /* for the widths of names */
    struct opened opened;
    if (!opened_from(&on_files, &opened, err))
        return false;
    bool ok = answer(options, &opened, query, err);
    opened_close(&opened);
    return ok;
}
