/* A thread's moves: its intervals that begin on another cpu than the one before them. */
#ifndef LAYUP_ANALYSIS_MOVES_H
#define LAYUP_ANALYSIS_MOVES_H
#include "layup/analysis/evidence.h"

/* Replaces the hit by the nearest move beyond it, or clears its `is_found`. O(kinds + log n). */
bool thread_next_move(struct store *store, enum direction direction, struct hit *hit,
                      int32_t *from_cpu, struct error *err);
#endif
