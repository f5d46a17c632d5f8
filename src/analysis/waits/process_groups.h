/* Matches the collectives of NCCL, gloo and their like, and writes the tapes of the threads that
 * run them. All of these calls are in memory meanwhile, at some 50 bytes each. */
#ifndef LAYUP_ANALYSIS_WAITS_PROCESS_GROUPS_H
#define LAYUP_ANALYSIS_WAITS_PROCESS_GROUPS_H
#include "matching.h"

/* Sets `is_backend` in the tapes of those threads. */
bool process_groups_match(struct matching *matching, struct collective_joiner *joiner,
                          const struct analysis_request *request, struct error *err);

/* Once the clocks are known to agree: a rank that enters its first collective late was late,
 * although its stream has no earlier life. */
void process_groups_start_together(struct matching *matching);
#endif
