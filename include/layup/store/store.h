/* An opened store: a trace, and queries of its events. A store never changes and may be
 * shared by threads; each asks through a reader of its own.
 *
 * Times are trace time. A range that ends exactly at the trace's span includes that instant.
 * A query fails only when it is cancelled, or the file is damaged. A visitor
 * returns false to end a query early, which is no failure. What it is given lasts until it
 * returns. It may call store_detail() on the same reader, but needs another for anything else. */
#ifndef LAYUP_STORE_STORE_H
#define LAYUP_STORE_STORE_H
#include "layup/trace/corrections.h"
#include "layup/trace/trace.h"

struct store;
struct store_reader;

/* O(threads + states): reads no events. */
struct store *store_open(const char *path, enum alignment alignment, struct error *err);
/* The same, with more warnings than the file holds. Each ends in a NUL. */
struct store *store_open_with_warnings(const char *path, enum alignment alignment,
                                       struct text warnings, struct error *err);
void store_close(struct store *store); /* accepts NULL; every reader must have been given back */
const struct trace *store_trace(const struct store *store);
/* Its file in the cache, or NULL. What is derived from the trace may be kept under that name, a
 * dot, 16 hex digits and DERIVED_ENDING, and then goes when the trace does. Set it before sharing
 * the store. */
#define DERIVED_ENDING ".derived"
const char *store_cache_path(const struct store *store);
void store_set_cache_path(struct store *store, const char *path);

/* Sets the trace's partial_bytes, and drops its warnings, which would be about the cuts. */
void store_set_partial(struct store *store, uint64_t bytes);

/* Adds a correction, of at most CORRECTION_LIMIT, to the clock of each rank of the trace. Zero
 * moves with the earliest interval. No reader may be out, and the earlier trace is gone afterwards.
 */
#define CORRECTION_LIMIT (TIME_LIMIT / 4)
bool store_correct_clocks(struct store *store, const int64_t *corrections, struct error *err);

/* Turns each rank's lead, in trace time, into corrections for reading the same files again. */
void store_list_corrections(const struct store *store, const struct clock_lead *of_rank,
                            struct corrections *corrections);

/* Reads all of its files against their checksums: about a second for each gigabyte. */
bool store_check(struct store *store, const atomic_bool *cancel, struct error *err);

/* Readers are pooled, with their caches, so taking one is cheap. `cancel` may be NULL. */
struct store_reader *store_take_reader(struct store *store, const atomic_bool *cancel);
void store_give_back(struct store_reader *reader); /* accepts NULL */

/* workers_run(), with a reader for each worker. */
typedef bool store_task(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err);
bool store_run(struct store *store, unsigned workers, const atomic_bool *cancel, size_t items,
               store_task *task, void *context, struct error *err);

/* ---- Exact sums ---- */

struct bin_sums {
    uint32_t kind;
    int64_t exclusive, inclusive; /* clipped to the bin; either may be SUM_OVERFLOW */
    int64_t count;                /* of intervals that begin in the bin */
    int64_t shortest, longest; /* whole lengths of those, if any; with several bins, only bounds */
};

/* Cuts the window into bins by range_edge(), and visits the sums of the kinds that overlap or begin
 * in each. A bin and kind may come many times: add them up. O(bins * log n), with one chunk
 * decoded for each edge: some 20 us a bin. */
typedef bool bin_sums_visitor(void *context, size_t bin, const struct bin_sums *all_sums,
                              size_t count);
bool store_bin_sums(struct store_reader *reader, uint32_t thread, struct range window, size_t bins,
                    bin_sums_visitor *visit, void *context, struct error *err);

/* ---- What is innermost when ---- */

/* A stretch in which one interval is innermost, clipped to the window. An interval of no length
 * gives a piece of no length. */
struct piece {
    int64_t begin, end;
    uint64_t index; /* of its interval */
    uint32_t kind;
};

/* A stretch for which only each kind's share of the time is known, to about 1 part in 250.
 * It is not clipped to the window. A share may be 0, for a kind that is there but very short. The
 * kind NO_ID stands for the smallest ones together, where there are very many. */
struct slice_shares {
    int64_t begin, end;
    const uint32_t *kinds;
    const float *shares; /* what they leave of 1 is idle */
    size_t count;
};

struct shape_visitor {
    bool (*pieces)(void *context, const struct piece *pieces, size_t count);
    bool (*slice)(void *context, const struct slice_shares *slice);
    void *context;
};

/* Describes the window from left to right, in pieces and in slices no longer than `grain`. The
 * cost follows length / grain, whatever the number of intervals: for 150 cells and a grain of half
 * a cell, up to 0.3 ms. A grain of 0 gives only pieces, at some 15 ns an interval. */
