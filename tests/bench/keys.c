/* bench-keys LAYUP TRACE: presses keys in the real viewer, on a 200x60 terminal, and prints lines
 * of "NAME VALUE": the milliseconds from a key to the frame that answers it, the kilobytes sent for
 * a key, and the peak memory. Where rows or panes take longer than a frame, that frame shows that
 * they are being computed. */
#include "layup/base/array.h"
#include "layup/base/number.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MS = 25, FRAME_GAP_MS = 2, PATIENCE_MS = 1000, START_MS = 60000, VIEWS = 4 };

/* Reads until nothing has come for `gap_ms`. Gives the time of the last byte, or 0 if none came.
 * Adds the bytes to `size`. */
static int64_t read_burst(int terminal, int first_ms, int gap_ms, int64_t *size)
{
    char bytes[1 << 16];
    int64_t last = 0;
    struct pollfd source = {terminal, POLLIN, 0};
    for (ssize_t got; poll(&source, 1, last ? gap_ms : first_ms) > 0 &&
                      (got = read(terminal, bytes, sizeof bytes)) > 0;
         *size += got)
        last = monotonic_ns();
    return last;
}

static int compare_figures(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void print_spread(const char *name, int64_t *figures, size_t count, double unit)
{
    qsort(figures, count, sizeof *figures, compare_figures);
    int64_t median = figures[count / 2], high = figures[(count * 99 + 99) / 100 - 1];
    printf("%s_median %.1f\n%s_p99 %.1f\n", name, (double)median / unit, name, (double)high / unit);
}

int main(int argc, char **argv)
{
    static const char tour[] = "wwdwwawwdwwawwdwwawwdwwajjGgFv";
    int terminal;
    pid_t viewer =
        argc == 3 ? forkpty(&terminal, NULL, NULL, &(struct winsize){60, 200, 0, 0}) : -1;
    if (viewer == 0) {
        setenv("TERM", "xterm-256color", 1);
        setenv("LC_ALL", "C.UTF-8", 1);
        execl(argv[1], argv[1], argv[2], (char *)NULL);
        _exit(127);
    }
    if (viewer < 0 || !read_burst(terminal, START_MS, PATIENCE_MS, &(int64_t){0})) {
        fputs("usage: bench-keys LAYUP TRACE\n", stderr);
        return 2;
    }

    int64_t times[VIEWS * sizeof tour], sizes[VIEWS * sizeof tour];
    size_t count = 0;
    for (size_t i = 0; i < VIEWS * strlen(tour); i++) {
        int64_t pressed = monotonic_ns();
        if (write(terminal, &tour[i % strlen(tour)], 1) != 1)
            return 1;
        int64_t size = 0, answered = read_burst(terminal, PATIENCE_MS, FRAME_GAP_MS, &size);
        read_burst(terminal, PAUSE_MS, PAUSE_MS, &size);
        if (answered) { /* a key that changes nothing sends nothing */
            times[count] = answered - pressed;
            sizes[count++] = size;
        }
    }

    struct rusage usage;
    kill(viewer, SIGKILL);
    if (wait4(viewer, NULL, 0, &usage) != viewer || count == 0)
        return 1;
    print_spread("key", times, count, 1e6);
    print_spread("kilobytes", sizes, count, 1e3);
    printf("megabytes %ld\n", usage.ru_maxrss / 1024);
    return 0;
}
