/* The program that finds the names of a recording's functions. It runs beside the job, in a session
 * of its own, so that it finishes even if layup is killed along with the job. */
#ifndef LAYUP_CLI_LAUNCH_NAMER_H
#define LAYUP_CLI_LAUNCH_NAMER_H
#include "layup/base/arena.h"
#include <sys/types.h>

struct namer {
    pid_t pid; /* 0 if it was not built, or did not start */
    int pipe;  /* closing it tells that the job is over */
};

struct namer namer_start(const char *folder, struct arena *arena);
bool namer_finish(struct namer namer); /* false if it could not do its work */
#endif
