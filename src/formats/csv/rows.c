#include "rows.h"

#include "layup/base/csv_cell.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static struct text cell_of(const struct rows *rows, enum role role)
{
    return splitter_cell(&rows->splitter, rows->layout->header.columns[role]);
}

static struct text name_of(const struct rows *rows, enum role role)
{
    return csv_name_in(cell_of(rows, role));
}

static void warn(struct rows *rows, const char *what)
{
    sink_warn(rows->sink, AT_LINE, line_of_row(&rows->lines, &rows->splitter), "%s", what);
}

/* ---- Threads and kinds ---- */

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
    static const char no_key[KEY_PADDING];
    bool is_padded = buffer_reserve(&rows->key, KEY_PADDING) != NULL;
    return is_padded ? (struct text){rows->key.data, rows->key.size} : (struct text){no_key, 0};
}

static inline uint32_t cached_id(struct rows *rows, struct id_cache *cache,
                                 const struct key_columns *columns,
                                 uint32_t (*look_up)(struct rows *))
{
    struct text key = key_of_row(rows, columns);
    uint32_t id = id_cache_get(cache, key);
    if (id != NO_ID)
        return id;
    id = look_up(rows);
    if (id != NO_ID && !id_cache_put(cache, key, id))
        sink_out_of_memory(rows->sink);
    return id;
}

/* Also "3.0", which is how a data frame saves a column of numbers that has gaps. */
static bool parse_id(struct text cell, int64_t *id)
{
    if (text_ends(cell, ".0") || text_ends(cell, ",0"))
        cell.size -= 2;
    return parse_integer(cell, id);
}

static uint32_t look_up_process(struct rows *rows)
{
    struct text node = name_of(rows, ROLE_NODE), name = cell_of(rows, ROLE_RANK);
    int64_t rank = NO_RANK;
    bool is_number = parse_id(name, &rank);
    buffer_clear(&rows->scratch);
    buffer_add_text(&rows->scratch, node);
    buffer_add_byte(&rows->scratch, '\t');
    if (is_number)
        buffer_printf(&rows->scratch, "%" PRId64, rank);
    else
        buffer_add_text(&rows->scratch, name);

    uint32_t process = sink_process(rows->sink, buffer_text(&rows->scratch));
    if (rank >= 0 && !rows->layout->ranks_repeat)
        sink_set_rank(rows->sink, process, rank);
    else if (name.size > 0)
        sink_name_process(rows->sink, process, name);
    if (node.size > 0)
        sink_set_node(rows->sink, process, node);
    return process;
}

static uint32_t look_up_thread(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    uint32_t process = look_up_process(rows);
    if (layout->thread_column == NO_COLUMN)
        return layout->header.columns[ROLE_RANK] == NO_COLUMN
                   ? sink_lanes(rows->sink, process, TEXT(""))
                   : sink_numbered_thread(rows->sink, process, 0);

    struct text name = splitter_cell(&rows->splitter, layout->thread_column);
    int64_t number;
    if (parse_id(name, &number))
        return sink_numbered_thread(rows->sink, process, number);
    uint32_t thread = sink_thread(rows->sink, process, name);
    sink_name_thread(rows->sink, thread, name);
    return thread;
}

/* A cell such as "3" or "cpu3", or one of the usual ways to say "unknown". */
static bool parse_cpu(struct text cell, int32_t *cpu)
{
    static const char *const unknown[] = {"", "-", "-1", "?", "NA", "N/A", "NaN", "null", "None"};
    *cpu = NO_CPU;
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        if (text_is_any_case(cell, unknown[i]))
            return true;
    if (text_starts_any_case(cell, "cpu"))
        cell = text_trim(text_after(cell, 3));
    int64_t number;
    if (!parse_id(cell, &number) || number < 0 || number >= CPU_LIMIT)
        return false;
    *cpu = (int32_t)number;
    return true;
}

