/* An Nsight Systems export being read: its tables, strings, threads and cpus. */
#ifndef LAYUP_FORMATS_NSYS_EXPORT_H
#define LAYUP_FORMATS_NSYS_EXPORT_H
#include "formats/gpu_database.h"

/* From `since` on, a thread ran on this cpu whenever it ran. */
struct placement {
    int64_t global_tid, since;
    int32_t cpu;
};

/* A device that a process gave work to. */
struct used_device {
    int64_t global_pid;
    int64_t number, in_machine; /* as the process numbers it, and as the machine does */
    uint32_t process;
};

#define UNKNOWN_COMMUNICATOR (NO_ID - 1) /* not the world, and without a uid */

struct export
{
    sqlite3 *database;
    bool is_cut;
    struct sink *sink;
    sqlite3_stmt *string_query;
    struct names strings;               /* only those asked for */
    struct map string_places;           /* by the file's id */
    struct map processes;               /* by process key; only those with events */
    struct map threads;                 /* by global thread id; likewise */
    struct map streams;                 /* by a hash of process key, device and stream */
    struct map domains;                 /* by key_within(); places in `strings` */
    struct map communicators;           /* by handle: 0 for the world, or its number */
    ARRAY(struct placement) placements; /* by thread, then time */
    ARRAY(struct used_device) devices;  /* once for each stream */
    uint32_t first_process;             /* if there are any */
    struct map counters;                /* by key of GPU and metric */
    struct map clock_counters;          /* those of them that are frequencies */
    int64_t latest_start;
    uint64_t open_ranges;   /* so far, which gives each its own key */
    uint64_t last_mpi_call; /* a hash of its thread, name and times */
    struct buffer attributes;
};

/* A global id holds the thread in its low 24 bits, then the process, then the machine. */
static inline uint64_t process_key(int64_t global_id)
{
    return (uint64_t)global_id >> 24;
}

/* Of a number that means something only within its process. */
static inline uint64_t key_within(int64_t global_id, int64_t number)
{
    return hash_number((uint64_t)number, hash_number(process_key(global_id), 0));
}

static inline int64_t integer_at(sqlite3_stmt *row, int column)
{
    return sqlite3_column_int64(row, column);
}

static inline bool is_null_at(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

struct table_scan {
    const char *table;
    const char *columns; /* "a b|c": b, or else c. One that the file lacks reads as NULL */
    const char *clauses; /* or NULL */
    void (*take)(struct export *export, sqlite3_stmt *row, const struct table_scan *scan);
    const char *category;
};

/* Passes each row to `take`, up to any damage, which it warns of. A table may be missing. */
void export_scan(struct export *export, const struct table_scan *scan);

/* The string whose id is in that column, or a stand-in. It lasts as long as the export. */
struct text export_string(struct export *export, sqlite3_stmt *row, int column);

uint32_t export_thread(struct export *export, int64_t global_tid);
uint32_t export_stream(struct export *export, int64_t global_pid, int64_t device, int64_t stream);
int32_t export_cpu(const struct export *export, int64_t global_tid, int64_t time);
void export_free(struct export *export);

void read_setting(struct export *export); /* node, cpus, domains: before the events */
void read_events(struct export *export);
void read_metrics(struct export *export); /* after the events */
void read_clock(struct export *export);   /* after the events */
void read_names(struct export *export);   /* and ranks, of what has events: after them */
#endif
