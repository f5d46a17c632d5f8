/* Sweeps, in the form that SQLite calls. */
#include "cells.h"
#include "connection.h"

#include <stdio.h>

struct virtual_table {
    sqlite3_vtab base;
    struct query *query;
    enum table_id id;
};

struct table_cursor {
    sqlite3_vtab_cursor base;
    struct sql_cursor rows;
    struct buffer scratch;
};

static int connect_table(sqlite3 *db, void *query, int count, const char *const *arguments,
                         sqlite3_vtab **made, char **message)
{
    (void)count, (void)message;
    enum table_id id = 0;
    while (id < TABLE_COUNT && strcmp(table_specs[id].name, arguments[2]) != 0)
        id++;
    if (id == TABLE_COUNT)
        return SQLITE_ERROR;
    struct buffer declaration = {0};
    table_declare(id, &declaration);
    int code = sqlite3_declare_vtab(db, declaration.data);
    buffer_free(&declaration);
    if (code != SQLITE_OK)
        return code;
    struct virtual_table *table = xcalloc(1, sizeof *table);
    *table = (struct virtual_table){.query = query, .id = id};
    *made = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_sql_cursor(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const struct virtual_table *table = (struct virtual_table *)base;
    return conditions_plan(table->id, table->query->trace, info) ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made)
{
    const struct virtual_table *table = (struct virtual_table *)base;
    struct table_cursor *cursor = xcalloc(1, sizeof *cursor);
    cursor->rows = (struct sql_cursor){.query = table->query, .table = table->id};
    *made = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct table_cursor *cursor = (struct table_cursor *)base;
    sql_cursor_free(&cursor->rows);
    buffer_free(&cursor->scratch);
    free(cursor);
    return SQLITE_OK;
}

static struct sql_cursor *sql_cursor_of(sqlite3_vtab_cursor *base)
{
    return &((struct table_cursor *)base)->rows;
}

static int code_of(const struct sql_cursor *rows, bool ok)
{
    rows->query->has_failed |= !ok;
    return ok ? SQLITE_OK : SQLITE_ERROR;
}

static int start_cursor(sqlite3_vtab_cursor *base, int flags, const char *plan, int count,
                        sqlite3_value **values)
{
    struct sql_cursor *rows = sql_cursor_of(base);
    if (!conditions_read(&rows->conditions, flags, plan, values, count))
        return SQLITE_NOMEM;
    return code_of(rows, sql_cursor_start(rows, rows->query->err));
}

static int step_cursor(sqlite3_vtab_cursor *base)
{
    struct sql_cursor *rows = sql_cursor_of(base);
    return code_of(rows, sql_cursor_next(rows, rows->query->err));
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return sql_cursor_is_done(sql_cursor_of(base));
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    struct table_cursor *cursor = (struct table_cursor *)base;
    struct sql_cursor *rows = &cursor->rows;
    return code_of(rows,
                   cell_give(rows, (size_t)column, &cursor->scratch, result, rows->query->err));
}

int virtual_tables_add(sqlite3 *db, struct query *query)
{
    static const sqlite3_module module = {
        .xCreate = connect_table,
        .xConnect = connect_table,
        .xBestIndex = plan_sql_cursor,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start_cursor,
        .xNext = step_cursor,
        .xEof = is_at_end,
        .xColumn = read_column,
    };
    int code = sqlite3_create_module(db, "layup", &module, query);
    for (size_t i = 0; code == SQLITE_OK && i < TABLE_COUNT; i++) {
        char statement[80];
        snprintf(statement, sizeof statement, "CREATE VIRTUAL TABLE %s USING layup",
                 table_specs[i].name);
        code = sqlite3_exec(db, statement, NULL, NULL, NULL);
    }
    return code;
}
