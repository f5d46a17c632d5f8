/* The inside of the sinks and of what they share. */
#ifndef LAYUP_TRACE_REGISTRY_H
#define LAYUP_TRACE_REGISTRY_H
#include "layup/trace/events.h"
#include "name_index.h"

#include <pthread.h>

struct registry {
    const atomic_bool *cancel;
    const struct corrections *corrections; /* or NULL */
    atomic_bool has_stopped;
    struct name_index names, kinds; /* an id is the index in the catalog */

    pthread_mutex_t lock; /* for adding to those, and for all below */
    struct arena kind_entries;
    size_t name_bytes;
    struct error cause;
    struct catalog catalog;
    struct names warnings;
    struct buffer marked[4]; /* the bytes of those arrays that registry_revert() restores */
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
    struct map lead_places; /* what sink_correct() has looked up */
};

/* Set in the ids that sink_lanes() returns. */
#define LANES_BIT (UINT32_C(1) << 31)

/* Applies the registry's corrections. A track is a thread, or a counter with this bit set. */
#define COUNTER_BIT (UINT32_C(1) << 30)
int64_t sink_correct(struct sink *sink, uint32_t track, int64_t time);

/* A payload of STREAM_UNPAIRED is varints (this role, then a boundary's key, name and offset), and
 * perhaps a detail. A whole interval has its length in place of the key. */
enum unpaired { UNPAIRED_BEGIN, UNPAIRED_END, UNPAIRED_WHOLE };

/* Takes the lock and returns the catalog, or returns NULL without it once the sinks have stopped.
 */
struct catalog *sink_lock(struct sink *sink);
void sink_unlock(struct sink *sink);
void sink_stop(struct sink *sink, const struct error *cause); /* without the lock */
#endif
