/* Useful time, as the POP efficiencies count it: the life of a rank's main thread, less its MPI
 * calls. */
#ifndef LAYUP_ANALYSIS_WAITS_USEFUL_H
#define LAYUP_ANALYSIS_WAITS_USEFUL_H
#include "matching.h"

/* The shown ranks' useful time within a period. */
struct period {
    struct range time;
    int64_t sum, most;
    uint32_t most_thread; /* the lowest of equals; NO_ID if none has any */
};

/* The first period may be any; the others are in order and do not overlap. The caller gives their
 * times. A rank's main thread is its first with an MPI call, or else its first. O(MPI calls). */
bool useful_times(const struct analysis_request *request, const struct matching *matching,
                  struct period *periods, size_t count, struct error *err);
#endif
