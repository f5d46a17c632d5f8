/* From a condition's text to its terms. Names may hold spaces and operators too, so whatever is
 * part of a name, or is no clear comparison, is text. */
#include "condition_terms.h"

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
static const struct relation {
    const char *sign;
    unsigned accepts;
} relations[] = {
    {"<=", ACCEPTS_LESS | ACCEPTS_EQUAL},
    {">=", ACCEPTS_GREATER | ACCEPTS_EQUAL},
    {"!=", ACCEPTS_LESS | ACCEPTS_GREATER},
    {"==", ACCEPTS_EQUAL},
    {"<", ACCEPTS_LESS},
    {">", ACCEPTS_GREATER},
    {"=", ACCEPTS_EQUAL},
};

struct word {
    struct text text; /* without its quotes */
    const char *start, *end;
    bool is_quoted;
};

/* KEY SIGN VALUE, as it is written. */
struct comparison {
    struct word key, value;
    const char *sign_at;
    const struct relation *relation;
};

enum reading { READ_AS_TEXT, READ_AS_TERM, READ_AS_FAULT };

struct parser {
    struct parsed_condition *parsed;
    struct clause clause;
    const char *end; /* of the clause */
    const char *fault, *fault_at;
};

static struct text between(const char *from, const char *to)
{
    return (struct text){from, (size_t)(to - from)};
}

static const char *keep(struct parser *parser, struct text text)
{
    return arena_copy(&parser->parsed->arena, text);
}

