#include "connection.h"

enum { STEPS_BETWEEN_CHECKS = 2000 };

static bool is_named(const char *name, const char *wanted)
{
    return text_is_any_case(text_of(name), wanted);
}

static bool is_allowed(int action, const char *first, const char *second)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !is_named(second, "load_extension") && !is_named(second, "fts3_tokenizer");
    case SQLITE_PRAGMA:
        return is_named(first, "table_info");
    case SQLITE_UPDATE: /* asked for, but not done, when json_each() declares its columns */
        return is_named(first, "sqlite_master");
    default:
        return false;
    }
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    (void)context, (void)database, (void)trigger;
    return is_allowed(action, first, second) ? SQLITE_OK : SQLITE_DENY;
}

static int should_stop(void *query)
{
    return is_cancelled(((const struct query *)query)->cancel);
}

/* SQLite's texts need not end in a NUL. */
static int compare_nodes(void *context, int a_size, const void *a, int b_size, const void *b)
{
    (void)context;
    struct text texts[2] = {{a, (size_t)a_size}, {b, (size_t)b_size}};
    if (text_equal(texts[0], texts[1]))
        return 0;
    char starts[2][256];
    for (size_t i = 0; i < 2; i++) {
        size_t size = MIN(texts[i].size, sizeof starts[i] - 1);
        memcpy(starts[i], size ? texts[i].data : "", size);
        starts[i][size] = '\0';
    }
    int order = natural_compare(starts[0], starts[1]);
    order = order ? order : memcmp(a, b, (size_t)MIN(a_size, b_size));
    return order ? order : COMPARE(a_size, b_size);
}

static int furnish(sqlite3 *db, struct query *query)
{
    int code = sqlite3_create_collation(db, NODE_COLLATION, SQLITE_UTF8, NULL, compare_nodes);
    code = code ? code : regexp_add(db);
    code = code ? code : virtual_tables_add(db, query);
    code = code ? code : sqlite3_exec(db, "PRAGMA query_only = ON", NULL, NULL, NULL);
    code = code ? code : sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, should_stop, query);
    return code ? code : sqlite3_set_authorizer(db, authorize, NULL);
}

sqlite3 *connection_open(struct query *query, struct error *err)
{
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK && furnish(db, query) == SQLITE_OK)
        return db;
    error_set(err, ERROR_FAILED, "cannot start SQLite: %s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return NULL;
}
