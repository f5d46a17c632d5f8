/* The tables that SQL sees, and what their columns hold. */
#ifndef LAYUP_STORE_SQL_TABLES_H
#define LAYUP_STORE_SQL_TABLES_H
#include "layup/base/buffer.h"
#include "layup/store/sql.h"

#define NODE_COLLATION "natural_order"

enum table_id { INTERVALS, INSTANTS, ARROWS, COUNTERS, THREADS, TABLE_COUNT };

enum meaning {
    /* Integers whose conditions narrow the scan. */
    COLUMN_ID,
    COLUMN_RANK,
    COLUMN_THREAD,
    COLUMN_CPU,
    COLUMN_BEGIN, /* also a point's time */
    COLUMN_END,
    /* Texts whose conditions do. */
    COLUMN_NODE,
    COLUMN_STATE,
    COLUMN_CATEGORY,
    COLUMN_COUNTER,
    /* The rest. */
    COLUMN_DEPTH,
    COLUMN_EXCLUSIVE,
    COLUMN_ATTRIBUTES,
    COLUMN_UNFINISHED,
    COLUMN_ARROW_TYPE,
    COLUMN_HEAD_RANK,
    COLUMN_HEAD_THREAD,
    COLUMN_HEAD_TIME,
    COLUMN_BYTES,
    COLUMN_TAG,
    COLUMN_VALUE,
    COLUMN_THREAD_NAME,
    COLUMN_DEVICE,
    COLUMN_FIRST_BEGIN,
    COLUMN_LAST_END,
    COLUMN_INTERVAL_COUNT,
    COLUMN_FILE,
};

enum { BOUNDED_COUNT = COLUMN_NODE, NARROWING_COUNT = COLUMN_DEPTH, COLUMN_LIMIT = 13 };

/* Hidden columns that follow the others, and tell SQLite which rows are the same. */
enum key_part { KEY_TRACK, KEY_TIME, KEY_ORDER };

struct column {
    const char *name;
    enum meaning meaning;
};

struct table_spec {
    const char *name;
    struct column columns[COLUMN_LIMIT];
};

extern const struct table_spec table_specs[TABLE_COUNT];

size_t column_count(enum table_id table);
void table_declare(enum table_id table, struct buffer *out); /* as CREATE TABLE */
#endif
