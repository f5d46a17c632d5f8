/* Ready-made pivot tables: Jumpshot-3's statistics files, and what `layup stats` writes. */
#include "cells.h"
#include "formats/line_reading.h"

#include "layup/formats/format.h"

#include <inttypes.h>

enum { TABLE_LIMIT = 10000 };
enum { TITLE_LINES_LIMIT = 8 }; /* lines that a person may have put above the first table */
enum { USUAL_DIGITS = 6, ALL_DIGITS = 9 };

typedef ARRAY(const char *) labels;

/* The table being read. */
struct open_table {
    const char *name; /* NULL before the first header */
    struct title title;
    struct cell_style style;
    labels rows, columns;
    ARRAY(struct value) values;
    int digits; /* the most that a cell has; -1 before the first */
    struct arena arena;
};

struct reader {
    struct sink *sink;
    struct lines lines;
    struct open_table current;
    size_t table_count, cell_count; /* of those before the open table */
    struct buffer scratch;
    bool after_form_feed;
    int usual_digits; /* of the latest table of times */
};

/* A line's numbers, which lie past the end of the open table's values until the row is accepted. */
struct numbers {
    size_t count;
    size_t bad_column; /* of the first cell that is no number, from 1; else 0 */
    int digits, last_digits;
};

static void open_table_free(struct open_table *current)
{
    free(current->rows.items);
    free(current->columns.items);
    free(current->values.items);
    arena_free(&current->arena);
    *current = (struct open_table){0};
}

/* As written, or as many as the value needs where an exponent hides them. */
static int decimals_of(struct text cell, int64_t ns)
{
    size_t digits = 0;
    while (digits < cell.size && is_digit(cell.data[cell.size - 1 - digits]))
        digits++;
    char mark = digits < cell.size ? cell.data[cell.size - 1 - digits] : '\0';
    int written = mark == '.' || mark == ',' ? (int)MIN(digits, ALL_DIGITS) : 0;
    int needed = ALL_DIGITS;
    for (; needed > 0 && ns % 10 == 0; ns /= 10)
        needed--;
    return MAX(written, needed);
}

static bool parse_value(struct text cell, bool is_count, struct value *value)
{
    *value = (struct value){.is_estimate = text_starts(cell, "~")};
    if (text_is_any_case(cell, "n/a"))
        return true;
    cell = text_after(cell, value->is_estimate);
    value->type = is_count ? VALUE_COUNT : VALUE_TIME;
    if (!is_count)
        return parse_scaled(cell, ALL_DIGITS, &value->integer);
    if (parse_integer(cell, &value->integer))
        return true;
    value->type = VALUE_REAL;
    return parse_real(cell, &value->real);
}

/* Runs of separators count as one, as they do in Jumpshot. */
static struct numbers parse_numbers(struct reader *reader, struct text cells)
{
    struct open_table *current = &reader->current;
    struct numbers numbers = {0};
    while (cells.size) {
        struct text cell = cell_next(&cells, current->style, &reader->scratch);
        struct value value;
        if (cell.size == 0)
            continue;
        numbers.count++;
        if (!parse_value(cell, current->title.is_count, &value) && !numbers.bad_column)
            numbers.bad_column = numbers.count;
        numbers.last_digits = value.type == VALUE_TIME ? decimals_of(cell, value.integer) : 0;
        numbers.digits = MAX(numbers.digits, numbers.last_digits);
        if (numbers.count > current->columns.count)
            continue;
        ARRAY_RESERVE(&current->values, current->values.count + numbers.count);
        current->values.items[current->values.count + numbers.count - 1] = value;
    }
    return numbers;
}

/* A bin is labelled by its end. The first is as wide as the others, and in a whole run starts at 0
 * but for the labels' rounding. */
