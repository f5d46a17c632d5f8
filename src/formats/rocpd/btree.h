/* Reads the rows of an SQLite table from its pages, by the published file format. That is several
 * times as fast as a query with a join, and goes on past a page that is damaged or missing. */
#ifndef LAYUP_FORMATS_ROCPD_BTREE_H
#define LAYUP_FORMATS_ROCPD_BTREE_H
#include "formats/gpu_database.h"

#include "layup/base/scan.h"

enum { WANTED_LIMIT = 16, COLUMN_LIMIT = 64, CACHED_PAGES = 256 };

/* Where a table lies. It may serve many cursors at once. */
struct btree {
    int fd;
    uint32_t page_size, usable_size, page_count;
    uint32_t root;                /* 0 if the file has no such table, which then reads as empty */
    bool has_ids;                 /* its column `id` is the key of its rows */
    uint8_t places[WANTED_LIMIT]; /* of the wanted columns among the table's */
    size_t width;                 /* how many of the table's columns are decoded */
};

/* `root` is its page in sqlite_master, or 0. `columns` is "a b c", and numbers them from 0. One
 * that the table lacks reads as NULL. */
void btree_find(struct btree *tree, sqlite3 *database, struct input *input, const char *table,
                uint32_t root, const char *columns);

struct btree_value {
    uint32_t offset, text_size;
    uint8_t integer_size; /* 0 for the constants 0 and 1, and for what is no integer */
    bool is_integer, is_one, is_real;
};

/* Start with {.tree = tree}. One thread. It holds up to CACHED_PAGES pages. */
struct btree_cursor {
    const struct btree *tree;
    int64_t id;       /* of the present row */
    uint64_t damaged; /* how often a page or a row could not be read */
    int failure;      /* an errno, if the system failed to read */

    const uint8_t *leaf; /* or NULL */
    size_t cell, cell_count;
    int64_t bound; /* no row of the leaf has a higher id */
    const uint8_t *row;
    /* Rows mostly have the same types as the one before, so a short list of them is kept. */
    uint64_t types[2], types_mask[2], row_size;
    struct btree_value values[COLUMN_LIMIT + 1];
    struct buffer long_row;
    uint32_t numbers[CACHED_PAGES];
    uint8_t *pages[CACHED_PAGES];
};

/* Each returns false if there is no such row. */
bool btree_seek(struct btree_cursor *cursor, int64_t id); /* the first with at least that id */
bool btree_next(struct btree_cursor *cursor);
bool btree_fetch(struct btree_cursor *cursor, int64_t id); /* quickest near the row before */

/* Of the present row. A value of another type is 0, or empty. A text lasts until the next move. */
static inline bool btree_is_integer(const struct btree_cursor *cursor, int column)
{
    return cursor->values[cursor->tree->places[column]].is_integer;
}

static inline int64_t btree_integer(const struct btree_cursor *cursor, int column)
{
    const struct btree_value *value = &cursor->values[cursor->tree->places[column]];
    uint64_t bytes = __builtin_bswap64(load_word((const char *)cursor->row + value->offset));
    return value->integer_size ? (int64_t)bytes >> (64 - 8 * value->integer_size) : value->is_one;
}

/* False if it is no number. SQLite stores a whole real as an integer. */
static inline bool btree_real(const struct btree_cursor *cursor, int column, double *number)
{
    const struct btree_value *value = &cursor->values[cursor->tree->places[column]];
    uint64_t bytes = __builtin_bswap64(load_word((const char *)cursor->row + value->offset));
    if (value->is_real)
        memcpy(number, &bytes, sizeof *number);
    else
        *number = (double)btree_integer(cursor, column);
    return value->is_real || value->is_integer;
}

static inline struct text btree_text(const struct btree_cursor *cursor, int column)
{
    const struct btree_value *value = &cursor->values[cursor->tree->places[column]];
    return (struct text){(const char *)cursor->row + value->offset, value->text_size};
}

void btree_cursor_free(struct btree_cursor *cursor);
#endif
