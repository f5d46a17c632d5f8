/* Tables in aligned columns, for people. Long labels are shortened; texts and notes are wrapped. */
#include "layup/base/short_name.h"
#include "layup/base/wrap.h"
#include "table_cells.h"

#include <locale.h>

/* A word wider than TEXT_WIDTH sticks out of its column, rather than push all lines apart. */
enum { TEXT_WIDTH = 60, NOTE_WIDTH = 80, GAP = 2, INDENT_LIMIT = 40 };

struct column_layout {
    size_t width;
    bool is_text;     /* and so set to the left */
    struct text rest; /* what is still to be written of the row at hand */
    struct short_text scratch;
};

struct aligned_table {
    const struct table *table;
    const char **labels;           /* of the rows, then of the columns */
    struct column_layout *columns; /* the labels are column 0 */
    struct arena arena;
};

static size_t width_of(struct text text)
{
    size_t width = 0;
    while (text.size > 0)
        width += (size_t)character_columns(text_next_character(&text));
    return width;
}

/* ---- Labels ---- */

/* The depth of a call path, or 0 for one that is too deep to indent and so stays a path. */
static size_t depth_of(const char *path)
{
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == ';';
    return depth <= INDENT_LIMIT ? depth : 0;
}

/* Labels that fit are taken first, so that they stay as they are. */
static bool shorten_labels(const char **labels, size_t count, struct arena *arena)
{
    bool has_long = false;
    for (size_t i = 0; i < count; i++)
        has_long |= text_columns(text_of(labels[i])) > NAME_COLUMNS;
    struct short_names set = {0};
    for (int are_long = 0; has_long && are_long <= 1; are_long++) {
        for (size_t i = 0; i < count; i++) {
            if ((text_columns(text_of(labels[i])) > NAME_COLUMNS) == are_long)
                labels[i] = arena_copy(arena, text_of(short_name(&set, labels[i], NAME_COLUMNS)));
        }
    }
    short_names_free(&set);
    return has_long;
}

/* A call tree's paths become an outline. Returns whether any label was shortened. */
static bool set_labels(struct aligned_table *aligned)
{
    const struct table *table = aligned->table;
    bool is_outline = text_starts(text_of(table->title), "calltree");
    for (size_t row = 0; row < table->row_count; row++) {
        const char *label = table->rows[row].text;
        aligned->labels[row] = is_outline && depth_of(label) ? strrchr(label, ';') + 1 : label;
    }
    for (size_t column = 0; column < table->column_count; column++)
        aligned->labels[table->row_count + column] = table->columns[column].text;
    bool is_short =
        shorten_labels(aligned->labels, table->row_count + table->column_count, &aligned->arena);
    for (size_t row = 0; is_outline && row < table->row_count; row++)
        aligned->labels[row] =
            arena_printf(&aligned->arena, "%*s%s", (int)depth_of(table->rows[row].text), "",
                         aligned->labels[row]);
    return is_short;
}

/* ---- The grid ---- */

static void load_header(struct aligned_table *aligned)
{
    aligned->columns[0].rest = TEXT("");
    for (size_t column = 0; column < aligned->table->column_count; column++)
        aligned->columns[column + 1].rest =
            text_of(aligned->labels[aligned->table->row_count + column]);
}

static void load_row(struct aligned_table *aligned, size_t row)
{
    aligned->columns[0].rest = text_of(aligned->labels[row]);
    for (size_t column = 0; column < aligned->table->column_count; column++) {
        const struct value *value = table_at(aligned->table, row, column);
        struct column_layout *layout = &aligned->columns[column + 1];
        const char *text = cell_text(aligned->table, row, column, TABLE_TEXT, &layout->scratch);
        if (value->type == VALUE_TEXT && value->is_estimate)
            text = arena_printf(&aligned->arena, ESTIMATE_MARK "%s", text);
        layout->rest = text_of(text);
        layout->is_text |= value->type == VALUE_TEXT;
    }
}

static void widen(struct aligned_table *aligned, size_t cell_limit)
{
    for (size_t i = 0; i <= aligned->table->column_count; i++) {
        struct column_layout *column = &aligned->columns[i];
        size_t width = width_of(column->rest);
        column->width = MAX(column->width, i == 0 ? width : MIN(width, cell_limit));
    }
}

/* Spaces are owed until more text follows, so that no line ends in any. */
static void write_cell(struct column_layout *column, size_t *owed, struct buffer *out)
{
    struct text text = text_wrap(&column->rest, (int)column->width, WRAP_KEEP_UNITS);
    size_t width = width_of(text);
    size_t padding = column->width > width ? column->width - width : 0;
    *owed += column->is_text ? 0 : padding;
    if (text.size > 0) {
        buffer_printf(out, "%*s", (int)*owed, "");
        buffer_add_safe(out, text);
        *owed = 0;
    }
    *owed += GAP + (column->is_text ? padding : 0);
}

static void write_loaded(struct aligned_table *aligned, struct buffer *out)
{
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = 0, owed = 0; i <= aligned->table->column_count; i++) {
            write_cell(&aligned->columns[i], &owed, out);
            has_more |= aligned->columns[i].rest.size > 0;
        }
        buffer_add_byte(out, '\n');
    }
}

static void write_note(const char *note, struct buffer *out)
{
    buffer_add_wrapped(out, text_of(note), 0, GAP, NOTE_WIDTH, WRAP_KEEP_UNITS);
}

static void write_grid(struct aligned_table *aligned, struct buffer *out)
{
    bool is_short = set_labels(aligned);
    aligned->columns[0].is_text = true;
    for (size_t row = 0; row < aligned->table->row_count; row++) {
        load_row(aligned, row);
        widen(aligned, TEXT_WIDTH);
    }
    load_header(aligned);
    widen(aligned, SIZE_MAX);
    write_loaded(aligned, out);
    for (size_t row = 0; row < aligned->table->row_count; row++) {
        load_row(aligned, row);
        write_loaded(aligned, out);
    }
    if (is_short)
        write_note("Long names are shortened; --format csv has them whole.", out);
}

void table_write_aligned(const struct table *table, struct buffer *out)
{
    struct aligned_table aligned = {.table = table};
    aligned.labels =
        arena_allocate(&aligned.arena, table->row_count + table->column_count + 1, sizeof(char *));
    aligned.columns =
        arena_allocate(&aligned.arena, table->column_count + 1, sizeof *aligned.columns);
    /* The text is UTF-8 whatever the user's locale, and wcwidth() must know that. */
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t earlier = uselocale(unicode);

    buffer_add_safe(out, text_of(table->title));
    buffer_add_byte(out, '\n');
    if (table->row_count > 0 && table->column_count > 0)
        write_grid(&aligned, out);
    else if (table->notes.count == 0 || !text_starts(text_of(table->notes.items[0]), "n/a"))
        write_note("(nothing in this window)", out);
    for (size_t i = 0; i < table->notes.count; i++)
        write_note(table->notes.items[i], out);

    uselocale(earlier);
    if (unicode)
        freelocale(unicode);
    arena_free(&aligned.arena);
}
