/* Finds symbols of the MPI that a process has loaded, also where it was loaded privately, as Python
 * does for mpi4py. Slow, and for one thread at a time. Each returns NULL if there is none. */
#ifndef LAYUP_RECORD_MPI_SYMBOLS_H
#define LAYUP_RECORD_MPI_SYMBOLS_H
#include "routes.h"
#include <stdint.h>

function find_function(const char *name); /* the next after this library's own */
void *find_variable(const char *name);

struct code_range {
    uintptr_t from, to;
    const char *file;
};

/* The loaded segment that holds a function; all zero for NULL. */
struct code_range code_around(function inside);
#endif
