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

/* After the sinks' streams comes that of matched arrows, by thread and time. */
enum { STREAM_ARROWS = STREAM_COUNT, SPILL_COUNT };

/* What one thread works with. */
struct build_worker {
    struct builder *builder;
    struct sort_space sort_space;
    struct buffer encoded;
    struct detail_writer details;

    struct pairing *pairing;
    struct matcher matcher;
    struct batch arrows;
    struct tree_writer *tree;
    struct series_writer series;
    struct buffer point;
};

struct builder {
    struct builder_setup setup;
    struct registry *registry;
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

/* Sorts a batch and adds it to a spill. */
bool build_worker_spill(struct build_worker *worker_state, size_t stream, struct batch *batch,
                        struct error *err);
/* Releases the memory that spilling uses. */
void build_worker_tidy(struct build_worker *worker_state);
#endif
