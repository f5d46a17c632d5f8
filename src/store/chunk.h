/* A chunk: about 1,024 of a thread's intervals in order, after those that were still open when it
 * began, so that it can be understood alone. It covers the time from its first own interval's begin
 * to the next chunk's; the last one, to the thread's end. */
#ifndef LAYUP_STORE_CHUNK_H
#define LAYUP_STORE_CHUNK_H
#include "layup/base/buffer.h"
#include "layup/store/store.h"

enum { CHUNK_INTERVALS = 1024 };

/* Zeroed, it is empty. */
struct chunk {
    struct range time;
    size_t carried;                   /* how many of the intervals are from earlier chunks */
    ARRAY(struct interval) intervals; /* `exclusive` is what each had when the chunk began */
    ARRAY(uint32_t) slots;            /* for each interval, its kind's place in the palette */
    ARRAY(uint32_t) palette;
    ARRAY(struct piece) pieces; /* here `index` is a place in `intervals`, and `kind` a slot */

    ARRAY(uint32_t) stack; /* working memory */
    ARRAY(int64_t) ends;
    ARRAY(struct bin_sums) all_sums;
};

void chunk_free(struct chunk *chunk);
void chunk_encode(const struct chunk *chunk, struct buffer *out);

/* What the tree above a chunk knows of it. */
struct chunk_frame {
    struct range time;
    uint64_t first_index, count;
    int64_t thread_end;
    int64_t until; /* what begins from here on is left out, as if the chunk ended here */
    uint32_t kind_base, kind_count;
};

enum decoding { DECODED, DECODING_DAMAGED };

/* The bytes need OBJECT_PADDING after them. Leaves depths as 0, and no pieces. */
enum decoding chunk_decode(struct chunk *chunk, struct text bytes, const struct chunk_frame *frame);

void chunk_find_pieces(struct chunk *chunk);
void chunk_find_depths(struct chunk *chunk);

/* Each interval's exclusive time from its begin up to a moment within the chunk. Needs pieces. */
void chunk_exclusive_until(const struct chunk *chunk, int64_t time, int64_t *exclusive);

/* Sums neighbouring bins from left to right; start with zeros. Needs pieces. */
struct chunk_summer {
    size_t next_interval, next_piece, open_count;
};

/* Leaves the sums in the chunk. A closed bin also counts what begins at its very end. */
void chunk_bin_sums(struct chunk *chunk, struct chunk_summer *summer, struct range bin,
                    bool is_closed);

static inline void bin_sums_add(struct bin_sums *sum, const struct bin_sums *more)
{
    if (more->count) {
        sum->shortest = sum->count ? MIN(sum->shortest, more->shortest) : more->shortest;
        sum->longest = MAX(sum->longest, more->longest);
    }
    sum->exclusive = sum_add(sum->exclusive, more->exclusive);
    sum->inclusive = sum_add(sum->inclusive, more->inclusive);
    sum->count += more->count;
}
#endif
