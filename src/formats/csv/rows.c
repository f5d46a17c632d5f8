#include "rows.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void row_warn(struct rows *rows, const char *what)
{
    rows->warnings++;
    sink_warn(rows->sink, AT_LINE, line_of_row(&rows->lines, &rows->splitter), "%s", what);
}

/* ---- Attributes ---- */

/* Where the decimal mark is, or the size if there is none. SIZE_MAX unless JSON could hold the cell
 * as a number without changing its digits, so "007" stays a text. */
static size_t plain_number_mark(struct text cell, bool comma_is_decimal)
{
    size_t first = *cell.data == '-', mark = cell.size;
    for (size_t i = first; i < cell.size; i++) {
        char c = cell.data[i];
        if (is_digit(c))
            continue;
        if (mark != cell.size || i + 1 == cell.size ||
            !(c == '.' || (c == ',' && comma_is_decimal)))
            return SIZE_MAX;
        mark = i;
    }
    return mark == first || (cell.data[first] == '0' && mark > first + 1) ? SIZE_MAX : mark;
}

static struct text attributes_of_row(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    struct buffer *members = &rows->scratch;
    bool comma_is_decimal =
        layout->header.dialect.separator != ',' && rows->times.group_mark != ',';
    buffer_clear(members);
    for (size_t i = 0; i < layout->attributes.count; i++) {
        const struct attribute_column *attribute = &layout->attributes.items[i];
        struct text cell = splitter_cell(&rows->splitter, attribute->column);
        if (cell.size == 0 || (attribute->is_launcher && !row_is_on_device(rows)))
            continue;
        if (members->size > 0)
            buffer_add_byte(members, ',');
        if (attribute->may_hold_object && text_starts(cell, "{\"") && text_ends(cell, "}")) {
            buffer_add(members, cell.data + 1, cell.size - 2);
            continue;
        }
        buffer_add_text(members, attribute->prefix);
        size_t mark = plain_number_mark(cell, comma_is_decimal);
        if (mark == SIZE_MAX) {
            buffer_add_json(members, cell);
            continue;
        }
        buffer_add_text(members, cell);
        if (mark < cell.size)
            members->data[members->size - cell.size + mark] = '.';
    }
    return buffer_text(members);
}

/* ---- Rows ---- */

static bool has_cells_from(const struct splitter *row, size_t first)
{
    for (size_t column = first; column < row->cells.count; column++)
        if (row->cells.items[column].size > 0)
            return true;
    return false;
}

