/* Hash tables: numbers to numbers, and texts to dense ids. Zeroed ones are empty. One thread may
 * write, or any number read. Every operation is O(1) on average. */
#ifndef LAYUP_BASE_MAP_H
#define LAYUP_BASE_MAP_H
#include "layup/base/arena.h"
#include "layup/base/array.h"

#define NO_ID UINT32_MAX

struct map_slot {
    uint64_t key;
    uint32_t value; /* NO_ID where the slot is free */
};

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

uint32_t map_get(const struct map *map, uint64_t key);       /* NO_ID if absent */
void map_put(struct map *map, uint64_t key, uint32_t value); /* not NO_ID */
void map_remove(struct map *map, uint64_t key);
void map_clear(struct map *map);
void map_free(struct map *map);

/* Assigns each distinct text an id, counted from 0 in order of arrival. The copies in `texts` end
 * in a NUL and never move. */
struct names {
    ARRAY(struct text) texts;
    struct name_slot *slots;
    size_t capacity;
    struct arena arena;
};

uint32_t names_add(struct names *names, struct text text);
uint32_t names_find(const struct names *names, struct text text); /* NO_ID if absent */
void names_free(struct names *names);
#endif
