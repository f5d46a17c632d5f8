/* Pivot tables, ROWS/COLUMNS[/MEASURE], exact for any window. Sums and counts cost
 * O(threads * bins * log n), whatever the number of intervals. The other measures, and attributes,
 * scan the window's intervals, percentiles several times. */
#ifndef LAYUP_ANALYSIS_PIVOT_H
#define LAYUP_ANALYSIS_PIVOT_H
#include "layup/analysis/selection.h"

enum { STANDARD_TABLE_COUNT = 6 };

/* The tables of a .stats file, in its order. */
extern const char *const standard_tables[STANDARD_TABLE_COUNT];

/* The words of a spec, for a chooser and for completion. NULL past the last. */
const char *pivot_dimension_at(size_t index); /* "bin", "node", ... */
const char *pivot_measure_at(size_t index);   /* the default first */

/* Fails with ERROR_USAGE and says what would be right. Needs no trace. */
bool pivot_check(const char *spec, struct error *err);

/* Fills `tables` with one for each spec, sharing the work between them. The caller frees each. On
 * failure none is left. A label says which state, thread or bin it stands for. */
bool pivot_compute(const struct analysis_request *request, const char *const *specs, size_t count,
                   struct table **tables, struct error *err);

/* A .stats file has no timeline. For one, pivot_compute() returns copies of the stored tables that
 * have those titles, with or without the measure. */
static inline bool trace_has_only_tables(const struct trace *trace)
{
    return trace->table_count > 0 && trace->interval_count == 0;
}

/* Fills `tables` with a copy of each stored table. On failure none is left. */
bool pivot_copy_stored(const struct analysis_request *request, struct table **tables,
                       struct error *err);
#endif
