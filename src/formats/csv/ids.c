/* The thread and the kind of a table's row. */
#include "rows.h"

#include "layup/base/csv_cell.h"

#include <inttypes.h>
#include <stdio.h>

static struct text name_of(const struct rows *rows, enum role role)
{
    return csv_name_in(row_cell(rows, role));
}

static inline struct text key_of_row(struct rows *rows, const struct key_columns *key)
{
    const struct splitter *row = &rows->splitter;
    if (key->are_neighbours && !row->has_quotes &&
        key->columns[key->count - 1] < row->cells.count) {
        struct text first = row->cells.items[key->columns[0]];
        struct text last = row->cells.items[key->columns[key->count - 1]];
        return (struct text){first.data, (size_t)(last.data - first.data) + last.size};
    }
    buffer_clear(&rows->key);
    for (size_t i = 0; i < key->count; i++) {
        buffer_add_text(&rows->key, splitter_cell(row, key->columns[i]));
        buffer_add_byte(&rows->key, '\0');
    }

    buffer_reserve(&rows->key, KEY_PADDING);
    return (struct text){rows->key.data, rows->key.size};
}

static inline uint32_t cached_id(struct rows *rows, struct id_cache *cache,
                                 const struct key_columns *columns,
                                 uint32_t (*look_up)(struct rows *))
{
    struct text key = key_of_row(rows, columns);
    uint32_t id = id_cache_get(cache, key);
    if (id != NO_ID)
        return id;
    uint64_t warnings = rows->warnings;
    id = look_up(rows);
    /* A cached id would not count its row in the warning. */
    if (warnings == rows->warnings)
        id_cache_put(cache, key, id);
    return id;
}

static bool is_unknown(struct text cell)
{
    static const char *const words[] = {"",     "-",    "?",   "NA",   "N/A",
                                        "#N/A", "<NA>", "NaN", "null", "None"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is_any_case(cell, words[i]))
            return true;
    return false;
}

/* Also "41.0" and "4.1e+01", as data frames and NumPy save whole numbers. */
static bool parse_id(const struct rows *rows, struct text cell, int64_t *id)
{
    enum { MILLION = 1000000 };
    if (parse_integer(cell, id))
        return true;
    int64_t millionths;
    bool is_grouped = cell.size >= 5 && cell.data[cell.size - 4] == rows->times.group_mark;
    bool has_mark = text_find(cell, ".") || text_find(cell, ",");
    if (text_ends(cell, ".0") && parse_integer((struct text){cell.data, cell.size - 2}, id))
        return true;
    if (is_grouped || !has_mark || !parse_scaled(cell, 6, &millionths) || millionths % MILLION)
        return false;
    *id = millionths / MILLION;
    return true;
}

/* Adds a number in its plain form, after a prefix, and any other cell as it is. */
static void add_id(struct rows *rows, const char *prefix, struct text cell)
{
    int64_t number;
    if (parse_id(rows, cell, &number))
        buffer_printf(&rows->scratch, "%s%" PRId64, prefix, number);
    else
        buffer_add_text(&rows->scratch, cell);
}

/* ---- Ranks ---- */

static void claim_rank(struct rows *rows, uint32_t process, int64_t rank)
{
    struct rank_claims *claims = rows->claims;
    pthread_mutex_lock(&claims->lock);
    if (map_get(&claims->known, process) == NO_ID) {
        claims->has_repeats |= map_get(&claims->claimed, (uint64_t)rank) != NO_ID;
        map_put(&claims->known, process, 0);
        map_put(&claims->claimed, (uint64_t)rank, 0);
        ARRAY_PUSH(&claims->all, (struct rank_claim){process, rank});
    }
    pthread_mutex_unlock(&claims->lock);
}

void rank_claims_settle(const struct rank_claims *claims, struct sink *sink)
{
    for (size_t i = 0; i < claims->all.count; i++) {
        struct rank_claim claim = claims->all.items[i];
        char name[24];
        snprintf(name, sizeof name, "%" PRId64, claim.rank);
        if (claims->has_repeats)
            sink_name_process(sink, claim.process, text_of(name));
        else
            sink_set_rank(sink, claim.process, claim.rank);
    }
}

void rank_claims_free(struct rank_claims *claims)
{
    free(claims->all.items);
    map_free(&claims->known);
    map_free(&claims->claimed);
    pthread_mutex_destroy(&claims->lock);
}

