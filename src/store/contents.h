/* A store file's tables other than its pages: the catalog, and where in the object file each
 * thread's and counter's events are. */
#ifndef LAYUP_STORE_CONTENTS_H
#define LAYUP_STORE_CONTENTS_H
#include "layup/store/store_file.h"
#include "layup/trace/catalog.h"
#include "object_file.h"

/* Part 0 is the file itself. The others are store files that it joins without copying them. */
struct part {
    const char *path;
    uint64_t heap_size;
    uint64_t stamp; /* not saved: see struct object_file_reader */
    bool is_plain;  /* likewise */
};

struct thread_data {
    uint32_t part, kind_base; /* of the tree and the instants, whose kinds count from that base */
    uint64_t tree, instants;
    uint64_t arrows; /* always in part 0 */
};

struct counter_data {
    uint32_t part;
    uint64_t samples;
};

/* Zeroed, it is empty. */
struct store_layout {
    ARRAY(struct part) parts;
    ARRAY(struct thread_data) threads;   /* one for each of the catalog's */
    ARRAY(struct counter_data) counters; /* likewise */
    ARRAY(uint64_t) arrow_ends; /* series of them, in a file that may be joined to others */
    ARRAY(struct shard) shards; /* one, in a part of a divided import */
};

void store_layout_free(struct store_layout *layout);

/* Ends the object file, writes the tables and commits. Fills in part 0. */
bool contents_save(struct object_file_writer *objects, const struct catalog *catalog,
                   struct store_layout *layout, struct error *err);

/* The catalog must have no tables, and its threads no cpus yet. */
void contents_copy_catalog(const struct catalog *catalog, struct catalog *copy);

/* Checks every id, so that they can be trusted afterwards. Free both also after a failure. */
bool contents_load(int fd, const char *path, struct catalog *catalog, struct store_layout *layout,
                   struct error *err);
#endif
