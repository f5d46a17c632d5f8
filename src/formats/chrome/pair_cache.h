/* Remembers what was looked up for a pair of texts, such as a pid and a tid. It is much quicker
 * than asking the sink, and takes no more once it is full. Start with only the limit set. One
 * thread. */
#ifndef LAYUP_FORMATS_CHROME_PAIR_CACHE_H
#define LAYUP_FORMATS_CHROME_PAIR_CACHE_H
#include "layup/base/arena.h"
#include "layup/base/scan.h"

enum { PAIR_HEAD_SIZE = 16 };

/* The heads of both texts, and their sizes. For most pairs that is all there is. */
struct pair_key {
    uint64_t heads[4];
    uint64_t sizes;
};

struct pair_value {
    uint32_t id, parent;
    unsigned flags;
};

struct pair_entry {
    struct pair_key key;
    struct pair_value value;
    uint32_t home;     /* its first choice of slot, in a table of any size */
    const char *tails; /* what follows the two heads */
};

struct pair_cache {
    size_t limit; /* of entries */
    ARRAY(struct pair_entry) entries;
    uint32_t *slots; /* an entry's index plus 1, or 0 */
    size_t slot_mask, tail_bytes;
    struct pair_value unkept;
    struct arena tails;
};

/* PAIR_HEAD_SIZE bytes must be readable from the start of each text, however short it is. The
 * values that these two return last until the next addition. */
struct pair_value *pair_find(struct pair_cache *cache, struct text a, struct text b); /* or NULL */
/* The pair must be absent. */
struct pair_value *pair_add(struct pair_cache *cache, struct text a, struct text b,
                            struct pair_value value);
void pair_cache_free(struct pair_cache *cache);
#endif
