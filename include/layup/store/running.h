/* Running is the time between the intervals of a thread that makes MPI calls, or whose start
 * the recorder saw. No file records it:
 * a store derives it, unless the trace has a state of that name already. Its kinds have the flag
 * KIND_DERIVED. Only the questions below include it, and they follow the rules of store.h. */
#ifndef LAYUP_STORE_RUNNING_H
#define LAYUP_STORE_RUNNING_H
#include "layup/store/store.h"

/* The thread's kind of Running, or NO_ID if its gaps are idle. Its cpu is NO_CPU unless the thread
 * stays on one. The first call for a thread reads its sums. */
bool store_running_kind(struct store_reader *reader, uint32_t thread, uint32_t *kind,
                        struct error *err);

/* store_bin_sums(), and after those the sums of Running, which have no count. */
bool store_sums_with_running(struct store_reader *reader, uint32_t thread, struct range window,
                             size_t bins, bin_sums_visitor *visit, void *context,
                             struct error *err);

/* store_shape(), with the gaps filled. */
bool store_shape_with_running(struct store_reader *reader, uint32_t thread, struct range window,
                              int64_t grain, const struct shape_visitor *visitor,
                              struct error *err);

/* A stretch of Running as an interval has the index of the recorded interval that follows it. */

/* The stretch that holds a moment. O(log n). */
bool store_running_at(struct store_reader *reader, uint32_t thread, int64_t time,
                      struct interval *interval, bool *found, struct error *err);
/* The stretches that overlap the window. It costs as much as store_scan(). */
bool store_scan_running(struct store_reader *reader, uint32_t thread, struct range window,
                        interval_visitor *visit, void *context, struct error *err);
#endif
