/* The ranks, nodes and threads that an archive's locations become. They follow from the
 * definitions alone, so all shards agree on them. */
#ifndef LAYUP_FORMATS_OTF2_ROWS_H
#define LAYUP_FORMATS_OTF2_ROWS_H
#include "definitions.h"
#include "layup/trace/sink.h"

#ifdef LAYUP_HAVE_OTF2
struct location_row {
    OTF2_LocationRef location;
    int64_t rank;
    uint32_t process, thread; /* the sink's; a location of metrics has NO_ID for a thread */
};

typedef ARRAY(struct location_row) location_rows;

/* Assigns every location a rank: MPI's, and then one for each other process in order of definition.
 */
void rows_number(struct definitions *definitions);

/* Makes the rows of the ranks that leave `shard` when divided by `shard_count`. */
void rows_make(const struct definitions *definitions, unsigned shard, unsigned shard_count,
               struct sink *sink, location_rows *rows);
#endif
#endif
