#include "layup/base/arena.h"

#include "layup/base/array.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

enum { FIRST_BLOCK_SIZE = 1 << 10, LARGEST_BLOCK_SIZE = 8 << 20 };

struct arena_block {
    struct arena_block *previous;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    struct arena_block *block = arena->last;
    size_t start = block ? (block->used + alignment - 1) / alignment * alignment : 0;
    if (!block || start + size > block->size) {
        size_t usual = block ? MIN(2 * block->size, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        block = xcalloc_scattered(sizeof *block + MAX(size, usual));
        block->previous = arena->last;
        block->size = MAX(size, usual);
        arena->last = block;
        start = 0;
    }
    block->used = start + size;
    return block->bytes + start;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    if (size && count > PTRDIFF_MAX / 2 / size)
        out_of_memory();
    return take(arena, count * size, alignof(int64_t));
}

const char *arena_copy(struct arena *arena, struct text text)
{
    char *copy = text.size ? take(arena, text.size + 1, 1) : NULL;
    return copy ? memcpy(copy, text.data, text.size) : "";
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *text = size > 0 ? take(arena, (size_t)size + 1, 1) : NULL;
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, (size_t)size + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->last) {
        struct arena_block *previous = arena->last->previous;
        free(arena->last);
        arena->last = previous;
    }
}
