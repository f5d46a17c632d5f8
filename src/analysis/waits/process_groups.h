/* Matches the collectives of NCCL, gloo and their like, and writes the tapes of the threads that
 * run them. All of these calls are in memory meanwhile, at some 50 bytes each. */
#ifndef LAYUP_ANALYSIS_WAITS_PROCESS_GROUPS_H
#define LAYUP_ANALYSIS_WAITS_PROCESS_GROUPS_H
#include "matching.h"

static inline bool is_backend_call(unsigned classes)
{
    return is_call(classes) && (classes & (CLASS_COMMUNICATION | CLASS_MPI)) == CLASS_COMMUNICATION;
}

/* Sets `is_backend` in the tapes of those threads. */
bool process_groups_match(struct matching *matching, struct collective_joiner *joiner,
                          const struct analysis_request *request, struct error *err);

/* Completes the tapes for replay, once all others are written and the facts are known. */
void process_groups_finish(struct matching *matching);
#endif
