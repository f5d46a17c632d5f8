#include "schema.h"

#include "layup/base/cursor.h"

#define SOURCE(member) offsetof(struct catalog_source, member)
static const struct column source_columns[] = {
    {"path", AS_TEXT, SOURCE(path)},      {"format", AS_TEXT, SOURCE(format)},
    {"clock_ns", AS_I64, SOURCE(clock)},  {"joins_processes", AS_BOOL, SOURCE(joins_processes)},
    {"rank", AS_I64, SOURCE(rank)},       {"node", AS_TEXT, SOURCE(node)},
    {"failure", AS_U32, SOURCE(failure)}, {0},
};

#define PROCESS(member) offsetof(struct catalog_process, member)
static const struct column process_columns[] = {
    {"source", AS_U32, PROCESS(source)},
    {"id_in_file", AS_TEXT, PROCESS(id)},
    {"name", AS_TEXT, PROCESS(name)},
    {"node", AS_TEXT, PROCESS(node)},
    {"rank", AS_I64, PROCESS(rank)},
    {"sort_index", AS_I64, PROCESS(sort_index)},
    {0},
};

#define THREAD(member) offsetof(struct catalog_thread, member)
static const struct column thread_columns[] = {
    {"process", AS_U32, THREAD(process)},
    {"id_in_file", AS_TEXT, THREAD(id)},
    {"name", AS_TEXT, THREAD(name)},
    {"device", AS_TEXT, THREAD(device)},
    {"begin_ns", AS_I64, THREAD(life.from)},
    {"end_ns", AS_I64, THREAD(life.to)},
    {"first_point_ns", AS_I64, THREAD(extent.from)},
    {"last_point_ns", AS_I64, THREAD(extent.to)},
    {"intervals", AS_I64, THREAD(interval_count)},
    {"instants", AS_I64, THREAD(instant_count)},
    {"arrow_ends", AS_I64, THREAD(arrow_end_count)},
    {"cpus", AS_CPUS, 0},
    {"sort_index", AS_I64, THREAD(sort_index)},
    {0},
};

#define COUNTER(member) offsetof(struct catalog_counter, member)
static const struct column counter_columns[] = {
    {"process", AS_U32, COUNTER(process)},
    {"thread", AS_U32, COUNTER(thread)},
    {"name", AS_TEXT, COUNTER(name)},
    {"first_ns", AS_I64, COUNTER(extent.from)},
    {"last_ns", AS_I64, COUNTER(extent.to)},
    {"samples", AS_I64, COUNTER(sample_count)},
    {"least", AS_REAL, COUNTER(least)},
    {"most", AS_REAL, COUNTER(most)},
    {0},
};

static const struct column name_columns[] = {
    {"name", AS_TEXT, offsetof(struct catalog_name, text)},
    {"colour", AS_U32, offsetof(struct catalog_name, colour)},
    {0},
};

#define KIND(member) offsetof(struct catalog_kind, member)
static const struct column kind_columns[] = {
    {"state", AS_U32, KIND(kind.state)},
    {"category", AS_U32, KIND(kind.category)},
    {"cpu", AS_I32, KIND(kind.cpu)},
    {"flags", AS_U32, KIND(kind.flags)},
    {"exclusive_ns", AS_I64, KIND(exclusive)},
    {"intervals", AS_I64, KIND(count)},
    {0},
};

#define WARNING(member) offsetof(struct catalog_warning, member)
static const struct column warning_columns[] = {
    {"source", AS_U32, WARNING(source)},   {"what", AS_TEXT, WARNING(what)},
    {"place_unit", AS_U32, WARNING(unit)}, {"place", AS_I64, WARNING(place)},
    {"times", AS_I64, WARNING(count)},     {0},
};

static const struct column table_columns[] = {{"data", AS_TABLE, 0}, {0}};

static const struct column part_columns[] = {
    {"path", AS_TEXT, offsetof(struct part, path)},
    {"heap_size", AS_I64, offsetof(struct part, heap_size)},
    {0},
};

