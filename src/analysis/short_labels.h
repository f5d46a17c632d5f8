/* Labels as people read them in a text table: narrow enough for a column, yet all different. */
#ifndef LAYUP_ANALYSIS_SHORT_LABELS_H
#define LAYUP_ANALYSIS_SHORT_LABELS_H
#include "layup/base/arena.h"

enum { LABEL_LIMIT = 60 }; /* characters */

/* Replaces each longer label with a short one from the arena, and tells whether there was any.
 * Labels that differed still do. O(n log n). Check `arena->failed`. */
bool shorten_labels(const char **labels, size_t count, struct arena *arena);
#endif
