/* One thread's reading of one process's tables in a rocpd database. */
#ifndef LAYUP_FORMATS_ROCPD_READER_H
#define LAYUP_FORMATS_ROCPD_READER_H
#include "btree.h"
#include "formats/quick_map.h"

enum rocpd_table {
    KERNELS, /* those with events, in the order of reading */
    COPIES,
    REGIONS,
    MARKS,
    EVENT_TABLE_COUNT,
    EVENTS = EVENT_TABLE_COUNT, /* those that they point into */
    STRINGS,
    SYMBOLS,
    AGENTS,
    TRACKS,
    THREADS,
    PROCESSES,
    COUNTER_NAMES,
    NODES,
    COUNTERS,
    METADATA,
    ROCPD_TABLE_COUNT
};

struct rocpd_layout {
    const char *name; /* without the uuid */
    const char *columns;
};
extern const struct rocpd_layout rocpd_layouts[ROCPD_TABLE_COUNT];

enum { MARK_TIME, MARK_TRACK, MARK_EVENT }; /* the columns of MARKS */

/* The events that have counters' values. One that is sampled has a time; a kernel's has none. */
struct counted_events {
    struct map places;
    ARRAY(int64_t) times; /* INT64_MIN for none */
};

enum { LAUNCH_BITS = 1 << 27 };

struct rocpd_reader {
    struct sink *sink;
    size_t set; /* a merged file has a set of tables for each file that went into it */
    /* Shared: a bit for each stack id with device work, so that other calls need no arrow's end. */
    _Atomic uint8_t *launches;
    const struct counted_events *counted;
    struct btree_cursor cursors[ROCPD_TABLE_COUNT];
    struct map processes, streams; /* these four are by hashes of the file's ids */
    struct quick_map threads, kinds;
    struct buffer name, category, attributes;
};

/* Passes on the row at which the cursor of a table with events stands. */
void rocpd_take_row(struct rocpd_reader *reader, enum rocpd_table table);
uint32_t rocpd_process(struct rocpd_reader *reader, int64_t id);
void rocpd_reader_free(struct rocpd_reader *reader);

/* Before the events. The caller frees the members of `counted`. */
void rocpd_read_counters(struct rocpd_reader *reader, struct counted_events *counted);
#endif
