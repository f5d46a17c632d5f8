#include "btree.h"

#include "layup/base/file.h"

#include <errno.h>

enum { INTERIOR_PAGE = 5, LEAF_PAGE = 13, INTERIOR_HEADER = 12, LEAF_HEADER = 8 };
enum { CELL_COUNT_AT = 3, LAST_CHILD_AT = 8, DEEPEST = 20, SMALLEST_USABLE = 480 };
enum { PADDING = 48 };        /* after a page, so that a cell's first numbers need no checks */
enum { ROW_LIMIT = 8 << 20 }; /* bytes */
enum { TYPE_LAST_INTEGER = 6, TYPE_ZERO = 8, TYPE_ONE = 9, TYPE_FIRST_SIZED = 12 };

static uint32_t two_bytes(const uint8_t *at)
{
    return (uint32_t)at[0] << 8 | at[1];
}

static uint32_t four_bytes(const uint8_t *at)
{
    return two_bytes(at) << 16 | two_bytes(at + 2);
}

static inline uint64_t take_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        uint8_t byte = *(*at)++;
        value = value << 7 | (byte & 0x7f);
        if (byte < 0x80)
            return value;
    }
    return value << 8 | *(*at)++;
}

/* ---- The schema ---- */

static void place_columns(struct btree *tree, sqlite3 *database, const char *table,
                          const char *columns)
{
    enum { NAME = 1, TYPE, KEY = 5 };
    char *pragma = require_memory(sqlite3_mprintf("PRAGMA table_info(%Q)", table));
    sqlite3_stmt *row = NULL;
    noted(sqlite3_prepare_v2(database, pragma, -1, &row, NULL));
    size_t keys = 0;
    for (size_t place = 0; row && noted(sqlite3_step(row)) == SQLITE_ROW; place++) {
        struct text name = database_text(row, NAME), rest = text_of(columns);
        if (sqlite3_column_int(row, KEY))
            tree->has_ids = keys++ == 0 && text_is(name, "id") &&
                            text_is_any_case(database_text(row, TYPE), "INTEGER");
        for (size_t i = 0; rest.size && place < COLUMN_LIMIT; i++) {
            if (text_equal(text_split(&rest, ' '), name)) {
                tree->places[i] = (uint8_t)place;
                tree->width = place + 1;
            }
        }
    }
    sqlite3_finalize(row);
    sqlite3_free(pragma);
}

void btree_find(struct btree *tree, sqlite3 *database, struct input *input, const char *table,
                uint32_t root, const char *columns)
{
    enum { PAGE_SIZE_AT = 16, RESERVED_AT = 20 };
    uint8_t header[RESERVED_AT + 1] = {0};
    input_read_at(input, 0, header, sizeof header);
    uint32_t size = two_bytes(header + PAGE_SIZE_AT);
    *tree = (struct btree){.fd = input_descriptor(input), .page_size = size > 1 ? size : 1 << 16};
    memset(tree->places, COLUMN_LIMIT, sizeof tree->places);
    if (tree->page_size < (uint32_t)SMALLEST_USABLE + header[RESERVED_AT])
        return;
    tree->usable_size = tree->page_size - header[RESERVED_AT];
    tree->page_count = (uint32_t)MIN(input_size(input) / tree->page_size, UINT32_MAX);

    tree->root = root;
    if (tree->root)
        place_columns(tree, database, table, columns);
}

/* ---- Pages ---- */

static bool read_page(struct btree_cursor *cursor, uint32_t number, void *into)
{
    const struct btree *tree = cursor->tree;
    if (number < 2 || number > tree->page_count || cursor->failure)
        return false;
    if (read_fully_at(tree->fd, into, tree->page_size, (uint64_t)(number - 1) * tree->page_size))
        return true;
    cursor->failure = errno;
    return false;
}

static size_t header_size(const uint8_t *page)
{
    return page[0] == LEAF_PAGE ? LEAF_HEADER : INTERIOR_HEADER;
}

