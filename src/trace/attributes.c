#include "layup/trace/attributes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { NESTING_LIMIT = 64 }; /* what lies deeper is written as one string */

static void add_name(struct buffer *members, struct text name)
{
    if (members->size)
        buffer_add_byte(members, ',');
    buffer_add_json(members, name);
    buffer_add_byte(members, ':');
}

void attributes_add_text(struct buffer *members, struct text name, struct text value)
{
    add_name(members, name);
    buffer_add_json(members, value);
}

/* printf() would take longer than all the rest of an event. */
static void add_digits(struct buffer *members, uint64_t value)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    buffer_add(members, first, (size_t)(digits + sizeof digits - first));
}

void attributes_add_integer(struct buffer *members, struct text name, int64_t value)
{
    add_name(members, name);
    if (value < 0)
        buffer_add_byte(members, '-');
    add_digits(members, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void attributes_add_unsigned(struct buffer *members, struct text name, uint64_t value)
{
    add_name(members, name);
    add_digits(members, value);
}

void attributes_add_json(struct buffer *members, struct text name, struct text json)
{
    add_name(members, name);
    buffer_add_text(members, json);
}

void attributes_add_real(struct buffer *members, struct text name, double value)
{
    add_name(members, name);
    buffer_printf(members, isfinite(value) ? "%.15g" : "\"%g\"", value);
}

static bool take_hex_unit(struct text *rest, uint32_t *unit)
{
    char digits[5] = {0};
    if (rest->size < 6 || !text_starts(*rest, "\\u"))
        return false;
    memcpy(digits, rest->data + 2, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *rest = text_after(*rest, 6);
    return true;
}

/* Takes the escape that starts the text. */
static uint32_t take_escape(struct text *rest)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t high, low;
    if (take_hex_unit(rest, &high)) {
        struct text after = *rest;
        if ((high & 0xfc00) != 0xd800 || !take_hex_unit(&after, &low) || (low & 0xfc00) != 0xdc00)
            return high;
        *rest = after;
        return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
    }
    const char *letter = rest->size > 1 && rest->data[1] ? strchr(letters, rest->data[1]) : NULL;
    *rest = text_after(*rest, letter ? 2 : 1);
    return letter ? (uint32_t)meanings[letter - letters] : '\\';
}

void json_unescape(struct text escaped, struct buffer *out)
{
    while (escaped.size) {
        const char *backslash = memchr(escaped.data, '\\', escaped.size);
        size_t plain = backslash ? (size_t)(backslash - escaped.data) : escaped.size;
        buffer_add(out, escaped.data, plain);
        escaped = text_after(escaped, plain);
        if (backslash)
            buffer_add_character(out, take_escape(&escaped));
    }
}

/* The size of the value that starts the text: it ends at a `stop` outside strings and brackets. */
static size_t size_until(struct text text, char stop)
{
    size_t depth = 0;
    bool in_string = false;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (c == '"')
            in_string = !in_string;
        else if (in_string)
            at += c == '\\';
        else if (c == stop && depth == 0)
            return at;
        else if (c == '[' || c == '{')
            depth++;
        else if ((c == ']' || c == '}') && depth > 0)
            depth--;
    }
    return text.size;
}

static struct text take_until(struct text *rest, char stop)
{
    struct text taken = {rest->data, size_until(*rest, stop)};
    *rest = text_after(*rest, taken.size + 1);
    return text_trim(taken);
}

/* The next element of a list or member of an object, passing over stray commas. */
static bool take_item(struct text *rest, struct text *item)
{
    while (rest->size)
        if ((*item = take_until(rest, ',')).size)
            return true;
    return false;
}

/* The same for a member. A digit cannot begin the next key, so it follows a decimal comma. */
static bool take_member(struct text *rest, struct text *member)
{
    if (!take_item(rest, member))
        return false;
    while (rest->size && is_digit(rest->data[0]) && is_digit(rest->data[-2])) {
        struct text fraction = take_until(rest, ',');
        member->size = (size_t)(fraction.data + fraction.size - member->data);
    }
    return true;
}

static bool is_enclosed(struct text value, char first, char last)
{
    return value.size >= 2 && value.data[0] == first && value.data[value.size - 1] == last;
}

static struct text inside(struct text value)
{
    return (struct text){value.data + 1, value.size - 2};
}

/* Writes a decimal comma as a point. */
static void add_word(struct text word, struct buffer *out)
{
    double number;
    const char *comma = memchr(word.data, ',', word.size);
    if (comma && parse_real(word, &number)) {
        buffer_add_text(out, text_split(&word, ','));
        buffer_add_byte(out, '.');
    }
    buffer_add_text(out, word);
}

static void add_plain(struct text value, struct buffer *out)
{
    if (is_enclosed(value, '"', '"'))
        json_unescape(inside(value), out);
    else
        add_word(value, out);
}

static void add_as_string(struct text value, struct buffer *out)
{
    struct buffer plain = {0};
    add_plain(value, &plain);
    buffer_add_json(out, buffer_text(&plain));
    buffer_free(&plain);
}

static bool is_json_number(struct text value)
{
    struct text digits = text_after(value, text_starts(value, "-"));
    const char *point = text_find(value, ".");
    point = point ? point : text_find(value, ",");
    double number;
    return digits.size && is_digit(digits.data[0]) && is_digit(digits.data[digits.size - 1]) &&
           !(digits.size > 1 && digits.data[0] == '0' && is_digit(digits.data[1])) &&
           (!point || is_digit(point[1])) && parse_real(value, &number);
}

static void add_strict(struct text value, int depth, struct buffer *out);

static void add_strict_items(struct text rest, bool are_members, int depth, struct buffer *out)
{
    struct text item;
    for (bool is_first = true; (are_members ? take_member : take_item)(&rest, &item);
         is_first = false) {
        if (!is_first)
            buffer_add_byte(out, ',');
        if (are_members) {
            add_as_string(take_until(&item, ':'), out);
            buffer_add_byte(out, ':');
        }
        add_strict(text_trim(item), depth + 1, out);
    }
}

static void add_strict(struct text value, int depth, struct buffer *out)
{
    bool is_object = is_enclosed(value, '{', '}');
    if ((is_object || is_enclosed(value, '[', ']')) && depth < NESTING_LIMIT) {
        buffer_add_byte(out, is_object ? '{' : '[');
        add_strict_items(inside(value), is_object, depth, out);
        buffer_add_byte(out, is_object ? '}' : ']');
    } else if (is_json_number(value) || text_is(value, "true") || text_is(value, "false") ||
               text_is(value, "null")) {
        add_word(value, out);
    } else {
        add_as_string(value, out);
    }
}

bool attributes_next(struct text *rest, struct buffer *name, struct buffer *value)
{
    struct text member;
    if (!take_member(rest, &member))
        return false;
    buffer_clear(name);
    buffer_clear(value);
    add_plain(take_until(&member, ':'), name);
    member = text_trim(member);
    if (is_enclosed(member, '{', '}') || is_enclosed(member, '[', ']'))
        add_strict(member, 0, value);
    else
        add_plain(member, value);
    return true;
}

static struct text unwrapped(struct text value)
{
    return is_enclosed(value, '"', '"') || is_enclosed(value, '[', ']') ? inside(value) : value;
}

struct text attributes_find(struct text members, const char *name)
{
    if (!text_find(members, name))
        return TEXT("");
    for (struct text member; take_member(&members, &member);)
        if (text_is(unwrapped(take_until(&member, ':')), name))
            return unwrapped(text_trim(member));
    return TEXT("");
}

bool attributes_next_item(struct text *list, struct text *item)
{
    if (!take_item(list, item))
        return false;
    *item = unwrapped(*item);
    return true;
}

static bool has_member(struct text rest, const char *name)
{
    for (struct text member; take_member(&rest, &member);) {
        struct text quoted = take_until(&member, ':');
        if (is_enclosed(quoted, '"', '"') && text_is(inside(quoted), name))
            return true;
    }
    return false;
}

static void add_members(const struct detail *detail, size_t start, struct buffer *out)
{
    struct text rest = detail->attributes, first;
    if (out->size > start && take_item(&rest, &first))
        buffer_add_byte(out, ',');
    add_strict_items(detail->attributes, true, 0, out);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (detail_has(detail, field) && !has_member(detail->attributes, field_name(field)))
            buffer_printf(out, "%s\"%s\":%" PRId64, out->size > start ? "," : "", field_name(field),
                          detail->fields[field]);
}

void detail_add_members(const struct detail *detail, struct buffer *members)
{
    add_members(detail, 0, members);
}

void detail_to_json(const struct detail *detail, struct buffer *out)
{
    buffer_add_byte(out, '{');
    add_members(detail, out->size, out);
    buffer_add_byte(out, '}');
}

bool detail_find(const struct detail *detail, const char *wanted, struct buffer *name,
                 struct buffer *value)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (detail_has(detail, field) && text_is_any_case(text_of(wanted), field_name(field))) {
            buffer_clear(value);
            buffer_printf(value, "%" PRId64, detail->fields[field]);
            return true;
        }
    }
    for (struct text rest = detail->attributes; attributes_next(&rest, name, value);)
        if (text_is_any_case(buffer_text(name), wanted))
            return true;
    return false;
}

bool detail_bytes(const struct detail *detail, int64_t *bytes)
{
    *bytes = detail_has(detail, FIELD_BYTES) ? detail->fields[FIELD_BYTES] : -1;
    struct buffer name = {0}, value = {0};
    if (*bytes < 0 && detail_find(detail, "bytes", &name, &value))
        parse_integer(buffer_text(&value), bytes);
    buffer_free(&name);
    buffer_free(&value);
    return *bytes >= 0;
}
