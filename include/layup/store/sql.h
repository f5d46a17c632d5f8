/* Read-only SQL over a store: the tables intervals, instants, arrows, counters and threads.
 * Conditions on time, id, node, rank, thread, cpu, state and category narrow what is read.
 * A query can name no file. SQLite may spill a large sort to a nameless one in $TMPDIR. */
#ifndef LAYUP_STORE_SQL_H
#define LAYUP_STORE_SQL_H
#include "layup/store/store.h"

/* The part of the trace that the tables hold. The arrays are borrowed. */
struct sql_scope {
    struct range window; /* an interval's times, the exclusive one too, are clipped to it */
    enum view view;
    const bool *rows;          /* for each row of the view, whether it is shown; NULL for all */
    const bool *hidden_states; /* for each state; NULL for none */
};

struct sql_request {
    struct store *store;
    const char *query;             /* one statement */
    const struct sql_scope *scope; /* NULL for the whole trace */
    const atomic_bool *cancel;     /* may be NULL */
};

/* `columns` is called once, before any row. A value is VALUE_COUNT, VALUE_REAL, VALUE_TEXT (a blob
 * too, in hexadecimal) or VALUE_NONE. What either is given lasts until it returns; false is a
 * failure, which `err` describes. */
struct sql_visitor {
    bool (*columns)(void *context, const char *const *names, size_t count, struct error *err);
    bool (*row)(void *context, const struct value *values, size_t count, struct error *err);
    void *context;
};

/* A query that is wrong, or would write, fails with ERROR_USAGE. */
bool sql_run(const struct sql_request *request, const struct sql_visitor *visitor,
             struct error *err);

/* The first `row_limit` rows, with a note if there are more. Rows are labelled by the first of
 * several columns if that is text, and else numbered. Integers in a column whose name ends in "_ns"
 * are times. A label has evidence where its row has an interval's `id`, or `rank`, `thread` or
 * `state` and perhaps a time (`begin_ns`, `end_ns`, `time_ns`). The caller frees it. */
struct table *sql_table(const struct sql_request *request, size_t row_limit, struct error *err);

/* For help and completion. Each returns NULL past the last. */
const char *sql_table_name(size_t table);
const char *sql_column_name(size_t table, size_t column);
#endif
