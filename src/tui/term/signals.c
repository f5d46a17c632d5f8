#include "signals.h"

#include "layup/base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int queued[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,  SIGUSR1, SIGUSR2,
                             SIGALRM, SIGXCPU, SIGTSTP, SIGWINCH, SIGCONT, SIGPIPE};
static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

static struct sigaction before[NSIG];
static stack_t stack_before;
static int channel[2];
static void (*on_crash)(void);
static atomic_int ending;

static bool ends_program(int number)
{
    return number && number != SIGTSTP && number != SIGWINCH && number != SIGCONT &&
           number != SIGPIPE;
}

static void queue_signal(int number)
{
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    if (ends_program(number)) {
        ending = number;
        /* A job in the background would otherwise be stopped when it restores the terminal. */
        signal(SIGTTOU, SIG_IGN);
        signal(SIGTTIN, SIG_IGN);
    }
    /* A full pipe wakes the loop anyway. */
    (void)!write(channel[1], &byte, 1);
    errno = saved;
}

static void crash(int number)
{
    on_crash();
    sigaction(number, &before[number], NULL);
    raise(number);
}

static void install(const int *numbers, size_t count, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    for (size_t i = 0; i < count; i++) {
        sigaction(numbers[i], NULL, &before[numbers[i]]);
        if (before[numbers[i]].sa_handler != SIG_IGN || numbers[i] == SIGWINCH)
            sigaction(numbers[i], &action, NULL);
    }
}

bool signals_catch(void (*rescue)(void), struct error *err)
{
    static char spare_stack[1 << 16]; /* for a crash that is an overflow of the stack */
    if (pipe2(channel, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail(err, "cannot make a pipe: %s", strerror(errno));
    on_crash = rescue;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, &stack_before);
    install(queued, COUNT_OF(queued), queue_signal);
    install(fatal, COUNT_OF(fatal), crash);
    return true;
}

void signals_release(void)
{
    for (size_t i = 0; i < COUNT_OF(queued); i++)
        sigaction(queued[i], &before[queued[i]], NULL);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &before[fatal[i]], NULL);
    sigaltstack(&stack_before, NULL);
    close(channel[0]);
    close(channel[1]);
}

void signals_leave_to_event_loop(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(queued); i++)
        sigaddset(&blocked, queued[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

int signals_ending(void)
{
    return ending;
}

int signals_descriptor(void)
{
    return channel[0];
}

void signals_wake(void)
{
    queue_signal(0);
}

int signals_next(void)
{
    unsigned char byte;
    while (read(channel[0], &byte, 1) == 1)
        if (byte && byte != SIGPIPE) /* the write that caused it fails, and says so */
            return byte;
    return 0;
}

void signals_stop_program(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &before[SIGTSTP], &ours);
    /* The whole job, or the shell would go on waiting for the rest of a pipeline. */
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
