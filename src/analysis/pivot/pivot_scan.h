/* Reads a pivot grid's intervals one by one, for figures that the store's sums cannot give. */
#ifndef LAYUP_ANALYSIS_PIVOT_PIVOT_SCAN_H
#define LAYUP_ANALYSIS_PIVOT_PIVOT_SCAN_H
#include "layup/analysis/selection.h"
#include "pivot_grid.h"

/* Each item is one interval, clipped to the bin. Calls come one at a time, from any thread. */
typedef bool pivot_visitor(void *context, uint32_t thread, size_t bin,
                           const struct kind_sums *items, size_t count, struct error *err);

/* Visits the selected intervals of each bin. For bytes, only those count that begin in the bin and
 * have any. O(intervals in the window). */
bool pivot_scan(const struct analysis_request *request, const struct pivot_grid *grid,
                pivot_visitor *visit, void *context, struct error *err);
#endif
