#include "header.h"

#include "layup/base/lines.h"

#include <ctype.h>

enum { SEARCHED_LINES = 1000, LISTED_TITLES = 20 };
enum { TITLE_SLACK = 4096 }; /* how far quoted titles may run on past the header's first line */

#define SEPARATORS "\t;,|"

/* The titles that --columns gives. One that is given but empty turns its role off. */
struct choices {
    struct text titles[ROLE_COUNT];
    bool is_given[ROLE_COUNT];
};

static bool parse_choices(const char *columns, struct choices *choices, struct error *err)
{
    *choices = (struct choices){0};
    for (struct text rest = text_of(columns); rest.size > 0;) {
        struct text choice = text_split(&rest, ','), title = choice;
        struct text name = text_trim(text_split(&title, '='));
        size_t role = 0;
        while (role < ROLE_COUNT && !text_is_any_case(name, role_names[role]))
            role++;
        if (role == ROLE_COUNT || !memchr(choice.data, '=', choice.size))
            return fail_as(err, ERROR_USAGE,
                           "--columns cannot use '%.*s'; write it like state=Op,start=T0, choosing "
                           "from state, start, end, duration, node, rank, thread, device, "
                           "stream, cpu and category",
                           TEXT_ARGS(choice));
        choices->titles[role] = text_trim(title);
        choices->is_given[role] = true;
    }
    /* To name one of these two is to choose it over the other. */
    if (choices->titles[ROLE_DURATION].size > 0)
        choices->is_given[ROLE_END] = true;
    /* A device and a stream would take the place of the thread that was named. */
    if (choices->titles[ROLE_THREAD].size > 0)
        choices->is_given[ROLE_DEVICE] = choices->is_given[ROLE_STREAM] = true;
    return true;
}

bool header_uses(const struct header *header, size_t column)
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (header->columns[role] == column)
            return true;
    return false;
}

/* Only a time's title may have a unit: "CPU (%)" names no cpu. */
static size_t find_column(const struct header *header, size_t role, struct text wanted,
                          bool may_share)
{
    for (size_t column = 0; column < header->titles.count; column++) {
        struct text title = text_of(header->titles.items[column]);
        struct unit unit;
        bool fits = same_words(title, wanted) ||
                    (role >= ROLE_START && same_words(title_without_unit(title, &unit), wanted));
        if (fits && (may_share || !header_uses(header, column)))
            return column;
    }
    return NO_COLUMN;
}

static const struct writer *writer_of(const struct header *header)
{
    for (const struct writer *writer = known_writers;; writer++) {
        size_t found = 0;
        for (struct text signs = text_of(writer->signs); signs.size > 0;)
            found += find_column(header, ROLE_START, text_split(&signs, ' '), true) != NO_COLUMN;
        if (found >= writer->signs_needed)
            return writer;
    }
}

static void assign_roles(struct header *header, const struct choices *choices)
{
    size_t *columns = header->columns;
    header->is_usable = true;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        bool is_named = choices->titles[role].size > 0;
        columns[role] =
            is_named ? find_column(header, role, choices->titles[role], true) : NO_COLUMN;
        if (is_named && columns[role] == NO_COLUMN)
            header->is_usable = false;
    }
    header->writer = writer_of(header);
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        const char *own = header->writer->titles[role];
        struct text titles = text_of(own ? own : usual_titles[role]);
        while (titles.size > 0 && columns[role] == NO_COLUMN && !choices->is_given[role])
            columns[role] = find_column(header, role, text_split(&titles, ' '), false);
    }
    if (columns[ROLE_START] == NO_COLUMN ||
        (columns[ROLE_END] == NO_COLUMN && columns[ROLE_DURATION] == NO_COLUMN))
        header->is_usable = false;
}

/* Known titles count most, then cells that begin with a letter. */
static size_t likeness_of(const struct header *header)
{
    size_t score = 1;
    for (size_t role = 0; role < ROLE_COUNT; role++)
        score += header->columns[role] != NO_COLUMN ? CELL_LIMIT : 0;
    for (size_t i = 0; i < header->titles.count; i++)
        score += isalpha((unsigned char)*header->titles.items[i]) != 0;
    return score;
}

