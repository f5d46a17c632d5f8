/* The processes and threads of one file, and all that the file says about them. That may come
 * anywhere, so it is gathered first, and turned into ranks, nodes and devices at the end. */
#ifndef LAYUP_FORMATS_CHROME_TRACK_TABLE_H
#define LAYUP_FORMATS_CHROME_TRACK_TABLE_H
#include "layup/trace/sink.h"

struct track_table;

/* What the top object says. */
struct file_facts {
    const char *path;
    bool has_schema_version;
    int64_t rank; /* or NO_RANK */
};

struct track {
    uint32_t thread, process; /* the sink's */
};

/* One argument of a metadata event. */
struct metadata {
    struct text event, key, value;
};

struct track_table *track_table_new(void);
void track_table_free(struct track_table *track_table);

/* Any thread may call these, and passes its own sink. Each takes a lock.
 * `traits` are those of a category that was seen on the track, or 0. */
struct track track_table_track(struct track_table *track_table, struct sink *sink, struct text pid,
                               struct text tid, unsigned traits);
void track_table_describe(struct track_table *track_table, struct text pid, struct text tid,
                          struct metadata metadata); /* the last word counts */

/* Tells the sink, once the file has been read. */
void track_table_finish(struct track_table *track_table, struct sink *sink,
                        const struct file_facts *file);
#endif
