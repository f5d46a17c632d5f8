#include "splitter.h"

/* How far a closing quote is looked for, so that a stray one cannot swallow the file. */
enum { QUOTED_CELL_LIMIT = 4 << 20 };

enum { WINDOW_CELLS = 64 }; /* the most that one word of marks can end */

enum quoting { QUOTE_CLOSED, QUOTE_STRAY, QUOTE_UNDECIDED };

void splitter_start(struct splitter *splitter, struct dialect dialect, struct text text,
                    bool is_whole)
{
    splitter->dialect = dialect;
    splitter->text = text;
    splitter->is_whole = is_whole;
    splitter->at = 0;
    char wanted[] = {dialect.separator, dialect.line_end};
    marks_find(&splitter->marks, text, (struct text){wanted, sizeof wanted});
}

void splitter_free(struct splitter *splitter)
{
    free(splitter->cells.items);
    marks_free(&splitter->marks);
    buffer_free(&splitter->unquoted);
}

static bool is_blank(char c)
{
    return (unsigned char)c <= ' ' && (c == ' ' || c == '\r' || c == '\t');
}

/* Unlike text_trim(), this leaves an empty cell at its place in the row. */
static inline struct text between(const char *from, const char *to)
{
    while (from < to && is_blank(*from))
        from++;
    while (from < to && is_blank(to[-1]))
        to--;
    return (struct text){from, (size_t)(to - from)};
}

static struct text without_doubled_quotes(struct splitter *splitter, struct text quoted)
{
    /* Space for a whole text's cells, so that the earlier cells of this row never move. */
    struct buffer *unquoted = &splitter->unquoted;
    char *into = buffer_reserve(unquoted, splitter->text.size - unquoted->size);
    size_t size = 0;
    for (size_t i = 0; i < quoted.size; i += quoted.data[i] == '"' ? 2 : 1)
        into[size++] = quoted.data[i];
    unquoted->size += size;
    return (struct text){into, size};
}

/* For a cell that begins with a quote. If that closes, sets the cell and the place of its end. */
static enum quoting take_quoted(struct splitter *splitter, struct text *cell, size_t *end)
{
    const char *data = splitter->text.data, *last = data + splitter->text.size;
    const char *first = cell->data + 1, *quote = first;
    bool is_near_end = last - first < QUOTED_CELL_LIMIT;
    const char *limit = is_near_end ? last : first + QUOTED_CELL_LIMIT;
    bool has_doubled = false;
    for (;; quote += 2, has_doubled = true) {
        quote = quote < limit ? memchr(quote, '"', (size_t)(limit - quote)) : NULL;
        if (!quote)
            return is_near_end && !splitter->is_whole ? QUOTE_UNDECIDED : QUOTE_STRAY;
        if (quote + 1 == last || quote[1] != '"')
            break;
    }
    size_t mark = marks_next(&splitter->marks, (size_t)(quote - data));
    if (between(quote + 1, data + mark).size > 0)
        return QUOTE_STRAY;
    *cell = between(first, quote);
    if (has_doubled)
        *cell = without_doubled_quotes(splitter, *cell);
    *end = mark;
    splitter->has_quotes = true;
    return QUOTE_CLOSED;
}

/* A spreadsheet's marks for a failed formula begin with '#' too. */
static bool is_comment(struct text line)
{
    static const char *const errors[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"};
    if (*line.data != '#')
        return false;
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (text_starts(line, errors[i]))
            return false;
    return true;
}

/* False if no row begins within the text. */
static bool skip_comments(struct splitter *splitter)
{
    while (splitter->at < splitter->text.size) {
        const char *line = splitter->text.data + splitter->at;
        size_t left = splitter->text.size - splitter->at;
        if (*line != splitter->dialect.line_end && !is_comment((struct text){line, left}))
            return true;
        const char *end = memchr(line, splitter->dialect.line_end, left);
        if (!end && !splitter->is_whole)
            return false;
        splitter->at += end ? (size_t)(end - line) + 1 : left;
    }
    return false;
}

/* The common case: takes cells for as long as none begins with a quote and there is space for them.
 * Walking a word of marks is far quicker than searching for each. Returns the place after the last
 * one taken, and whether that ended the row. */
static size_t take_plain_cells(struct splitter *splitter, size_t at, bool *is_done)
{
    const char *data = splitter->text.data;
    char line_end = splitter->dialect.line_end;
    struct text *cells = splitter->cells.items;
    size_t size = splitter->text.size, count = splitter->cells.count, base = at;
    if (count + WINDOW_CELLS > MIN(splitter->cells.capacity, (size_t)CELL_LIMIT))
        return at;
    bool at_line_end = false;
    for (uint64_t marks = marks_window(&splitter->marks, at); marks && !at_line_end;
         marks &= marks - 1) {
        size_t end = base + (size_t)__builtin_ctzll(marks);
        if (end == size)
            break;
        struct text cell = {data + at, end - at};
        if (at < end && ((unsigned char)data[at] <= '"' || (unsigned char)data[end - 1] <= ' ')) {
            cell = between(data + at, data + end);
            if (cell.size && *cell.data == '"')
                break;
        }
        cells[count++] = cell;
        at_line_end = data[end] == line_end;
        at = end + 1;
    }
    splitter->cells.count = count;
    *is_done = at_line_end;
    return at;
}

/* Takes one cell of any sort, and moves *at past it. False if it may go on past the text. */
static bool take_cell(struct splitter *splitter, size_t *at, bool *is_done)
{
    const char *data = splitter->text.data;
    size_t end = marks_next(&splitter->marks, *at);
    struct text cell = between(data + *at, data + end);
    if (cell.size && *cell.data == '"' && take_quoted(splitter, &cell, &end) == QUOTE_UNDECIDED)
        return false;
    ARRAY_RESERVE(&splitter->cells, splitter->cells.count + 2 * WINDOW_CELLS);
    if (splitter->cells.count < CELL_LIMIT)
        splitter->cells.items[splitter->cells.count++] = cell;
    *at = end + 1;
    *is_done = end == splitter->text.size || data[end] == splitter->dialect.line_end;
    return (end < splitter->text.size || splitter->is_whole);
}

bool splitter_next(struct splitter *splitter)
{
    if (!skip_comments(splitter))
        return false;
    splitter->cells.count = 0;
    splitter->unquoted.size = 0;
    splitter->has_quotes = false;

    size_t at = splitter->at;
    for (bool is_done = false; !is_done;) {
        at = take_plain_cells(splitter, at, &is_done);
        if (!is_done && !take_cell(splitter, &at, &is_done))
            return false;
    }
    splitter->row = (struct text){splitter->text.data + splitter->at, at - 1 - splitter->at};
    splitter->at = MIN(at, splitter->text.size);
    return true;
}

uint64_t count_lines(struct dialect dialect, struct text text)
{
    enum { STRIDE = 128 }; /* a loop of fixed length, summed in a byte, is vectorised */
    uint64_t count = 0;
    size_t at = 0;
    for (; at + STRIDE <= text.size; at += STRIDE) {
        uint8_t found = 0;
        for (size_t i = 0; i < STRIDE; i++)
            found = (uint8_t)(found + (text.data[at + i] == dialect.line_end));
        count += found;
    }
    for (; at < text.size; at++)
        count += text.data[at] == dialect.line_end;
    return count;
}

uint64_t line_of_row(struct line_counter *lines, const struct splitter *splitter)
{
    struct text passed = {lines->at, (size_t)(splitter->row.data - lines->at)};
    lines->at = splitter->row.data;
    lines->line += count_lines(splitter->dialect, passed);
    return lines->line;
}
