#include "pair_cache.h"

enum { TAIL_BYTES_LIMIT = 4 << 20, FIRST_SLOT_COUNT = 1 << 10 };

static inline void load_head(uint64_t words[2], struct text text)
{
    static const char keep[2 * PAIR_HEAD_SIZE + 1] = "\xff\xff\xff\xff\xff\xff\xff\xff"
                                                     "\xff\xff\xff\xff\xff\xff\xff\xff";
    const char *mask = keep + PAIR_HEAD_SIZE - MIN(text.size, PAIR_HEAD_SIZE);
    words[0] = load_word(text.data) & load_word(mask);
    words[1] = load_word(text.data + 8) & load_word(mask + 8);
}

static inline struct pair_key key_of(struct text a, struct text b)
{
    struct pair_key key;
    load_head(key.heads, a);
    load_head(key.heads + 2, b);
    key.sizes = (uint64_t)a.size << 32 | b.size;
    return key;
}

static inline bool keys_equal(const struct pair_key *a, const struct pair_key *b)
{
    return !((a->heads[0] ^ b->heads[0]) | (a->heads[1] ^ b->heads[1]) |
             (a->heads[2] ^ b->heads[2]) | (a->heads[3] ^ b->heads[3]) | (a->sizes ^ b->sizes));
}

static inline bool has_tails(struct text a, struct text b)
{
    return MAX(a.size, b.size) > PAIR_HEAD_SIZE;
}

static struct text tail_of(struct text text)
{
    return text_after(text, PAIR_HEAD_SIZE);
}

static bool tails_equal(const char *tails, struct text a, struct text b)
{
    a = tail_of(a);
    b = tail_of(b);
    return memcmp(tails, a.data, a.size) == 0 && memcmp(tails + a.size, b.data, b.size) == 0;
}

static inline size_t first_slot(const struct pair_key *key, uint64_t tails_hash)
{
    uint64_t hash = key->heads[0] * UINT64_C(0x9e3779b97f4a7c15) +
                    key->heads[1] * UINT64_C(0xc2b2ae3d27d4eb4f) +
                    key->heads[2] * UINT64_C(0xff51afd7ed558ccd) +
                    key->heads[3] * UINT64_C(0xd6e8feb86659fd93) + tails_hash;
    return (size_t)((hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static uint64_t hash_tails(struct text a, struct text b)
{
    return has_tails(a, b) ? text_hash(tail_of(a), text_hash(tail_of(b), 0)) : 0;
}

static inline struct pair_value *find(struct pair_cache *cache, struct text a, struct text b,
                                      bool is_long)
{
    struct pair_key key = key_of(a, b);
    for (size_t i = first_slot(&key, is_long ? hash_tails(a, b) : 0);
         cache->slots && cache->slots[i & cache->slot_mask]; i++) {
        struct pair_entry *entry = &cache->entries.items[cache->slots[i & cache->slot_mask] - 1];
        if (keys_equal(&entry->key, &key) && (!is_long || tails_equal(entry->tails, a, b)))
            return &entry->value;
    }
    return NULL;
}

/* Apart, so that short pairs do not pay for the registers that its calls need. */
__attribute__((noinline)) static struct pair_value *find_long(struct pair_cache *cache,
                                                              struct text a, struct text b)
{
    return find(cache, a, b, true);
}

struct pair_value *pair_find(struct pair_cache *cache, struct text a, struct text b)
{
    return has_tails(a, b) ? find_long(cache, a, b) : find(cache, a, b, false);
}

static const char *keep_tails(struct pair_cache *cache, struct text a, struct text b)
{
    if (!has_tails(a, b))
        return "";
    a = tail_of(a);
    b = tail_of(b);
    char *tails = arena_allocate(&cache->tails, a.size + b.size, 1);
    memcpy(tails, a.data, a.size);
    memcpy(tails + a.size, b.data, b.size);
    cache->tail_bytes += a.size + b.size;
    return tails;
}

static void place(struct pair_cache *cache, size_t index)
{
    size_t i = cache->entries.items[index].home;
    while (cache->slots[i & cache->slot_mask])
        i++;
    cache->slots[i & cache->slot_mask] = (uint32_t)index + 1;
}

static void grow(struct pair_cache *cache)
{
    size_t count = MAX(2 * (cache->slot_mask + 1), FIRST_SLOT_COUNT);
    uint32_t *slots = xcalloc(count, sizeof *slots);
    free(cache->slots);
    cache->slots = slots;
    cache->slot_mask = count - 1;
    for (size_t i = 0; i < cache->entries.count; i++)
        place(cache, i);
}

struct pair_value *pair_add(struct pair_cache *cache, struct text a, struct text b,
                            struct pair_value value)
{
    if (cache->entries.count == cache->limit || cache->tail_bytes > TAIL_BYTES_LIMIT) {
        cache->unkept = value;
        return &cache->unkept;
    }
    struct pair_entry entry = {
        .key = key_of(a, b), .value = value, .tails = keep_tails(cache, a, b)};
    entry.home = (uint32_t)first_slot(&entry.key, hash_tails(a, b));
    if (4 * cache->entries.count >= cache->slot_mask)
        grow(cache);
    ARRAY_PUSH(&cache->entries, entry);
    place(cache, cache->entries.count - 1);
    return &cache->entries.items[cache->entries.count - 1].value;
}

void pair_cache_free(struct pair_cache *cache)
{
    free(cache->slots);
    free(cache->entries.items);
    arena_free(&cache->tails);
}
