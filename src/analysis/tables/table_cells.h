/* Helpers shared by the table writers. */
#ifndef LAYUP_ANALYSIS_TABLES_TABLE_CELLS_H
#define LAYUP_ANALYSIS_TABLES_TABLE_CELLS_H
#include "layup/analysis/table_writer.h"

#define ESTIMATE_MARK "~"

/* How a format joins cells, and quotes those that hold text. */
struct cell_syntax {
    const char *line_start, *separator, *line_end, *between_tables;
    void (*add_text)(struct buffer *out, struct text text);
};

extern const struct cell_syntax cell_syntaxes[TABLE_FORMAT_COUNT];

/* A value as text, not yet made safe. A figure lies in `scratch`, marked if it is an estimate; a
 * text is left for the caller to mark. */
const char *cell_text(const struct table *table, size_t row, size_t column,
                      enum table_format format, struct short_text *scratch);

void table_write_aligned(const struct table *table, struct buffer *out);
void tables_write_json(struct table *const *tables, size_t count, struct range window,
                       struct buffer *out);
#endif
