/* The rows of a query as text, one after another, in any table format. Names stay text. */
#ifndef LAYUP_ANALYSIS_ROW_WRITER_H
#define LAYUP_ANALYSIS_ROW_WRITER_H
#include "layup/analysis/table_writer.h"

/* Start with `format` and `out`, and the rest zeroed. */
struct row_writer {
    enum table_format format;
    struct buffer *out;

    size_t column_count;
    uint64_t line_count;
    struct buffer safe;
    /* Text is aligned by its first lines, which are held back until then. */
    struct aligned_column *columns;
    ARRAY(const char *) held;
    struct arena arena;
    bool is_holding;
};

void row_writer_begin(struct row_writer *writer, const char *const *names, size_t count);
void row_writer_add(struct row_writer *writer, const struct value *values);
void row_writer_end(struct row_writer *writer);
void row_writer_free(struct row_writer *writer);
#endif
