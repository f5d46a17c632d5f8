/* Runs another program as if layup were not in between: with its input, output and signals. */
#ifndef LAYUP_CLI_LAUNCH_CHILD_H
#define LAYUP_CLI_LAUNCH_CHILD_H
#include <stdbool.h>
#include <sys/types.h>

struct child_end {
    int start_error;      /* an errno if it could not be started, else 0 */
    int signal;           /* that ended it, or 0 */
    bool was_stopped;     /* by a signal from outside, as from Ctrl-C or a time limit */
    bool is_ending_asked; /* layup itself got such a signal */
    int status;           /* as a shell would give it */
};

/* The words end in NULL. `tick` is called about once a second. Signals stay blocked afterwards, so
 * that a second Ctrl-C does not lose the summary. Unless `log` is -1, the program is kept off the
 * terminal: its input from there is empty, and its output goes to `log`. */
struct child_end child_run(const char *const *words, int log, void (*tick)(void *context),
                           void *context);
/* After that, waits for another child, and passes on to it any request to stop. */
void child_await(pid_t child);

/* Ends layup in the same way, by the signal too, which a calling shell tells from a status. */
_Noreturn void child_end_likewise(struct child_end end);
#endif
