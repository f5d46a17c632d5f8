#include "layup/base/array.h"

#include <string.h>

bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t wanted = MAX(MAX(needed, 4), *capacity + *capacity / 2);
    if (wanted > PTRDIFF_MAX / item_size)
        return false;

    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = realloc(old, wanted * item_size);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}
