/* The files' metadata, in their own clocks and ids: what an import
 * collects and a store file keeps. Texts are never NULL. A zeroed catalog is empty. */
#ifndef LAYUP_TRACE_CATALOG_H
#define LAYUP_TRACE_CATALOG_H
#include "layup/base/buffer.h"
#include "layup/trace/sink.h"
#include "layup/trace/trace.h"

struct catalog_source {
    const char *path, *format;
    int64_t clock; /* absolute time = clock + the file's time */
    bool joins_processes;
    int64_t rank;     /* or NO_RANK */
    const char *node; /* or "" */
    uint32_t failure; /* as in `struct source` */
    int64_t last_time;
    uint64_t event_count;
    bool is_in_job, is_job_note; /* these and `job` are not stored */
    uint64_t job;
};

struct catalog_process {
    uint32_t source;
    const char *id, *name, *node;
    int64_t rank;
    int64_t sort_index;
    int64_t correction; /* added to its clock; not stored */
};

struct catalog_thread {
    uint32_t process;
    const char *id, *name, *device;
    int64_t sort_index;
    bool is_lanes;
    struct range life;   /* of its intervals */
    struct range extent; /* of its instants and arrow ends */
    uint64_t interval_count, instant_count, arrow_end_count;
    int32_t *cpus; /* owned */
    size_t cpu_count;
};

struct catalog_counter {
    uint32_t process, thread;
    const char *name;
    struct range extent;
    uint64_t sample_count;
    double least, most;
};

struct catalog_name {
    const char *text;
    uint32_t colour;
};

struct catalog_kind {
    struct kind kind;
    int64_t exclusive, count;
};

struct catalog_warning {
    uint32_t source; /* NO_ID where it is about no one file */
    const char *what;
    enum place_unit unit;
    uint64_t place, count;
};

/* Appends "WHAT (3 times, first at line 7)". */
void catalog_word_warning(const struct catalog_warning *warning, struct buffer *out);

typedef ARRAY(struct catalog_name) catalog_names;

struct catalog {
    ARRAY(struct catalog_source) sources;
    ARRAY(struct catalog_process) processes;
    ARRAY(struct catalog_thread) threads;
    ARRAY(struct catalog_counter) counters;
    catalog_names states, categories;
    ARRAY(struct catalog_kind) kinds;
    ARRAY(struct catalog_warning) warnings;
    ARRAY(struct table *) tables; /* owned */
    struct arena arena;           /* for texts */
};

/* Puts states and categories in the order of `struct trace` and merges equal names. Kinds keep
 * their ids. O(n) if they already are in order. */
void catalog_sort_names(struct catalog *catalog);
/* Copies a job's failure, and its latest `last_time`, to all of its sources. */
void catalog_share_job_ends(struct catalog *catalog);
/* Removes the sources that have no format and no warning, which changes the others' ids. */
void catalog_drop_unread_sources(struct catalog *catalog);
/* Moves all of `more` to the end of a catalog, with its ids moved likewise. Equal names remain
 * until the names are sorted. Sources with one path and one `import`, which is not 0, become one;
 * `known_sources` remembers them from call to call. */
bool catalog_append(struct catalog *catalog, struct catalog *more, uint64_t import,
                    struct map *known_sources, struct error *err);
void catalog_free(struct catalog *catalog);

/* A catalog with its ranks, nodes and threads numbered and its clocks lined up. */
struct resolved {
    struct trace trace;
    uint32_t *thread_origins, *counter_origins; /* from the trace's ids to the catalog's */
    uint32_t *thread_places;                    /* and back; NO_ID for a thread without events */
    uint32_t *process_ranks; /* for each process of the catalog, its rank or NO_ID */
    struct arena arena;
};

/* The catalog's names must be sorted, and it must outlast the result. O(threads log threads +
 * kinds). Free the result also after a failure. */
bool catalog_resolve(const struct catalog *catalog, enum alignment alignment,
                     struct resolved *resolved, struct error *err);
void resolved_free(struct resolved *resolved);
#endif
