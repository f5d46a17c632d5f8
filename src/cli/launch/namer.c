#include "namer.h"

#include "installation.h"
#include "layup/record/stacks.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

struct namer namer_start(const char *folder, struct arena *arena)
{
    const char *program = installation_find(STACKS_PROGRAM, arena);
    int ends[2];
    if (!program || pipe2(ends, O_CLOEXEC) != 0)
        return (struct namer){0};
    const char *words[] = {program, "name", arena_printf(arena, "%s/" STACKS_FOLDER, folder), NULL};
    struct namer namer = {.pipe = ends[1]};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&namer.pid, program, &actions, NULL, (char *const *)words, environ) != 0) {
        namer.pid = 0;
        close(ends[1]);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    return namer;
}

bool namer_finish(struct namer namer)
{
    int status = 0;
    if (!namer.pid)
        return false;
    close(namer.pipe);
    waitpid(namer.pid, &status, 0);
    return status == 0;
}
