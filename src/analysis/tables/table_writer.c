/* The formats in which a table is lines of separated cells: stats, CSV and Markdown. */
#include "table_cells.h"

#include "layup/base/csv_cell.h"
#include "layup/base/markdown.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *table_format_name(enum table_format format)
{
    static const char *const names[TABLE_FORMAT_COUNT] = {
        [TABLE_TEXT] = "text", [TABLE_STATS] = "stats",       [TABLE_CSV] = "csv",
        [TABLE_JSON] = "json", [TABLE_MARKDOWN] = "markdown",
    };
    return names[format];
}

const char *cell_text(const struct table *table, size_t row, size_t column,
                      enum table_format format, struct short_text *scratch)
{
    const struct value *value = table_at(table, row, column);
    bool is_real = value->type == VALUE_SHARE || value->type == VALUE_REAL;
    if (value->type == VALUE_NONE || (is_real && !isfinite(value->real)))
        return "n/a";
    if (value->type == VALUE_TEXT)
        return value->text;

    const char *mark = value->is_estimate ? ESTIMATE_MARK : "";
    char *text = scratch->text;
    if (value->type == VALUE_TIME)
        snprintf(text, sizeof *scratch, "%s%s", mark,
                 format_seconds(value->integer, table->digits).text);
    else if (value->type == VALUE_COUNT)
        snprintf(text, sizeof *scratch, "%s%" PRId64, mark, value->integer);
    else if (value->type == VALUE_SHARE && (format == TABLE_TEXT || format == TABLE_MARKDOWN))
        snprintf(text, sizeof *scratch, "%s%.1f%%", mark, value->real * 100);
    else
        snprintf(text, sizeof *scratch, "%s%.9g", mark, value->real);
    return text;
}

const struct cell_syntax cell_syntaxes[TABLE_FORMAT_COUNT] = {
    [TABLE_TEXT] = {"", "", "", "\n", buffer_add_safe},
    [TABLE_STATS] = {"", "\t", "\n", "\f", buffer_add_safe},
    [TABLE_CSV] = {"", ",", "\n", "\n", csv_add_cell},
    [TABLE_JSON] = {"[", ",", "]", ",", buffer_add_json},
    [TABLE_MARKDOWN] = {"| ", " | ", " |\n", "\n", markdown_add_text},
};

struct writer {
    enum table_format format;
    const struct cell_syntax *syntax;
    struct buffer *out;
};

static void write_name(struct writer *writer, const char *before, const char *name)
{
    buffer_add_string(writer->out, before);
    writer->syntax->add_text(writer->out, text_of(name));
}

static void write_estimated_name(struct writer *writer, const char *name)
{
    struct buffer marked = {0};
    buffer_printf(&marked, ESTIMATE_MARK "%s", name);
    write_name(writer, "", buffer_string(&marked));
    buffer_free(&marked);
}

static void write_header(struct writer *writer, const struct table *table)
{
    write_name(writer, writer->syntax->line_start, table->title);
    for (size_t column = 0; column < table->column_count; column++)
        write_name(writer, writer->syntax->separator, table->columns[column].text);
    buffer_add_string(writer->out, writer->syntax->line_end);
    if (writer->format != TABLE_MARKDOWN)
        return;
    buffer_add_string(writer->out, "| :-- |");
    for (size_t column = 0; column < table->column_count; column++) {
        bool is_text = table->row_count > 0 && table_at(table, 0, column)->type == VALUE_TEXT;
        buffer_add_string(writer->out, is_text ? " :-- |" : " --: |");
    }
    buffer_add_byte(writer->out, '\n');
}

static void write_separated(struct writer *writer, const struct table *table)
{
    write_header(writer, table);
    for (size_t row = 0; row < table->row_count; row++) {
        write_name(writer, writer->syntax->line_start, table->rows[row].text);
        for (size_t column = 0; column < table->column_count; column++) {
            const struct value *value = table_at(table, row, column);
            struct short_text scratch;
            const char *text = cell_text(table, row, column, writer->format, &scratch);
            buffer_add_string(writer->out, writer->syntax->separator);
            if (text == scratch.text)
                buffer_add_string(writer->out, text);
            else if (value->type == VALUE_TEXT && value->is_estimate)
                write_estimated_name(writer, text);
            else
                write_name(writer, "", text);
        }
        buffer_add_string(writer->out, writer->syntax->line_end);
    }
    for (size_t i = 0; i < table->notes.count && writer->format == TABLE_MARKDOWN; i++) {
        write_name(writer, "\nNote: ", table->notes.items[i]);
        buffer_add_byte(writer->out, '\n');
    }
}

void tables_write(struct table *const *tables, size_t count, struct range window,
                  enum table_format format, struct buffer *out)
{
    if (format == TABLE_JSON) {
        tables_write_json(tables, count, window, out);
        return;
    }
    struct writer writer = {.format = format, .syntax = &cell_syntaxes[format], .out = out};
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(out, i > 0 ? writer.syntax->between_tables : "");
        if (format == TABLE_TEXT)
            table_write_aligned(tables[i], out);
        else
            write_separated(&writer, tables[i]);
    }
}
