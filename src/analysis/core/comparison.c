#include "comparison.h"

#include "layup/base/suggest.h"

#include <ctype.h>

static const struct key {
    const char *name;
    enum subject subject;
} keys[] = {
    {"dur", ABOUT_DURATION},      {"duration", ABOUT_DURATION}, {"self", ABOUT_SELF},
    {"begin", ABOUT_BEGIN},       {"end", ABOUT_END},           {"depth", ABOUT_DEPTH},
    {"rank", ABOUT_RANK},         {"thread", ABOUT_THREAD},     {"node", ABOUT_NODE},
    {"cpu", ABOUT_CPU},           {"state", ABOUT_STATE},       {"name", ABOUT_STATE},
    {"category", ABOUT_CATEGORY},
};

/* The longer ones first. */
static const struct relation relations[] = {
    {"<=", ACCEPTS_LESS | ACCEPTS_EQUAL},
    {">=", ACCEPTS_GREATER | ACCEPTS_EQUAL},
    {"!=", ACCEPTS_LESS | ACCEPTS_GREATER},
    {"==", ACCEPTS_EQUAL},
    {"<", ACCEPTS_LESS},
    {">", ACCEPTS_GREATER},
    {"=", ACCEPTS_EQUAL},
};

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_of_key(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '-' || (c & 0x80);
}

struct word take_word(const struct parser *parser, const char *at, bool is_key)
{
    const char *end = at < parser->end && is_quote(*at)
                          ? memchr(at + 1, *at, (size_t)(parser->end - at - 1))
                          : NULL;
    if (end && (is_key || end + 1 == parser->end || end[1] == ' '))
        return (struct word){between(at + 1, end), at, end + 1, true};
    for (end = at; end < parser->end && (is_key ? is_of_key(*end) : *end != ' ');)
        end++;
    return (struct word){between(at, end), at, end, false};
}

/* ---- Values ---- */

bool parse_amount(struct text text, long double *number)
{
    int64_t whole;
    double real;
    if (text_find(text, ","))
        return false; /* 1,000 must not be taken for 1 */
    bool is_whole = parse_integer(text, &whole);
    if (!is_whole && parse_real(text, &real))
        *number = real;
    else if (is_whole || parse_size(text, &whole))
        *number = (long double)whole;
    else
        return false;
    return true;
}

static bool parse_moment(struct text text, long double *number)
{
    int64_t ns;
    if (text_find(text, ",") || !parse_time(text, &ns))
        return false;
    *number = (long double)ns;
    return true;
}

/* The unit may be the next word. */
static bool take_number(struct parser *parser, struct word *value,
                        bool (*parse)(struct text, long double *), long double *number)
{
    struct word unit = take_word(parser, skip_spaces(parser, value->end), false);
    double bare;
    if (!value->is_quoted && !unit.is_quoted && unit.text.size &&
        isalpha((unsigned char)unit.text.data[unit.text.size - 1]) && !is_digit(*unit.start) &&
        parse_real(value->text, &bare)) {
        const char *joined = arena_printf(&parser->parsed->arena, "%.*s%.*s",
                                          TEXT_ARGS(value->text), TEXT_ARGS(unit.text));
        if (parse(text_of(joined), number)) {
            value->end = unit.end;
            return true;
        }
    }
    return parse(value->text, number);
}

static enum reading bad_value(struct parser *parser, const struct comparison *written,
                              const char *wanted)
{
    struct arena *arena = &parser->parsed->arena;
    struct text value = written->value.text;
    return fault(parser, written->value.start,
                 value.size ? arena_printf(arena, "'%.*s' is not %s", TEXT_ARGS(value), wanted)
                            : arena_printf(arena, "%s must be followed by %s",
                                           written->relation->sign, wanted));
}

static bool is_order(const struct term *term)
{
    return !(term->accepts & ACCEPTS_LESS) != !(term->accepts & ACCEPTS_GREATER);
}

static bool has_only(struct text text, const char *allowed)
{
    for (size_t i = 0; i < text.size; i++)
        if (!strchr(allowed, text.data[i]))
            return false;
    return text.size > 0;
}

/* "0-3,7" */
static bool is_number_list(struct text text)
{
    for (int64_t number; text.size;) {
        struct text last = text_split(&text, ','), first = last;
        if (text_find(last, "-"))
            first = text_split(&last, '-');
        if (!parse_integer(first, &number) || !parse_integer(last, &number))
            return false;
    }
    return true;
}

static bool read_number_or_list(const struct comparison *written, struct term *term)
{
    struct text value = written->value.text;
    if (parse_amount(value, &term->number))
        return true;
    term->form = AS_LIST;
    return !is_order(term) && has_only(value, "0123456789,-") && is_number_list(value);
}

const char *nearest_key(struct text typed)
{
    struct suggestion near = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        suggestion_offer(&near, keys[i].name);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        suggestion_offer(&near, field_name(field));
    return near.best && !text_is_any_case(typed, near.best) ? near.best : NULL;
}