static void place_bins(struct label *bins, size_t count, int digits)
{
    for (size_t i = 0; i < count; i++) {
        struct range *time = &bins[i].time;
        time->from = i > 0 ? bins[i - 1].time.to : -TIME_LIMIT;
        if (!parse_scaled(text_of(bins[i].text), ALL_DIGITS, &time->to) || time->to < time->from) {
            for (size_t j = 0; j <= i; j++)
                bins[j].time = (struct range){0};
            return;
        }
    }
    if (count == 0)
        return;
    int64_t end = bins[0].time.to, rounding = 2, from = MIN(end, 0);
    for (int i = digits; i < ALL_DIGITS; i++)
        rounding *= 10;
    int64_t width = count > 1 ? (bins[count - 1].time.to - end) / (int64_t)(count - 1) : 0;
    if (count > 1 && width <= end + TIME_LIMIT && llabs(end - width) > rounding)
        from = end - width;
    bins[0].time.from = from;
}

static void fill_labels(struct table *table, struct label *to, const labels *from, bool are_bins)
{
    for (size_t i = 0; i < from->count; i++) {
        int64_t end;
        struct text label = text_of(from->items[i]);
        const char *comma = text_find(label, ",");
        if (are_bins && comma && parse_scaled(label, ALL_DIGITS, &end))
            to[i].text = arena_printf(&table->arena, "%.*s.%s", (int)(comma - label.data),
                                      label.data, comma + 1);
        else
            to[i].text = arena_copy(&table->arena, label);
    }
    if (are_bins)
        place_bins(to, from->count, table->digits);
}

static bool finish_table(struct reader *reader, struct error *err)
{
    struct open_table *current = &reader->current;
    if (!current->name)
        return true;
    reader->cell_count += current->rows.count * MAX(current->columns.count, 1);
    if (++reader->table_count > TABLE_LIMIT)
        return fail(err, "line %" PRIu64 ": the file has more than %s tables; split it",
                    reader->lines.number, format_count(TABLE_LIMIT).text);
    struct table *table =
        table_new(current->name, current->rows.count, current->columns.count, err);
    if (!table)
        return false;
    if (current->digits >= 0 && !current->title.is_count)
        table->digits = current->digits;
    fill_labels(table, table->rows, &current->rows, current->title.has_bin_rows);
    fill_labels(table, table->columns, &current->columns, current->title.has_bin_columns);
    for (size_t i = 0; i < current->values.count; i++)
        table->values[i] = current->values.items[i];
    open_table_free(current);
    sink_add_table(reader->sink, table);
    return true;
}

static void add_label(struct open_table *current, labels *list, struct text label)
{
    ARRAY_PUSH(list, arena_copy(&current->arena, label));
}

static void start_table(struct reader *reader, struct text line, struct cell_style style)
{
    struct open_table *current = &reader->current;
    bool has_columns = memchr(line.data, style.separator, line.size) != NULL;
    struct text name = cell_next(&line, style, &reader->scratch);
    *current = (struct open_table){.style = style, .digits = -1};
    current->name = arena_copy(&current->arena, name);
    title_parse(name, &current->title);
    /* The category without a name sorts first. Other empty cells are padding. */
    for (bool is_first = has_columns; is_first || line.size; is_first = false) {
        struct text label = cell_next(&line, style, &reader->scratch);
        if (label.size || is_first)
            add_label(current, &current->columns, label);
    }
}

static void skip_cut_line(struct reader *reader)
{
    sink_warn(reader->sink, AT_LINE, reader->lines.number,
              "the file ends inside a line, which was left out");
}

static bool add_row(struct reader *reader, struct text line, struct error *err)
{
    struct open_table *current = &reader->current;
    const char *label =
        arena_copy(&current->arena, cell_next(&line, current->style, &reader->scratch));
    if (!current->title.has_named_rows && text_is_any_case(text_of(label), "total")) {
        sink_warn(reader->sink, AT_LINE, reader->lines.number, "left out a row of totals");
        return true;
    }
    struct numbers numbers = parse_numbers(reader, line);
    size_t width = current->columns.count;
    int digits = current->title.is_count || !width ? 0 : reader->usual_digits;
    if (reader->lines.unended && numbers.count <= width &&
        (numbers.count < width || numbers.bad_column || numbers.last_digits < digits)) {
        skip_cut_line(reader);
        return true;
    }

    if (current->rows.count == 0 && numbers.count + 1 == width && !current->columns.items[0][0]) {
        current->columns.count = --width; /* the header's empty cell was padding after all */
        memmove(current->columns.items, current->columns.items + 1, width * sizeof(const char *));
    }
    if (numbers.count != width)
        return fail(err,
                    "line %" PRIu64 " has %zu number%s, but the table %.100s has %zu columns; fix "
                    "or remove that line",
                    reader->lines.number, numbers.count, numbers.count == 1 ? "" : "s",
                    current->name, width);
    if (numbers.bad_column)
        return fail(err,
                    "line %" PRIu64 ": the cell under '%.100s' is not a number; fix or remove "
                    "that line",
                    reader->lines.number, current->columns.items[numbers.bad_column - 1]);
    if (reader->cell_count + (current->rows.count + 1) * MAX(width, 1) > TABLE_CELL_LIMIT)
        return fail(err, "line %" PRIu64 ": the tables have more than %s cells; split the file",
                    reader->lines.number, format_count(TABLE_CELL_LIMIT).text);
    ARRAY_PUSH(&current->rows, label);
    current->values.count += width;
    current->digits = MAX(current->digits, numbers.digits);
    if (!current->title.is_count)
        reader->usual_digits = current->digits;
    return true;
}

