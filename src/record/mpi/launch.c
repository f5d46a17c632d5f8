#include "launch.h"

#include "../mpi_support.h"
#include "hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : -1;
}

/* MPICH's mpiexec puts no name in the environment. Its proxy, at the other end of PMI_FD, has
 * mpiexec's port and the number of the world on its command line. */
static uint64_t name_from_hydra(void)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (getsockopt((int)number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    char path[32], *word = NULL;
    snprintf(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    FILE *words = fopen(path, "re");
    if (!words)
        return 0;
    uint64_t name = 0;
    size_t capacity = 0;
    for (bool is_wanted = false; getdelim(&word, &capacity, '\0', words) > 0;) {
        if (is_wanted)
            name = mix_text(name, word);
        is_wanted = strcmp(word, "--control-port") == 0 || strcmp(word, "--pgid") == 0;
    }
    free(word);
    fclose(words);
    return name;
}

uint64_t launch_name(int size)
{
    if (size == 1)
        return mix((uint64_t)getpid(), (uint64_t)layup_now());
    uint64_t name = name_from_hydra();
    if (!name)
        name = mix_text(0, getenv("PMIX_NAMESPACE"));
    /* A scheduler's name counts only if it started the ranks, and not just mpirun's daemons. */
    if (!name && number_in("FLUX_JOB_SIZE") == size)
        name = mix_text(0, getenv("FLUX_JOB_ID"));
    if (!name && number_in("SLURM_STEP_NUM_TASKS") == size)
        name = mix_text(0, getenv("SLURM_STEP_ID"));
    return name;
}
