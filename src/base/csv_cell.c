#include "layup/base/csv_cell.h"

#define BLANKS " \t\r\n"

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool needs_mark_before(struct text name)
{
    while (text_starts(name, "'"))
        name = text_after(name, 1);
    return name.size > 0 && is_one_of(name.data[0], "=+-@" BLANKS);
}

static bool needs_mark_after(struct text name)
{
    size_t size = name.size;
    while (size > 0 && name.data[size - 1] == '\'')
        size--;
    return size > 0 && is_one_of(name.data[size - 1], BLANKS);
}

void csv_add_cell(struct buffer *out, struct text name)
{
    /* Some locales split at semicolons, and a line that begins with '#' may pass for a comment. */
    bool is_quoted = text_starts(name, "#");
    for (size_t i = 0; i < name.size && !is_quoted; i++)
        is_quoted = is_one_of(name.data[i], ",;\"\t\r\n");
    buffer_add_string(out, is_quoted ? "\"" : "");
    buffer_add_string(out, needs_mark_before(name) ? "'" : "");
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] == '"')
            buffer_add_byte(out, '"');
        buffer_add_byte(out, name.data[i]);
    }
    buffer_add_string(out, needs_mark_after(name) ? "'" : "");
    buffer_add_string(out, is_quoted ? "\"" : "");
}

struct text csv_name_in(struct text cell)
{
    if (text_starts(cell, "'") && needs_mark_before(cell))
        cell = text_after(cell, 1);
    if (text_ends(cell, "'") && needs_mark_after(cell))
        cell.size--;
    return cell;
}
