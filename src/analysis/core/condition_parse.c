/* From a condition's text to its terms. Names may hold spaces and operators too, so whatever is
 * part of a name, or is no clear comparison, is text. */
#include "comparison.h"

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

static bool read_term(struct parser *parser, struct comparison *written, struct term *term)
{
    enum reading reading = read_comparison(parser, written, term);
    struct text all = between(written->key.start, written->value.end);
    if (reading == READ_AS_TEXT || !is_in_a_name(parser, new_pattern(parser, all, true)))
        return reading == READ_AS_TERM;
    parser->fault = NULL;
    return false;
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
        bool is_term = has_sign && read_term(parser, &written, &term);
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
