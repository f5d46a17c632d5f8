/* Walks the fields of a message that stays in its file, through a small window. */
#ifndef LAYUP_FORMATS_XPLANE_WINDOW_H
#define LAYUP_FORMATS_XPLANE_WINDOW_H
#include "formats/protobuf.h"
#include "layup/base/buffer.h"
#include "layup/base/input.h"

enum { FIELD_SIZE_LIMIT = 32 << 20 }; /* of one that is brought into memory */

struct extent {
    uint64_t from, to; /* bytes of the file */
};

/* Start with {.input = input}, which must be able to seek. Free `bytes`. */
struct window {
    struct input *input;
    uint64_t at;
    struct buffer bytes;
};

struct file_field {
    struct extent rest; /* of the message; set this to start */
    uint32_t number;
    uint64_t value;
    struct extent content; /* as far as the message holds it */
    bool is_broken;        /* the message is cut or damaged, at this field */
};

/* A field that is cut short is still returned, as the last. */
bool window_next(struct window *window, struct file_field *field);

/* Lasts until the next call. Empty if it is past the limit. */
struct text window_text(struct window *window, struct extent extent);
#endif
