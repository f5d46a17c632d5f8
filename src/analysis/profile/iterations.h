/* The iterations of a program that marks none, from one rank's MPI calls. */
#ifndef LAYUP_ANALYSIS_PROFILE_ITERATIONS_H
#define LAYUP_ANALYSIS_PROFILE_ITERATIONS_H
#include "layup/analysis/steps.h"

/* Examines a few of the threads, over the whole run. It reads a bounded sample of each one's calls,
 * and all calls of the one that it chooses. The caller frees `edges`. */
bool iterations_find(const struct analysis_request *request, const struct classes *classes,
                     const uint32_t *threads, size_t count, struct iterations *found,
                     struct error *err);
#endif