/* It lasts until the next call. NULL unless it is a page of a table. */
static const uint8_t *page_at(struct btree_cursor *cursor, uint32_t number)
{
    size_t slot = number % CACHED_PAGES;
    if (number && cursor->numbers[slot] == number)
        return cursor->pages[slot];
    if (!cursor->pages[slot])
        cursor->pages[slot] = xcalloc(cursor->tree->page_size + PADDING, 1);
    uint8_t *page = cursor->pages[slot];
    bool is_sound = read_page(cursor, number, page) &&
                    (page[0] == LEAF_PAGE || page[0] == INTERIOR_PAGE) &&
                    header_size(page) + 2 * (size_t)two_bytes(page + CELL_COUNT_AT) <=
                        cursor->tree->usable_size;
    cursor->numbers[slot] = is_sound ? number : 0;
    return is_sound ? page : NULL;
}

static const uint8_t *cell_at(const struct btree *tree, const uint8_t *page, size_t cell)
{
    return page + MIN(two_bytes(page + header_size(page) + 2 * cell), tree->usable_size);
}

static inline int64_t key_at(const struct btree *tree, const uint8_t *page, size_t cell)
{
    const uint8_t *at = cell_at(tree, page, cell);
    if (page[0] == LEAF_PAGE)
        take_varint(&at);
    else
        at += sizeof(uint32_t);
    return (int64_t)take_varint(&at);
}

