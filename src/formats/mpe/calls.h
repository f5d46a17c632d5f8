/* The calls that have begun and not ended, for a reader that meets each thread's events in order
 * and adds to a call while it is open, which sink_begin() does not allow. Every step is O(1). */
#ifndef LAYUP_FORMATS_MPE_CALLS_H
#define LAYUP_FORMATS_MPE_CALLS_H
#include "layup/base/buffer.h"
#include "layup/trace/sink.h"

/* A pointer to one lasts until the next calls_begin(). */
struct call {
    uint32_t thread, kind;
    int64_t begin;
    struct detail detail; /* typed fields only */
    struct buffer attributes;
    unsigned messages; /* for the reader to count */

    bool is_open;
    uint32_t type, depth;
    uint32_t next; /* the open one of its type outside it; once closed, the next spare plus 1 */
};

/* Start with the sink set, and the rest zeroed. */
struct calls {
    struct sink *sink;
    ARRAY(struct call) all;
    uint32_t spare_plus_one;
    struct map innermost; /* by thread and type */
    struct map depths;    /* by thread */
};

/* Warns and returns NULL if the thread is at DEPTH_LIMIT. */
struct call *calls_begin(struct calls *calls, uint32_t thread, uint32_t type, uint32_t kind,
                         int64_t time);

/* The open call of that type that began last, or NULL. Only this one may be ended. */
struct call *calls_find(const struct calls *calls, uint32_t thread, uint32_t type);
void calls_end(struct calls *calls, struct call *call, int64_t time);

/* Passes on those still open as unfinished, and frees everything. */
void calls_finish(struct calls *calls);
#endif
