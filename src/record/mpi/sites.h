/* Where the program made an MPI call. */
#ifndef LAYUP_RECORD_MPI_SITES_H
#define LAYUP_RECORD_MPI_SITES_H
#include "../mpi_support.h"
#include "routes.h"

extern _Thread_local uintptr_t latest_caller; /* the return address of an exported function */

/* The caller's place; or, where that is in a binding such as Fortran's, the first place outside.
 * `local` is a variable of the call's wrapper. */
layup_place site_of(enum call_id id, uintptr_t caller, const void *local);
#endif
