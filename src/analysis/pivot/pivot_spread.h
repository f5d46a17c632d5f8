/* Minimum, maximum, mean and percentiles for a pivot grid, exact and in bounded memory. */
#ifndef LAYUP_ANALYSIS_PIVOT_PIVOT_SPREAD_H
#define LAYUP_ANALYSIS_PIVOT_PIVOT_SPREAD_H
#include "pivot_grid.h"

#include "layup/analysis/selection.h"

/* Sets the cells of a grid that has all its labels. One pass over the window's intervals; for a
 * percentile mostly two or three more. */
bool pivot_gather_spread(const struct analysis_request *request, struct pivot_grid *grid,
                         struct error *err);
#endif