static const char *skip_spaces(const struct parser *parser, const char *at)
{
    while (at < parser->end && *at == ' ')
        at++;
    return at;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_of_key(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '-' || (c & 0x80);
}

static struct word take_word(const struct parser *parser, const char *at, bool is_key)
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

/* ---- Text ---- */

static struct pattern *new_pattern(struct parser *parser, struct text text, bool is_plain)
{
    struct pattern *pattern = arena_allocate(&parser->parsed->arena, 1, sizeof *pattern);
    (is_plain ? pattern_start_plain : pattern_start)(pattern, keep(parser, text));
    ARRAY_PUSH(&parser->parsed->patterns, pattern);
    return pattern;
}

/* In "a|b dur>1s" the alternative ends at the space, so the whole is no expression. */
static struct pattern *whole_pattern(struct parser *parser, struct text text)
{
    bool has_alternative = false;
    for (size_t i = 0; i < text.size; i += text.data[i] == '\\' ? 2 : 1)
        has_alternative |= text.data[i] == '|';
    return new_pattern(parser, text, has_alternative);
}

static bool is_in_a_name(const struct parser *parser, const struct pattern *pattern)
{
    const struct trace *trace = parser->parsed->trace;
    for (size_t i = 0; i < trace->state_count; i++)
        if (pattern_fits(pattern, trace->states[i].name))
            return true;
    return false;
}

static void add_text(struct parser *parser, struct text text, bool is_plain)
{
    const struct trace *trace = parser->parsed->trace;
    struct term term = {.subject = ABOUT_TEXT, .pattern = new_pattern(parser, text, is_plain)};
    term.value = term.pattern->text;
    for (size_t i = 0; i < trace->state_count; i++) {
        if (!pattern_fits(term.pattern, trace->states[i].name))
            continue;
        if (!term.states)
            term.states = xcalloc(trace->state_count, sizeof *term.states);
        term.states[i] = true;
    }
    term.looks_in_details = !term.states;
    ARRAY_PUSH(&parser->clause.terms, term);
}

/* ---- Comparisons ---- */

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

static enum reading fault(struct parser *parser, const char *at, const char *message)
{
    parser->fault = message;
    parser->fault_at = at;
    return READ_AS_FAULT;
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

static const char *nearest_key(struct text typed)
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

static bool take_comparison(const struct parser *parser, const char *at, struct comparison *written)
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

static enum reading read_comparison(struct parser *parser, struct comparison *written,
                                    struct term *term)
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

    enum reading reading = read_value(parser, written, term);
    struct text all = between(written->key.start, written->value.end);
    if (reading == READ_AS_TEXT || !is_in_a_name(parser, new_pattern(parser, all, true)))
        return reading;
    parser->fault = NULL;
    return READ_AS_TEXT;
}

/* ---- Clauses ---- */

/* Words that stand together are one text. Beside another term, "and" is only a joint. */
static void end_run(struct parser *parser, const char *from, const char *to)
{
    struct text run = text_trim(between(from, to)), rest = run, first = text_split(&rest, ' ');
    const char *space = memrchr(run.data, ' ', run.size);
    struct text last = space ? between(space + 1, run.data + run.size) : run;
    bool follows = parser->clause.terms.count > 0, leads = to < parser->end;
    if (follows && (text_is_any_case(first, "or") || text_is(first, "||")))
        fault(parser, first.data, "there is no 'or'; write a|b, or a list such as tag=1,2");
    else if (leads && (text_is_any_case(last, "or") || text_is(last, "||")))
        fault(parser, last.data, "there is no 'or'; write a|b, or a list such as tag=1,2");
    else if (follows && text_is_any_case(first, "and"))
        end_run(parser, first.data + first.size, to);
    else if (leads && text_is_any_case(last, "and"))
        end_run(parser, from, last.data);
    else if (run.size)
        add_text(parser, run, false);
}

/* Gives whether there was any but plain words. */
static bool add_terms(struct parser *parser, const char *start)
{
    struct clause *clause = &parser->clause;
    const char *run = start;
    for (const char *at = start; !parser->fault && (at = skip_spaces(parser, at)) < parser->end;) {
        struct comparison written;
        struct term term;
        struct word word = take_word(parser, at, false);
        bool has_sign = take_comparison(parser, at, &written);
        bool is_term = has_sign && read_comparison(parser, &written, &term) == READ_AS_TERM;
        bool is_attribute = has_sign && *written.key.end == '=';
        at = is_term ? written.value.end : word.end;
        if (parser->fault || !(is_term || is_attribute || word.is_quoted))
            continue;
        end_run(parser, run, word.start);
        run = at;
        if (!is_term) {
            add_text(parser, word.text, word.is_quoted);
            continue;
        }
        if (!clause->has_comparison && skip_spaces(parser, at) == parser->end)
            clause->long_key = keep(parser, text_trim(between(start, written.key.end)));
        clause->has_comparison = true;
        parser->parsed->condition.is_one_equation =
            !term.has_known_key && term.form == AS_NUMBER && !strcmp(written.relation->sign, "=") &&
            !strpbrk(parser->parsed->condition.text, " \"'");
        ARRAY_PUSH(&clause->terms, term);
    }
    if (run != start && !parser->fault)
        end_run(parser, run, parser->end);
    return run != start;
}

static bool is_one_name(struct parser *parser, struct text text)
{
    return strpbrk(text.data, "<=>\"'&") && is_in_a_name(parser, whole_pattern(parser, text));
}

static void add_clause(struct parser *parser, struct text text)
{
    struct clause *clause = &parser->clause;
    *clause = (struct clause){0};
    parser->end = text.data + text.size;
    if (text.size && (is_one_name(parser, text) || !add_terms(parser, text.data)))
        add_text(parser, text, false);

    bool could_be_attribute = clause->terms.count > 1 || clause->has_comparison;
    for (size_t i = 0; i < clause->terms.count; i++)
        could_be_attribute &= !clause->terms.items[i].has_known_key;
    if (could_be_attribute)
        clause->whole = whole_pattern(parser, text);
    if (parser->parsed->use == CONDITION_SEARCHES && clause->terms.count == 1)
        clause->terms.items[0].looks_in_details = true;
    parser->parsed->condition.has_comparison |= clause->has_comparison;
    ARRAY_PUSH(&parser->parsed->clauses, *clause);
}

void condition_parse(struct parsed_condition *parsed)
{
    struct parser parser = {.parsed = parsed};
    struct condition *condition = &parsed->condition;
    for (const char *at = condition->text; at && !parser.fault;) {
        const char *joint = strstr(at, CONDITION_AND);
        if (joint && is_one_name(&parser, text_of(at)))
            joint = NULL;
        add_clause(&parser, joint ? between(at, joint) : text_of(at));
        at = joint ? joint + strlen(CONDITION_AND) : NULL;
    }
    condition->fault = parser.fault;
    condition->fault_at = parser.fault ? (size_t)(parser.fault_at - condition->text) : 0;
}

/* ---- Advice ---- */

static void advise_on(const struct trace *trace, const struct term *term, struct buffer *out)
{
    struct text value = text_of(term->value), key = text_of(term->key);
    if (term->subject == ABOUT_TEXT && text_find(value, "="))
        key = text_split(&value, '=');
    if (term->states || term->has_known_key)
        return;
    if (!key.size || text_is_any_case(key, "state") || text_is_any_case(key, "name"))
        suggest_states(trace, value, out);
    else if (nearest_key(key))
        buffer_printf(out, "; did you mean '%s'?", nearest_key(key));
}

void condition_advise(const struct condition *condition, struct buffer *out)
{
    const struct parsed_condition *parsed = (const struct parsed_condition *)condition;
    size_t before = out->size;
    for (size_t i = 0; i < parsed->clauses.count; i++) {
        const struct clause *clause = &parsed->clauses.items[i];
        for (size_t k = 0; k < clause->terms.count && out->size == before; k++) {
            const struct term *term = &clause->terms.items[k];
            advise_on(parsed->trace, term, out);
            if (out->size == before && k && term->subject == ABOUT_ATTRIBUTE &&
                !term->has_known_key && term[-1].subject == ABOUT_TEXT && !term[-1].states)
                buffer_add_string(out, "; put a key with spaces in quotes");
        }
    }
}