static struct text without_mark(struct text text)
{
    return text_after(text, text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

static bool same_columns(const struct header *a, const struct header *b)
{
    if (a->dialect.separator != b->dialect.separator)
        return false;
    for (size_t i = 0; i < MAX(a->titles.count, b->titles.count); i++)
        if (!same_words(text_of(i < a->titles.count ? a->titles.items[i] : ""),
                        text_of(i < b->titles.count ? b->titles.items[i] : "")))
            return false;
    return true;
}

static bool begins_like_start(struct text cell)
{
    return text_starts_any_case(cell, "start") || text_starts_any_case(cell, "begin") ||
           text_starts_any_case(cell, "submit") || text_starts_any_case(cell, "ts");
}

/* A quick test, as a table may have millions of rows without a time. */
static bool may_be_header(const struct rows *rows)
{
    const struct header *header = &rows->layout->header;
    const struct splitter *row = &rows->splitter;
    if (text_starts(row->row, BYTE_ORDER_MARK))
        return true;
    struct text own = text_of(header->titles.items[header->columns[ROLE_START]]);
    for (size_t i = 0; i < row->cells.count; i++) {
        struct text cell = row->cells.items[i];
        if (same_words(cell, own) || begins_like_start(cell))
            return true;
    }
    return false;
}

/* Whether the line is a header. The rows below one with other columns would be misread, so that
 * stops the import. */
static bool check_header(struct rows *rows, struct text line)
{
    if (!may_be_header(rows))
        return false;
    struct header later;
    struct error cause;
    header_find(&later, line, rows->layout->choices, &cause); /* the choices were checked */
    bool is_header = later.is_usable;
    if (is_header && !same_columns(&later, &rows->layout->header)) {
        fail(&cause,
             "line %" PRIu64 ": a second table begins here, with other columns; save each table in "
             "a file of its own, and open them together",
             line_of_row(&rows->lines, &rows->splitter));
        sink_stop_in_file(rows->sink, cause);
    }
    header_free(&later);
    return is_header;
}

static bool overflows_seconds(const struct rows *rows)
{
    const struct layout *layout = rows->layout;
    for (size_t time = 0; time < TIME_COUNT; time++) {
        struct text cell = layout_time_cell(layout, &rows->splitter, time);
        int64_t value;
        if (rows->times.is_assumed[time] && parse_scaled(cell, 0, &value) &&
            !parse_in_unit(cell, UNIT_S, &value))
            return true;
    }
    return false;
}

/* Says nothing of empty rows, of nvprof's "==PID==" messages, or of what stood at the top of
 * another file joined to this one. */
static void skip_timeless_row(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    struct text line = text_trim(without_mark(rows->splitter.row));
    if (!has_cells_from(&rows->splitter, 0) ||
        text_starts(rows->splitter.row, BYTE_ORDER_MARK "#") || text_is(line, "\x1a") ||
        text_starts(line, "==") || names_find(&layout->preamble, line) != NO_ID ||
        (layout->has_units_row && layout_read_units(layout, &rows->splitter, rows->times.units)) ||
        check_header(rows, line))
        return;
    if (overflows_seconds(rows))
        row_warn(rows,
                 "took times for seconds, and skipped a row with one too large for that; give "
                 "their unit with --unit");
    else
        row_warn(rows, "skipped a row with no usable time");
}

/* A spreadsheet's row of sums. It names no state, though a state may be called "total". */
static bool is_total(const struct rows *rows)
{
    struct text first = splitter_cell(&rows->splitter, 0);
    if (first.size == 0 || (*first.data != 'T' && *first.data != 't' && *first.data != 'G'))
        return false;
    return row_cell(rows, ROLE_STATE).size == 0 &&
           (text_is_any_case(first, "total") || text_is_any_case(first, "grand total"));
}

enum ending { NO_TIME, ENDED, RUNS_PAST_DURATION, RUNS_ON };

/* sacct ends a running job at "Unknown". Other lists give it a status. */
static bool is_running(const struct rows *rows)
{
    bool is_found = text_is_any_case(row_cell(rows, ROLE_END), "Unknown");
    for (size_t i = 0; i < rows->splitter.cells.count && !is_found; i++)
        is_found = text_is_any_case(rows->splitter.cells.items[i], "RUNNING");
    return is_found;
}

static enum ending read_times(const struct rows *rows, struct range *time)
{
    const struct time_style *style = &rows->times;
    if (!time_parse(style, TIME_START, row_cell(rows, ROLE_START), &time->from))
        return NO_TIME;
    struct text end = row_cell(rows, ROLE_END), duration = row_cell(rows, ROLE_DURATION);
    if (has_digit(end))
        return time_parse(style, TIME_END, end, &time->to) ? ENDED : NO_TIME;
    if (time_parse(style, TIME_DURATION, duration, &time->to)) {
        time->to += time->from;
        return rows->layout->header.columns[ROLE_END] == NO_COLUMN ? ENDED : RUNS_PAST_DURATION;
    }
    time->to = time->from;
    return !has_digit(duration) && is_running(rows) ? RUNS_ON : NO_TIME;
}

/* Whether the row's times go against what the head of the file showed. */
static bool is_surprising(const struct rows *rows, enum ending ending, struct range time)
{
    if (ending != NO_TIME)
        return rows->times.is_since_1970 &&
               (time.from < FIRST_GUESSED_DATE * 1000000 || time.to >= LAST_GUESSED_DATE * 1000000);
    return has_digit(row_cell(rows, ROLE_START));
}

static void emit_row(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    const struct splitter *row = &rows->splitter;
    struct range time;
    enum ending ending = read_times(rows, &time);
    if (rows->asks_again && is_surprising(rows, ending, time)) {
        *rows->asks_again = true;
        sink_stop_in_file(rows->sink, (struct error){ERROR_FAILED, "its times need another look"});
        return;
    }
    if (ending == NO_TIME) {
        skip_timeless_row(rows);
        return;
    }
    if (has_cells_from(row, layout->header.titles.count)) {
        row_warn(
            rows,
            "skipped a row with more cells than the header; quote cells that hold the separator");
        return;
    }
    if (is_total(rows)) {
        row_warn(rows, "skipped a row of totals");
        return;
    }
    if (time.to < time.from) {
        row_warn(rows, "skipped a row that ends before it starts");
        return;
    }

    uint32_t thread = row_thread(rows), kind = row_kind(rows);
    if (ending == ENDED && layout->attributes.count == 0) {
        sink_interval(rows->sink, thread, kind, time, NULL);
        return;
    }
    if (ending == RUNS_PAST_DURATION)
        kind = sink_flagged_kind(rows->sink, kind, KIND_UNFINISHED);
    struct detail detail = {.attributes = attributes_of_row(rows)};
    if (ending == RUNS_ON)
        sink_begin(rows->sink, thread, kind, time.from, 0, &detail);
    else
        sink_interval(rows->sink, thread, kind, time, &detail);
}

void rows_emit(struct rows *rows, struct text text, uint64_t line)
{
    rows->lines = (struct line_counter){text.data, line};
    splitter_start(&rows->splitter, rows->layout->header.dialect, text, true);
    while (splitter_next(&rows->splitter))
        emit_row(rows);
}

void rows_free(struct rows *rows)
{
    splitter_free(&rows->splitter);
    id_cache_free(&rows->threads);
    id_cache_free(&rows->kinds);
    buffer_free(&rows->key);
    buffer_free(&rows->scratch);
}
