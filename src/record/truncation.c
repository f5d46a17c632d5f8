/* A write to a mapping raises SIGBUS once someone has cut the file short. This handler stops the
 * recording instead, and hands any other SIGBUS back to the program. */
#include "process.h"

#include <errno.h>
#include <signal.h>

/* It is installed twice at most: with the file, and after MPI_Init. Each time has a handler of its
 * own, because a handler that came between the two may pass signals on to the first. */
enum { GUARD_COUNT = 2 };
static struct sigaction replaced[GUARD_COUNT];

static void handle(int guard, siginfo_t *signal)
{
    int errno_before = errno;
    bool is_fault = signal->si_code > 0;
    if (!is_fault || !layup_file_detach(signal->si_addr)) {
        sigaction(SIGBUS, &replaced[guard], NULL);
        if (!is_fault) /* a fault repeats by itself */
            raise(SIGBUS);
    }
    errno = errno_before;
}

static void handle_first(int number, siginfo_t *signal, void *context)
{
    (void)number, (void)context;
    handle(0, signal);
}

static void handle_second(int number, siginfo_t *signal, void *context)
{
    (void)number, (void)context;
    handle(1, signal);
}

static void install(int guard)
{
    static bool is_installed[GUARD_COUNT];
    if (is_installed[guard])
        return;
    is_installed[guard] = true;
    /* Stopping the recording writes to the file's header, which may fault as well. */
    struct sigaction action = {.sa_sigaction = guard == 0 ? handle_first : handle_second,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART};
    sigaction(SIGBUS, &action, &replaced[guard]);
}

void layup_guard_against_truncation(void)
{
    install(0);
}

void layup_mpi_guard_file(void)
{
    layup_lock();
    if (is_recording_or_paused())
        install(1);
    layup_unlock();
}
