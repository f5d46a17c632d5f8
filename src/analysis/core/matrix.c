#include "layup/analysis/matrix.h"

size_t matrix_members(const struct trace *trace, enum view view)
{
    return view == VIEW_NODE ? trace->node_count : trace->rank_count;
}

uint32_t matrix_member_of(const struct trace *trace, enum view view, uint32_t thread)
{
    uint32_t rank = trace->threads[thread].rank;
    return view == VIEW_NODE && rank != NO_ID ? trace->ranks[rank].node : rank;
}

struct label matrix_label(const struct trace *trace, enum view view, size_t first, size_t past,
                          struct arena *arena)
{
    const struct row *rows = trace->rows[view == VIEW_NODE ? VIEW_NODE : VIEW_RANK].items;
    const char *text = first + 1 == past
                           ? arena_copy(arena, text_of(rows[first].label))
                           : arena_printf(arena, "%s%s%s", rows[first].label,
                                          view == VIEW_NODE ? ".." : "-", rows[past - 1].label);
    return (struct label){text, NO_ID, rows[first].threads[0], {0, 0}};
}

/* A power of two, since ranks are laid out by those. */
static size_t fold_factor(size_t count, size_t most)
{
    size_t factor = 1;
    while (factor * MAX(most, 1) < count)
        factor *= 2;
    return factor;
}

static struct label folded_label(const struct trace *trace, enum view view,
                                 const struct table *table, size_t first, size_t past,
                                 struct arena *arena)
{
    return matrix_label(trace, view, matrix_member_of(trace, view, table->columns[first].thread),
                        past < table->column_count
                            ? matrix_member_of(trace, view, table->columns[past].thread)
                            : matrix_members(trace, view),
                        arena);
}

struct table *matrix_fold(const struct trace *trace, enum view view, const struct table *table,
                          size_t rows, size_t columns, struct error *err)
{
    size_t side = table->row_count, down = fold_factor(side, rows),
           across = fold_factor(side, columns);
    struct table *folded =
        table_new(table->title, (side + down - 1) / down, (side + across - 1) / across, err);
    if (!folded)
        return NULL;
    for (size_t i = 0; i < folded->column_count; i++)
        folded->columns[i] =
            folded_label(trace, view, table, i * across, (i + 1) * across, &folded->arena);
    for (size_t i = 0; i < folded->row_count; i++)
        folded->rows[i] =
            folded_label(trace, view, table, i * down, (i + 1) * down, &folded->arena);
    for (size_t i = 0; i < folded->row_count * folded->column_count; i++)
        folded->values[i].type = VALUE_COUNT;

    for (size_t row = 0; row < side; row++) {
        struct label *label = &folded->rows[row / down];
        if (range_length(label->time) == 0 && range_length(table->rows[row].time) > 0) {
            label->thread = table->rows[row].thread;
            label->time = table->rows[row].time;
        }
        for (size_t column = 0; column < side; column++) {
            const struct value *value = table_at(table, row, column);
            struct value *sum = table_at(folded, row / down, column / across);
            sum->integer = sum_add(sum->integer, value->integer);
            if (value->type == VALUE_NONE || sum->integer == SUM_OVERFLOW)
                sum->type = VALUE_NONE;
        }
    }
    for (size_t i = 0; i < table->notes.count; i++)
        table_add_note(folded, "%s", table->notes.items[i]);
    return folded;
}
