/* An opened trace: everything but its events, which the store holds. It never changes, so any
 * thread may read it. Times are trace time, in which the earliest interval begins at 0. Texts are
 * never NULL, and may hold any bytes but NUL: make them safe before they reach a terminal. */
#ifndef LAYUP_TRACE_TRACE_H
#define LAYUP_TRACE_TRACE_H
#include "layup/trace/model.h"
#include "layup/trace/table.h"

enum alignment {
    ALIGN_CLOCK,    /* files keep the times that they state */
    ALIGN_START,    /* each file's first interval begins at zero */
    ALIGN_MESSAGES, /* opens as ALIGN_CLOCK; then see clocks_align() */
};

struct source {
    const char *path;
    const char *format; /* "chrome"; "" for a file that gave only a warning */
    uint32_t failure; /* its job's exit status, if that is known to have failed by itself; else 0 */
};

/* What analyses must know about the format that a source came from. */
enum source_trait {
    TRAIT_SCHEDULER = 1 << 0,    /* it records a scheduler, so states on cpus are threads */
    TRAIT_CPU_TURNS = 1 << 1,    /* an interval ends whenever its thread leaves a cpu */
    TRAIT_SM_CLOCKS = 1 << 2,    /* each multiprocessor of a GPU may have its own clock */
    TRAIT_NODE_CLOCKS = 1 << 3,  /* each node has its own clock, which messages must align */
    TRAIT_ALL_MESSAGES = 1 << 4, /* a message without an arrow was never received */
    TRAIT_SAMPLES = 1 << 5,      /* it shows a thread only while that runs, and not when it ends */
    TRAIT_NAMED_OWNERS = 1 << 6, /* device work names its operator and module in attributes */
    TRAIT_RUN_QUEUE = 1 << 7,    /* an interval on a cpu may tell of the wait for it */
};

bool source_has(const struct source *source, enum source_trait trait);

struct state {
    const char *name;
    const char *shown_name; /* for the screen: a sampled function's starts with "~" */
    uint32_t colour;        /* the file's, or NO_COLOUR */
    uint32_t category;      /* the one that it spends most time in */
    int64_t exclusive;      /* over the whole run */
    uint64_t count;         /* of intervals: 0 for a name that only instants or arrows have */
};

struct rank {
    const char *label; /* "3" */
    const char *name;  /* the process's, or "" */
    int64_t number;
    uint32_t node;
    uint32_t first_thread, thread_count;
};

struct node {
    const char *label; /* its name, or else a number */
};

struct thread {
    const char *label;         /* its number within its rank */
    const char *label_in_node; /* its number in the node:thread view */
    const char *name;          /* or "" */
    const char *device;        /* "GPU 0" for a device's stream, "" on the host */
    uint32_t rank, node;       /* may be NO_ID, but only for a thread without intervals */
    uint32_t row_in_node;      /* its row in the node:thread view */
    uint32_t source;
    int64_t shift;     /* trace time = the file's own timestamp + shift */
    struct range life; /* first begin to last end */
    uint64_t interval_count, instant_count, arrow_end_count;
    uint64_t first_interval_id; /* an interval's id in the trace is this plus its index */
    const int32_t *cpus;        /* those that its intervals name, rising */
    size_t cpu_count;
};

/* A device's streams are neighbours among the threads. */
static inline bool share_device(const struct thread *a, const struct thread *b)
{
    return *a->device && a->rank == b->rank && strcmp(a->device, b->device) == 0;
}

struct counter {
    const char *name;
    uint32_t rank, thread; /* either may be NO_ID */
    int64_t shift;         /* as a thread's */
    uint64_t sample_count;
    double least, most;
};

/* A line of a view. It holds its threads' intervals: in node:cpu, only those on its cpu. */
struct row {
    const char *label; /* "0:3" */
    const char *name;  /* the thread's, the process's or the host's, a node's ranks, or "" */
    uint32_t rank;     /* NO_ID in node and node:cpu */
    uint32_t node;
    int32_t cpu; /* NO_CPU except in node:cpu */
    const uint32_t *threads;
    size_t thread_count;
};

struct rows {
    const struct row *items; /* in natural order, but device rows after the host's */
    size_t count;
    const uint32_t *screen_order; /* where the file's sort indexes ask for another; else NULL */
};

struct trace {
    const struct source *sources;
    const struct state *states;     /* in natural order of name, with "Running" last */
    const char *const *categories;  /* in natural order, so "" is first */
    const struct kind *kinds;       /* in no defined order; two may be equal */
    const uint64_t *kind_intervals; /* how many each kind has */
    const struct rank *ranks;       /* by number; only those with intervals */
    const struct node *nodes;       /* in natural order */
    const struct thread *threads;   /* in the order of rank:thread, then those without intervals */
    const struct counter *counters; /* by rank, thread and name */
    const char *const *warnings;
    const struct table *const *tables; /* ready-made, from .stats files */
    size_t source_count, state_count, category_count, kind_count, rank_count, node_count;
    size_t counter_count, warning_count, table_count;
    size_t thread_count;     /* those with intervals */
    size_t all_thread_count; /* and those with only instants or arrows */

    struct rows rows[VIEW_COUNT]; /* node:cpu has none where no cpu is known */
    enum view default_view;
    bool names_ranks, names_nodes; /* whether the files said so, or layup numbered them */

    int64_t span;        /* the latest end of an interval */
    struct range extent; /* from the earliest to the latest event of any sort; holds [0, span] */
    uint64_t interval_count, instant_count, arrow_count, sample_count;

    /* If not 0, only about so many of the files' bytes were read, and no figure is final. */
    uint64_t partial_bytes;
};

/* The row that shows a thread's time on a cpu, or NO_ID. The cpu matters only in node:cpu.
 * O(1), but O(log rows) in node:cpu. */
uint32_t trace_row_of(const struct trace *trace, enum view view, uint32_t thread, int32_t cpu);
uint32_t trace_find_state(const struct trace *trace, const char *name); /* or NO_ID; O(log n) */
uint32_t trace_find_rank(const struct trace *trace, int64_t number);    /* or NO_ID; O(log n) */

static inline bool trace_is_derived(const struct trace *trace, uint32_t kind)
{
    return trace->kinds[kind].flags & KIND_DERIVED;
}

/* A function, whose times are estimates from samples. */
static inline bool state_is_sampled(const struct trace *trace, uint32_t state)
{
    return strcmp(trace->categories[trace->states[state].category], "sampled") == 0;
}

static inline uint32_t trace_state_of(const struct trace *trace, uint32_t kind)
{
    assert(kind < trace->kind_count);
    return trace->kinds[kind].state;
}
#endif
