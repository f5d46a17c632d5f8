/* Allocation that does not return on failure. Check a count that comes from a file against the
 * file's size, or a limit, before allocating for it. Any thread may call these. */
#ifndef LAYUP_BASE_MEMORY_H
#define LAYUP_BASE_MEMORY_H
#include <stdlib.h>

#define NEVER_NULL __attribute__((returns_nonnull))

/* Runs the cleanups, prints a message and exits with status 1. This is the only exit from library
 * code. Call it when another library reports a lack of memory. */
_Noreturn void out_of_memory(void);
/* Adds a cleanup, once however often it is given. It runs while other threads still do, and must
 * not allocate. */
void at_out_of_memory(void (*cleanup)(void));

/* Checks the result of an allocation by another library, such as require_memory(strdup()). */
NEVER_NULL void *require_memory(void *memory);

/* Release the results with free(). A count may be 0. */
NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t item_size);
NEVER_NULL void *xrealloc(void *items, size_t count, size_t item_size);
/* xcalloc() for memory that is read at random. If it is large, it asks for large pages. */
NEVER_NULL void *xcalloc_scattered(size_t size);
#endif
