/* Clocks that disagree, as messages and collectives reveal them. */
#ifndef LAYUP_ANALYSIS_CLOCKS_H
#define LAYUP_ANALYSIS_CLOCKS_H
#include "layup/store/store.h"

/* Shifts each clock by its estimated offset, through store_correct_clocks(): no reader may be out,
 * and the earlier trace is gone. Where nothing arrives before it was sent, nothing moves.
 * O(MPI calls + messages). */
bool clocks_align(struct store *store, unsigned jobs, const atomic_bool *cancel, struct error *err);

/* Adds each clock's offset and drift to `corrections`, for reading the files again. It adds none
 * unless fewer signals then arrive before they were sent. With
 * `by_node`, the ranks of a node are known to share a clock. O(MPI calls + messages). */
bool clocks_measure(struct store *store, bool by_node, unsigned jobs, const atomic_bool *cancel,
                    struct corrections *corrections, struct error *err);
#endif
