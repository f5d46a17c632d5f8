/* The values of a cursor's current row. */
#ifndef LAYUP_STORE_SQL_CELLS_H
#define LAYUP_STORE_SQL_CELLS_H
#include "sql_cursor.h"

/* Makes a column's value the result. `scratch` is for making text in. */
bool cell_give(struct sql_cursor *cursor, size_t column, struct buffer *scratch,
               sqlite3_context *result, struct error *err);
#endif
