/* A sketch says, for drawing, which kinds were innermost in each of up to 64 slices of a node's
 * time. A slice is 2^shift nanoseconds on the file's own clock, so a parent's slices are unions of
 * its children's, and merging loses nothing. */
#ifndef LAYUP_STORE_SKETCH_H
#define LAYUP_STORE_SKETCH_H
#include "chunk.h"

enum {
    SKETCH_SLICES = 64,
    SLICE_KINDS_USUAL = 64,
    SLICE_KINDS_LIMIT = 1024, /* for a thread that migrates: what is lumped has no cpu */
};

unsigned sketch_shift(struct range time);

struct slice_entry {
    int64_t index; /* its begin >> shift */
    int64_t time;
    uint32_t kind; /* NO_ID for the smallest kinds together */
};

struct sketch {
    size_t kinds_limit; /* for each slice; set it before building */
    unsigned shift;
    ARRAY(struct slice_entry) entries; /* by slice */
};

/* `slots` has an entry for each kind, and all are NO_ID before and after each call.  */
void sketch_of_chunk(struct sketch *sketch, struct chunk *chunk);
void sketch_merge(struct sketch *sketch, struct range time, const struct sketch *const *children,
                  size_t count, uint32_t *slots);
void sketch_encode(const struct sketch *sketch, struct range time, uint32_t *slots,
                   struct buffer *out);

struct sketch_frame {
    struct range time; /* on the file's own clock */
    int64_t shift;     /* from there to trace time */
    struct range window;
    uint32_t kind_base, kind_count;
    uint32_t *palette; /* working memory: an entry for each byte of the sketch */
};

/* Visits the slices that overlap the window, and sets `has_stopped` if the visitor asks to. */
enum decoding sketch_visit(struct text bytes, const struct sketch_frame *frame,
                           const struct shape_visitor *visitor, bool *has_stopped);
#endif
