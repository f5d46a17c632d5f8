/* Steps through the rows of a table, which it takes from the store a batch at a time. A track is a
 * thread, or in `counters` a counter. Each cursor has a reader of its own, so any number may be
 * under way at once. */
#ifndef LAYUP_STORE_SQL_SQL_CURSOR_H
#define LAYUP_STORE_SQL_SQL_CURSOR_H
#include "conditions.h"

/* What the sweeps of one query share. */
struct query {
    struct store *store;
    const struct trace *trace;
    struct sql_scope scope;
    const atomic_bool *cancel;
    struct error *err;
    bool has_failed; /* and `err` says why */
};

/* A row of any table but `intervals`. */
struct point {
    int64_t time;
    uint64_t order; /* among those of its track at that time */
    uint32_t kind;
    union {
        uint64_t detail;
        struct arrow arrow;
        double value;
    };
};

/* Start with `query` and `table`, and the rest zeroed. */
struct sql_cursor {
    struct query *query;
    enum table_id table;
    struct conditions conditions;
    struct store_reader *reader;

    bool *kinds; /* those that the conditions and the scope allow, if `has_kinds` */
    bool has_kinds;
    struct buffer kinds_made_for;

    struct range window;
    uint32_t track, end_track;

    /* What is left of the track, and how much at its first moment has been taken. */
    bool is_track_done;
    struct range rest;
    uint64_t next_index, last_index;
    uint64_t points_taken, points_seen;

    ARRAY(struct interval) intervals;
    ARRAY(struct point) points;
    size_t at; /* the current row, in one of those two */
};

/* Both go to a row or past the last. Set `conditions` before starting. */
bool sql_cursor_start(struct sql_cursor *cursor, struct error *err);
bool sql_cursor_next(struct sql_cursor *cursor, struct error *err);
void sql_cursor_free(struct sql_cursor *cursor);

static inline bool sql_cursor_is_done(const struct sql_cursor *cursor)
{
    return cursor->at >= cursor->intervals.count + cursor->points.count;
}

/* Whose the current track is. Each may be NO_ID. */
struct owner {
    uint32_t node, rank, thread;
};
struct owner sql_cursor_owner(const struct sql_cursor *cursor);

/* The current interval's exclusive time within the scope's window. */
bool sql_cursor_exclusive(struct sql_cursor *cursor, int64_t *exclusive, struct error *err);

/* The thread with intervals that holds an id, or the nearest one. O(log n). */
uint32_t thread_of_interval(const struct trace *trace, int64_t id);
#endif
