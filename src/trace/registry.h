/* The inside of the sinks and of what they share. */
#ifndef LAYUP_TRACE_REGISTRY_H
#define LAYUP_TRACE_REGISTRY_H
#include "layup/trace/events.h"

#include <pthread.h>

/* What is found by name. All but states and categories are named within an owner. */
enum space {
    SPACE_STATES,
    SPACE_CATEGORIES,
    SPACE_PROCESSES,
    SPACE_THREADS,
    SPACE_COUNTERS,
    SPACE_COUNT
};

struct registry {
    const atomic_bool *cancel;
    atomic_bool has_stopped;

    pthread_mutex_t lock; /* for all below */
    struct error cause;
    struct catalog catalog;
    struct names names[SPACE_COUNT], warnings; /* an id here is the index in the catalog */
    struct map kinds;
};

enum { NAME_CACHE_SIZE = 1 << 12, KIND_CACHE_SIZE = 1 << 12 };

struct cached_name {
    uint64_t scope;   /* the space and the owner */
    const char *text; /* the registry's copy; NULL in a free entry */
    uint32_t size, id;
};

struct cached_kind {
    uint64_t packed;
    uint32_t id_plus_one;
};

struct sink {
    struct registry *registry;
    struct drain drain;
    uint32_t source, block;
    uint64_t file_key, whole_arrows;
    int64_t last_time;    /* not yet told to the catalog */
    uint64_t event_count; /* likewise */
    struct batch batches[STREAM_COUNT];
    struct buffer scratch;
    struct cached_name names[NAME_CACHE_SIZE];
    struct cached_kind kinds[KIND_CACHE_SIZE];
};

/* Set in the ids that sink_lanes() gives. */
#define LANES_BIT (UINT32_C(1) << 31)

/* A payload of STREAM_UNPAIRED is this, a varint (the key, or the length), then perhaps a detail.
 */
enum unpaired { UNPAIRED_BEGIN, UNPAIRED_END, UNPAIRED_WHOLE };

/* Takes the lock and gives the catalog, or gives NULL without it once the sinks have stopped. */
struct catalog *sink_lock(struct sink *sink);
void sink_unlock(struct sink *sink);
void sink_stop(struct sink *sink, const struct error *cause); /* without the lock */
#endif
