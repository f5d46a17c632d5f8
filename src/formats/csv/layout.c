#include "layout.h"

#include "layup/base/lines.h"

static struct key_columns key_of(const struct header *header, size_t a, size_t b, size_t c)
{
    struct key_columns key = {0};
    for (size_t column = 0; column < header->titles.count; column++)
        if (column == a || column == b || column == c)
            key.columns[key.count++] = column;
    key.are_neighbours = key.count > 0 && key.columns[key.count - 1] - key.columns[0] < key.count;
    return key;
}

static bool list_attributes(struct layout *layout)
{
    struct header *header = &layout->header;
    struct buffer prefix = {0};
    bool ok = true;
    for (size_t column = 0; ok && column < header->titles.count; column++) {
        if (header_uses(header, column))
            continue;
        buffer_clear(&prefix);
        if (*header->titles.items[column])
            buffer_add_json(&prefix, text_of(header->titles.items[column]));
        else
            buffer_printf(&prefix, "\"column %zu\"", column + 1);
        buffer_add_byte(&prefix, ':');
        const char *copy = arena_copy(&header->strings, buffer_text(&prefix));
        bool may_hold_object = text_is(text_of(header->titles.items[column]), "attributes");
        ok = ARRAY_PUSH(&layout->attributes,
                        (struct attribute_column){column, text_of(copy), may_hold_object});
    }
    ok = ok && !prefix.failed && !header->strings.failed;
    buffer_free(&prefix);
    return ok;
}

static bool note_preamble(struct layout *layout, struct text above)
{
    for (struct text line; text_next_line(&above, &line);)
        if (names_add(&layout->preamble, text_trim(line)) == NO_ID)
            return false;
    return true;
}

/* Where each rank was first seen. */
struct homes {
    struct names nodes;
    struct map nodes_by_rank;
};

static bool note_home(struct layout *layout, struct homes *homes, const struct splitter *row)
{
    int64_t rank;
    if (!parse_integer(splitter_cell(row, layout->header.columns[ROLE_RANK]), &rank))
        return true;
    uint32_t node = names_add(&homes->nodes, splitter_cell(row, layout->header.columns[ROLE_NODE]));
    uint32_t home = map_get(&homes->nodes_by_rank, (uint64_t)rank);
    layout->ranks_repeat |= home != NO_ID && home != node;
    return node != NO_ID && (home != NO_ID || map_put(&homes->nodes_by_rank, (uint64_t)rank, node));
}

static bool survey_rows(struct layout *layout, struct time_survey *survey, struct text rows,
                        bool is_whole)
{
    struct splitter splitter = {0};
    struct homes homes = {0};
    struct line_counter lines = {rows.data, layout->first_line};
    bool ok = true;
    splitter_start(&splitter, layout->header.dialect, rows, is_whole);
    while (ok && splitter_next(&splitter)) {
        uint64_t line = line_of_row(&lines, &splitter);
        for (size_t time = 0; time < TIME_COUNT; time++)
            time_survey_add(survey, time, splitter_cell(&splitter, layout->time_columns[time]),
                            line);
        ok = note_home(layout, &homes, &splitter);
    }
    ok = ok && !splitter.failed;
    splitter_free(&splitter);
    names_free(&homes.nodes);
    map_free(&homes.nodes_by_rank);
    return ok;
}

bool layout_survey(struct layout *layout, struct text head, bool is_whole,
                   const struct read_options *options, struct error *err)
{
    *layout = (struct layout){0};
    struct header *header = &layout->header;
    if (!header_find(header, head, options->columns, err))
        return false;
    if (!header->is_usable)
        return header_refuse(header, options->columns, err);

    const size_t *columns = header->columns;
    struct time_facts facts = {.option_unit = options->unit,
                               .other_is_duration = columns[ROLE_END] == NO_COLUMN,
                               .commas_separate = header->dialect.separator == ','};
    layout->time_columns[TIME_START] = columns[ROLE_START];
    layout->time_columns[TIME_OTHER] = columns[facts.other_is_duration ? ROLE_DURATION : ROLE_END];
    for (size_t time = 0; time < TIME_COUNT; time++)
        facts.title_units[time] = title_unit(header->titles.items[layout->time_columns[time]]);
    layout->thread_column = columns[columns[ROLE_THREAD] != NO_COLUMN ? ROLE_THREAD : ROLE_CPU];
    layout->thread_key =
        key_of(header, columns[ROLE_NODE], columns[ROLE_RANK], layout->thread_column);
    layout->kind_key =
        key_of(header, columns[ROLE_STATE], columns[ROLE_CATEGORY], columns[ROLE_CPU]);
    layout->first_line = 1 + count_lines(header->dialect, (struct text){head.data, header->end});

    struct time_survey survey = {0};
    if (!list_attributes(layout) ||
        !note_preamble(layout, (struct text){head.data, header->begin}) ||
        !survey_rows(layout, &survey, text_after(head, header->end), is_whole))
        return fail_memory(err);
    return time_style_choose(&layout->times, &survey, &facts, err);
}

void layout_free(struct layout *layout)
{
    header_free(&layout->header);
    free(layout->attributes.items);
    names_free(&layout->preamble);
}
