/* The inside of a tree writer. */
#ifndef LAYUP_STORE_TREE_WRITING_H
#define LAYUP_STORE_TREE_WRITING_H
#include "sketch.h"
#include "tree.h"

struct summary {
    struct range time;
    uint64_t count, address;
    bool has_sums;
    ARRAY(struct bin_sums) sums;
    struct sketch sketch;
};

struct level {
    struct summary children[TREE_FANOUT];
    size_t count;
};

struct kind_total {
    int64_t exclusive, count;
};

struct tree_writer {
    struct object_file_writer *objects;
    const struct catalog *catalog;
    const struct catalog_kind *kinds;
    size_t kind_count;
    uint32_t *slots; /* for each kind; NO_ID between uses */
    struct kind_total *totals;
    struct buffer object, sums, sketches;
    ARRAY(int64_t) exclusive;

    struct chunk chunk;
    size_t chunk_limit;
    struct level levels[TREE_LEVELS];
    uint64_t count;
    struct range life;
    struct map cpus;
};

/* Adds sums to the totals of their kinds, and their cpus to the thread's. */
void tree_count_sums(struct tree_writer *writer, const struct summary *summary);
/* Makes room for the own intervals of a chunk whose carried ones are there. */
void tree_open_chunk(struct tree_writer *writer, int64_t begin);
#endif
