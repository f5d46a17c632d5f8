#include "tables.h"

#include <inttypes.h>
#include <stdio.h>

enum { RATIOS_SIZE = 16 };

/* Which columns of a line map matter; -1 for one that it lacks. */
struct columns {
    int32_t count, rank, thread, communicator;
};

struct text slog2_take_string(struct section *section)
{
    int16_t size = section_i16(section);
    struct cursor bytes = section_take(section, size > 0 ? (size_t)size : 0);
    return cursor_bytes(&bytes, cursor_left(&bytes));
}

static void skip_methods(struct section *section)
{
    for (int16_t count = section_i16(section); count > 0 && !section->failed; count--)
        section_i32(section);
}

/* The text before each value, then the values' types. */
static struct packing read_packing(struct slog2_tables *tables, struct section *section)
{
    struct buffer pieces = {0};
    for (int16_t count = section_i16(section); count > 0 && !section->failed; count--) {
        struct text piece = slog2_take_string(section);
        buffer_printf(&pieces, "%.*s", TEXT_ARGS(piece));
        buffer_add_byte(&pieces, '\0');
    }
    struct packing packing = {0};
    struct text types = slog2_take_string(section);
    struct text rest = buffer_text(&pieces);
    for (size_t i = 0; i < types.size; i++)
        packing_add(&tables->packings, &packing, text_split(&rest, '\0'), types.data[i]);
    buffer_free(&pieces);
    return packing;
}

bool slog2_read_categories(struct slog2_tables *tables, struct section *section, bool has_ratios)
{
    int32_t left = section_i32(section);
    for (; left > 0 && !section->failed; left--) {
        int32_t index = section_i32(section);
        struct slog2_category category = {.kind = NO_ID};
        category.name = arena_copy(&tables->names, slog2_take_string(section));
        category.shape = section_i32(section);
        category.colour = (uint32_t)section_i32(section) & 0xffffff; /* without its alpha */
        section_take(section, 2); /* whether it may be changed, and the width of its line */
        category.info = read_packing(tables, section);
        skip_methods(section);
        section_take(section, has_ratios ? RATIOS_SIZE : 0);

        uint32_t place = (uint32_t)tables->categories.count;
        ARRAY_PUSH(&tables->categories, category);
        map_put(&tables->category_indexes, (uint32_t)index, place);
    }
    return left == 0 && !section->failed;
}

/* Finds or adds a line. */
static struct slog2_line *line_at(struct slog2_tables *tables, int32_t number)
{
    uint32_t index = map_get(&tables->line_indexes, (uint32_t)number);
    if (index != NO_ID)
        return &tables->lines.items[index];
    index = (uint32_t)tables->lines.count;
    ARRAY_PUSH(&tables->lines, (struct slog2_line){-1, -1, -1, NO_ID});
    map_put(&tables->line_indexes, (uint32_t)number, index);
    return &tables->lines.items[index];
}

static struct columns read_columns(struct section *section)
{
    struct columns columns = {section_i32(section), -1, -1, -1};
    for (int32_t i = 0; i < columns.count && !section->failed; i++) {
        struct text name = slog2_take_string(section);
        if (i == 0 && text_is(name, "world_rank"))
            columns.rank = i;
        else if (i == 0 && text_is(name, "commID"))
            columns.communicator = i;
        else if (columns.rank == 0 && text_is(name, "thread"))
            columns.thread = i;
    }
    return columns;
}

static bool read_line_map(struct slog2_tables *tables, struct section *section)
{
    slog2_take_string(section); /* its title */
    struct columns columns = read_columns(section);
    tables->has_world_ranks |= columns.rank >= 0;
    for (int32_t left = section_i32(section); left > 0 && !section->failed; left--) {
        struct slog2_line *line = line_at(tables, section_i32(section));
        for (int32_t i = 0; i < columns.count && !section->failed; i++) {
            int32_t value = section_i32(section);
            if (i == columns.rank)
                line->rank = value;
            else if (i == columns.thread)
                line->thread_number = value;
            else if (i == columns.communicator)
                line->communicator = value;
        }
    }
    skip_methods(section);
    return !section->failed;
}

bool slog2_read_line_maps(struct slog2_tables *tables, struct section *section)
{
    int32_t left = section_i32(section);
    while (left > 0 && read_line_map(tables, section))
        left--;
    return left == 0 && !section->failed;
}

const struct slog2_category *slog2_category_of(struct slog2_tables *tables, int32_t index)
{
    uint32_t place = map_get(&tables->category_indexes, (uint32_t)index);
    if (place == NO_ID)
        return NULL;
    struct slog2_category *category = &tables->categories.items[place];
    if (category->kind == NO_ID) {
        struct text name = text_of(category->name);
        category->is_mpi = is_mpi_call(name) || (!tables->has_world_ranks && is_old_mpi_call(name));
        category->kind = mpe_kind(tables->sink, name, category->colour, category->is_mpi);
    }
    return category;
}

static uint32_t thread_of(struct slog2_tables *tables, const struct slog2_line *line,
                          int32_t number)
{
    struct sink *sink = tables->sink;
    if (!tables->has_world_ranks)
        return mpe_thread(sink, &tables->threads, number, 0);
    if (line->rank >= 0)
        return mpe_thread(sink, &tables->threads, line->rank, MAX(line->thread_number, 0));

    char name[24];
    snprintf(name, sizeof name, "line %" PRId32, number);
    uint32_t process = sink_process(sink, text_of(name));
    sink_name_process(sink, process, text_of(name));
    sink_warn(sink, AT_NOWHERE, 0,
              "a line is missing from the map of ranks, so its rank is made up");
    return sink_numbered_thread(sink, process, 0);
}

struct slog2_line slog2_line_of(struct slog2_tables *tables, int32_t number)
{
    struct slog2_line *line = line_at(tables, number);
    if (line->thread == NO_ID)
        line->thread = thread_of(tables, line, number);
    return *line;
}

void slog2_tables_free(struct slog2_tables *tables)
{
    free(tables->categories.items);
    free(tables->lines.items);
    map_free(&tables->category_indexes);
    map_free(&tables->line_indexes);
    map_free(&tables->threads);
    packings_free(&tables->packings);
    arena_free(&tables->names);
}
