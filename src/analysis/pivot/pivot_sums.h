/* Feeds pivot grids from the store's summaries. */
#ifndef LAYUP_ANALYSIS_PIVOT_PIVOT_SUMS_H
#define LAYUP_ANALYSIS_PIVOT_PIVOT_SUMS_H
#include "pivot_grid.h"

#include "layup/analysis/selection.h"

/* Makes one pass over the threads for all the grids with Time Bin, and one for all the others.
 * Grids that need details are left alone. Beyond the grids, a worker's memory is O(kinds). */
bool pivot_gather_sums(const struct analysis_request *request, const struct pivot_scope *scope,
                       struct pivot_grid *grids, size_t count, struct error *err);
#endif
