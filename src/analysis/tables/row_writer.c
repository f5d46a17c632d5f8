#include "layup/analysis/row_writer.h"

#include "table_cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* A wider cell sticks out of its column, rather than push all other lines apart. */
enum { WIDTH_LIMIT = 60, GAP = 2, HELD_LINES = 1000 };

struct aligned_column {
    int width;
    bool is_text; /* and so set to the left */
};

/* Empty for NULL. A real has the fewest digits, from 15, that keep its value. */
static struct short_text number_text(const struct value *value)
{
    struct short_text number = {""};
    if (value->type == VALUE_COUNT)
        snprintf(number.text, sizeof number.text, "%" PRId64, value->integer);
    for (int digits = 15; value->type == VALUE_REAL && digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value->real);
        if (strtod(number.text, NULL) == value->real)
            break;
    }
    return number;
}

/* Lasts until the next call. */
static struct text safe_text(struct row_writer *writer, const struct value *value)
{
    buffer_clear(&writer->safe);
    if (value->type == VALUE_TEXT)
        buffer_add_safe(&writer->safe, text_of(value->text));
    else
        buffer_add_string(&writer->safe, number_text(value).text);
    return buffer_text(&writer->safe);
}

/* ---- Aligned text ---- */

static void write_aligned(struct row_writer *writer, size_t index, struct text text)
{
    const struct aligned_column *column = &writer->columns[index];
    struct buffer *out = writer->out;
    int padding = MAX(0, column->width - text_columns(text));
    buffer_printf(out, "%*s", column->is_text ? 0 : padding, "");
    buffer_add_text(out, text);
    if (index + 1 < writer->column_count) {
        buffer_printf(out, "%*s", GAP + (column->is_text ? padding : 0), "");
        return;
    }
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_add_byte(out, '\n');
}

static void release_held(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->held.count; i++)
        write_aligned(writer, i % writer->column_count, text_of(writer->held.items[i]));
    writer->held.count = 0;
    writer->is_holding = false;
}

static void hold(struct row_writer *writer, size_t index, struct text text, bool is_text)
{
    struct aligned_column *column = &writer->columns[index];
    int width = text_columns(text);
    column->width = MAX(column->width, MIN(width, WIDTH_LIMIT));
    column->is_text |= is_text && writer->line_count > 0;
    ARRAY_PUSH(&writer->held, arena_copy(&writer->arena, text));
}

static void write_cell(struct row_writer *writer, size_t index, const struct value *value)
{
    const struct cell_syntax *syntax = &cell_syntaxes[writer->format];
    bool is_text = value->type == VALUE_TEXT;
    bool is_finite =
        value->type == VALUE_COUNT || (value->type == VALUE_REAL && isfinite(value->real));
    buffer_add_string(writer->out, index ? syntax->separator : syntax->line_start);
    if (writer->is_holding)
        hold(writer, index, safe_text(writer, value), is_text);
    else if (writer->format == TABLE_TEXT)
        write_aligned(writer, index, safe_text(writer, value));
    else if (is_text)
        syntax->add_text(writer->out, text_of(value->text));
    else if (writer->format == TABLE_JSON && !is_finite)
        buffer_add_string(writer->out, "null");
    else
        buffer_add_string(writer->out, number_text(value).text);
    if (index + 1 == writer->column_count) {
        buffer_add_string(writer->out, syntax->line_end);
        writer->line_count++;
    }
}

void row_writer_begin(struct row_writer *writer, const char *const *names, size_t count)
{
    struct buffer *out = writer->out;
    writer->column_count = count;
    writer->is_holding = writer->format == TABLE_TEXT;
    writer->columns = arena_allocate(&writer->arena, count, sizeof *writer->columns);
    buffer_add_string(out, writer->format == TABLE_JSON ? "{\"columns\":" : "");
    for (size_t i = 0; i < count; i++)
        write_cell(writer, i, &(struct value){.type = VALUE_TEXT, .text = names[i]});
    buffer_add_string(out, writer->format == TABLE_JSON ? ",\"data\":[" : "");
    for (size_t i = 0; writer->format == TABLE_MARKDOWN && i < count; i++)
        buffer_add_string(out, i + 1 < count ? "| --- " : "| --- |\n");
}

void row_writer_add(struct row_writer *writer, const struct value *values)
{
    if (writer->format == TABLE_JSON && writer->line_count > 1)
        buffer_add_byte(writer->out, ',');
    for (size_t i = 0; i < writer->column_count; i++)
        write_cell(writer, i, &values[i]);
    if (writer->line_count == HELD_LINES)
        release_held(writer);
}

void row_writer_end(struct row_writer *writer)
{
    release_held(writer);
    buffer_add_string(writer->out, writer->format == TABLE_JSON ? "]}\n" : "");
}

void row_writer_free(struct row_writer *writer)
{
    buffer_free(&writer->safe);
    free(writer->held.items);
    arena_free(&writer->arena);
}