static const struct column thread_data_columns[] = {
    {"part", AS_U32, offsetof(struct thread_data, part)},
    {"kind_base", AS_U32, offsetof(struct thread_data, kind_base)},
    {"tree", AS_I64, offsetof(struct thread_data, tree)},
    {"instants", AS_I64, offsetof(struct thread_data, instants)},
    {"arrows", AS_I64, offsetof(struct thread_data, arrows)},
    {0},
};

static const struct column counter_data_columns[] = {
    {"part", AS_U32, offsetof(struct counter_data, part)},
    {"samples", AS_I64, offsetof(struct counter_data, samples)},
    {0},
};

static const struct column arrow_end_data_columns[] = {{"series", AS_I64, 0}, {0}};

static const struct column shard_columns[] = {
    {"number", AS_U32, offsetof(struct shard, number)},
    {"count", AS_U32, offsetof(struct shard, count)},
    {"import", AS_I64, offsetof(struct shard, import)},
    {"state", AS_I64, offsetof(struct shard, state)},
    {0},
};

#define IN_CATALOG(member) \
    false, offsetof(struct catalog, member), sizeof *((struct catalog *)0)->member.items
#define IN_LAYOUT(member) \
    true, offsetof(struct store_layout, member), sizeof *((struct store_layout *)0)->member.items

const struct schema_table schema[] = {
    {"sources", IN_CATALOG(sources), source_columns},
    {"processes", IN_CATALOG(processes), process_columns},
    {"threads", IN_CATALOG(threads), thread_columns},
    {"counters", IN_CATALOG(counters), counter_columns},
    {"states", IN_CATALOG(states), name_columns},
    {"categories", IN_CATALOG(categories), name_columns},
    {"kinds", IN_CATALOG(kinds), kind_columns},
    {"warnings", IN_CATALOG(warnings), warning_columns},
    {"stored_tables", IN_CATALOG(tables), table_columns},
    {"parts", IN_LAYOUT(parts), part_columns},
    {"thread_data", IN_LAYOUT(threads), thread_data_columns},
    {"counter_data", IN_LAYOUT(counters), counter_data_columns},
    {"arrow_end_data", IN_LAYOUT(arrow_ends), arrow_end_data_columns},
    {"shard", IN_LAYOUT(shards), shard_columns},
};
const size_t schema_size = COUNT_OF(schema);

static bool is_time_range(struct range range)
{
    return -TIME_LIMIT <= range.from && range.from <= range.to && range.to <= TIME_LIMIT;
}

static bool is_rank(int64_t rank)
{
    return rank >= NO_RANK && rank <= TIME_LIMIT;
}

static bool threads_are_sound(const struct catalog *catalog, const struct store_layout *layout)
{
    bool ok = layout->threads.count == catalog->threads.count;
    for (size_t i = 0; ok && i < catalog->threads.count; i++) {
        const struct catalog_thread *thread = &catalog->threads.items[i];
        const struct thread_data *data = &layout->threads.items[i];
        ok = thread->process < catalog->processes.count && is_time_range(thread->life) &&
             is_time_range(thread->extent) && data->part < layout->parts.count &&
             data->kind_base <= catalog->kinds.count &&
             thread->interval_count <= layout->parts.items[data->part].heap_size &&
             thread->instant_count <= layout->parts.items[data->part].heap_size &&
             thread->arrow_end_count <= layout->parts.items[0].heap_size;
    }
    return ok;
}

static bool counters_are_sound(const struct catalog *catalog, const struct store_layout *layout)
{
    bool ok = layout->counters.count == catalog->counters.count;
    for (size_t i = 0; ok && i < catalog->counters.count; i++) {
        const struct catalog_counter *counter = &catalog->counters.items[i];
        ok = counter->process < catalog->processes.count && is_time_range(counter->extent) &&
             (counter->thread == NO_ID || counter->thread < catalog->threads.count) &&
             layout->counters.items[i].part < layout->parts.count;
    }
    return ok;
}

