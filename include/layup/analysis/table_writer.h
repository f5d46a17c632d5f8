/* Tables as text. A name from a trace stays text in every format: never a control sequence, a
 * formula, markup, or a new row or column. */
#ifndef LAYUP_ANALYSIS_TABLE_WRITER_H
#define LAYUP_ANALYSIS_TABLE_WRITER_H
#include "layup/base/buffer.h"
#include "layup/trace/table.h"

enum table_format {
    TABLE_TEXT,
    TABLE_STATS,
    TABLE_CSV,
    TABLE_JSON,
    TABLE_MARKDOWN,
    TABLE_FORMAT_COUNT
};

const char *table_format_name(enum table_format format);

/* Appends one whole document. */
void tables_write(struct table *const *tables, size_t count, struct range window,
                  enum table_format format, struct buffer *out);

/* For other JSON that stands beside tables. */
struct short_text json_seconds(int64_t ns); /* exact, without trailing zeros */
void json_add_strings(struct buffer *out, const char *const *strings, size_t count); /* a list */
#endif
