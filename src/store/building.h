/* The inside of a builder. */
#ifndef LAYUP_STORE_BUILDING_H
#define LAYUP_STORE_BUILDING_H
#include "layup/store/builder.h"

#include "arrows.h"
#include "batch_sort.h"
#include "contents.h"
#include "details.h"
#include "layup/base/workers.h"
#include "series.h"
#include "spill.h"
#include "tree.h"

/* After the sinks' streams come those of matched arrows, by thread and time, and of the ends that a
 * live builder must match again in its next round. */
enum { STREAM_ARROWS = STREAM_COUNT, STREAM_UNSETTLED_ENDS, SPILL_COUNT };

/* What matching makes. */
enum product { PRODUCT_ARROWS, PRODUCT_PROVISIONAL_ARROWS, PRODUCT_UNSETTLED_ENDS, PRODUCT_COUNT };

/* What one thread works with. */
struct build_worker {
    struct builder *builder;
    struct sort_space sort_space;
    struct buffer encoded;
    struct detail_writer details;

    struct pairing *pairing;
    bool is_in_track; /* a live builder's pairing of a thread has been moved to this worker */
    struct matcher matcher;
    struct batch products[PRODUCT_COUNT];
    bool has_unsettled_key; /* the matcher's arrows are provisional */
    struct tree_writer *tree;
    struct series_writer series;
    struct buffer point;
};

struct builder {
    struct builder_setup setup;
    struct registry *registry;
    struct catalog *catalog; /* the registry's, or a copy for a snapshot */
    struct live *live;       /* or NULL */
    bool is_provisional;     /* what the sinks hold */
    struct object_file_writer *objects;
    struct store_layout layout;
    struct spill spills[SPILL_COUNT];
    struct sink *sinks[WORKER_LIMIT];
    struct build_worker workers[WORKER_LIMIT];
    _Atomic uint64_t events_merged, events_to_merge;
};

/* Adds the setup's parts to the catalog and the layout, and their arrows' ends to the first sink.
 * The sinks must have no more names to look up, and the layout must be complete. */
bool builder_join_parts(struct builder *builder, struct error *err);

bool builder_drain(struct builder *builder, struct error *err); /* every sink and product */
/* Merges a spill into a consumer, whose context becomes each worker. */
bool builder_merge(struct builder *builder, size_t stream, struct track_consumer consumer,
                   struct error *err);

bool build_worker_produce(struct build_worker *worker_state, enum product product,
                          struct event event, struct text payload, struct error *err);
#endif