struct search {
    struct text head;
    char line_end;
    struct choices choices;
    struct splitter splitter;
    struct buffer title;
    struct header *best;
    size_t best_score;
};

static void try_row(struct search *search, struct text line, char separator)
{
    struct header row = {.dialect = {separator, search->line_end}};
    row.begin = (size_t)(line.data - search->head.data);
    line.size = MIN(line.size + TITLE_SLACK, search->head.size - row.begin);
    struct splitter *splitter = &search->splitter;
    splitter_start(splitter, row.dialect, line, true);
    if (!splitter_next(splitter))
        return;
    row.end = row.begin + splitter->at;
    for (size_t i = 0; i < splitter->cells.count; i++) {
        buffer_clear(&search->title);
        buffer_add_safe(&search->title, splitter->cells.items[i]);
        ARRAY_PUSH(&row.titles, arena_copy(&row.strings, buffer_text(&search->title)));
    }
    assign_roles(&row, &search->choices);

    size_t score = row.is_usable ? SIZE_MAX : likeness_of(&row);
    if (score > search->best_score) {
        header_free(search->best);
        *search->best = row;
        search->best_score = score;
    } else {
        header_free(&row);
    }
}

static void search_lines(struct search *search, bool in_comments)
{
    struct text rest = search->head, line;
    for (size_t lines = 0;
         lines < SEARCHED_LINES && !search->best->is_usable && text_next_line(&rest, &line);
         lines++) {
        if (text_starts(line, "#") != in_comments)
            continue;
        while (text_starts(line, "#"))
            line = text_after(line, 1);
        for (const char *separator = SEPARATORS; *separator; separator++)
            if (memchr(line.data, *separator, line.size))
                try_row(search, line, *separator);
    }
}

static char line_end_of(struct text head)
{
    const char *carriage = memchr(head.data, '\r', head.size);
    if (!carriage || memchr(head.data, '\n', (size_t)(carriage - head.data)))
        return '\n';
    struct text rest = text_after(head, (size_t)(carriage - head.data));
    while (text_starts(rest, "\r"))
        rest = text_after(rest, 1);
    return text_starts(rest, "\n") ? '\n' : '\r';
}

bool header_find(struct header *header, struct text head, const char *columns, struct error *err)
{
    *header = (struct header){0};
    struct search search = {.head = head, .best = header};
    if (!parse_choices(columns, &search.choices, err))
        return false;
    if (head.size == 0)
        return true;
    search.line_end = line_end_of(head);
    search_lines(&search, false);
    search_lines(&search, true); /* NumPy and gnuplot write the header as a comment */

    splitter_free(&search.splitter);
    buffer_free(&search.title);
    return true;
}

void header_free(struct header *header)
{
    free(header->titles.items);
    arena_free(&header->strings);
}

static void add_what_is_missing(struct buffer *out, const struct header *header,
                                const struct choices *choices)
{
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        struct text title = choices->titles[role];
        if (title.size > 0 && find_column(header, role, title, true) == NO_COLUMN) {
            buffer_printf(out, "no column is called '%.*s'", TEXT_ARGS(title));
            return;
        }
    }
    buffer_printf(out, "found no column of %s",
                  header->columns[ROLE_START] == NO_COLUMN ? "start times" : "ends or durations");
}

bool header_refuse(const struct header *header, const char *columns, struct error *err)
{
    struct choices choices;
    if (!parse_choices(columns, &choices, err))
        return false;
    if (header->titles.count == 0)
        return fail(err, "found no header row; a table needs one such as state,start,end, "
                         "separated by commas, semicolons, tabs or bars");
    struct buffer message = {0};
    add_what_is_missing(&message, header, &choices);
    buffer_add_string(&message, "; the headers are ");
    for (size_t i = 0; i < MIN(header->titles.count, (size_t)LISTED_TITLES); i++)
        buffer_printf(&message, "%s'%.30s'", i ? ", " : "", header->titles.items[i]);
    if (header->titles.count > LISTED_TITLES)
        buffer_printf(&message, " and %zu more", header->titles.count - LISTED_TITLES);
    error_set(err, ERROR_FAILED,
              "%s; name them with --columns state=NAME,start=NAME,end=NAME "
              "(or duration=NAME)",
              buffer_string(&message));
    buffer_free(&message);
    return false;
}
