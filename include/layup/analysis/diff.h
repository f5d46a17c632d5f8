/* What changed between two runs. States are matched by name. */
#ifndef LAYUP_ANALYSIS_DIFF_H
#define LAYUP_ANALYSIS_DIFF_H
#include "layup/analysis/report.h"

/* Appends "diff", "diff/states" and, where both runs have steps or operators, "diff/per-step" and
 * "diff/ops". Labels lead to no evidence. `growth` is that of the length of the run within its
 * window: 0.05 for 5% longer, negative for shorter, and infinite where it had no length before.
 * Fails for a file that holds only tables. O(threads * log n + states + steps). */
bool diff_compute(const struct analysis_request *before, const struct analysis_request *after,
                  table_list *tables, double *growth, struct error *err);
#endif