static uint32_t kind_on_cpu(struct rows *rows, int32_t cpu)
{
    struct text state = name_of(rows, ROLE_STATE);
    return sink_named_kind(rows->sink, state.size ? state : TEXT("task"),
                           name_of(rows, ROLE_CATEGORY), cpu);
}

/* NO_ID where the row needs a warning, which a cached id would not repeat. */
static uint32_t look_up_kind(struct rows *rows)
{
    int32_t cpu;
    return parse_cpu(cell_of(rows, ROLE_CPU), &cpu) ? kind_on_cpu(rows, cpu) : NO_ID;
}

static uint32_t kind_of_row(struct rows *rows)
{
    uint32_t kind = cached_id(rows, &rows->kinds, &rows->layout->kind_key, look_up_kind);
    if (kind != NO_ID)
        return kind;
    warn(rows, "left out a cpu that is not a cpu's number");
    return kind_on_cpu(rows, NO_CPU);
}

/* ---- Attributes ---- */

/* Where the decimal mark is, or the size if there is none. SIZE_MAX unless JSON could hold the cell
 * as a number without changing its digits, so "007" stays a text. */
static size_t plain_number_mark(struct text cell, bool comma_is_decimal)
{
    size_t first = *cell.data == '-', mark = cell.size;
    for (size_t i = first; i < cell.size; i++) {
        char c = cell.data[i];
        if (is_digit(c))
            continue;
        if (mark != cell.size || i + 1 == cell.size ||
            !(c == '.' || (c == ',' && comma_is_decimal)))
            return SIZE_MAX;
        mark = i;
    }
    return mark == first || (cell.data[first] == '0' && mark > first + 1) ? SIZE_MAX : mark;
}

static struct text attributes_of_row(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    struct buffer *members = &rows->scratch;
    bool comma_is_decimal =
        layout->header.dialect.separator != ',' && layout->times.group_mark != ',';
    buffer_clear(members);
    for (size_t i = 0; i < layout->attributes.count; i++) {
        const struct attribute_column *attribute = &layout->attributes.items[i];
        struct text cell = splitter_cell(&rows->splitter, attribute->column);
        if (cell.size == 0)
            continue;
        if (members->size > 0)
            buffer_add_byte(members, ',');
        if (attribute->may_hold_object && text_starts(cell, "{\"") && text_ends(cell, "}")) {
            buffer_add(members, cell.data + 1, cell.size - 2);
            continue;
        }
        buffer_add_text(members, attribute->prefix);
        size_t mark = plain_number_mark(cell, comma_is_decimal);
        if (mark == SIZE_MAX) {
            buffer_add_json(members, cell);
            continue;
        }
        buffer_add_text(members, cell);
        if (mark < cell.size && !members->failed)
            members->data[members->size - cell.size + mark] = '.';
    }
    return buffer_text(members);
}

/* ---- Rows ---- */

static bool has_cells_from(const struct splitter *row, size_t first)
{
    for (size_t column = first; column < row->cells.count; column++)
        if (row->cells.items[column].size > 0)
            return true;
    return false;
}

