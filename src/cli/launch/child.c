#include "child.h"

#include "layup/base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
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

static void leave_terminal(int log)
{
    if (isatty(STDIN_FILENO))
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (isatty(fd))
            dup2(log, fd);
}

/* Returns the child's pid, or -1 and errno. The pipe closes when the exec succeeds, and else tells
 * why. */
static pid_t start(const char *const *words, int log, const sigset_t *mask)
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
        if (log >= 0)
            leave_terminal(log);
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

/* Nothing in a signal tells whether it was sent to layup alone or to its whole process group, as a
 * terminal, `timeout` and Slurm do. So an idle process stays in the group as a witness. A second
 * Ctrl-C or SIGTERM would make mpirun skip its clean-up. */
struct witness {
    pid_t pid;
    int socket; /* it is asked a signal's number, and answers whether it got that too */
};

static void answer_questions(int socket)
{
    /* Under layup's name and arguments, `pkill layup` would look like a signal to the group. */
    prctl(PR_SET_NAME, "signal-witness");
    char arguments[4096];
    int fd = open("/proc/self/cmdline", O_RDONLY);
    ssize_t size = read(fd, arguments, sizeof arguments);
    memset(program_invocation_name, 0, (size_t)MAX(size, 0));

    for (unsigned char number; read(socket, &number, 1) == 1;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool got_it = sigtimedwait(&asked, NULL, &(struct timespec){.tv_nsec = 50000000}) > 0;
        if (write(socket, &got_it, 1) != 1)
            break;
    }
}

/* The signals must be blocked already. Without a witness, every signal is passed on. */
static struct witness start_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        answer_questions(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool child_got_it_too(const siginfo_t *signal, pid_t child, struct witness witness)
{
    unsigned char number = (unsigned char)signal->si_signo, got_it = false;
    bool is_to_group =
        write(witness.socket, &number, 1) == 1 && read(witness.socket, &got_it, 1) == 1 && got_it;
    return signal->si_pid == child || (is_to_group && getpgid(child) == getpgrp());
}

enum { STATUS_OF_TIMEOUT = 124 }; /* the program `timeout` exits with this */

static bool is_request_to_stop(int signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

static sigset_t awaited_signals(void)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&awaited, passed_on[i]);
    return awaited;
}

struct child_end child_run(const char *const *words, int log, void (*tick)(void *context),
                           void *context)
{
    sigset_t awaited = awaited_signals(), before;
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t child = start(words, log, &before);
    if (child < 0)
        return not_started(errno);
    signal(SIGPIPE, SIG_IGN);
    struct witness witness = start_witness();

    int status = 0;
    bool was_stopped = false;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigtimedwait(&awaited, &signal, &(struct timespec){.tv_sec = 1}) < 0) {
            tick(context);
        } else if (signal.si_signo != SIGCHLD) {
            was_stopped |= is_request_to_stop(signal.si_signo);
            if (!child_got_it_too(&signal, child, witness))
                kill(child, signal.si_signo);
        }
    }
    close(witness.socket);
    if (witness.pid > 0)
        waitpid(witness.pid, NULL, 0);
    struct child_end end = {.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    end.status = end.signal ? STATUS_SIGNALLED + end.signal : WEXITSTATUS(status);
    end.is_ending_asked = was_stopped;
    end.was_stopped = was_stopped || end.status == STATUS_OF_TIMEOUT ||
                      is_request_to_stop(end.status - STATUS_SIGNALLED);
    return end;
}

void child_await(pid_t child)
{
    sigset_t awaited = awaited_signals();
    while (waitpid(child, NULL, WNOHANG) == 0)
        if (is_request_to_stop(sigtimedwait(&awaited, NULL, &(struct timespec){.tv_sec = 1})))
            kill(child, SIGTERM);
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
