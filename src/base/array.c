#include "layup/base/array.h"

#include <string.h>

void array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    void *memory;
    memcpy(&memory, items, sizeof memory);
    *capacity = MAX(MAX(needed, 4), *capacity + *capacity / 2);
    memory = xrealloc(memory, *capacity, item_size);
    memcpy(items, &memory, sizeof memory);
}