static uint32_t look_up_process(struct rows *rows)
{
    struct text node = name_of(rows, ROLE_NODE), name = row_cell(rows, ROLE_RANK);
    if (rows->layout->header.columns[ROLE_RANK] != NO_COLUMN && is_unknown(name)) {
        row_warn(rows, "a row has no rank, and was put on a further rank called 'unknown'");
        name = TEXT("unknown");
    }
    buffer_clear(&rows->scratch);
    if (text_ends(node, ".0"))
        add_id(rows, "", node);
    else
        buffer_add_text(&rows->scratch, node); /* "01" keeps its zero */
    size_t node_size = rows->scratch.size;
    buffer_add_byte(&rows->scratch, '\t');
    add_id(rows, "", name);

    uint32_t process = sink_process(rows->sink, buffer_text(&rows->scratch));
    int64_t rank;
    if (parse_id(rows, name, &rank) && rank >= 0)
        claim_rank(rows, process, rank);
    else if (name.size > 0)
        sink_name_process(rows->sink, process, name);
    if (node_size > 0)
        sink_set_node(rows->sink, process, (struct text){rows->scratch.data, node_size});
    return process;
}

/* ---- Threads ---- */

/* Empty where the cell names no device or stream. */
static struct text device_cell(const struct rows *rows, enum role role)
{
    struct text cell = row_cell(rows, role);
    return is_unknown(cell) || text_is(cell, "-1") ? TEXT("") : cell;
}

bool row_is_on_device(const struct rows *rows)
{
    struct text device = device_cell(rows, ROLE_DEVICE);
    return !text_is_any_case(device, "cpu") && (device.size || device_cell(rows, ROLE_STREAM).size);
}

static uint32_t look_up_stream(struct rows *rows, uint32_t process)
{
    struct text device = device_cell(rows, ROLE_DEVICE), stream = device_cell(rows, ROLE_STREAM);
    buffer_clear(&rows->scratch);
    add_id(rows, "GPU ", device.size ? device : TEXT("GPU"));
    size_t device_size = rows->scratch.size;
    buffer_add_string(&rows->scratch, stream.size ? " " : "");
    add_id(rows, "stream ", stream);
    struct text id = buffer_text(&rows->scratch);

    /* Where streams are all that a table has, they keep their numbers. */
    int64_t number;
    bool is_alone = !device.size && rows->layout->thread_column == NO_COLUMN;
    uint32_t thread = is_alone && parse_id(rows, stream, &number)
                          ? sink_numbered_thread(rows->sink, process, number)
                          : sink_thread(rows->sink, process, id);
    sink_set_device(rows->sink, thread, (struct text){id.data, MIN(device_size, id.size)});
    sink_name_thread(rows->sink, thread, text_after(id, device_size + 1));
    return thread;
}

static uint32_t look_up_thread(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    uint32_t process = look_up_process(rows);
    if (row_is_on_device(rows))
        return look_up_stream(rows, process);
    if (layout->thread_column == NO_COLUMN)
        return layout->header.columns[ROLE_RANK] == NO_COLUMN
                   ? sink_lanes(rows->sink, process, TEXT(""))
                   : sink_numbered_thread(rows->sink, process, 0);

    struct text name = splitter_cell(&rows->splitter, layout->thread_column);
    int64_t number;
    if (parse_id(rows, name, &number))
        return sink_numbered_thread(rows->sink, process, number);
    uint32_t thread = sink_thread(rows->sink, process, name);
    sink_name_thread(rows->sink, thread, name);
    return thread;
}

uint32_t row_thread(struct rows *rows)
{
    return cached_id(rows, &rows->threads, &rows->layout->thread_key, look_up_thread);
}

/* ---- Kinds ---- */

/* From a cell such as "3" or "cpu3". */
static int32_t cpu_of_row(struct rows *rows)
{
    struct text cell = row_cell(rows, ROLE_CPU);
    if (is_unknown(cell) || text_is(cell, "-1"))
        return NO_CPU;
    if (text_starts_any_case(cell, "cpu"))
        cell = text_trim(text_after(cell, 3));
    int64_t number;
    if (parse_id(rows, cell, &number) && number >= NO_CPU && number < CPU_LIMIT)
        return (int32_t)number;
    row_warn(rows, "left out a cpu that is not a cpu's number");
    return NO_CPU;
}

static uint32_t look_up_kind(struct rows *rows)
{
    struct text state = name_of(rows, ROLE_STATE);
    return sink_named_kind(rows->sink, state.size ? state : TEXT("task"),
                           name_of(rows, ROLE_CATEGORY), cpu_of_row(rows));
}

uint32_t row_kind(struct rows *rows)
{
    return cached_id(rows, &rows->kinds, &rows->layout->kind_key, look_up_kind);
}
