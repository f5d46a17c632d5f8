#include "layup/base/array.h"

#include <string.h>
#include <sys/mman.h>

static _Thread_local size_t failures;

size_t growth_failures(void)
{
    return failures;
}

bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t wanted = MAX(MAX(needed, 4), *capacity + *capacity / 2);
    if (wanted > PTRDIFF_MAX / item_size)
        return false;

    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = realloc(old, wanted * item_size);
    failures += !grown;
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

void *allocate_scattered(size_t size)
{
    enum { LARGE_PAGE = 2 << 20 };
    char *memory = allocate(1, size);
    size_t skipped = (size_t)(0 - (uintptr_t)memory) % LARGE_PAGE;
    if (memory && size >= skipped + LARGE_PAGE)
        madvise(memory + skipped, (size - skipped) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
    return memory;
}
