/* Preloaded, it makes a process seem to run on the node "far", whose clocks are an hour ahead
 * and gain 1 part in 100. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*next)(clockid_t, struct timespec *);
    if (!next) {
        void *address = dlsym(RTLD_NEXT, "clock_gettime");
        memcpy(&next, &address, sizeof next);
    }
    int result = next(clock, time);
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) {
        struct timespec uptime = *time;
        if (clock == CLOCK_REALTIME)
            next(CLOCK_MONOTONIC, &uptime);
        long nanoseconds = time->tv_nsec + uptime.tv_sec * 10000000 + uptime.tv_nsec / 100;
        *time = (struct timespec){time->tv_sec + 3600 + nanoseconds / 1000000000,
                                  nanoseconds % 1000000000};
    }
    return result;
}

int gethostname(char *name, size_t size)
{
    snprintf(name, size, "far");
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
