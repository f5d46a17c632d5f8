#include "child.h"

#include "layup/base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGXCPU, SIGURG};

static struct child_end not_started(int cause)
{
    return (struct child_end){.start_error = cause,
                              .status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN};
}

/* Gives its pid, or -1 and errno. The pipe closes when the exec succeeds, and else tells why. */
static pid_t start(const char *const *words, const sigset_t *mask)
{
    int report[2], cause = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return -1;
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL); /* ignored, it would lose the status */
    pid_t pid = fork();
    if (pid == 0) {
        signal(SIGCHLD, on_child);
        signal(SIGXFSZ, SIG_DFL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(words[0], (char *const *)words);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0 ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND);
    }
    cause = errno;
    close(report[1]);
    if (pid > 0 && read(report[0], &cause, sizeof cause) > 0) {
        waitpid(pid, NULL, 0);
        pid = -1;
    }
    close(report[0]);
    errno = cause;
    return pid;
}

/* A terminal's keys signal the whole group. A second Ctrl-C would make mpirun skip its clean-up. */
static bool child_got_it_too(const siginfo_t *signal, pid_t child)
{
    bool is_key =
        signal->si_code == SI_KERNEL && (signal->si_signo == SIGINT || signal->si_signo == SIGQUIT);
    return signal->si_pid == child || (is_key && getpgid(child) == getpgrp());
}

struct child_end child_run(const char *const *words, void (*tick)(void *context), void *context)
{
    sigset_t awaited, before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&awaited, passed_on[i]);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t child = start(words, &before);
    if (child < 0)
        return not_started(errno);
    signal(SIGPIPE, SIG_IGN);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigtimedwait(&awaited, &signal, &(struct timespec){.tv_sec = 1}) < 0)
            tick(context);
        else if (signal.si_signo != SIGCHLD && !child_got_it_too(&signal, child))
            kill(child, signal.si_signo);
    }
    if (WIFSIGNALED(status))
        return (struct child_end){.signal = WTERMSIG(status),
                                  .status = STATUS_SIGNALLED + WTERMSIG(status)};
    return (struct child_end){.status = WEXITSTATUS(status)};
}

void child_end_likewise(struct child_end end)
{
    if (end.signal) {
        /* layup's core file would take the place of the program's. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, end.signal);
        signal(end.signal, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        raise(end.signal);
    }
    _exit(end.status);
}
