/* Where a call to an MPI function goes.
 *
 * This library is preloaded into launchers, shells and programs of other MPIs too, so it links no
 * MPI. At the first call it looks at the one that the process has loaded. If that is of the family
 * it was built for, calls go to the wrappers; otherwise they go on untouched. */
#ifndef LAYUP_RECORD_MPI_ROUTES_H
#define LAYUP_RECORD_MPI_ROUTES_H
#include "table.h"
#include <stdbool.h>

enum call_id {
    CALL_Finalize,
#define CALL(name, suffix, ...) CALL_##name##suffix,
    ALL_CALLS
#undef CALL
        CALL_COUNT
};

typedef void (*function)(void);

/* The definitions of MPI_NAME that ours hide: MPI's own, or another tool's. They are set before any
 * wrapper runs. */
extern function next_functions[CALL_COUNT];

extern const function wrappers[CALL_COUNT];

/* Finds what the wrappers need of the process's MPI. False if it is not of our family. */
bool wrappers_prepare(void);
#endif
