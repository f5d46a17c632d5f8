/* Both tables probe linearly, have a power of two of slots, and stay under three quarters full. */
#include "layup/base/map.h"

#include <assert.h>

enum { FIRST_CAPACITY = 16 };

static bool is_crowded(size_t count, size_t capacity)
{
    return 4 * (count + 1) > 3 * capacity;
}

static size_t home_of(const struct map *map, uint64_t key)
{
    uint64_t mixed = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

/* The slot that holds the key, or the free one where it belongs. */
static struct map_slot *slot_of(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].value != NO_ID && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow_map(struct map *map)
{
    struct map grown = {.capacity = MAX(2 * map->capacity, FIRST_CAPACITY)};
    grown.slots = xrealloc(NULL, grown.capacity, sizeof *grown.slots);
    map_clear(&grown);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value != NO_ID)
            *slot_of(&grown, map->slots[i].key) = map->slots[i];
    grown.count = map->count;
    free(map->slots);
    *map = grown;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? slot_of(map, key)->value : NO_ID;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    assert(value != NO_ID);
    if (is_crowded(map->count, map->capacity))
        grow_map(map);
    struct map_slot *slot = slot_of(map, key);
    map->count += slot->value == NO_ID;
    *slot = (struct map_slot){key, value};
}

void map_remove(struct map *map, uint64_t key)
{
    if (map_get(map, key) == NO_ID)
        return;
    /* Later slots move back into the hole, unless that would put them before their home. */
    size_t mask = map->capacity - 1, hole = (size_t)(slot_of(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value != NO_ID; at = (at + 1) & mask) {
        size_t from_home = (at - home_of(map, map->slots[at].key)) & mask;
        if (from_home >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NO_ID;
    map->count--;
}

void map_clear(struct map *map)
{
    if (map->slots)
        memset(map->slots, 0xff, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

struct name_slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 where the slot is free */
};

static struct name_slot *name_slot_of(const struct names *names, struct text text, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &names->slots[at & (names->capacity - 1)];
        if (!slot->id_plus_one ||
            (slot->hash == hash && text_equal(names->texts.items[slot->id_plus_one - 1], text)))
            return slot;
    }
}

static void grow_names(struct names *names)
{
    size_t capacity = MAX(2 * names->capacity, FIRST_CAPACITY);
    struct name_slot *slots = xcalloc(capacity, sizeof *slots);
    for (size_t i = 0; i < names->capacity; i++) {
        if (!names->slots[i].id_plus_one)
            continue;
        size_t at = names->slots[i].hash & (capacity - 1);
        while (slots[at].id_plus_one)
            at = (at + 1) & (capacity - 1);
        slots[at] = names->slots[i];
    }
    free(names->slots);
    names->slots = slots;
    names->capacity = capacity;
}

uint32_t names_add(struct names *names, struct text text)
{
    if (is_crowded(names->texts.count, names->capacity))
        grow_names(names);
    uint32_t hash = (uint32_t)text_hash(text, 0);
    struct name_slot *slot = name_slot_of(names, text, hash);
    if (!slot->id_plus_one) {
        struct text copy = {arena_copy(&names->arena, text), text.size};
        ARRAY_PUSH(&names->texts, copy);
        *slot = (struct name_slot){hash, (uint32_t)names->texts.count};
    }
    return slot->id_plus_one - 1;
}

uint32_t names_find(const struct names *names, struct text text)
{
    if (!names->texts.count)
        return NO_ID;
    return name_slot_of(names, text, (uint32_t)text_hash(text, 0))->id_plus_one - 1;
}

void names_free(struct names *names)
{
    free(names->texts.items);
    free(names->slots);
    arena_free(&names->arena);
    *names = (struct names){0};
}
