/* What states mean, by rules on their names and categories. The built-in rules come first, then
 * the user's from $XDG_CONFIG_HOME/layup/rules. */
#ifndef LAYUP_ANALYSIS_CLASSES_H
#define LAYUP_ANALYSIS_CLASSES_H
#include "layup/base/buffer.h"
#include "layup/trace/trace.h"

enum state_class {
    CLASS_MPI = 1 << 0,
    CLASS_COMMUNICATION = 1 << 1, /* MPI, NCCL and their like */
    CLASS_WAIT = 1 << 2,          /* it lasts until something else is ready */
    CLASS_ALL_TO_ALL = 1 << 3,    /* a collective that no member leaves before all have entered */
    CLASS_BROADCAST = 1 << 4,     /* a collective in which all wait for the root */
    CLASS_REDUCE = 1 << 5,        /* a collective in which the root waits for all */
    CLASS_MEMORY = 1 << 6,        /* a device's copy or fill */
    CLASS_ANNOTATION = 1 << 7,    /* a label over a stretch of time, not work */
    CLASS_STEP = 1 << 8,          /* one iteration */
    CLASS_NONBLOCKING = 1 << 9,   /* an MPI call that returns without waiting for its peer */
    CLASS_COMPLETION = 1 << 10,   /* an MPI call that completes what another began */
    CLASS_EXCHANGE = 1 << 11,     /* sends and receives that may be all-to-all, or between pairs */
    CLASS_IO = 1 << 12,           /* reads or writes a file */
    CLASS_OPERATOR = 1 << 13,     /* a framework's operator, which owns the work that it launches */
    CLASS_SYNC = 1 << 14,         /* a host call that waits for a device */
    CLASS_LOADER = 1 << 15,       /* fetches a batch of input */
};

struct class_rule {
    enum state_class class;
    bool removes, is_on_category;
    const char *pattern;
    unsigned line;      /* in the user's file; 0 for a built-in rule */
    uint64_t intervals; /* how many it matched, in the whole trace */
};

struct classes {
    uint16_t *of_kind; /* each kind's classes */
    unsigned present;  /* all of those together */
    ARRAY(struct class_rule) rules;
    struct buffer problems; /* a line for each bad line of the user's file */
    struct arena arena;
};

/* O((states + categories) * rules + kinds). */
struct classes *classes_new(const struct trace *trace, struct error *err);
void classes_free(struct classes *classes); /* accepts NULL */

/* For each kind, whether it has any of these classes, as `struct scan` takes it. The caller frees
 * it. */
bool *classes_select(const struct classes *classes, const struct trace *trace, unsigned wanted);

const char *class_name(enum state_class class);
#endif
