/* Reading one comparison of a condition, such as dur>10ms. */
#ifndef LAYUP_ANALYSIS_CORE_COMPARISON_H
#define LAYUP_ANALYSIS_CORE_COMPARISON_H
#include "condition_terms.h"

struct relation {
    const char *sign;
    unsigned accepts;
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

static inline struct text between(const char *from, const char *to)
{
    return (struct text){from, (size_t)(to - from)};
}

static inline const char *keep(struct parser *parser, struct text text)
{
    return arena_copy(&parser->parsed->arena, text);
}

static inline const char *skip_spaces(const struct parser *parser, const char *at)
{
    while (at < parser->end && *at == ' ')
        at++;
    return at;
}

static inline enum reading fault(struct parser *parser, const char *at, const char *message)
{
    parser->fault = message;
    parser->fault_at = at;
    return READ_AS_FAULT;
}

/* A key ends at its sign, and any other word at a space. Either may be in quotes. */
struct word take_word(const struct parser *parser, const char *at, bool is_key);

/* False unless a key and a sign stand here. */
bool take_comparison(const struct parser *parser, const char *at, struct comparison *written);

/* Extends the written value over its unit, where that is a word of its own. */
enum reading read_comparison(struct parser *parser, struct comparison *written, struct term *term);

const char *nearest_key(struct text typed); /* NULL if none is near, or it is one */
#endif
