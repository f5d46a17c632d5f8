/* The inside of an opened store and of its readers. */
#ifndef LAYUP_STORE_READER_H
#define LAYUP_STORE_READER_H
#include "chunk.h"
#include "contents.h"
#include "details.h"
#include "tree.h"

#include <pthread.h>

struct store {
    atomic_int references; /* a live builder keeps one to its latest snapshot */
    int fd;
    struct catalog catalog;
    struct store_layout layout;
    struct resolved resolved;
    struct buffer cache_path;

    pthread_mutex_t lock;
    struct store_reader *idle_readers;
    size_t readers_out;

    struct map running_of_cpu;     /* the kinds of Running */
    atomic_uchar *calls_of_thread; /* whether each of the catalog's makes MPI calls, once known */
};

/* An empty store, to be given its descriptor, catalog and layout, and then to be resolved. Each
 * warning ends in a NUL. */
struct store *store_new(void);
bool store_resolve(struct store *store, enum alignment alignment, struct text warnings,
                   struct error *err);

/* Adds the state Running and its kinds to the catalog, if the trace calls for them. */
void running_declare(struct store *store);

/* A child of a branch. */
struct tree_node {
    struct range time;
    uint64_t first_index, count, address;
    struct branch *branch;
    size_t sums_offset, sums_size, sketch_offset, sketch_size;
};

/* An object, kept until another is wanted in its place. */
struct held_object {
    uint32_t part;
    uint64_t address;
    struct buffer bytes;
};

struct branch {
    uint64_t level;
    struct tree_node children[TREE_FANOUT];
    size_t count;
    uint64_t sums_address, sketches_address;
    struct held_object object, sums, sketches;
};

/* The branches from a root down to a chunk. */
struct path {
    struct branch branches[TREE_LEVELS];
    struct chunk chunk;
    uint32_t chunk_thread;
    uint64_t chunk_address;
    ARRAY(int64_t) exclusive; /* for each of the chunk's intervals, up to `exclusive_time` */
    int64_t exclusive_time;
};

enum { OPEN_PARTS = 4 };

struct open_part {
    uint32_t number;
    int fd; /* -1 for part 0, whose descriptor is the store's */
    struct object_file_reader objects;
};

struct store_reader {
    struct store *store;
    const struct trace *trace;
    const atomic_bool *cancel;
    struct store_reader *next_idle;

    struct open_part parts[OPEN_PARTS];
    size_t next_part_to_close;
    struct buffer chunk_bytes;
    struct path main_path, side_path; /* the second looks ahead during a scan */
    struct detail_reader details;
    struct held_object series_index, series_block;

    struct range edges_window;
    ARRAY(int64_t) edges;
    ARRAY(struct bin_sums) all_sums;
    ARRAY(struct piece) pieces;
    ARRAY(uint32_t) sketch_palette;
    ARRAY(struct interval) intervals, stack;
    ARRAY(int64_t) exclusive_before;
};

struct object_file_reader *reader_objects(struct store_reader *reader, uint32_t part,
                                          struct error *err);
bool reader_hold(struct store_reader *reader, struct held_object *held, uint32_t part,
                 uint64_t address, struct error *err);
/* Turns a failed decoding into an error that names the part's file. */
bool reader_check(const struct store_reader *reader, uint32_t part, enum decoding outcome,
                  struct error *err);

/* The window's bins + 1 edges. They last until other ones are asked for. */
const int64_t *reader_edges(struct store_reader *reader, struct range window, size_t bins);

static inline const struct thread_data *reader_thread_data(const struct store_reader *reader,
                                                           uint32_t thread)
{
    assert(thread < reader->trace->all_thread_count);
    return &reader->store->layout.threads.items[reader->store->resolved.thread_origins[thread]];
}

/* The last moment that belongs to a window. */
static inline int64_t reader_last_moment(const struct store_reader *reader, struct range window)
{
    return window.to == reader->trace->span ? window.to : window.to - 1;
}

/* ---- Walking a thread's tree ---- */

enum step { STEP_PAST, STEP_INTO, STEP_STOP, STEP_FAIL };

struct walk {
    struct store_reader *reader;
    struct path *path;
    uint32_t thread;
    bool is_backward;
    enum step (*at_node)(struct walk *walk, const struct tree_node *node);
    enum step (*at_chunk)(struct walk *walk, struct chunk *chunk);
    void *context;
    struct error *err;

    /* at_node() may say that the chunk it steps into is not needed from this moment on. */
    bool has_limit;
    int64_t until;
};

bool walk_tree(struct walk *walk);
void path_free(struct path *path);

/* Leaves a node's sums, which it must have, in the reader's `all_sums`. */
bool walk_read_sums(struct walk *walk, const struct tree_node *node);
bool walk_read_sketch(struct walk *walk, const struct tree_node *node, struct text *sketch);

#endif
