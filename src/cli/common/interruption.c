#include "interruption.h"

#include "layup/base/array.h"

#include <signal.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier[COUNT_OF(ending_signals)];
static atomic_bool is_raised;
static atomic_int received;

static void note_signal(int number)
{
    received = number;
    is_raised = true;
}

const atomic_bool *interruption_defer(void)
{
    /* Without SA_RESTART, so that opening a pipe that nobody writes to can be interrupted. */
    struct sigaction action = {.sa_handler = note_signal};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &earlier[i]);
        if (earlier[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(ending_signals[i], &action, NULL);
    }
    return &is_raised;
}

void interruption_allow(void)
{
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &earlier[i], NULL);
    /* Dying by the signal, rather than exiting, is what makes a calling shell stop too. */
    if (is_raised)
        raise(received);
}