/* The number of cells if every key is lower. */
static size_t first_cell_from(const struct btree *tree, const uint8_t *page, int64_t id)
{
    size_t low = 0;
    for (size_t high = two_bytes(page + CELL_COUNT_AT); low < high;) {
        size_t middle = (low + high) / 2;
        if (key_at(tree, page, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Goes to where the id belongs. The bound is then at least the id, even if the leaf is lost. */
static void descend(struct btree_cursor *cursor, int64_t id)
{
    const struct btree *tree = cursor->tree;
    cursor->leaf = NULL;
    cursor->bound = INT64_MAX;
    cursor->cell = cursor->cell_count = 0;
    if (!tree->root)
        return;
    const uint8_t *page = page_at(cursor, tree->root);
    for (int depth = 0; page && depth < DEEPEST; depth++) {
        size_t cell = first_cell_from(tree, page, id), count = two_bytes(page + CELL_COUNT_AT);
        if (page[0] == LEAF_PAGE) {
            cursor->leaf = page;
            cursor->cell = cell;
            cursor->cell_count = count;
            return;
        }
        if (cell < count)
            cursor->bound = MIN(cursor->bound, key_at(tree, page, cell));
        page = page_at(cursor,
                       four_bytes(cell < count ? cell_at(tree, page, cell) : page + LAST_CHILD_AT));
    }
    cursor->damaged++;
}

/* ---- Rows ---- */

/* A long row has its start in the leaf, and the rest in a chain of pages. NULL if that is lost. */
static const uint8_t *gather_long_row(struct btree_cursor *cursor, const uint8_t *at, uint64_t size)
{
    const size_t link = sizeof(uint32_t), usable = cursor->tree->usable_size;
    size_t least = (usable - 12) * 32 / 255 - 23, local = least + (size - least) % (usable - link);
    local = local <= usable - 35 ? local : least;
    if (size > ROW_LIMIT || at + local + link > cursor->leaf + usable)
        return NULL;
    struct buffer *row = &cursor->long_row;
    buffer_clear(row);
    buffer_add(row, at, local);
    for (uint32_t next = four_bytes(at + local); row->size < size; row->size += usable - link) {
        uint8_t *page = (uint8_t *)buffer_reserve(row, cursor->tree->page_size + PADDING);
        if (!read_page(cursor, next, page))
            return NULL;
        next = four_bytes(page);
        memmove(page, page + link, usable - link);
        memset(page + usable - link, 0, PADDING);
    }
    return (const uint8_t *)row->data;
}

/* A row begins with the size of its list of types. */
static bool decode_types(struct btree_cursor *cursor, uint64_t size)
{
    static const uint8_t sizes[TYPE_FIRST_SIZED] = {0, 1, 2, 3, 4, 6, 8, 8};
    const uint8_t *row = cursor->row, *at = row;
    uint64_t header = take_varint(&at), offset = header;
    cursor->types_mask[0] = 0;
    if (header > size)
        return false;
    for (size_t i = 0; i < cursor->tree->width; i++) {
        uint64_t type = at < row + header ? take_varint(&at) : 0;
        bool is_sized = type >= TYPE_FIRST_SIZED, has_digits = type && type <= TYPE_LAST_INTEGER;
        uint64_t length = is_sized ? (type - TYPE_FIRST_SIZED) / 2 : sizes[type];
        cursor->values[i] =
            (struct btree_value){(uint32_t)offset,
                                 is_sized ? (uint32_t)length : 0,
                                 has_digits ? (uint8_t)length : 0,
                                 has_digits || type == TYPE_ZERO || type == TYPE_ONE,
                                 type == TYPE_ONE,
                                 type == TYPE_LAST_INTEGER + 1};
        offset += length;
        if (offset > size)
            return false;
    }
    uint8_t mask[sizeof cursor->types] = {0};
    if ((size_t)(at - row) <= sizeof mask)
        memset(mask, 0xff, (size_t)(at - row));
    memcpy(cursor->types_mask, mask, sizeof mask);
    memcpy(cursor->types, row, sizeof mask);
    cursor->row_size = offset;
    return true;
}

static bool decode_row(struct btree_cursor *cursor)
{
    const struct btree *tree = cursor->tree;
    const uint8_t *row = cell_at(tree, cursor->leaf, cursor->cell);
    uint64_t size = take_varint(&row);
    cursor->id = (int64_t)take_varint(&row);
    if (size > tree->usable_size - 35)
        row = gather_long_row(cursor, row, size);
    else if (row + size > cursor->leaf + tree->usable_size)
        return false;
    if (!row)
        return false;
    cursor->row = row;
    uint64_t types[2];
    memcpy(types, row, sizeof types);
    bool is_as_before = cursor->types_mask[0] && size >= cursor->row_size &&
                        !(((types[0] ^ cursor->types[0]) & cursor->types_mask[0]) |
                          ((types[1] ^ cursor->types[1]) & cursor->types_mask[1]));
    return is_as_before || decode_types(cursor, size);
}

/* Ids must rise, so that pages which point in a circle come to an end. */
static bool advance(struct btree_cursor *cursor, int64_t least)
{
    for (;; descend(cursor, least)) {
        for (; cursor->cell < cursor->cell_count; cursor->cell++) {
            if (decode_row(cursor) && cursor->id >= least && cursor->id <= cursor->bound)
                return true;
            cursor->damaged++;
        }
        if (cursor->bound == INT64_MAX)
            return false;
        least = cursor->bound + 1;
    }
}

bool btree_seek(struct btree_cursor *cursor, int64_t id)
{
    descend(cursor, id);
    return advance(cursor, id);
}

bool btree_next(struct btree_cursor *cursor)
{
    cursor->cell++;
    return cursor->id < INT64_MAX && advance(cursor, cursor->id + 1);
}

static bool is_at(const struct btree_cursor *cursor, int64_t id)
{
    return cursor->cell < cursor->cell_count &&
           key_at(cursor->tree, cursor->leaf, cursor->cell) == id;
}

bool btree_fetch(struct btree_cursor *cursor, int64_t id)
{
    cursor->cell += (size_t)((uint64_t)id - (uint64_t)cursor->id); /* ids seldom have gaps */
    if (!is_at(cursor, id)) {
        descend(cursor, id);
        if (!is_at(cursor, id))
            return false;
    }
    bool is_whole = decode_row(cursor);
    cursor->damaged += !is_whole;
    return is_whole;
}

void btree_cursor_free(struct btree_cursor *cursor)
{
    for (size_t i = 0; i < CACHED_PAGES; i++)
        free(cursor->pages[i]);
    buffer_free(&cursor->long_row);
}
