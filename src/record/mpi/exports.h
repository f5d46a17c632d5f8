/* Withdraws the functions that this library exports but the process lacks otherwise. A program may
 * test for a function, by a weak symbol or with dlsym(), and do without it if it is missing. */
#ifndef LAYUP_RECORD_MPI_EXPORTS_H
#define LAYUP_RECORD_MPI_EXPORTS_H
#include <stdbool.h>

/* Afterwards, weak references to them are null and the loader no longer finds them. For one thread
 * at a time; it reads the relocations of all loaded objects. */
void exports_withdraw_missing(bool (*is_missing)(const char *name));
#endif
