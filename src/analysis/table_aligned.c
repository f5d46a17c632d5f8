/* Tables in aligned columns, for people. No name is ever cut. */
#include "table_cells.h"

#include <locale.h>
#include <wchar.h>

/* A wider label or text sticks out of its column, rather than push all other lines apart. */
enum { WIDTH_LIMIT = 60, GAP = 2 };

struct column_layout {
    size_t width;
    bool is_text; /* and so set to the left */
};

static size_t width_of(const char *string)
{
    size_t width = 0;
    for (struct text rest = text_of(string); rest.size > 0;) {
        uint32_t character = text_next_character(&rest);
        int cells =
            character < 0x80 || is_control_character(character) ? 1 : wcwidth((wchar_t)character);
        width += cells < 0 ? 1 : (size_t)cells;
    }
    return width;
}

static void widen(struct column_layout *column, const char *text)
{
    size_t width = width_of(text);
    column->width = MAX(column->width, MIN(width, WIDTH_LIMIT));
}

/* The labels are column 0. */
static void measure(const struct table *table, struct column_layout *columns)
{
    columns[0].is_text = true;
    for (size_t column = 0; column < table->column_count; column++)
        widen(&columns[column + 1], table->columns[column].text);
    for (size_t row = 0; row < table->row_count; row++) {
        widen(&columns[0], table->rows[row].text);
        for (size_t column = 0; column < table->column_count; column++) {
            struct short_text room;
            widen(&columns[column + 1], cell_text(table, row, column, TABLE_TEXT, &room));
            columns[column + 1].is_text |= table_at(table, row, column)->type == VALUE_TEXT;
        }
    }
}

/* Spaces are owed until more text follows, so that no line ends in any. */
static void write_cell(const char *text, const struct column_layout *column, size_t *owed,
                       struct buffer *out)
{
    size_t width = width_of(text);
    size_t padding = column->width > width ? column->width - width : 0;
    *owed += column->is_text ? 0 : padding;
    if (*text) {
        buffer_printf(out, "%*s", (int)*owed, "");
        buffer_add_safe(out, text_of(text));
        *owed = 0;
    }
    *owed += GAP + (column->is_text ? padding : 0);
}

static void write_line(const char *text, struct buffer *out)
{
    buffer_add_safe(out, text_of(text));
    buffer_add_byte(out, '\n');
}

static void write_grid(const struct table *table, const struct column_layout *columns,
                       struct buffer *out)
{
    size_t owed = columns[0].width + GAP;
    for (size_t column = 0; column < table->column_count; column++)
        write_cell(table->columns[column].text, &columns[column + 1], &owed, out);
    buffer_add_byte(out, '\n');

    for (size_t row = 0; row < table->row_count; row++) {
        const char *label = table->rows[row].text;
        if (width_of(label) > WIDTH_LIMIT) {
            write_line(label, out);
            label = "";
        }
        owed = 0;
        write_cell(label, &columns[0], &owed, out);
        for (size_t column = 0; column < table->column_count; column++) {
            struct short_text room;
            write_cell(cell_text(table, row, column, TABLE_TEXT, &room), &columns[column + 1],
                       &owed, out);
        }
        buffer_add_byte(out, '\n');
    }
}

void table_write_aligned(const struct table *table, struct buffer *out)
{
    struct column_layout *columns = allocate(table->column_count + 1, sizeof *columns);
    if (!columns) {
        out->failed = true;
        return;
    }
    /* The text is UTF-8 whatever the user's locale, and wcwidth() must know that. */
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t earlier = uselocale(unicode);

    write_line(table->title, out);
    if (table->row_count > 0 && table->column_count > 0) {
        measure(table, columns);
        write_grid(table, columns, out);
    } else {
        write_line("(nothing in this window)", out);
    }
    for (size_t i = 0; i < table->notes.count; i++)
        write_line(table->notes.items[i], out);

    uselocale(earlier);
    if (unicode)
        freelocale(unicode);
    free(columns);
}
