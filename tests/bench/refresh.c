/* bench-refresh FILE: takes the last 10 MB off a text trace, and follows it while they are written
 * back in 20 pieces. Prints the median and the worst refresh, in milliseconds. */
#include "layup/base/file.h"
#include "layup/import/import.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECES = 20, PIECE_SIZE = 500000 };

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t time_refresh(const struct import_request *request)
{
    struct error err;
    int64_t start = monotonic_ns();
    struct store *store = import_open(request, &err);
    if (!store) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
    store_close(store);
    return monotonic_ns() - start;
}

int main(int count, char **arguments)
{
    static char tail[PIECES][PIECE_SIZE];
    int fd = count == 2 ? open(arguments[1], O_RDWR | O_APPEND) : -1;
    off_t kept = lseek(fd, -(off_t)sizeof tail, SEEK_END);
    if (kept < 0 || !read_fully_at(fd, tail, sizeof tail, (uint64_t)kept) || ftruncate(fd, kept)) {
        fputs("usage: bench-refresh FILE, of over 10 MB\n", stderr);
        return 2;
    }
    struct import_request request = {(const char *const *)arguments + 1, 1,
                                     .follower = follower_new()};
    int64_t first = time_refresh(&request), times[PIECES];
    for (int i = 0; i < PIECES; i++) {
        if (!write_fully(fd, tail[i], PIECE_SIZE))
            return 1;
        times[i] = time_refresh(&request);
    }
    follower_free(request.follower);
    qsort(times, PIECES, sizeof *times, compare_times);
    int64_t median = times[PIECES / 2];
    printf("refresh_first %.1f\nrefresh_median %.1f\nrefresh_worst %.1f\n", (double)first / 1e6,
           (double)median / 1e6, (double)times[PIECES - 1] / 1e6);
    return 0;
}
