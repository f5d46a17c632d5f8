/* Assigns each MPI world of a recording its own range of ranks. The worlds form a list of symbolic
 * links in the folder, because making a link is atomic, also on NFS, and fills it in one step. */
#include "process.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int find_first_rank(uint64_t name, int size)
{
    char own[48];
    snprintf(own, sizeof own, "%d ranks of %" PRIx64, size, name);
    long first = 0;
    while (first <= INT_MAX - size) {
        char path[PATH_MAX + 48], found[sizeof own] = "";
        snprintf(path, sizeof path, "%s/" RECORDING_WORLD_PREFIX "%ld", layup_file_folder(), first);
        if (symlink(own, path) == 0)
            return (int)first;
        if (errno != EEXIST || readlink(path, found, sizeof found - 1) < 0)
            break;
        if (strcmp(found, own) == 0)
            return (int)first;
        long taken = strtol(found, NULL, 10);
        if (taken <= 0 || taken > INT_MAX)
            break;
        first += taken;
    }
    return 0;
}

int layup_mpi_first_rank(uint64_t name, int size)
{
    layup_lock();
    int first = is_recording_or_paused() ? find_first_rank(name, size) : 0;
    layup_unlock();
    return first;
}
