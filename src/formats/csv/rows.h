/* Turns a table's rows into intervals. */
#ifndef LAYUP_FORMATS_CSV_ROWS_H
#define LAYUP_FORMATS_CSV_ROWS_H
#include "layout.h"

/* The sink's ids for cells that were seen before. */
struct id_cache {
    struct names keys;
    ARRAY(uint32_t) ids;
};

/* One thread's. Start with the first two members set, and the rest zeroed. */
struct rows {
    const struct layout *layout;
    struct sink *sink;
    struct splitter splitter;
    struct line_counter lines;
    struct id_cache threads, kinds;
    struct buffer key, scratch;
};

/* The text holds whole rows, and begins on the given line of its file. */
void rows_emit(struct rows *rows, struct text text, uint64_t line);
void rows_free(struct rows *rows);
#endif
