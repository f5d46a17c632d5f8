#include "stacks.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *resize(void *items, size_t count, size_t size)
{
    items = reallocarray(items, count + 1, size);
    if (!items)
        exit(1);
    return items;
}

static struct pair *slot_of(const struct pairs *pairs, uint64_t first, uint64_t second)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    for (uint64_t i = (first * odd + second) * odd >> 32;; i++) {
        struct pair *slot = &pairs->slots[i & (pairs->capacity - 1)];
        if (!slot->value || (slot->first == first && slot->second == second))
            return slot;
    }
}

uint64_t *pairs_at(struct pairs *pairs, uint64_t first, uint64_t second)
{
    if (pairs->count * 2 >= pairs->capacity) {
        struct pairs wider = {NULL, pairs->count, pairs->capacity ? pairs->capacity * 2 : 256};
        wider.slots = resize(NULL, wider.capacity, sizeof *wider.slots);
        memset(wider.slots, 0, wider.capacity * sizeof *wider.slots);
        for (size_t i = 0; i < pairs->capacity; i++)
            if (pairs->slots[i].value)
                *slot_of(&wider, pairs->slots[i].first, pairs->slots[i].second) = pairs->slots[i];
        free(pairs->slots);
        *pairs = wider;
    }
    struct pair *slot = slot_of(pairs, first, second);
    pairs->count += !slot->value;
    slot->first = first;
    slot->second = second;
    return &slot->value;
}

/* A launcher waits until the job's pipes are closed, and the job's signals are not meant for us. */
static void leave_job(bool keeps_input)
{
    setsid();
    DIR *stream = opendir("/proc/self/fd");
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd >= keeps_input && fd != dirfd(stream))
            close(fd);
    }
    if (stream)
        closedir(stream);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

int main(int argc, char **argv)
{
    bool samples = argc == 4 && strcmp(argv[1], "sample") == 0;
    if (!samples && (argc != 3 || strcmp(argv[1], "name") != 0)) {
        fputs("layup-stacks is run by 'layup record'\n", stderr);
        return 2;
    }
    leave_job(!samples);
    unsetenv("DEBUGINFOD_URLS"); /* elfutils would go to the network */
    return samples ? sample_process((pid_t)strtol(argv[2], NULL, 10), argv[3])
                   : name_frames(argv[2]);
}
