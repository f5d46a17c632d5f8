/* How arrays of the catalog and the layout map to SQL tables. A row's id is its index. */
#ifndef LAYUP_STORE_SCHEMA_H
#define LAYUP_STORE_SCHEMA_H
#include "contents.h"

enum column_type {
    AS_BOOL,
    AS_U32, /* also an enum */
    AS_I32,
    AS_I64, /* also uint64_t */
    AS_REAL,
    AS_TEXT,
    AS_CPUS,  /* a blob of varints, for a `struct catalog_thread` */
    AS_TABLE, /* a blob, for a pointer to a table */
};

struct column {
    const char *name;
    enum column_type type;
    size_t offset;
};

struct schema_table {
    const char *name;
    bool is_in_layout;
    size_t offset, item_size;     /* of the ARRAY in its struct, and of its items */
    const struct column *columns; /* up to one without a name */
};

extern const struct schema_table schema[];
extern const size_t schema_size;

/* Whether every id and time is within bounds. */
bool contents_are_sound(const struct catalog *catalog, const struct store_layout *layout);

void table_encode(const struct table *table, struct buffer *out);
struct table *table_decode(struct text bytes); /* NULL if damaged */
#endif
