#include "tables.h"

const struct table_spec table_specs[TABLE_COUNT] = {
    [INTERVALS] = {"intervals",
                   {{"id", COLUMN_ID},
                    {"node", COLUMN_NODE},
                    {"rank", COLUMN_RANK},
                    {"thread", COLUMN_THREAD},
                    {"cpu", COLUMN_CPU},
                    {"state", COLUMN_STATE},
                    {"category", COLUMN_CATEGORY},
                    {"depth", COLUMN_DEPTH},
                    {"begin_ns", COLUMN_BEGIN},
                    {"end_ns", COLUMN_END},
                    {"exclusive_ns", COLUMN_EXCLUSIVE},
                    {"attributes", COLUMN_ATTRIBUTES},
                    {"unfinished", COLUMN_UNFINISHED}}},
    [INSTANTS] = {"instants",
                  {{"node", COLUMN_NODE},
                   {"rank", COLUMN_RANK},
                   {"thread", COLUMN_THREAD},
                   {"cpu", COLUMN_CPU},
                   {"name", COLUMN_STATE},
                   {"category", COLUMN_CATEGORY},
                   {"time_ns", COLUMN_BEGIN},
                   {"attributes", COLUMN_ATTRIBUTES}}},
    [ARROWS] = {"arrows",
                {{"type", COLUMN_ARROW_TYPE},
                 {"name", COLUMN_STATE},
                 {"from_rank", COLUMN_RANK},
                 {"from_thread", COLUMN_THREAD},
                 {"to_rank", COLUMN_HEAD_RANK},
                 {"to_thread", COLUMN_HEAD_THREAD},
                 {"begin_ns", COLUMN_BEGIN},
                 {"end_ns", COLUMN_HEAD_TIME},
                 {"bytes", COLUMN_BYTES},
                 {"tag", COLUMN_TAG},
                 {"attributes", COLUMN_ATTRIBUTES}}},
    [COUNTERS] = {"counters",
                  {{"node", COLUMN_NODE},
                   {"rank", COLUMN_RANK},
                   {"thread", COLUMN_THREAD},
                   {"name", COLUMN_COUNTER},
                   {"time_ns", COLUMN_BEGIN},
                   {"value", COLUMN_VALUE}}},
    [THREADS] = {"threads",
                 {{"node", COLUMN_NODE},
                  {"rank", COLUMN_RANK},
                  {"thread", COLUMN_THREAD},
                  {"name", COLUMN_THREAD_NAME},
                  {"device", COLUMN_DEVICE},
                  {"begin_ns", COLUMN_FIRST_BEGIN},
                  {"end_ns", COLUMN_LAST_END},
                  {"intervals", COLUMN_INTERVAL_COUNT},
                  {"file", COLUMN_FILE}}},
};

const char *sql_table_name(size_t table)
{
    return table < TABLE_COUNT ? table_specs[table].name : NULL;
}

const char *sql_column_name(size_t table, size_t column)
{
    return table < TABLE_COUNT && column < COLUMN_LIMIT ? table_specs[table].columns[column].name
                                                        : NULL;
}

size_t column_count(enum table_id table)
{
    size_t count = 0;
    while (sql_column_name(table, count))
        count++;
    return count;
}

/* A declared type makes `rank = '3'` and `node = 3` mean what they seem to. */
static const char *type_of(enum meaning meaning)
{
    switch (meaning) {
    case COLUMN_NODE:
        return "TEXT COLLATE " NODE_COLLATION;
    case COLUMN_STATE:
    case COLUMN_CATEGORY:
    case COLUMN_COUNTER:
    case COLUMN_ATTRIBUTES:
    case COLUMN_ARROW_TYPE:
    case COLUMN_THREAD_NAME:
    case COLUMN_DEVICE:
    case COLUMN_FILE:
        return "TEXT";
    case COLUMN_UNFINISHED: /* hidden, since scripts rely on the columns of SELECT * */
        return "INTEGER HIDDEN";
    case COLUMN_VALUE:
        return "REAL";
    default:
        return "INTEGER";
    }
}

void table_declare(enum table_id table, struct buffer *out)
{
    const struct column *columns = table_specs[table].columns;
    buffer_add_string(out, "CREATE TABLE x(");
    for (size_t i = 0; i < column_count(table); i++)
        buffer_printf(out, "%s %s, ", columns[i].name, type_of(columns[i].meaning));
    buffer_add_string(out, "key_track HIDDEN, key_time HIDDEN, key_order HIDDEN, "
                           "PRIMARY KEY(key_track, key_time, key_order)) WITHOUT ROWID");
}