static enum reading read_attribute(struct parser *parser, struct comparison *written,
                                   struct term *term)
{
    struct word *value = &written->value;
    bool is_plain_equal = strcmp(written->relation->sign, "=") == 0;
    bool is_bytes = text_is_any_case(written->key.text, "bytes");
    term->subject = ABOUT_ATTRIBUTE;
    term->form = AS_NUMBER;
    if ((!value->is_quoted || is_order(term)) &&
        (take_number(parser, value, parse_amount, &term->number) ||
         (term->has_known_key && !is_bytes && read_number_or_list(written, term))))
        return READ_AS_TERM;

    bool is_meant = term->has_known_key || written->key.is_quoted;
    const char *wanted = is_bytes ? "a size, such as 512, 64k or 1MiB" : "a number";
    if (is_order(term) && !is_meant && parse_moment(value->text, &term->number)) {
        const char *near = nearest_key(written->key.text);
        return fault(parser, written->key.start,
                     arena_printf(&parser->parsed->arena, "'%s' takes no time; did you mean '%s'?",
                                  term->key, near ? near : "dur"));
    }
    if (is_order(term))
        return is_meant ? bad_value(parser, written, wanted) : READ_AS_TEXT;
    if (is_bytes && value->text.size && !strpbrk(term->value, "\\^$|?*+(["))
        return bad_value(parser, written, wanted);
    term->form = AS_EXACT_TEXT;
    if (value->is_quoted || (value->text.size && (!is_plain_equal || written->key.is_quoted)))
        return READ_AS_TERM;
    return is_meant && !is_plain_equal ? bad_value(parser, written, "a value") : READ_AS_TEXT;
}

static bool is_label(const struct trace *trace, const struct term *term)
{
    size_t count = term->subject == ABOUT_STATE      ? trace->state_count
                   : term->subject == ABOUT_CATEGORY ? trace->category_count
                                                     : trace->node_count;
    for (size_t i = 0; i < count; i++) {
        const char *label = term->subject == ABOUT_STATE      ? trace->states[i].name
                            : term->subject == ABOUT_CATEGORY ? trace->categories[i]
                                                              : trace->nodes[i].label;
        if (term->form == AS_LIST ? list_matches(term->value, label) : !strcmp(term->value, label))
            return true;
    }
    return false;
}

static enum reading read_label(struct parser *parser, struct comparison *written, struct term *term)
{
    if (is_order(term))
        return fault(parser, written->sign_at,
                     arena_printf(&parser->parsed->arena, "%s takes = or !=", term->key));
    if (written->value.start == written->value.end)
        return bad_value(parser, written, "a name");
    term->form = written->value.is_quoted ? AS_EXACT_TEXT : AS_LIST;
    if (term->subject == ABOUT_THREAD || term->accepts != ACCEPTS_EQUAL ||
        is_label(parser->parsed->trace, term))
        return READ_AS_TERM;
    term->has_known_key = false; /* many files have attributes called name or state */
    return read_attribute(parser, written, term);
}

static enum reading read_value(struct parser *parser, struct comparison *written, struct term *term)
{
    struct word *value = &written->value;
    if (term->has_known_key && !value->is_quoted && value->text.size && is_quote(*value->start))
        return fault(parser, value->start, "this quote is not closed");
    switch (term->subject) {
    case ABOUT_DURATION:
    case ABOUT_SELF:
    case ABOUT_BEGIN:
    case ABOUT_END:
        return take_number(parser, value, parse_moment, &term->number)
                   ? READ_AS_TERM
                   : bad_value(parser, written, "a time, such as 10ms or 1.5s");
    case ABOUT_DEPTH:
    case ABOUT_RANK:
    case ABOUT_CPU:
    case ABOUT_THREAD:
        if (read_number_or_list(written, term))
            return READ_AS_TERM;
        if (term->subject == ABOUT_THREAD && !is_order(term))
            return read_label(parser, written, term);
        return bad_value(parser, written,
                         is_order(term) ? "a number" : "a number, or a list such as 0-3,7");
    case ABOUT_ATTRIBUTE:
        return read_attribute(parser, written, term);
    default:
        return read_label(parser, written, term);
    }
}

bool take_comparison(const struct parser *parser, const char *at, struct comparison *written)
{
    *written = (struct comparison){.key = take_word(parser, at, true)};
    written->sign_at = skip_spaces(parser, written->key.end);
    for (size_t i = 0; !written->relation && i < COUNT_OF(relations); i++)
        if (text_starts(between(written->sign_at, parser->end), relations[i].sign))
            written->relation = &relations[i];
    if (!written->relation || written->key.text.size == 0)
        return false;
    at = skip_spaces(parser, written->sign_at + strlen(written->relation->sign));
    written->value = take_word(parser, at, false);
    return true;
}

enum reading read_comparison(struct parser *parser, struct comparison *written, struct term *term)
{
    struct text key = written->key.is_quoted ? TEXT("") : written->key.text;
    *term = (struct term){ABOUT_ATTRIBUTE, keep(parser, written->key.text),
                          keep(parser, written->value.text), .accepts = written->relation->accepts};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_is_any_case(key, keys[i].name))
            term->subject = keys[i].subject;
    term->has_known_key = term->subject != ABOUT_ATTRIBUTE;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        term->has_known_key |= text_is_any_case(key, field_name(field));

    return read_value(parser, written, term);
}
