/* The types that every layer shares. Times are int64 nanoseconds. Ids are dense uint32 indexes,
 * with NO_ID for none. */
#ifndef LAYUP_TRACE_MODEL_H
#define LAYUP_TRACE_MODEL_H
#include "layup/base/map.h"
#include "layup/base/number.h"

#define NO_CPU (-1)
#define NO_RANK (-1)
#define NO_COLOUR UINT32_MAX /* other colours are 0xRRGGBB */

/* Far above real traces, yet each is reached within 1 GB. docs/limits.md says what happens then. */
enum {
    NAME_LIMIT = 1 << 16,       /* bytes */
    ATTRIBUTES_LIMIT = 1 << 22, /* bytes for one event; more is dropped, with a warning */
    ALL_NAMES_LIMIT = 1 << 29,  /* bytes */
    THREAD_LIMIT = 1000000,     /* also processes, and counters */
    STATE_LIMIT = 3000000,
    CATEGORY_LIMIT = 1 << 18,
    KIND_LIMIT = 6000000,
    DEPTH_LIMIT = 1 << 18, /* intervals open at once on one thread */
    CPU_LIMIT = 1 << 20,   /* the highest cpu number, plus 1 */
};

/* Half open: [from, to). */
struct range {
    int64_t from, to;
};

static inline int64_t range_length(struct range range)
{
    return range.to - range.from;
}

/* Edge `index` of `parts` nearly equal parts: from + floor(index * length / parts). */
static inline int64_t range_edge(struct range range, size_t index, size_t parts)
{
    assert(parts > 0);
    return range.from + scale_down(range_length(range), (int64_t)index, (int64_t)parts);
}

enum kind_flag {
    KIND_UNFINISHED = 1, /* it never ended; its end is the last sign of life */
    KIND_CONTINUED = 2,  /* a piece of a call that began in an earlier piece */
    KIND_CONTINUES = 4,  /* a piece of a call that goes on in a later piece */
    KIND_DERIVED = 8,    /* Running, which no file records; see store/running.h */
};

/* A state, category and cpu that occur together. Each interval and instant names one kind. */
struct kind {
    uint32_t state;
    uint32_t category; /* 0 is the category with the empty name */
    int32_t cpu;       /* at the begin, or NO_CPU */
    uint32_t flags;
};

enum field {
    FIELD_COMMUNICATOR, /* the same number in every process of the communicator */
    FIELD_ROOT,         /* a world rank */
    FIELD_PEER,         /* a world rank */
    FIELD_TAG,
    FIELD_BYTES,
    FIELD_CORRELATION, /* ties a launch to device work, within one rank */
    FIELD_COUNT
};

const char *field_name(enum field field); /* "communicator", "root", ... */

/* An event's own fields and attributes. Zeroed, it is empty. */
struct detail {
    unsigned present; /* bit 1 << field for each field that is set */
    int64_t fields[FIELD_COUNT];
    /* The members of a JSON object, without its braces, as the file gave them: `"n":3,"k":"v"`.
     * Not always strict JSON: see attributes.h. */
    struct text attributes;
};

static inline void detail_set(struct detail *detail, enum field field, int64_t value)
{
    detail->present |= 1U << field;
    detail->fields[field] = value;
}

static inline bool detail_has(const struct detail *detail, enum field field)
{
    return detail->present >> field & 1;
}

enum arrow_type {
    ARROW_MESSAGE, /* from a send to its receive */
    ARROW_LAUNCH,  /* from a host call to device work */
    ARROW_FLOW,    /* any other dependency */
};

enum view { VIEW_RANK, VIEW_RANK_THREAD, VIEW_NODE_THREAD, VIEW_NODE_CPU, VIEW_NODE, VIEW_COUNT };

const char *view_name(enum view view);              /* "node:thread" */
bool view_parse(const char *name, enum view *view); /* Jumpshot-3's names too */
#endif
