/* Whether a condition holds. Terms about threads and kinds are settled once, the rest for each
 * interval. */
#include "condition_terms.h"

#include "layup/base/refcount.h"
#include "layup/trace/attributes.h"

#include <inttypes.h>
#include <stdio.h>

static bool accepts(const struct term *term, int order)
{
    return term->accepts & (order < 0 ? ACCEPTS_LESS : order ? ACCEPTS_GREATER : ACCEPTS_EQUAL);
}

static bool equals_text(const struct term *term, const char *text)
{
    return term->form == AS_LIST ? list_matches(term->value, text) : strcmp(term->value, text) == 0;
}

static bool holds_for_text(const struct term *term, const char *text)
{
    long double number;
    if (term->form != AS_NUMBER)
        return accepts(term, !equals_text(term, text));
    if (parse_amount(text_of(text), &number))
        return accepts(term, COMPARE(number, term->number));
    /* As in version=1.2 for "1.2.3". */
    return term->accepts == (text_starts(text_of(text), term->value)
                                 ? ACCEPTS_EQUAL
                                 : ACCEPTS_LESS | ACCEPTS_GREATER);
}

static bool holds_for_number(const struct term *term, int64_t number)
{
    if (term->form == AS_NUMBER)
        return accepts(term, COMPARE((long double)number, term->number));
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return holds_for_text(term, text);
}

/* ---- Threads and kinds ---- */

static bool allows_thread(const struct trace *trace, const struct term *term,
                          const struct thread *thread)
{
    if (term->subject == ABOUT_RANK)
        return thread->rank != NO_ID && holds_for_number(term, trace->ranks[thread->rank].number);
    if (term->subject == ABOUT_NODE)
        return thread->node != NO_ID && holds_for_text(term, trace->nodes[thread->node].label);
    if (term->subject != ABOUT_THREAD)
        return true;
    bool is_named = term->form != AS_NUMBER && *thread->name && equals_text(term, thread->name);
    return is_named ? accepts(term, 0) : holds_for_text(term, thread->label);
}

enum verdict { NEVER, SOMETIMES, ALWAYS };

static enum verdict judge_kind(const struct trace *trace, const struct term *term,
                               const struct kind *kind)
{
    switch (term->subject) {
    case ABOUT_TEXT:
        if (term->states && term->states[kind->state])
            return ALWAYS;
        return term->looks_in_details && !(kind->flags & KIND_DERIVED) ? SOMETIMES : NEVER;
    case ABOUT_ATTRIBUTE:
        return kind->flags & KIND_DERIVED ? NEVER : SOMETIMES;
    case ABOUT_CPU:
        return kind->cpu != NO_CPU && holds_for_number(term, kind->cpu) ? ALWAYS : NEVER;
    case ABOUT_STATE:
        return holds_for_text(term, trace->states[kind->state].name) ? ALWAYS : NEVER;
    case ABOUT_CATEGORY:
        return holds_for_text(term, trace->categories[kind->category]) ? ALWAYS : NEVER;
    case ABOUT_RANK:
    case ABOUT_THREAD:
    case ABOUT_NODE:
        return ALWAYS;
    default:
        return SOMETIMES;
    }
}

static void note_term(struct condition *condition, const struct term *term)
{
    bool is_length = term->subject == ABOUT_DURATION || term->subject == ABOUT_SELF;
    if (is_length && !(term->accepts & ACCEPTS_LESS))
        condition->shortest = MAX(condition->shortest, (int64_t)term->number + !accepts(term, 0));
    condition->needs_exclusive |= term->subject == ABOUT_SELF;
    condition->needs_interval |= is_length || term->subject == ABOUT_DEPTH;
    condition->names_state |= term->states || (term->subject == ABOUT_STATE && accepts(term, 0));
}

static void narrow_by(struct parsed_condition *parsed, const struct clause *clause)
{
    const struct trace *trace = parsed->trace;
    struct condition *condition = &parsed->condition;
    for (size_t i = 0; i < clause->terms.count; i++) {
        const struct term *term = &clause->terms.items[i];
        note_term(condition, term);
        for (size_t k = 0; k < trace->all_thread_count; k++)
            condition->threads[k] &= allows_thread(trace, term, &trace->threads[k]);
        for (uint32_t k = 0; k < trace->kind_count; k++) {
            enum verdict verdict = judge_kind(trace, term, &trace->kinds[k]);
            condition->kinds[k] &=
                verdict != NEVER || (clause->whole && !trace_is_derived(trace, k));
            condition->sure_kinds[k] &= verdict == ALWAYS;
        }
    }
}

static bool *new_flags(size_t count, bool value)
{
    return memset(xcalloc(count, sizeof(bool)), value, count);
}

const struct condition *condition_new(const struct trace *trace, const char *text,
                                      enum condition_use use)
{
    struct parsed_condition *parsed = xcalloc(1, sizeof *parsed);
    struct condition *condition = &parsed->condition;
    *parsed = (struct parsed_condition){.refs = 1, .trace = trace, .use = use};
    condition->text = arena_copy(&parsed->arena, text_of(text));
    condition_parse(parsed);
    condition->threads = new_flags(trace->all_thread_count, !condition->fault);
    condition->kinds = new_flags(trace->kind_count, !condition->fault);
    condition->sure_kinds = new_flags(trace->kind_count, !condition->fault);
    for (size_t i = 0; !condition->fault && i < parsed->clauses.count; i++)
        narrow_by(parsed, &parsed->clauses.items[i]);
    condition->is_by_kind = memcmp(condition->kinds, condition->sure_kinds, trace->kind_count) == 0;
    return condition;
}

