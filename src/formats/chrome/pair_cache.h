/* Remembers what was looked up for a pair of texts, such as a pid and a tid. It is much quicker
 * than asking the sink, and forgets everything when it is full. Zeroed, it is empty. One thread. */
#ifndef LAYUP_FORMATS_CHROME_PAIR_CACHE_H
#define LAYUP_FORMATS_CHROME_PAIR_CACHE_H
#include "layup/base/arena.h"
#include "layup/base/scan.h"

enum { PAIR_HEAD_SIZE = 16, PAIR_SLOT_BITS = 12, PAIR_SLOTS = 1 << PAIR_SLOT_BITS };

/* The heads of both texts, and their sizes. For most pairs that is all there is. */
struct pair_key {
    uint64_t heads[4];
    uint64_t sizes;
};

struct pair_value {
    uint32_t id, parent;
    unsigned flags;
};

struct pair_slot {
    struct pair_key key;
    const char *tails; /* what follows the two heads; NULL where the slot is free */
    struct pair_value value;
};

struct pair_cache {
    struct pair_slot slots[PAIR_SLOTS];
    size_t count, tail_bytes;
    struct arena tails;
};

/* PAIR_HEAD_SIZE bytes must be readable from the start of each text, however short it is. The
 * values that these two give last until the next addition. */
struct pair_value *pair_find(struct pair_cache *cache, struct text a, struct text b); /* or NULL */
/* The pair must be absent. NULL without memory. */
struct pair_value *pair_add(struct pair_cache *cache, struct text a, struct text b,
                            struct pair_value value);
void pair_cache_free(struct pair_cache *cache);
#endif