bool contents_are_sound(const struct catalog *catalog, const struct store_layout *layout)
{
    bool ok = layout->parts.count > 0 && catalog->categories.count > 0;
    for (size_t i = 0; ok && i < catalog->sources.count; i++) {
        const struct catalog_source *source = &catalog->sources.items[i];
        ok = is_time_range((struct range){source->clock, source->clock}) && is_rank(source->rank);
    }
    for (size_t i = 0; ok && i < catalog->processes.count; i++)
        ok = catalog->processes.items[i].source < catalog->sources.count &&
             is_rank(catalog->processes.items[i].rank);
    for (size_t i = 0; ok && i < catalog->kinds.count; i++) {
        const struct catalog_kind *entry = &catalog->kinds.items[i];
        ok = entry->kind.state < catalog->states.count &&
             entry->kind.category < catalog->categories.count && entry->kind.cpu >= NO_CPU &&
             entry->kind.cpu < CPU_LIMIT && entry->exclusive >= 0 && entry->count >= 0;
    }
    for (size_t i = 0; ok && i < catalog->warnings.count; i++)
        ok = catalog->warnings.items[i].source == NO_ID ||
             catalog->warnings.items[i].source < catalog->sources.count;
    return ok && threads_are_sound(catalog, layout) && counters_are_sound(catalog, layout);
}

static void add_string(struct buffer *out, const char *string)
{
    buffer_add_varint(out, strlen(string));
    buffer_add_string(out, string);
}

static const char *take_string(struct cursor *cursor, struct table *table)
{
    return arena_copy(&table->arena, cursor_bytes(cursor, cursor_varint(cursor)));
}

static struct label *label_at(const struct table *table, size_t index)
{
    return index < table->row_count ? &table->rows[index]
                                    : &table->columns[index - table->row_count];
}

void table_encode(const struct table *table, struct buffer *out)
{
    buffer_add_varint(out, table->row_count);
    buffer_add_varint(out, table->column_count);
    buffer_add_varint(out, (uint64_t)table->digits);
    add_string(out, table->title);
    for (size_t i = 0; i < table->row_count + table->column_count; i++) {
        add_string(out, label_at(table, i)->text);
        buffer_add_signed(out, label_at(table, i)->time.from);
        buffer_add_signed(out, label_at(table, i)->time.to);
    }
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        buffer_add_varint(out, table->values[i].type);
        if (table->values[i].type == VALUE_TEXT)
            add_string(out, table->values[i].text);
        else
            buffer_add_signed(out, table->values[i].integer);
    }
}

struct table *table_decode(struct text bytes)
{
    struct cursor cursor = cursor_over(bytes, LITTLE_END_FIRST);
    uint64_t rows = cursor_varint(&cursor), columns = cursor_varint(&cursor);
    uint64_t digits = cursor_varint(&cursor);
    struct error ignored;
    bool fits = rows <= bytes.size && columns <= bytes.size && rows * columns <= bytes.size;
    struct table *table = fits && digits <= 9 ? table_new("", rows, columns, &ignored) : NULL;
    if (!table)
        return NULL;

    table->digits = (int)digits;
    table->title = take_string(&cursor, table);
    for (size_t i = 0; i < rows + columns; i++) {
        struct label *label = label_at(table, i);
        label->text = take_string(&cursor, table);
        label->time.from = cursor_signed(&cursor);
        label->time.to = cursor_signed(&cursor);
        cursor.failed |= !is_time_range(label->time);
    }
    for (size_t i = 0; i < rows * columns; i++) {
        uint64_t type = cursor_varint(&cursor);
        table->values[i].type = type <= VALUE_TEXT ? (enum value_type)type : VALUE_NONE;
        if (type == VALUE_TEXT)
            table->values[i].text = take_string(&cursor, table);
        else
            table->values[i].integer = cursor_signed(&cursor);
    }
    if (!cursor.failed)
        return table;
    table_free(table);
    return NULL;
}
