/* Tests whether the selected rows of a view show a thread or a counter. `shown` has a flag for each
 * row, or is NULL for all. */
#ifndef LAYUP_TRACE_SHOWN_ROWS_H
#define LAYUP_TRACE_SHOWN_ROWS_H
#include "layup/trace/trace.h"

/* Whether the rows show the thread's time on a cpu, which matters only in node:cpu. */
bool rows_show_cpu(const struct trace *trace, enum view view, const bool *shown, uint32_t thread,
                   int32_t cpu);

/* Whether the rows show any of the thread. One without intervals has no row, and goes with its
 * rank. */
bool rows_show_thread(const struct trace *trace, enum view view, const bool *shown,
                      uint32_t thread);

/* A counter goes with its thread, else with its rank. One of the whole trace is always shown. */
bool rows_show_counter(const struct trace *trace, enum view view, const bool *shown,
                       uint32_t counter);
#endif