static struct text without_mark(struct text text)
{
    return text_after(text, text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

/* How many cells are the titles of the two times, and how many of those are in their place. */
static size_t count_titles(struct rows *rows, size_t *in_place)
{
    const struct header *header = &rows->layout->header;
    size_t found = *in_place = 0;
    for (size_t column = 0; column < rows->splitter.cells.count; column++) {
        struct text cell = without_mark(rows->splitter.cells.items[column]);
        if (cell.size > 2 && text_starts(cell, "\"") && text_ends(cell, "\""))
            cell = (struct text){cell.data + 1, cell.size - 2};
        buffer_clear(&rows->scratch);
        buffer_add_safe(&rows->scratch, cell);
        for (size_t time = 0; time < TIME_COUNT; time++) {
            size_t own = rows->layout->time_columns[time];
            bool is_title =
                text_is_any_case(buffer_text(&rows->scratch), header->titles.items[own]);
            found += is_title;
            *in_place += is_title && column == own;
        }
    }
    return found;
}

static bool overflows_seconds(const struct rows *rows)
{
    const struct layout *layout = rows->layout;
    for (size_t time = 0; time < TIME_COUNT; time++) {
        struct text cell = splitter_cell(&rows->splitter, layout->time_columns[time]);
        int64_t value;
        if (layout->times.is_assumed[time] && parse_scaled(cell, 0, &value) &&
            !parse_in_unit(cell, UNIT_S, &value))
            return true;
    }
    return false;
}

/* Says nothing of empty rows, or of what stood at the top of another file joined to this one. */
static void skip_timeless_row(struct rows *rows)
{
    struct text line = text_trim(without_mark(rows->splitter.row));
    if (!has_cells_from(&rows->splitter, 0) ||
        text_starts(rows->splitter.row, BYTE_ORDER_MARK "#") || text_is(line, "\x1a") ||
        names_find(&rows->layout->preamble, line) != NO_ID)
        return;
    size_t in_place, titles = count_titles(rows, &in_place);
    if (in_place == TIME_COUNT)
        return;
    if (titles >= TIME_COUNT)
        warn(rows, "a later header orders its columns differently, so the rows below it may be "
                   "misread; open the joined files one by one");
    else if (overflows_seconds(rows))
        warn(rows, "took times for seconds, and skipped a row with one too large for that; give "
                   "their unit with --unit");
    else
        warn(rows, "skipped a row with no usable time");
}

/* A spreadsheet's row of sums. It names no state, though a state may be called "total". */
static bool is_total(const struct rows *rows)
{
    struct text first = splitter_cell(&rows->splitter, 0);
    if (first.size == 0 || (*first.data != 'T' && *first.data != 't' && *first.data != 'G'))
        return false;
    return cell_of(rows, ROLE_STATE).size == 0 &&
           (text_is_any_case(first, "total") || text_is_any_case(first, "grand total"));
}

static void emit_row(struct rows *rows)
{
    const struct layout *layout = rows->layout;
    const struct splitter *row = &rows->splitter;
    int64_t times[TIME_COUNT];
    for (size_t time = 0; time < TIME_COUNT; time++) {
        if (!time_parse(&layout->times, time, splitter_cell(row, layout->time_columns[time]),
                        &times[time])) {
            skip_timeless_row(rows);
            return;
        }
    }
    struct range time = {times[TIME_START], times[TIME_OTHER]};
    if (layout->header.columns[ROLE_END] == NO_COLUMN)
        time.to += time.from;
    if (has_cells_from(row, layout->header.titles.count)) {
        warn(rows,
             "skipped a row with more cells than the header; quote cells that hold the separator");
        return;
    }
    if (is_total(rows)) {
        warn(rows, "skipped a row of totals");
        return;
    }
    if (time.to < time.from) {
        warn(rows, "skipped a row that ends before it starts");
        return;
    }

    uint32_t thread = cached_id(rows, &rows->threads, &layout->thread_key, look_up_thread);
    uint32_t kind = kind_of_row(rows);
    if (layout->attributes.count == 0) {
        sink_interval(rows->sink, thread, kind, time, NULL);
        return;
    }
    struct detail detail = {.attributes = attributes_of_row(rows)};
    sink_interval(rows->sink, thread, kind, time, detail.attributes.size ? &detail : NULL);
}

void rows_emit(struct rows *rows, struct text text, uint64_t line)
{
    rows->lines = (struct line_counter){text.data, line};
    splitter_start(&rows->splitter, rows->layout->header.dialect, text, true);
    while (splitter_next(&rows->splitter))
        emit_row(rows);
    if (rows->splitter.failed || rows->key.failed || rows->scratch.failed)
        sink_out_of_memory(rows->sink);
}

void rows_free(struct rows *rows)
{
    splitter_free(&rows->splitter);
    id_cache_free(&rows->threads);
    id_cache_free(&rows->kinds);
    buffer_free(&rows->key);
    buffer_free(&rows->scratch);
}
