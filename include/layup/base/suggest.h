/* Finds the word that a mistyped one was meant to be. */
#ifndef LAYUP_BASE_SUGGEST_H
#define LAYUP_BASE_SUGGEST_H
#include "layup/base/text.h"

/* Start with {.typed = word}, offer each candidate, then read `best`: NULL if none is near. */
struct suggestion {
    struct text typed;
    const char *best;
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
#endif
