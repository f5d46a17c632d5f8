#include "cells.h"

#include "layup/base/array.h"

struct text cell_next(struct text *rest, struct cell_style style, struct buffer *scratch)
{
    if (!style.has_quotes || !text_starts(*rest, "\""))
        return text_trim(text_split(rest, style.separator));
    buffer_clear(scratch);
    while (text_starts(*rest, "\"")) {
        *rest = text_after(*rest, 1);
        buffer_add_text(scratch, text_split(rest, '"'));
        if (text_starts(*rest, "\""))
            buffer_add_byte(scratch, '"');
    }
    buffer_add_text(scratch, text_split(rest, style.separator));
    return text_trim(buffer_text(scratch));
}

static bool is_bin(struct text key)
{
    return text_is_any_case(key, "Time Bin") || text_is_any_case(key, "bin");
}

static bool is_named(struct text key)
{
    return text_find(key, "type") || text_find(key, "state") || text_find(key, "category");
}

static bool is_dimension(struct text name)
{
    static const char *const names[] = {"node",  "rank",  "thread",   "cpu", "type",
                                        "etype", "state", "category", "all"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is_any_case(name, names[i]))
            return true;
    return is_bin(name);
}

static bool is_key(struct text key)
{
    return is_dimension(text_split(&key, ':')) && (key.size == 0 || is_dimension(key));
}

bool title_parse(struct text text, struct title *title)
{
    struct text rows = text_split(&text, '/'), columns = text_split(&text, '/');
    *title = (struct title){
        .has_bin_rows = is_bin(rows),
        .has_named_rows = is_named(rows),
        .has_bin_columns = is_bin(columns),
        .has_measure = text.size > 0,
        .is_count = text_is_any_case(text, "count"),
    };
    return is_key(rows) && is_key(columns) &&
           (!title->has_measure || title->is_count || text_ends(text, ")"));
}

bool line_is_header(struct text line, struct cell_style *style)
{
    static const char separators[] = "\t;,|";
    line = text_trim(line);
    size_t size = 0;
    while (size < line.size && !memchr(separators, line.data[size], sizeof separators - 1))
        size++;
    struct text first = text_trim((struct text){line.data, size});
    bool is_quoted = first.size > 1 && text_starts(first, "\"") && text_ends(first, "\"");
    if (is_quoted)
        first = (struct text){first.data + 1, first.size - 2};
    style->separator = size < line.size ? line.data[size] : '\t';
    style->has_quotes = is_quoted || style->separator != '\t';
    return title_parse(first, &(struct title){0});
}
