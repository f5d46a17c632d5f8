/* Tables from rank to rank, or in the view `node` from node to node. A column's label has the first
 * thread of those that it stands for. */
#ifndef LAYUP_ANALYSIS_MATRIX_H
#define LAYUP_ANALYSIS_MATRIX_H
#include "layup/analysis/selection.h"

/* A copy of a square one with at most so many rows and columns, in which neighbours' counts are
 * added up. O(cells). */
struct table *matrix_fold(const struct trace *trace, enum view view, const struct table *table,
                          size_t rows, size_t columns, struct error *err);

/* How many ranks or nodes there are, and the one of a thread, which may be NO_ID. */
size_t matrix_members(const struct trace *trace, enum view view);
uint32_t matrix_member_of(const struct trace *trace, enum view view, uint32_t thread);

/* For the members from `first` up to `past`. */
struct label matrix_label(const struct trace *trace, enum view view, size_t first, size_t past,
                          struct arena *arena);
#endif
