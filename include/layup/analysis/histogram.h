/* From a bucket of the histogram report to its instances. */
#ifndef LAYUP_ANALYSIS_HISTOGRAM_H
#define LAYUP_ANALYSIS_HISTOGRAM_H
#include "layup/analysis/evidence.h"

/* Moves `hit` to the next instance in that direction, by begin and then thread, of a row of the
 * report's first table. A hit that is not found starts from the window's edge, and past the last
 * instance it is not found. `request` is the one that made the table. At worst it scans the state's
 * intervals in the window. */
bool histogram_next(const struct analysis_request *request, const struct table *table, size_t row,
                    enum direction direction, struct hit *hit, struct error *err);
#endif