const struct condition *condition_ref(const struct condition *condition)
{
    if (condition)
        refcount_add(&((const struct parsed_condition *)condition)->refs);
    return condition;
}

void condition_unref(const struct condition *condition)
{
    struct parsed_condition *parsed = (struct parsed_condition *)condition;
    if (!parsed || !refcount_drop(&parsed->refs))
        return;
    for (size_t i = 0; i < parsed->clauses.count; i++) {
        const struct clause *clause = &parsed->clauses.items[i];
        for (size_t k = 0; k < clause->terms.count; k++)
            free(clause->terms.items[k].states);
        free(clause->terms.items);
    }
    for (size_t i = 0; i < parsed->patterns.count; i++)
        pattern_free(parsed->patterns.items[i]);
    free(parsed->clauses.items);
    free(parsed->patterns.items);
    free(condition->threads);
    free(condition->kinds);
    free(condition->sure_kinds);
    arena_free(&parsed->arena);
    free(parsed);
}

/* ---- Intervals ---- */

struct candidate {
    struct checker *checker;
    uint32_t thread, state;
    const struct interval *interval;
    bool has_detail;
    struct detail detail;
};

/* Read only once a term asks. */
static const struct detail *detail_of(struct candidate *candidate)
{
    struct checker *checker = candidate->checker;
    if (!candidate->has_detail && candidate->interval->detail &&
        !store_detail(checker->reader, candidate->thread, candidate->interval->detail,
                      &candidate->detail, checker->err)) {
        checker->has_failed = true;
        candidate->detail = (struct detail){0};
    }
    candidate->has_detail = true;
    return &candidate->detail;
}

static bool attribute_holds(struct candidate *candidate, const struct term *term, const char *key)
{
    struct checker *checker = candidate->checker;
    return detail_find(detail_of(candidate), key, &checker->name, &checker->value) &&
           holds_for_text(term, buffer_string(&checker->value));
}

static bool details_have(struct candidate *candidate, const struct pattern *pattern)
{
    struct checker *checker = candidate->checker;
    return pattern_fits_detail(pattern, detail_of(candidate), &checker->name, &checker->value);
}

static bool term_holds(struct candidate *candidate, const struct term *term)
{
    const struct interval *interval = candidate->interval;
    switch (term->subject) {
    case ABOUT_TEXT:
        return (term->states && term->states[candidate->state]) ||
               (term->looks_in_details && details_have(candidate, term->pattern));
    case ABOUT_ATTRIBUTE:
        return attribute_holds(candidate, term, term->key);
    case ABOUT_DURATION:
        return holds_for_number(term, interval->end - interval->begin);
    case ABOUT_SELF:
        return holds_for_number(term, interval->exclusive);
    case ABOUT_BEGIN:
        return holds_for_number(term, interval->begin);
    case ABOUT_END:
        return holds_for_number(term, interval->end);
    case ABOUT_DEPTH:
        return holds_for_number(term, interval->depth);
    default:
        return true;
    }
}

static bool is_one_attribute(struct candidate *candidate, const struct clause *clause)
{
    struct checker *checker = candidate->checker;
    if (!clause->has_comparison)
        return details_have(candidate, clause->whole);
    if (clause->long_key && clause->terms.count > 1 &&
        attribute_holds(candidate, &clause->terms.items[clause->terms.count - 1], clause->long_key))
        return true;
    struct text rest = detail_of(candidate)->attributes;
    if (!text_find(rest, clause->whole->text))
        return false;
    while (attributes_next(&rest, &checker->name, &checker->value))
        if (strstr(buffer_string(&checker->value), clause->whole->text))
            return true;
    return false;
}

static bool clause_holds(struct candidate *candidate, const struct clause *clause)
{
    bool holds = true;
    for (size_t i = 0; holds && i < clause->terms.count; i++)
        holds = term_holds(candidate, &clause->terms.items[i]);
    return holds || (clause->whole && is_one_attribute(candidate, clause));
}

bool checker_fits(struct checker *checker, uint32_t thread, const struct interval *interval)
{
    const struct condition *condition = checker->condition;
    const struct parsed_condition *parsed = (const struct parsed_condition *)condition;
    if (!condition->threads[thread] || !condition->kinds[interval->kind] || checker->has_failed)
        return false;
    if (condition->sure_kinds[interval->kind])
        return true;
    struct candidate candidate = {checker, thread, trace_state_of(parsed->trace, interval->kind),
                                  .interval = interval};
    bool holds = true;
    for (size_t i = 0; holds && i < parsed->clauses.count; i++)
        holds = clause_holds(&candidate, &parsed->clauses.items[i]);
    return holds && !checker->has_failed;
}

void checker_free(struct checker *checker)
{
    buffer_free(&checker->name);
    buffer_free(&checker->value);
}
