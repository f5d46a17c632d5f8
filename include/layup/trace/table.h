/* A labelled grid of values: what every analysis yields, and what a .stats file holds. A table
 * owns all its texts. Once filled, any thread may read it. */
#ifndef LAYUP_TRACE_TABLE_H
#define LAYUP_TRACE_TABLE_H
#include "layup/trace/model.h"

enum { TABLE_CELL_LIMIT = 1 << 23 };

enum value_type {
    VALUE_NONE,  /* not available: written as n/a or null */
    VALUE_TIME,  /* integer, nanoseconds */
    VALUE_COUNT, /* integer */
    VALUE_SHARE, /* real, where 1 is 100% */
    VALUE_REAL,
    VALUE_TEXT,
};

struct value {
    enum value_type type;
    bool is_estimate;
    union {
        int64_t integer;
        double real;
        const char *text; /* in the table's arena */
    };
};

/* A row's or column's heading, and what it stands for in the trace. */
struct label {
    const char *text;
    uint32_t state;    /* or NO_ID */
    uint32_t thread;   /* one of its threads, or NO_ID */
    struct range time; /* a bin, or the evidence; empty if none */
};

struct table {
    const char *title; /* "node/cpu/sum(duration)" */
    size_t row_count, column_count;
    struct label *rows, *columns;
    struct value *values;      /* row by row */
    int digits;                /* decimals of a second, where times are not written in full */
    ARRAY(const char *) notes; /* sentences that belong with the figures */
    struct arena arena;
};

/* Labels start empty and stand for nothing, values as VALUE_NONE, digits as 6. Fails past
 * TABLE_CELL_LIMIT. */
struct table *table_new(const char *title, size_t rows, size_t columns, struct error *err);
struct table *table_copy(const struct table *table, struct error *err);
void table_add_note(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
enum table_side { SIDE_ROWS, SIDE_COLUMNS };
struct text table_key(const struct table *table, enum table_side side); /* its part of the title */
void table_free(struct table *table);                                   /* accepts NULL */

static inline struct value *table_at(const struct table *table, size_t row, size_t column)
{
    assert(row < table->row_count && column < table->column_count);
    return &table->values[row * table->column_count + column];
}
#endif
