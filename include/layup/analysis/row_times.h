/* Exact exclusive times for every row of a view, by which rows are compared. */
#ifndef LAYUP_ANALYSIS_ROW_TIMES_H
#define LAYUP_ANALYSIS_ROW_TIMES_H
#include "layup/analysis/selection.h"

/* For each row, `columns` sums, to which each state adds by `column_of_state`; a state whose column
 * is `columns` or more is left out. Rows and states that are not shown have no time. The caller
 * frees it. O(threads * log n). */
int64_t *row_times(const struct analysis_request *request, const uint8_t *column_of_state,
                   size_t columns, struct error *err);

#endif
