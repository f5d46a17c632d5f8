/* Starts layup-stacks, which samples this process from outside: so the program gets no signal, no
 * thread and no descriptor. Nor does it get a child to wait for. A go-between whose end raises no
 * SIGCHLD starts the sampler, and leaves it an orphan. */
#include "watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 15 };

static char program[PATH_MAX + sizeof STACKS_PROGRAM], mode[] = "sample", process[16],
                                                       path[PATH_MAX];
static _Alignas(16) char stacks[2][STACK_SIZE];

void sampler_find(void)
{
    Dl_info own;
    const char *slash = dladdr(program, &own) ? strrchr(own.dli_fname, '/') : NULL;
    if (slash)
        snprintf(program, sizeof program, "%.*s/" STACKS_PROGRAM, (int)(slash - own.dli_fname),
                 own.dli_fname);
}

static int become_sampler(void *unused)
{
    (void)unused;
    syscall(SYS_close, STDERR_FILENO); /* the loader would complain there if libdw is missing */
    syscall(SYS_execve, program, (char *[]){program, mode, process, path, NULL}, (char *[]){NULL});
    return 1;
}

static int go_between(void *unused)
{
    return clone(become_sampler, stacks[1] + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, unused) <
           0;
}

static bool adopts_orphans(void)
{
    int is_reaper = 0;
    return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_reaper) == 0 && is_reaper);
}

/* Sanitizers keep track of stacks and tasks, and do not expect a clone that shares the memory. */
static bool is_sanitized(void)
{
    bool has_any = dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
    dlerror();
    return has_any;
}

void sampler_start(void)
{
    if (access(program, X_OK) != 0 || adopts_orphans() || is_sanitized() ||
        !layup_watch_samples_path(path, sizeof path))
        return;
    snprintf(process, sizeof process, "%d", getpid());
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = clone(go_between, stacks[0] + STACK_SIZE, CLONE_VM | CLONE_VFORK, NULL);
    while (child > 0 && syscall(SYS_wait4, child, NULL, __WCLONE, NULL) < 0 && errno == EINTR)
        continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
