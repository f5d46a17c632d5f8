/* A condition as it is parsed. */
#ifndef LAYUP_ANALYSIS_CORE_CONDITION_TERMS_H
#define LAYUP_ANALYSIS_CORE_CONDITION_TERMS_H
#include "layup/analysis/condition.h"
#include "pattern.h"

enum subject {
    ABOUT_TEXT,
    ABOUT_ATTRIBUTE, /* or a typed field */
    ABOUT_DURATION,
    ABOUT_SELF,
    ABOUT_BEGIN,
    ABOUT_END,
    ABOUT_DEPTH,
    ABOUT_RANK,
    ABOUT_THREAD,
    ABOUT_NODE,
    ABOUT_CPU,
    ABOUT_STATE,
    ABOUT_CATEGORY,
};

enum { ACCEPTS_LESS = 1, ACCEPTS_EQUAL = 2, ACCEPTS_GREATER = 4 };

struct term {
    enum subject subject;
    const char *key, *value; /* text has no key */
    bool has_known_key;
    unsigned accepts;
    enum { AS_NUMBER, AS_LIST, AS_EXACT_TEXT } form;
    long double number; /* which holds any int64 */

    /* For text. */
    struct pattern *pattern;
    bool *states; /* whose names have it; NULL for none */
    bool looks_in_details;
};

/* What stands between two CONDITION_ANDs. Where all of it could be the text of one attribute, as
 * in "External id=5", it also holds for an interval that has such an attribute. */
struct clause {
    ARRAY(struct term) terms;
    struct pattern *whole; /* NULL where it could not */
    const char *long_key;  /* all before the operator of the last term, or NULL */
    bool has_comparison;
};

struct parsed_condition {
    struct condition condition;
    atomic_uint refs;
    const struct trace *trace;
    enum condition_use use;
    ARRAY(struct clause) clauses;
    ARRAY(struct pattern *) patterns;
    struct arena arena;
};

/* Fills the clauses, or sets the fault. */
void condition_parse(struct parsed_condition *parsed);

/* "-3", "1e6" or "1.5MiB". */
bool parse_amount(struct text text, long double *number);
#endif
