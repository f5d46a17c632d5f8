/* An SQLite connection that holds the tables and functions, and can do nothing but read them. */
#ifndef LAYUP_STORE_SQL_CONNECTION_H
#define LAYUP_STORE_SQL_CONNECTION_H
#include "sql_cursor.h"

/* The query must outlive it. The caller closes it. */
sqlite3 *connection_open(struct query *query, struct error *err);

/* Its parts. Each returns an SQLite result code. */
int virtual_tables_add(sqlite3 *db, struct query *query);
int regexp_add(sqlite3 *db);
#endif
