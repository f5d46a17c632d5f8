/* A live builder makes a store again and again while its files grow.
 *
 * Lasting events stay in the spills. Provisional ones, such as a call that is still open, count for
 * one snapshot. Each snapshot's trees and series take over the previous one's objects up to the
 * first change, and are written anew from there, to the end of the same plain file. So a snapshot
 * is an ordinary store, and queries know nothing of this. */
#ifndef LAYUP_STORE_LIVE_LIVE_H
#define LAYUP_STORE_LIVE_LIVE_H
#include "store/building.h"

enum { PROVISIONAL_END = 1 }; /* the `kind` of such an event in STREAM_ARROW_ENDS */

struct open_thread {
    struct pairing *pairing; /* or NULL */
    int64_t latest;          /* begin or end that it was given */
};

/* When the latest send and receive of a key that are paired for good were posted. */
struct settled_key {
    int64_t posted[END_RECEIVE + 1];
};

struct settled_keys {
    struct map places;
    ARRAY(struct settled_key) all;
};

struct live {
    struct store *previous, *next; /* snapshots, or NULL */
    uint64_t first_size;           /* of the first one's objects */
    ARRAY(struct open_thread) threads;
    struct settled_keys keys[ARROW_END_TRACKS];
};

void live_start(struct builder *builder);
void live_free(struct live *live); /* accepts NULL */

/* Ends what is open provisionally, and leaves the builder a copy of the catalog to complete. */
bool live_end_reading(struct builder *builder, struct error *err);

/* In place of matcher_add() and matcher_end(). */
bool live_match(struct build_worker *worker_state, const struct event *event, struct text payload,
                struct error *err);
bool live_end_key(struct build_worker *worker_state, struct error *err);

/* In place of spill_merge(), once there is a previous snapshot. */
bool live_merge(struct build_worker *worker_state, size_t stream, struct track_range tracks,
                const struct merge_setup *setup, const struct track_consumer *consumer,
                struct error *err);

#define fail_out_of_order(err) fail(err, "an event came too late to be paired")
#endif
