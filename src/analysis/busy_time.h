/* The time for which a row is busy: the union over its threads. */
#ifndef LAYUP_ANALYSIS_BUSY_TIME_H
#define LAYUP_ANALYSIS_BUSY_TIME_H
#include "in_view.h"

/* Fills in a time for each bin of the window. Of the selection, only the window and the hidden
 * states count. It needs a few megabytes, whatever the number of intervals. */
bool row_busy_time(struct store_reader *reader, const struct trace *trace,
                   const struct selection *selection, const struct row *row, size_t bins,
                   int64_t *busy, struct error *err);
#endif
