/* Turns a table's rows into intervals. */
#ifndef LAYUP_FORMATS_CSV_ROWS_H
#define LAYUP_FORMATS_CSV_ROWS_H
#include "../id_cache.h"
#include "layout.h"

/* One thread's. Start with the first two members set, and the rest zeroed. */
struct rows {
    const struct layout *layout;
    struct sink *sink;
    struct splitter splitter;
    struct line_counter lines;
    struct id_cache threads, kinds;
    struct buffer key, scratch;
};

/* The text holds whole rows, and begins on the given line of its file. KEY_PADDING bytes after it
 * must be readable. */
void rows_emit(struct rows *rows, struct text text, uint64_t line);
void rows_free(struct rows *rows);
#endif
