/* Reads a stretch of a file that can seek from front to back, through a buffer of fixed size. */
#ifndef LAYUP_FORMATS_MPE_SECTION_H
#define LAYUP_FORMATS_MPE_SECTION_H
#include "layup/base/cursor.h"
#include "layup/base/input.h"

enum { SECTION_TAKE_LIMIT = 1 << 16 };

struct section {
    struct input *input;
    enum byte_order order;
    uint64_t offset, end;  /* of what is left to take */
    bool failed;           /* a take ran past the end, or the file's; `offset` stays before it */
    bool is_looking_ahead; /* set in a first pass, whose bytes are not to count as progress */
    size_t buffered_at, buffered;
    char buffer[SECTION_TAKE_LIMIT];
};

/* It is empty until section_move(). Release it with free(). */
struct section *section_new(struct input *input, enum byte_order order);

/* Turns to another stretch, which need not lie inside the file, and clears `failed`. */
void section_move(struct section *section, uint64_t offset, uint64_t size);

/* A cursor over the next `size` bytes, up to the limit, which lasts until the next call. If they
 * are not all there, both it and the section have failed. */
struct cursor section_take(struct section *section, size_t size);

int16_t section_i16(struct section *section); /* 0 on failure */
int32_t section_i32(struct section *section);
#endif
