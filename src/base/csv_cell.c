#include "layup/base/csv_cell.h"

/* A lone dash is an unknown cpu, and a bin may end before zero. */
static bool is_dash_and_digits(struct text name)
{
    for (size_t i = 1; i < name.size; i++)
        if (!is_digit(name.data[i]) && name.data[i] != '.')
            return false;
    return text_starts(name, "-");
}

static bool needs_mark_before(struct text name)
{
    while (text_starts(name, "'"))
        name = text_after(name, 1);
    return name.size > 0 && name.data[0] && strchr("=+-@ ", name.data[0]) &&
           !is_dash_and_digits(name);
}

static bool needs_mark_after(struct text name)
{
    while (text_ends(name, "'"))
        name.size--;
    return text_ends(name, " ");
}

static void add_printable_cell(struct buffer *out, struct text name)
{
    /* Some locales split at semicolons, and a line that begins with '#' may pass for a comment. */
    bool is_quoted = text_starts(name, "#");
    for (size_t i = 0; i < name.size && !is_quoted; i++)
        is_quoted = name.data[i] == ',' || name.data[i] == ';' || name.data[i] == '"';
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

void csv_add_cell(struct buffer *out, struct text name)
{
    if (text_is_printable(name)) {
        add_printable_cell(out, name);
        return;
    }
    struct buffer safe = {0};
    buffer_add_safe(&safe, name);
    add_printable_cell(out, buffer_text(&safe));
    buffer_free(&safe);
}

struct text csv_name_in(struct text cell)
{
    if (text_starts(cell, "'") && needs_mark_before(cell))
        cell = text_after(cell, 1);
    if (text_ends(cell, "'") && needs_mark_after(cell))
        cell.size--;
    return cell;
}
