#include "stored_states.h"

static bool lists_states(const struct table *table, enum table_side side)
{
    struct text key = table_key(table, side);
    return text_is(key, "type") || text_is(key, "etype");
}

static int64_t time_along(const struct table *table, enum table_side side, size_t index)
{
    int64_t sum = 0;
    for (size_t i = 0; i < (side == SIDE_ROWS ? table->column_count : table->row_count); i++) {
        const struct value *value =
            side == SIDE_ROWS ? table_at(table, index, i) : table_at(table, i, index);
        if (value->type == VALUE_TIME)
            sum = sum_add(sum, value->integer);
    }
    return sum;
}

static void add_states(struct stored_states *states, const struct table *table,
                       enum table_side side)
{
    const struct label *labels = side == SIDE_ROWS ? table->rows : table->columns;
    size_t count = side == SIDE_ROWS ? table->row_count : table->column_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = names_add(&states->names, text_of(labels[i].text));
        if (id < states->list.count)
            continue;
        struct state state = {
            labels[i].text, labels[i].text, NO_COLOUR, 0, time_along(table, side, i), 0};
        ARRAY_PUSH(&states->list, state);
    }
}

struct stored_states *stored_states_new(const struct trace *trace)
{
    struct stored_states *states = xcalloc(1, sizeof *states);
    for (size_t i = 0; i < trace->table_count; i++)
        for (enum table_side side = SIDE_ROWS; side <= SIDE_COLUMNS; side++)
            if (lists_states(trace->tables[i], side))
                add_states(states, trace->tables[i], side);
    states->trace = *trace;
    states->trace.states = states->list.items;
    states->trace.state_count = states->list.count;
    states->trace.kind_count = 0;
    return states;
}

void stored_states_free(struct stored_states *states)
{
    if (!states)
        return;
    names_free(&states->names);
    free(states->list.items);
    free(states);
}

static void mark(const struct stored_states *states, struct label *labels, size_t count,
                 bool are_states)
{
    for (size_t i = 0; i < count; i++)
        labels[i].state = are_states ? names_find(&states->names, text_of(labels[i].text)) : NO_ID;
}

void stored_states_mark(const struct stored_states *states, struct table *table)
{
    mark(states, table->rows, table->row_count, lists_states(table, SIDE_ROWS));
    mark(states, table->columns, table->column_count, lists_states(table, SIDE_COLUMNS));
}