/* A state may be called "cpu/all". Its row has just the shape of the rows before it. */
static bool is_row_named_like_title(struct reader *reader, struct text line)
{
    struct open_table *current = &reader->current;
    struct title title;
    if (!current->name || reader->after_form_feed)
        return false;
    title_parse(cell_next(&line, current->style, &reader->scratch), &title);
    struct numbers numbers = parse_numbers(reader, line);
    return !title.has_measure && !title.has_bin_columns && !numbers.bad_column &&
           numbers.count == current->columns.count &&
           (numbers.digits > 0 || current->title.is_count || current->digits == 0);
}

static bool is_blank(struct text line, char separator)
{
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] != separator && !strchr(" \t\f\x1a\"", line.data[i]))
            return false;
    return true;
}

static bool read_line(struct reader *reader, struct text line, struct error *err)
{
    line = without_byte_order_mark(line);
    for (; text_starts(line, "\f"); line = text_after(line, 1))
        reader->after_form_feed = true;
    if (is_blank(line, reader->current.style.separator) || text_is(line, "```"))
        return true;

    struct cell_style style;
    bool has_title = line_is_header(line, &style);
    if (!reader->current.name && !has_title && !text_find(text_trim(line), "\t"))
        return true;
    if (reader->current.name && !reader->after_form_feed &&
        (!has_title || is_row_named_like_title(reader, line)))
        return add_row(reader, line, err);
    if (reader->lines.unended) {
        skip_cut_line(reader);
        return true;
    }
    if (!finish_table(reader, err))
        return false;
    start_table(reader, line, has_title ? style : (struct cell_style){.separator = '\t'});
    reader->after_form_feed = false;
    return true;
}

/* The number of the first line with a title, or 0. */
static uint64_t find_first_header(struct text head)
{
    struct text line;
    struct cell_style style;
    for (uint64_t number = 1; number <= TITLE_LINES_LIMIT && text_next_line(&head, &line); number++)
        if (memchr(line.data, '\0', line.size))
            break;
        else if (line_is_header(line, &style) &&
                 (number == 1 || memchr(line.data, style.separator, line.size)))
            return number;
    return 0;
}

static bool read_stats(const struct reading *reading, struct error *err)
{
    struct reader reader = {.sink = reading->sinks[0],
                            .lines = {.input = reading->input},
                            .usual_digits = USUAL_DIGITS};
    uint64_t first = find_first_header(input_peek(reading->input, FORMAT_HEAD_SIZE));
    bool ok = true;
    struct text line;
    while (ok && !sink_stopped(reader.sink) && lines_next(&reader.lines, &line))
        ok = reader.lines.number < first || read_line(&reader, line, err);
    ok = ok && finish_table(&reader, err);
    open_table_free(&reader.current);
    buffer_free(&reader.scratch);
    lines_finish(&reader.lines, reader.sink);
    return ok;
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return find_first_header(head) ? LIKE_SURELY : LIKE_NOT;
}

const struct format stats_format = {
    .name = "stats",
    .title = ".stats tables",
    .is_text = true,
    .recognise = recognise,
    .read = read_stats,
    .ending = ".stats",
    .folder_priority = PRIORITY_RESULT,
};
