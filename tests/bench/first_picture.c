/* bench-first-picture LAYUP TRACE: prints the milliseconds from starting the viewer, on a 200x60
 * terminal, to the last line of its first frame. */
#include "layup/base/buffer.h"
#include "layup/base/number.h"

#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int terminal;
    int64_t start = monotonic_ns();
    pid_t viewer =
        argc == 3 ? forkpty(&terminal, NULL, NULL, &(struct winsize){60, 200, 0, 0}) : -1;
    if (viewer < 0) {
        fputs("usage: bench-first-picture LAYUP TRACE\n", stderr);
        return 2;
    }
    if (viewer == 0) {
        setenv("TERM", "xterm-256color", 1);
        setenv("LC_ALL", "C.UTF-8", 1);
        execl(argv[1], argv[1], argv[2], (char *)NULL);
        _exit(127);
    }

    char bytes[1 << 16];
    struct buffer sent = {0};
    bool is_drawn = false;
    for (ssize_t got; (got = read(terminal, bytes, sizeof bytes)) > 0;) {
        buffer_add_text(&sent, (struct text){bytes, (size_t)got});
        if (!is_drawn && memmem(sent.data, sent.size, "quit", 4)) {
            printf("%.0f\n", (double)(monotonic_ns() - start) / 1e6);
            is_drawn = true;
            kill(viewer, SIGTERM);
        }
    }
    waitpid(viewer, NULL, 0);
    buffer_free(&sent);
    return !is_drawn;
}
