/* Runs one statement, and says what is wrong with one that fails. */
#include "connection.h"

#define ONLY_READS "SQL can only read the trace; write a query that begins with SELECT or WITH"

/* ---- Failures ---- */

static void add_table(struct buffer *out, size_t table)
{
    buffer_printf(out, "%s(", sql_table_name(table));
    for (size_t column = 0; sql_column_name(table, column); column++)
        buffer_printf(out, "%s%s", column ? ", " : "", sql_column_name(table, column));
    buffer_add_byte(out, ')');
}

/* Those that the text names, or all if it names none. */
static void add_tables(struct buffer *out, const char *text)
{
    bool names_any = false;
    for (size_t table = 0; table < TABLE_COUNT; table++)
        names_any |= strcasestr(text, sql_table_name(table)) != NULL;
    const char *before = names_any ? "; the columns are " : "; the tables are ";
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        if (names_any && !strcasestr(text, sql_table_name(table)))
            continue;
        buffer_add_string(out, before);
        add_table(out, table);
        before = ", ";
    }
}

static bool explain_failure(sqlite3 *db, const struct query *query, const char *text,
                            struct error *err)
{
    int code = sqlite3_errcode(db);
    struct text cause = text_of(sqlite3_errmsg(db));
    if (query->has_failed)
        return false;
    if (code == SQLITE_INTERRUPT)
        return fail_cancelled(err);
    if (code == SQLITE_NOMEM)
        return fail(err, "the query ran out of memory; narrow it with WHERE or LIMIT");
    if (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN)
        return fail(err, "no space to sort the query's rows (%s); set TMPDIR to a larger folder",
                    cause.data);
    if (code == SQLITE_AUTH || text_starts(cause, "not authorized") ||
        text_ends(cause, "may not be modified"))
        return fail_as(err, ERROR_USAGE, ONLY_READS);

    struct buffer advice = {0};
    if (text_starts(cause, "no such column"))
        add_tables(&advice, text);
    else if (text_starts(cause, "no such table"))
        add_tables(&advice, "");
    else if (text_is(cause, "integer overflow"))
        buffer_add_string(&advice, "; total() adds up larger numbers than sum()");
    error_set(err, ERROR_USAGE, "SQL: %.300s%s", cause.data, buffer_string(&advice));
    buffer_free(&advice);
    return false;
}

/* ---- The statement ---- */

/* Whether there is anything but blanks, comments and semicolons. */
static bool holds_statement(sqlite3 *db, const char *text)
{
    sqlite3_stmt *statement = NULL;
    bool holds = sqlite3_prepare_v2(db, text, -1, &statement, NULL) != SQLITE_OK || statement;
    sqlite3_finalize(statement);
    return holds;
}

static bool prepare(sqlite3 *db, const struct query *query, const char *text,
                    sqlite3_stmt **statement, struct error *err)
{
    const char *rest;
    if (sqlite3_prepare_v2(db, text, -1, statement, &rest) != SQLITE_OK)
        return explain_failure(db, query, text, err);
    if (!*statement)
        return fail_as(err, ERROR_USAGE, "the query is empty; try SELECT * FROM intervals LIMIT 5");
    if (!sqlite3_stmt_readonly(*statement) || sqlite3_column_count(*statement) == 0)
        return fail_as(err, ERROR_USAGE, ONLY_READS);
    if (!holds_statement(db, rest))
        return true;
    if (sqlite3_errcode(db) == SQLITE_NOMEM)
        out_of_memory();
    return fail_as(err, ERROR_USAGE, "the query goes on after its ';'; give one statement");
}

/* ---- Its rows ---- */

static const char *hexadecimal(const unsigned char *bytes, size_t size, struct arena *arena)
{
    char *digits = arena_allocate(arena, 2 * size + 1, 1);
    for (size_t i = 0; i < 2 * size; i++)
        digits[i] = "0123456789ABCDEF"[i % 2 ? bytes[i / 2] & 0xf : bytes[i / 2] >> 4];
    return digits;
}

/* A text is NULL if SQLite ran out of memory. */
static struct value value_of(sqlite3_stmt *statement, int column, struct arena *arena)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return (struct value){.type = VALUE_COUNT,
                              .integer = sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT:
        return (struct value){.type = VALUE_REAL, .real = sqlite3_column_double(statement, column)};
    case SQLITE_TEXT:
        return (struct value){.type = VALUE_TEXT,
                              .text = (const char *)sqlite3_column_text(statement, column)};
    case SQLITE_BLOB: {
        const void *bytes = sqlite3_column_blob(statement, column);
        size_t size = bytes ? (size_t)sqlite3_column_bytes(statement, column) : 0;
        return (struct value){.type = VALUE_TEXT, .text = hexadecimal(bytes, size, arena)};
    }
    default:
        return (struct value){.type = VALUE_NONE};
    }
}

static bool give_columns(sqlite3_stmt *statement, size_t count, const struct sql_visitor *visitor,
                         struct error *err)
{
    const char **names = xcalloc(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = require_memory((void *)sqlite3_column_name(statement, (int)i));
    bool ok = visitor->columns(visitor->context, names, count, err);
    free(names);
    return ok;
}

static bool give_row(sqlite3_stmt *statement, struct value *values, size_t count,
                     const struct sql_visitor *visitor, struct error *err)
{
    struct arena blobs = {0};
    for (size_t i = 0; i < count; i++) {
        values[i] = value_of(statement, (int)i, &blobs);
        if (values[i].type == VALUE_TEXT && !values[i].text)
            out_of_memory();
    }
    bool ok = visitor->row(visitor->context, values, count, err);
    arena_free(&blobs);
    return ok;
}

static bool give_result(sqlite3_stmt *statement, const struct query *query,
                        const struct sql_visitor *visitor, struct error *err)
{
    size_t count = (size_t)sqlite3_column_count(statement);
    struct value *values = xcalloc(count, sizeof *values);
    bool ok = give_columns(statement, count, visitor, err);
    int code = SQLITE_DONE;
    while (ok && (code = sqlite3_step(statement)) == SQLITE_ROW)
        ok = give_row(statement, values, count, visitor, err);
    free(values);
    return ok &&
           (code == SQLITE_DONE || explain_failure(sqlite3_db_handle(statement), query, "", err));
}

bool sql_run(const struct sql_request *request, const struct sql_visitor *visitor,
             struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct query query = {
        .store = request->store,
        .trace = trace,
        .scope = request->scope ? *request->scope : (struct sql_scope){.window = trace->extent},
        .cancel = request->cancel,
        .err = err,
    };
    sqlite3 *db = connection_open(&query, err);
    if (!db)
        return false;
    sqlite3_stmt *statement = NULL;
    bool ok = prepare(db, &query, request->query, &statement, err) &&
              give_result(statement, &query, visitor, err);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return ok;
}
