/* Remembers an id for each text, for lookups made once a row. It takes no more once it is full.
 * Zeroed, it is empty. One thread. */
#ifndef LAYUP_FORMATS_ID_CACHE_H
#define LAYUP_FORMATS_ID_CACHE_H
#include "layup/base/map.h"

enum { KEY_PADDING = 32 }; /* this many bytes from a key's start must be readable */

struct id_cache {
    struct names keys;
    size_t key_bytes;
    ARRAY(uint32_t) ids;
    struct recent_key *recent; /* short keys again, in a table that is quicker to search */
};

uint32_t id_cache_get(struct id_cache *cache, struct text key); /* NO_ID if absent */
void id_cache_put(struct id_cache *cache, struct text key, uint32_t id);
void id_cache_free(struct id_cache *cache);
#endif
