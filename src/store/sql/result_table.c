/* The start of a query's result as a table, whose rows lead to the timeline. */
#include "sql_cursor.h"

enum { TEXT_LIMIT = 4096 }; /* bytes that are kept of a cell */

struct result {
    ARRAY(const char *) names;
    ARRAY(struct value) values; /* row by row */
    size_t row_count, row_limit;
    bool has_more;
    struct arena arena;
};

/* ---- Gathering ---- */

static const char *keep_text(struct arena *arena, const char *text)
{
    size_t size = strnlen(text, TEXT_LIMIT);
    if (!text[size])
        return arena_copy(arena, (struct text){text, size});
    while (size > 0 && (text[size] & 0xc0) == 0x80)
        size--;
    return arena_printf(arena, "%.*s…", (int)size, text);
}

static bool keep_columns(void *context, const char *const *names, size_t count, struct error *err)
{
    (void)err;
    struct result *result = context;
    result->row_limit = MIN(result->row_limit, TABLE_CELL_LIMIT / count);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&result->names, keep_text(&result->arena, names[i]));
    return true;
}

static bool keep_row(void *context, const struct value *values, size_t count, struct error *err)
{
    struct result *result = context;
    result->has_more = result->row_count == result->row_limit;
    if (result->has_more)
        return fail_cancelled(err);
    for (size_t i = 0; i < count; i++) {
        struct value value = values[i];
        if (value.type == VALUE_TEXT)
            value.text = keep_text(&result->arena, value.text);
        ARRAY_PUSH(&result->values, value);
    }
    result->row_count++;
    return true;
}

/* ---- Evidence ---- */

/* The row's value in the first column of that name, if it is of that type. */
static const struct value *value_named(const struct result *result, size_t row, const char *name,
                                       enum value_type type)
{
    const struct value *values = result->values.items + row * result->names.count;
    for (size_t i = 0; i < result->names.count; i++)
        if (text_is_any_case(text_of(result->names.items[i]), name))
            return values[i].type == type ? &values[i] : NULL;
    return NULL;
}

static const struct value *integer_named(const struct result *result, size_t row, const char *name,
                                         const char *other_name)
{
    const struct value *value = value_named(result, row, name, VALUE_COUNT);
    return value ? value : value_named(result, row, other_name, VALUE_COUNT);
}

/* Either number may be missing where the trace leaves no doubt. */
static uint32_t thread_numbered(const struct trace *trace, const struct value *rank_number,
                                const struct value *thread_number)
{
    uint32_t id = rank_number ? trace_find_rank(trace, rank_number->integer) : NO_ID;
    if (!rank_number && thread_number && trace->rank_count == 1)
        id = 0;
    if (id == NO_ID)
        return NO_ID;
    const struct rank *rank = &trace->ranks[id];
    if (!thread_number)
        return rank->thread_count == 1 ? rank->first_thread : NO_ID;
    for (uint32_t i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++) {
        int64_t number;
        if (parse_integer(text_of(trace->threads[i].label), &number) &&
            number == thread_number->integer)
            return i;
    }
    return NO_ID;
}

/* Never empty, since that would be no evidence. */
static struct range time_between(int64_t a, int64_t b)
{
    int64_t from = CLAMP(MIN(a, b), -TIME_LIMIT, TIME_LIMIT);
    return (struct range){from, CLAMP(MAX(a, b), from + 1, TIME_LIMIT)};
}

static bool find_evidence(const struct result *result, size_t row, const struct trace *trace,
                          struct store_reader *reader, struct label *label, struct error *err)
{
    const struct value *id = integer_named(result, row, "id", "interval_id");
    if (id && id->integer >= 0 && (uint64_t)id->integer < trace->interval_count) {
        label->thread = thread_of_interval(trace, id->integer);
        uint64_t index = (uint64_t)id->integer - trace->threads[label->thread].first_interval_id;
        struct interval interval;
        bool found;
        if (!store_find(reader, label->thread, index, FORWARD, NULL, &interval, &found, err))
            return false;
        if (found) {
            label->state = trace_state_of(trace, interval.kind);
            label->time = time_between(interval.begin, interval.end);
        }
        return true;
    }
    const struct value *state = value_named(result, row, "state", VALUE_TEXT);
    const struct value *begin = integer_named(result, row, "begin_ns", "time_ns");
    const struct value *end = value_named(result, row, "end_ns", VALUE_COUNT);
    label->state = state ? trace_find_state(trace, state->text) : NO_ID;
    label->thread = thread_numbered(trace, integer_named(result, row, "rank", "from_rank"),
                                    integer_named(result, row, "thread", "from_thread"));
    if (begin)
        label->time = time_between(begin->integer, (end ? end : begin)->integer);
    else if (end && end->integer > INT64_MIN)
        label->time = time_between(end->integer - 1, end->integer);
    return true;
}

/* ---- The table ---- */

static bool is_labelled_by_first_column(const struct result *result)
{
    for (size_t row = 0; row < result->row_count; row++)
        if (result->values.items[row * result->names.count].type != VALUE_TEXT)
            return false;
    return result->names.count > 1 && result->row_count > 0;
}

static void fill_table(struct table *table, const struct result *result)
{
    size_t first = result->names.count - table->column_count;
    for (size_t column = 0; column < table->column_count; column++)
        table->columns[column].text = keep_text(&table->arena, result->names.items[first + column]);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct value *values = result->values.items + row * result->names.count;
        table->rows[row].text = first ? keep_text(&table->arena, values[0].text)
                                      : arena_printf(&table->arena, "%zu", row + 1);
        for (size_t column = 0; column < table->column_count; column++) {
            struct value value = values[first + column];
            if (value.type == VALUE_TEXT)
                value.text = keep_text(&table->arena, value.text);
            if (value.type == VALUE_COUNT && text_ends(text_of(table->columns[column].text), "_ns"))
                value.type = VALUE_TIME;
            *table_at(table, row, column) = value;
        }
    }
    table->digits = 9;
    if (result->has_more)
        table_add_note(table, "Only the first %s rows are shown; layup sql gives them all.",
                       format_count(result->row_count).text);
}

static struct table *table_of(const struct result *result, const struct sql_request *request,
                              struct error *err)
{
    size_t columns = result->names.count - is_labelled_by_first_column(result);
    struct table *table = table_new("sql", result->row_count, columns, err);
    if (!table)
        return NULL;
    fill_table(table, result);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++)
        ok =
            find_evidence(result, row, store_trace(request->store), reader, &table->rows[row], err);
    store_give_back(reader);
    if (!ok)
        table_free(table);
    return ok ? table : NULL;
}

struct table *sql_table(const struct sql_request *request, size_t row_limit, struct error *err)
{
    struct result result = {.row_limit = row_limit};
    struct sql_visitor visitor = {keep_columns, keep_row, &result};
    bool ok = sql_run(request, &visitor, err) || result.has_more;
    struct table *table = ok ? table_of(&result, request, err) : NULL;
    free(result.names.items);
    free(result.values.items);
    arena_free(&result.arena);
    return table;
}
