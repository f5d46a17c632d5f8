/* Memory that is released all at once, and never moves. A zeroed arena is empty. One thread. */
#ifndef LAYUP_BASE_ARENA_H
#define LAYUP_BASE_ARENA_H
#include "layup/base/error.h"
#include "layup/base/text.h"

struct arena {
    struct arena_block *last;
};

/* Zeroed, and aligned for anything up to 8 bytes wide. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);

const char *arena_copy(struct arena *arena, struct text text);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

void arena_free(struct arena *arena);
#endif
