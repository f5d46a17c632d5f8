/* Splits delimited text into rows of cells, quoted as in RFC 4180. Cells come without the blanks
 * around them. A quote that is never properly closed is just a character. */
#ifndef LAYUP_FORMATS_CSV_SPLITTER_H
#define LAYUP_FORMATS_CSV_SPLITTER_H
#include "layup/base/buffer.h"
#include "layup/base/scan.h"

enum { CELL_LIMIT = 1 << 14 }; /* later cells of a row are dropped */

struct dialect {
    char separator;
    char line_end; /* LF, with or without a CR before it; or a lone CR, if the first line ends so */
};

/* Start zeroed. */
struct splitter {
    struct dialect dialect;
    struct text text;
    bool is_whole; /* nothing follows the text */
    size_t at;     /* where the next row begins */

    /* The latest row, until the next call. */
    ARRAY(struct text) cells;
    struct text row;
    bool has_quotes; /* if not, the cells lie within `row`, with just separators between them */

    struct marks marks;
    struct buffer unquoted;
};

/* The text is borrowed. */
void splitter_start(struct splitter *splitter, struct dialect dialect, struct text text,
                    bool is_whole);

/* Takes the next row, passing over empty lines and '#' comments. False, with `at`
 * before it, where the row may go on past the text. */
bool splitter_next(struct splitter *splitter);

/* Empty for a column that the row lacks. */
static inline struct text splitter_cell(const struct splitter *splitter, size_t column)
{
    return column < splitter->cells.count ? splitter->cells.items[column] : TEXT("");
}

void splitter_free(struct splitter *splitter);

uint64_t count_lines(struct dialect dialect, struct text text); /* that end within the text */

/* A place in the splitter's text, and its line. Lines are counted only when they are asked for. */
struct line_counter {
    const char *at;
    uint64_t line;
};

uint64_t line_of_row(struct line_counter *lines, const struct splitter *splitter);
#endif
