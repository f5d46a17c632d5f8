#include "layup/trace/table.h"

#include <stdarg.h>
#include <stdio.h>

static struct label *new_labels(struct arena *arena, size_t count)
{
    struct label *labels = arena_allocate(arena, count, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i] = (struct label){.text = "", .state = NO_ID, .thread = NO_ID};
    return labels;
}

struct table *table_new(const char *title, size_t rows, size_t columns, struct error *err)
{
    if (columns > TABLE_CELL_LIMIT || rows > TABLE_CELL_LIMIT / MAX(columns, 1)) {
        fail(err,
             "the table %s would have %zu rows of %zu columns, more than %s cells; narrow it with "
             "--rows, --hide, --from and --to, or choose coarser dimensions",
             title, rows, columns, format_count(TABLE_CELL_LIMIT).text);
        return NULL;
    }
    struct table *table = xcalloc(1, sizeof *table);
    *table = (struct table){.row_count = rows, .column_count = columns, .digits = 6};
    table->title = arena_copy(&table->arena, text_of(title));
    table->rows = new_labels(&table->arena, rows);
    table->columns = new_labels(&table->arena, columns);
    table->values = arena_allocate(&table->arena, rows * columns, sizeof *table->values);
    return table;
}

static void copy_labels(struct arena *arena, struct label *to, const struct label *from,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        to[i].text = arena_copy(arena, text_of(from[i].text));
    }
}

struct table *table_copy(const struct table *table, struct error *err)
{
    struct table *copy = table_new(table->title, table->row_count, table->column_count, err);
    if (!copy)
        return NULL;
    copy->digits = table->digits;
    copy_labels(&copy->arena, copy->rows, table->rows, table->row_count);
    copy_labels(&copy->arena, copy->columns, table->columns, table->column_count);
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        copy->values[i] = table->values[i];
        if (table->values[i].type == VALUE_TEXT)
            copy->values[i].text = arena_copy(&copy->arena, text_of(table->values[i].text));
    }
    for (size_t i = 0; i < table->notes.count; i++)
        table_add_note(copy, "%s", table->notes.items[i]);
    return copy;
}

void table_add_note(struct table *table, const char *format, ...)
{
    char *note;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&note, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    ARRAY_PUSH(&table->notes, arena_copy(&table->arena, text_of(note)));
    free(note);
}

void table_free(struct table *table)
{
    if (!table)
        return;
    free(table->notes.items);
    arena_free(&table->arena);
    free(table);
}

struct text table_key(const struct table *table, enum table_side side)
{
    struct text rest = text_of(table->title), rows = text_split(&rest, '/');
    return text_trim(side == SIDE_ROWS ? rows : text_split(&rest, '/'));
}
