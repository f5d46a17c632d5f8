/* The time for which a row is busy: the union over its threads. */
#ifndef LAYUP_ANALYSIS_CORE_BUSY_TIME_H
#define LAYUP_ANALYSIS_CORE_BUSY_TIME_H
#include "in_view.h"

/* Fills in a time for each bin of the window. Of the selection, only the window and the hidden
 * states count. `labels`, or NULL, has the kinds in which a device is not busy. It needs a few
 * megabytes, whatever the number of intervals. */
bool row_busy_time(struct store_reader *reader, const struct trace *trace,
                   const struct selection *selection, const struct row *row, const bool *labels,
                   size_t bins, int64_t *busy, struct error *err);

/* The same for all rows of node:cpu, with `bins` times for each, over the shown threads. It reads
 * each thread once, however many cpus it visits. The caller frees the result. */
int64_t *cpu_busy_times(const struct analysis_request *request, size_t bins, struct error *err);
#endif
