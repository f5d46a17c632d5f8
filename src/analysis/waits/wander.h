/* Follows clocks whose speed changes during the run. */
#ifndef LAYUP_ANALYSIS_WAITS_WANDER_H
#define LAYUP_ANALYSIS_WAITS_WANDER_H
#include "offsets.h"

/* Pairs of clocks that exchange signals. Each takes up to about 30 kB. */
enum { WANDER_LINK_LIMIT = 1 << 14 };

/* Adds wander to the ranks' leads if that explains most of what still goes backward, and updates
 * `has_wander` and `is_in_order`. It walks the signals once more. */
bool wander_fit(const struct analysis_request *request, const struct matching *matching,
                struct offsets *offsets, struct error *err);
#endif
