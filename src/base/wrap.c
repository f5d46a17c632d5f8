#include "layup/base/wrap.h"

#include "layup/base/number.h"

static struct text take_word(struct text *rest, enum wrap_rule rule)
{
    struct text word = text_split(rest, ' ');
    if (rule != WRAP_KEEP_UNITS || word.size == 0 || !is_digit(word.data[word.size - 1]))
        return word;
    struct text later = *rest, next = text_split(&later, ' ');
    size_t size = next.size - (text_ends(next, ".") || text_ends(next, ","));
    struct unit unit;
    if (size <= 2 && parse_unit((struct text){next.data, size}, &unit)) {
        word.size += 1 + next.size;
        *rest = later;
    }
    return word;
}

static struct text take_words(struct text *rest, int columns, enum wrap_rule rule)
{
    struct text line = {rest->data, 0};
    for (int used = 0; rest->size > 0; used++) {
        struct text later = *rest, word = take_word(&later, rule);
        used += text_columns(word);
        if (line.size > 0 && used > columns)
            break;
        line.size = (size_t)(word.data + word.size - line.data);
        *rest = later;
    }
    return line;
}

static struct text take_what_fits(struct text *rest, int columns)
{
    struct text line = {rest->data, 0}, left = *rest;
    size_t after_gap = 0;
    for (int used = 0; left.size;) {
        char first = *left.data;
        used += character_columns(text_next_character(&left));
        if (used > columns && line.size && first == ' ') { /* no line begins with a space */
            *rest = left;
            return line;
        }
        if (used > columns && line.size) {
            line.size = after_gap > line.size / 2 ? after_gap : line.size;
            break;
        }
        line.size = rest->size - left.size;
        after_gap = first == ' ' || first == ',' ? line.size : after_gap;
    }
    *rest = text_after(*rest, line.size);
    return line;
}

struct text text_wrap(struct text *rest, int columns, enum wrap_rule rule)
{
    return rule == WRAP_TO_FIT ? take_what_fits(rest, columns) : take_words(rest, columns, rule);
}

void buffer_add_wrapped(struct buffer *out, struct text text, int column, int indent, int width,
                        enum wrap_rule rule)
{
    buffer_add_safe(out, text_wrap(&text, width - column, rule));
    while (text.size > 0) {
        buffer_printf(out, "\n%*s", indent, "");
        buffer_add_safe(out, text_wrap(&text, width - indent, rule));
    }
    buffer_add_byte(out, '\n');
}
