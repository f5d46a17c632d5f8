/* What all analyses of one trace share: the classes of its states, and its matched calls. Each is
 * computed on first use, under a lock, and a cancelled or failed attempt keeps nothing. Whoever
 * opens a store makes one context for it, and points every `analysis_request` to it. Any thread
 * may use it. */
#ifndef LAYUP_ANALYSIS_CONTEXT_H
#define LAYUP_ANALYSIS_CONTEXT_H
#include "layup/analysis/classes.h"
#include "layup/analysis/selection.h"

/* O(1). It borrows the store, whose clocks must not be corrected afterwards. */
struct analysis_context *analysis_context_new(struct store *store);
void analysis_context_free(struct analysis_context *context); /* accepts NULL */

/* The result belongs to the context. NULL if the user's rules cannot be read. */
const struct classes *analysis_classes(const struct analysis_request *request, struct error *err);
#endif
