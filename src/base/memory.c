#include "layup/base/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CLEANUP_LIMIT = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*cleanups[CLEANUP_LIMIT])(void);

void at_out_of_memory(void (*cleanup)(void))
{
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < CLEANUP_LIMIT - 1 && cleanups[at] && cleanups[at] != cleanup)
        at++;
    assert(!cleanups[at] || cleanups[at] == cleanup);
    cleanups[at] = cleanup;
    pthread_mutex_unlock(&lock);
}

void out_of_memory(void)
{
    static const char message[] = "layup: out of memory; raise the memory limit or try --jobs 1\n";
    pthread_mutex_lock(&lock); /* a second thread that fails waits here for the exit */
    for (size_t i = 0; i < CLEANUP_LIMIT && cleanups[i]; i++)
        cleanups[i]();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

void *require_memory(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *xmalloc(size_t size)
{
    return require_memory(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t item_size)
{
    return require_memory(calloc(count ? count : 1, item_size ? item_size : 1));
}

void *xrealloc(void *items, size_t count, size_t item_size)
{
    return require_memory(reallocarray(items, count ? count : 1, item_size));
}

void *xcalloc_scattered(size_t size)
{
    enum { LARGE_PAGE = 2 << 20 };
    char *memory = xcalloc(1, size);
    size_t skipped = (size_t)(0 - (uintptr_t)memory) % LARGE_PAGE;
    if (size >= skipped + LARGE_PAGE)
        madvise(memory + skipped, (size - skipped) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
    return memory;
}
