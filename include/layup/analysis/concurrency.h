/* How many rows are busy over time. A row is busy while a shown state is innermost on any of its
 * threads, so it never counts twice. */
#ifndef LAYUP_ANALYSIS_CONCURRENCY_H
#define LAYUP_ANALYSIS_CONCURRENCY_H
#include "layup/analysis/classes.h"
#include "layup/analysis/selection.h"

/* Cuts the window into bins by range_edge(), and gives the mean number of busy rows in each; 0 for
 * a bin of no length. Exact. A row of one thread costs as store_bin_sums(), any other some 20 ns an
 * interval: keep it off the key path. With classes, an annotation does not make a device busy. */
bool concurrency_compute(const struct analysis_request *request, const struct classes *classes,
                         size_t bins, double *busy_rows, struct error *err);

/* Likewise the share of each bin in which any stream of a device works. `stream` is its first. */
bool device_busy_shares(const struct analysis_request *request, const struct classes *classes,
                        uint32_t stream, size_t bins, double *shares, struct error *err);

size_t concurrency_most(const struct analysis_request *request); /* the number of shown rows */
#endif
