#include "layout.h"

#include "layup/base/lines.h"

static struct key_columns key_of(const struct header *header, const size_t *wanted, size_t count)
{
    struct key_columns key = {0};
    for (size_t column = 0; column < header->titles.count; column++) {
        bool is_wanted = false;
        for (size_t i = 0; i < count; i++)
            is_wanted |= wanted[i] == column;
        if (is_wanted)
            key.columns[key.count++] = column;
    }
    key.are_neighbours = key.count > 0 && key.columns[key.count - 1] - key.columns[0] < key.count;
    return key;
}

static void list_attributes(struct layout *layout)
{
    struct header *header = &layout->header;
    struct buffer prefix = {0};
    for (size_t column = 0; column < header->titles.count; column++) {
        const size_t *roles = header->columns;
        bool is_launcher = column == roles[ROLE_THREAD] &&
                           (roles[ROLE_DEVICE] != NO_COLUMN || roles[ROLE_STREAM] != NO_COLUMN);
        bool is_spare = column == roles[ROLE_DURATION] && roles[ROLE_END] != NO_COLUMN;
        if (header_uses(header, column) && !is_launcher && !is_spare)
            continue;
        buffer_clear(&prefix);
        if (*header->titles.items[column])
            buffer_add_json(&prefix, text_of(header->titles.items[column]));
        else
            buffer_printf(&prefix, "\"column %zu\"", column + 1);
        buffer_add_byte(&prefix, ':');
        const char *copy = arena_copy(&header->strings, buffer_text(&prefix));
        bool may_hold_object = text_is(text_of(header->titles.items[column]), "attributes");
        ARRAY_PUSH(&layout->attributes,
                   (struct attribute_column){column, text_of(copy), may_hold_object, is_launcher});
    }
    buffer_free(&prefix);
}

static void note_preamble(struct layout *layout, struct text above)
{
    for (struct text line; text_next_line(&above, &line);)
        names_add(&layout->preamble, text_trim(line));
}

bool layout_read_units(const struct layout *layout, const struct splitter *row,
                       struct unit units[TIME_COUNT])
{
    struct unit found[TIME_COUNT];
    bool has_unit = false;
    for (size_t time = 0; time < TIME_COUNT; time++) {
        struct text cell = layout_time_cell(layout, row, time);
        if (text_starts(cell, "(") || text_starts(cell, "["))
            cell = (struct text){cell.data + 1, MAX(cell.size, 2) - 2};
        found[time] = units[time];
        if (cell.size > 0 && (is_digit(*cell.data) || !parse_unit(cell, &found[time])))
            return false;
        has_unit |= cell.size > 0;
    }
    memcpy(units, found, sizeof found);
    return has_unit;
}

void layout_survey(const struct layout *layout, struct time_survey *survey, struct text rows,
                   uint64_t line, bool is_whole)
{
    struct splitter row = {0};
    struct line_counter lines = {rows.data, line};
    splitter_start(&row, layout->header.dialect, rows, is_whole);
    while (splitter_next(&row)) {
        line = line_of_row(&lines, &row);
        /* Beside an end, a duration counts only where it stands in for that. */
        bool has_end = has_digit(layout_time_cell(layout, &row, TIME_END));
        size_t other = has_end ? TIME_END : TIME_DURATION;
        time_survey_add(survey, TIME_START, layout_time_cell(layout, &row, TIME_START), line);
        time_survey_add(survey, other, layout_time_cell(layout, &row, other), line);
    }
    splitter_free(&row);
}

/* A row of units comes first, then the titles, the user's --unit, and the known writer's unit. */
static void find_units(struct layout *layout, struct text rows, struct unit option)
{
    const struct header *header = &layout->header;
    struct time_facts *facts = &layout->facts;
    facts->commas_separate = header->dialect.separator == ',';
    facts->counts_epoch_ms = header->writer->counts_epoch_ms;
    for (size_t time = 0; time < TIME_COUNT; time++) {
        size_t column = header->columns[ROLE_START + time];
        facts->units[time] = unit_is_set(option) ? option : header->writer->unit;
        if (column != NO_COLUMN)
            title_without_unit(text_of(header->titles.items[column]), &facts->units[time]);
    }
    struct splitter row = {0};
    splitter_start(&row, header->dialect, rows, true);
    while (!layout->has_units_row && splitter_next(&row) &&
           !has_digit(layout_time_cell(layout, &row, TIME_START)))
        layout->has_units_row = layout_read_units(layout, &row, facts->units);
    splitter_free(&row);
}

bool layout_find(struct layout *layout, struct text head, const struct read_options *options,
                 struct error *err)
{
    *layout = (struct layout){.choices = options->columns};
    struct header *header = &layout->header;
    if (!header_find(header, head, options->columns, err))
        return false;
    if (!header->is_usable)
        return header_refuse(header, options->columns, err);

    const size_t *columns = header->columns;
    layout->thread_column = columns[columns[ROLE_THREAD] != NO_COLUMN ? ROLE_THREAD : ROLE_CPU];
    size_t of_thread[] = {columns[ROLE_NODE], columns[ROLE_RANK], layout->thread_column,
                          columns[ROLE_DEVICE], columns[ROLE_STREAM]};
    size_t of_kind[] = {columns[ROLE_STATE], columns[ROLE_CATEGORY], columns[ROLE_CPU]};
    layout->thread_key = key_of(header, of_thread, COUNT_OF(of_thread));
    layout->kind_key = key_of(header, of_kind, COUNT_OF(of_kind));
    layout->first_line = 1 + count_lines(header->dialect, (struct text){head.data, header->end});
    list_attributes(layout);
    note_preamble(layout, (struct text){head.data, header->begin});
    find_units(layout, text_after(head, header->end), options->unit);
    return true;
}

void layout_free(struct layout *layout)
{
    header_free(&layout->header);
    free(layout->attributes.items);
    names_free(&layout->preamble);
}
