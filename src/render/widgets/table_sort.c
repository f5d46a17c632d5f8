/* The order of a table's rows. */
#include "table_view.h"

void sorting_advance(struct sorting *sorting, uint64_t key)
{
    int before = sorting->key == key ? sorting->direction : 0;
    *sorting = (struct sorting){key, before == 0 ? -1 : before < 0};
}

uint64_t sorting_hash(struct sorting sorting, uint64_t seed)
{
    return hash_number(sorting.key * (uint64_t)sorting.direction, seed);
}

uint64_t column_set_hash(const struct column_set *set, uint64_t seed)
{
    for (size_t i = 0; i < set->count; i++)
        seed = hash_number(set->keys[i], seed);
    return seed;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct table_view *view = context;
    size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const struct value *a = table_at(view->table, i, view->sorted_column);
    const struct value *b = table_at(view->table, j, view->sorted_column);
    if (a->type != b->type)
        return COMPARE(b->type, a->type);
    int order = a->type == VALUE_TEXT ? natural_compare(a->text, b->text)
                                      : COMPARE(value_magnitude(a), value_magnitude(b));
    return order ? order * view->sort_direction : COMPARE(i, j);
}

/* Row i becomes the row that was at from[i]. Each swap settles one row of a cycle. */
static void reorder(struct table *table, size_t *from)
{
    for (size_t start = 0; start < table->row_count; start++) {
        size_t row = start;
        while (from[row] != start) {
            size_t other = from[row];
            struct label label = table->rows[row];
            table->rows[row] = table->rows[other];
            table->rows[other] = label;
            for (size_t column = 0; column < table->column_count; column++) {
                struct value value = *table_at(table, row, column);
                *table_at(table, row, column) = *table_at(table, other, column);
                *table_at(table, other, column) = value;
            }
            from[row] = row;
            row = other;
        }
        from[row] = row;
    }
}

void table_view_sort(struct table_view *view, struct sorting sorting)
{
    struct table *table = view->table;
    for (size_t i = 0; sorting.direction && !view->sort_direction && i < table->column_count; i++) {
        view->sorted_column = i;
        view->sort_direction = column_key(table, i) == sorting.key ? sorting.direction : 0;
    }
    if (!view->sort_direction)
        return;
    size_t *from = xcalloc(table->row_count, sizeof *from);
    for (size_t i = 0; i < table->row_count; i++)
        from[i] = i;
    qsort_r(from, table->row_count, sizeof *from, compare_rows, view);
    reorder(table, from);
    free(from);
}