bool store_shape(struct store_reader *reader, uint32_t thread, struct range window, int64_t grain,
                 const struct shape_visitor *visitor, struct error *err);

/* ---- Intervals ---- */

struct interval {
    int64_t begin, end; /* never clipped */
    int64_t exclusive;  /* time as the innermost; see enum exclusive_time */
    uint64_t index;     /* within its thread: by begin, then longer first, then file order */
    uint64_t detail;    /* for store_detail(); 0 if it has none */
    uint32_t kind;
    uint32_t depth; /* how many intervals wholly contain it */
};

enum exclusive_time {
    EXCLUSIVE_UNWANTED, /* left as 0, which halves the cost */
    EXCLUSIVE_WHOLE,
    EXCLUSIVE_IN_WINDOW,
};

struct scan {
    uint32_t thread;
    struct range window;
    const bool *kinds; /* which are wanted, or NULL for all; stretches without any are skipped */
    enum exclusive_time exclusive;
    /* Shorter ones are left out, and so are stretches that have only those. A visitor may raise
     * it for the rest of the scan. */
    int64_t shortest;
};

/* The intervals that overlap or begin in the window, by index. Some 20 ns each. */
typedef bool interval_visitor(void *context, const struct interval *intervals, size_t count);
bool store_scan(struct store_reader *reader, const struct scan *scan, interval_visitor *visit,
                void *context, struct error *err);

/* The four queries below are O(log n), and return whole exclusive times. */

/* The intervals open at a moment, outermost first. They last until the reader's next query. */
bool store_stack_at(struct store_reader *reader, uint32_t thread, int64_t time,
                    const struct interval **stack, size_t *depth, struct error *err);

/* How many intervals begin before a moment: the index of the first that begins at or after it. */
bool store_index_at(struct store_reader *reader, uint32_t thread, int64_t time, uint64_t *index,
                    struct error *err);

enum direction { BACKWARD = -1, FORWARD = 1 };

/* The nearest interval of a wanted kind (NULL: any) at `index` or beyond it in that direction. */
bool store_find(struct store_reader *reader, uint32_t thread, uint64_t index,
                enum direction direction, const bool *kinds, struct interval *interval, bool *found,
                struct error *err);

/* The longest, by whole length, that overlaps or begins in the window; the earliest of equals. */
bool store_longest(struct store_reader *reader, uint32_t thread, struct range window,
                   const bool *kinds, struct interval *interval, bool *found, struct error *err);

/* Unpacks the `detail` of one of the thread's intervals or instants. Its text lasts until the next
 * call. Some 50 us, but next to nothing for neighbours in a row. */
bool store_detail(struct store_reader *reader, uint32_t thread, uint64_t reference,
                  struct detail *detail, struct error *err);

/* ---- Instants, arrows and counters, each in order of time ---- */

struct instant {
    int64_t time;
    uint64_t detail;
    uint32_t kind;
};

typedef bool instant_visitor(void *context, const struct instant *instant);
bool store_instants(struct store_reader *reader, uint32_t thread, struct range window,
                    instant_visitor *visit, void *context, struct error *err);

struct arrow_point {
    uint32_t thread;
    int64_t time;
    bool binds_next; /* it belongs to the next interval to begin, not to the enclosing one */
};

struct arrow {
    struct arrow_point tail, head; /* with clock error, the head may be the earlier */
    int64_t posted;                /* when the receive was posted; head.time if not known */
    int64_t completed;             /* when the send completed; tail.time if not known */
    enum arrow_type type;
    uint32_t kind;
    struct detail detail; /* typed fields only */
};

/* The arrow ends on a thread. Every arrow is seen twice: at its tail and at its head. */
typedef bool arrow_visitor(void *context, const struct arrow *arrow, bool at_head);
bool store_arrows(struct store_reader *reader, uint32_t thread, struct range window,
                  arrow_visitor *visit, void *context, struct error *err);

/* How many lie in each bin. O(bins), with one block of 256 decoded for each edge. */
enum point_sort { POINTS_INSTANTS, POINTS_ARROW_ENDS };
bool store_count_points(struct store_reader *reader, uint32_t thread, enum point_sort sort,
                        struct range window, size_t bins, uint64_t *counts, struct error *err);

typedef bool sample_visitor(void *context, int64_t time, double value);
bool store_samples(struct store_reader *reader, uint32_t counter, struct range window,
                   sample_visitor *visit, void *context, struct error *err);

/* The values that a counter holds in each bin, counting the one carried into it. */
struct counter_bin {
    bool is_known; /* false before the first sample */
    double least, most, last;
};
bool store_counter_bins(struct store_reader *reader, uint32_t counter, struct range window,
                        size_t bins, struct counter_bin *values, struct error *err);
#endif
