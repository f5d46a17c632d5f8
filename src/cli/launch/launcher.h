/* Which task of how many this process is, as a cluster's launcher tells it. */
#ifndef LAYUP_CLI_LAUNCH_LAUNCHER_H
#define LAYUP_CLI_LAUNCH_LAUNCHER_H
#include "layup/base/error.h"

/* Knows mpirun, srun, Flux and Slurm's job arrays, also an array of jobs with many tasks each. */
bool launcher_task(unsigned *number, unsigned *count, struct error *err);
#endif
