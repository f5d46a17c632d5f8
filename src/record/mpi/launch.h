/* Tells one launch of an MPI program from another, without a message. */
#ifndef LAYUP_RECORD_MPI_LAUNCH_H
#define LAYUP_RECORD_MPI_LAUNCH_H
#include <stdint.h>

/* A hash of the launcher's name for this process's MPI_COMM_WORLD, which has `size` ranks. It is
 * the same in all of them, and 0 under an unknown launcher. */
uint64_t launch_name(int size);
#endif
