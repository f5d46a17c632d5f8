/* What recording costs, through the shared library, as lines of "NAME VALUE". Each time is the
 * median of rounds that are long enough to include the growing of the file. */
#include "layup/record.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 21, PAIRS = 200000 };

static double time_pairs(layup_state state)
{
    int64_t start = layup_now();
    for (int i = 0; i < PAIRS; i++) {
        layup_begin(state);
        layup_end();
    }
    return (double)(layup_now() - start) / PAIRS;
}

static double time_clocks(void)
{
    struct timespec now;
    int64_t start = layup_now();
    for (int i = 0; i < PAIRS; i++) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
    return (double)(layup_now() - start) / PAIRS;
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *times)
{
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

/* Gives the size of its files. */
static double remove_folder(const char *folder)
{
    double bytes = 0;
    DIR *stream = opendir(folder);
    if (!stream)
        return 0;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        struct stat status;
        if (fstatat(dirfd(stream), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode)) {
            bytes += (double)status.st_size;
            unlinkat(dirfd(stream), entry->d_name, 0);
        }
    }
    closedir(stream);
    rmdir(folder);
    return bytes;
}

int main(void)
{
    char folder[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/bench-record-XXXXXX", parent ? parent : "/tmp");
    layup_state state = layup_describe("work", NULL, LAYUP_ANY_COLOUR);
    double pairs[ROUNDS], clocks[ROUNDS], unrecorded = time_pairs(state);
    if (!mkdtemp(folder) || !layup_start(folder, 0, 1)) {
        perror(folder);
        return EXIT_FAILURE;
    }
    for (int round = 0; round < ROUNDS; round++) {
        clocks[round] = time_clocks();
        pairs[round] = time_pairs(state);
    }
    int is_whole = layup_start(NULL, -1, 0);
    double bytes = remove_folder(folder);
    if (!is_whole)
        return EXIT_FAILURE;
    printf("pair_ns %.1f\ntwo_clocks_ns %.1f\npair_to_clocks %.2f\n", median(pairs), median(clocks),
           median(pairs) / median(clocks));
    printf("unrecorded_pair_ns %.1f\nbytes_per_interval %.1f\n", unrecorded,
           bytes / ROUNDS / PAIRS);
    return EXIT_SUCCESS;
}
