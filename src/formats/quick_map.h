/* A map for lookups made once a record: the keys in use are found without a call or a probe.
 * Zeroed, it is empty. A key keeps its first value. Release it with map_free(). */
#ifndef LAYUP_FORMATS_QUICK_MAP_H
#define LAYUP_FORMATS_QUICK_MAP_H
#include "layup/base/map.h"

enum { QUICK_MAP_BITS = 10 };

struct quick_map {
    struct map map;                              /* put keys here */
    struct map_slot recent[1 << QUICK_MAP_BITS]; /* each value plus 1 */
};

static inline uint32_t quick_map_get(struct quick_map *map, uint64_t key) /* NO_ID if absent */
{
    struct map_slot *slot =
        &map->recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - QUICK_MAP_BITS)];
    if (slot->key != key || !slot->value)
        *slot = (struct map_slot){key, map_get(&map->map, key) + 1};
    return slot->value - 1;
}
#endif
