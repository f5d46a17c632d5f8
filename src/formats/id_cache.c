#include "id_cache.h"

#include "layup/base/scan.h"

enum { KEY_LIMIT = 1 << 18, KEY_BYTES_LIMIT = 16 << 20 };
enum { RECENT_BITS = 12, KEY_WORDS = KEY_PADDING / 8 };

struct recent_key {
    uint64_t words[KEY_WORDS];
    uint32_t size_plus_one; /* 0 where the slot is free */
    uint32_t id;
};

static uint32_t search(const struct id_cache *cache, struct text key)
{
    uint32_t index = names_find(&cache->keys, key);
    return index < cache->ids.count ? cache->ids.items[index] : NO_ID;
}

/* Keys come in no pattern, so a short one is hashed and compared without a branch on its size. */
uint32_t id_cache_get(struct id_cache *cache, struct text key)
{
    static const uint64_t ones_then_zeros[2 * KEY_WORDS] = {~0ULL, ~0ULL, ~0ULL, ~0ULL};
    if (key.size > KEY_PADDING || !cache->recent)
        return search(cache, key);

    const char *mask = (const char *)ones_then_zeros + KEY_PADDING - key.size;
    uint64_t a = load_word(key.data) & load_word(mask);
    uint64_t b = load_word(key.data + 8) & load_word(mask + 8);
    uint64_t c = load_word(key.data + 16) & load_word(mask + 16);
    uint64_t d = load_word(key.data + 24) & load_word(mask + 24);
    uint64_t hash = (a + 3 * b + 5 * c + 7 * d) * UINT64_C(0x9e3779b97f4a7c15);
    struct recent_key *slot = &cache->recent[hash >> (64 - RECENT_BITS)];
    const uint64_t *words = slot->words;
    uint32_t size_plus_one = (uint32_t)key.size + 1;
    if ((a ^ words[0]) | (b ^ words[1]) | (c ^ words[2]) | (d ^ words[3]) |
        (size_plus_one ^ slot->size_plus_one)) {
        uint32_t id = search(cache, key);
        if (id == NO_ID)
            return NO_ID;
        *slot = (struct recent_key){{a, b, c, d}, size_plus_one, id};
    }
    return slot->id;
}

void id_cache_put(struct id_cache *cache, struct text key, uint32_t id)
{
    if (cache->ids.count == KEY_LIMIT || cache->key_bytes > KEY_BYTES_LIMIT)
        return;
    cache->key_bytes += key.size;
    if (!cache->recent)
        cache->recent = xcalloc(1 << RECENT_BITS, sizeof *cache->recent);

    names_add(&cache->keys, key);
    ARRAY_PUSH(&cache->ids, id);
}

void id_cache_free(struct id_cache *cache)
{
    names_free(&cache->keys);
    free(cache->ids.items);
    free(cache->recent);
    *cache = (struct id_cache){0};
}
