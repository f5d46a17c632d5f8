/* A series of points in time, each with a payload: a thread's instants, its arrow ends, or a
 * counter's samples. It is blocks of up to 256 points, and an index of the blocks.
 *
 *   block  for each point: a varint step from the last time, a varint size, the payload
 *   index  for each block, the members of `struct series_block` in 8 little-endian bytes each */
#ifndef LAYUP_STORE_SERIES_H
#define LAYUP_STORE_SERIES_H
#include "layup/trace/events.h"
#include "object_file.h"

struct series_block {
    uint64_t address, count;
    int64_t first_time, last_time;
    double least, most, last; /* of a counter's values */
};

/* Writes one series after another. Zeroed but for `objects`, it is ready. */
struct series_writer {
    struct object_file_writer *objects;
    struct buffer points, index;
    struct series_block block, whole;
};

/* In order. `value` is a counter's, and otherwise 0. */
bool series_add(struct series_writer *writer, int64_t time, struct text payload, double value,
                struct error *err);
/* Describes the whole series, with the index's address. */
bool series_end(struct series_writer *writer, struct series_block *whole, struct error *err);
/* Starts a series with a full block that is already written. */
void series_keep_block(struct series_writer *writer, struct series_block block);
void series_writer_free(struct series_writer *writer);

size_t series_block_count(struct text index);
struct series_block series_block_at(struct text index, size_t number);
#endif
