/* The lines of a .stats file: titles, and cells. */
#ifndef LAYUP_FORMATS_STATS_CELLS_H
#define LAYUP_FORMATS_STATS_CELLS_H
#include "layup/base/buffer.h"

/* Tabs and no quotes, unless a spreadsheet saved the file. */
struct cell_style {
    char separator;
    bool has_quotes;
};

/* Takes the next cell off `rest`, trimmed. It may lie in `scratch`, until the next call. */
struct text cell_next(struct text *rest, struct cell_style style, struct buffer *scratch);

struct title {
    bool has_bin_rows, has_bin_columns, has_measure, is_count;
    bool has_named_rows; /* states or categories, which may be called anything */
};

/* Whether the text is known keys joined by "/", with or without a measure. */
bool title_parse(struct text text, struct title *title);

/* Whether the line begins with a title, and if so how its cells are written. */
bool line_is_header(struct text line, struct cell_style *style);
#endif
