/* Tables as JSON, in the form that pandas calls "split". */
#include "table_cells.h"

#include <inttypes.h>
#include <math.h>

struct short_text json_seconds(int64_t ns)
{
    struct short_text seconds = format_seconds(ns, 9);
    size_t size = strlen(seconds.text);
    while (seconds.text[size - 1] == '0')
        size--;
    seconds.text[seconds.text[size - 1] == '.' ? size - 1 : size] = '\0';
    return seconds;
}

static void separate(struct buffer *out, size_t index)
{
    if (index > 0)
        buffer_add_byte(out, ',');
}

void json_add_strings(struct buffer *out, const char *const *strings, size_t count)
{
    buffer_add_byte(out, '[');
    for (size_t i = 0; i < count; i++) {
        separate(out, i);
        buffer_add_json(out, text_of(strings[i]));
    }
    buffer_add_byte(out, ']');
}

static void write_labels(const char *key, const struct label *labels, size_t count,
                         struct buffer *out)
{
    buffer_printf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        separate(out, i);
        buffer_add_json(out, text_of(labels[i].text));
    }
    buffer_add_byte(out, ']');
}

static void write_value(const struct value *value, struct buffer *out)
{
    if (value->type == VALUE_TIME)
        buffer_add_string(out, json_seconds(value->integer).text);
    else if (value->type == VALUE_COUNT)
        buffer_printf(out, "%" PRId64, value->integer);
    else if (value->type == VALUE_TEXT)
        buffer_add_json(out, text_of(value->text));
    else if (value->type != VALUE_NONE && isfinite(value->real))
        buffer_printf(out, "%.15g", value->real);
    else
        buffer_add_string(out, "null");
}

/* As [row, column] pairs, and only if there are any. */
static void write_estimates(const struct table *table, struct buffer *out)
{
    size_t written = 0;
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t column = 0; column < table->column_count; column++)
            if (table_at(table, row, column)->is_estimate)
                buffer_printf(out, "%s[%zu,%zu]", written++ ? "," : ",\"estimates\":[", row,
                              column);
    if (written > 0)
        buffer_add_byte(out, ']');
}

static void write_table(const struct table *table, struct buffer *out)
{
    buffer_add_string(out, "{\"spec\":");
    buffer_add_json(out, text_of(table->title));
    write_labels("index", table->rows, table->row_count, out);
    write_labels("columns", table->columns, table->column_count, out);
    buffer_add_string(out, ",\"data\":[");
    for (size_t row = 0; row < table->row_count; row++) {
        separate(out, row);
        buffer_add_byte(out, '[');
        for (size_t column = 0; column < table->column_count; column++) {
            separate(out, column);
            write_value(table_at(table, row, column), out);
        }
        buffer_add_byte(out, ']');
    }
    buffer_add_byte(out, ']');
    write_estimates(table, out);
    if (table->notes.count > 0) {
        buffer_add_string(out, ",\"notes\":");
        json_add_strings(out, table->notes.items, table->notes.count);
    }
    buffer_add_byte(out, '}');
}

void tables_write_json(struct table *const *tables, size_t count, struct range window,
                       struct buffer *out)
{
    buffer_printf(out, "{\"from_s\":%s,\"to_s\":%s,\"tables\":[", json_seconds(window.from).text,
                  json_seconds(window.to).text);
    for (size_t i = 0; i < count; i++) {
        separate(out, i);
        write_table(tables[i], out);
    }
    buffer_add_string(out, "]}\n");
}
