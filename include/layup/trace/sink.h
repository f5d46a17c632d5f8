/* A sink takes a reader's events, in any order, and in the file's own clock and ids.
 *
 * A sink belongs to one thread. The sinks of one import share their ids, so an id from one is good
 * in all. Texts are copied. Looking an id up costs a hash, and a lock only if it is new; describing
 * something takes a lock; an event costs a few nanoseconds, and now and then a batch is sorted and
 * spilled.
 *
 * No call reports failure. After one (disk, a limit, a cancel) the sink ignores all calls
 * and hands out id 0; a reader checks sink_stopped() now and then and just returns true. Events
 * with times beyond TIME_LIMIT, or that end before they begin, are skipped with a warning. */
#ifndef LAYUP_TRACE_SINK_H
#define LAYUP_TRACE_SINK_H
#include "layup/trace/model.h"
#include "layup/trace/table.h"

struct sink;

bool sink_stopped(const struct sink *sink);
void sink_stop_in_file(struct sink *sink, struct error cause); /* stops it with "FILE: CAUSE" */
/* Stops it with "FILE: the trace has more than LIMIT PLURAL", and advice. */
void sink_stop_at_limit(struct sink *sink, size_t limit, const char *plural);

/* Among intervals with equal begin and end, the one written first is the outer. Where a file is
 * parsed in blocks on several sinks, this tells which block the next events come from. */
void sink_set_block(struct sink *sink, uint64_t block);

/* ---- The file ---- */

void sink_set_clock(struct sink *sink, int64_t base); /* absolute time = base + the file's time */
void sink_join_processes(struct sink *sink);          /* all its processes are parts of one rank */
void sink_set_file_rank(struct sink *sink, int64_t rank);     /* for processes that name none */
void sink_set_file_node(struct sink *sink, struct text node); /* for processes that name none */
/* The file has a timestamp this late. Only for those that no event passes on. */
void sink_note_time(struct sink *sink, int64_t time);
/* The file is one of those that a job wrote. Its begins without an end last to the latest timestamp
 * in any of them. A job's note has such a timestamp, and rightly no events. */
void sink_set_job(struct sink *sink, uint64_t job, bool is_note);
void sink_set_failure(struct sink *sink, uint32_t status);   /* the job failed with this status */
void sink_add_table(struct sink *sink, struct table *table); /* takes it over */

/* Counts something that was skipped, repaired or guessed. Calls with the same `what` merge into
 * "FILE: WHAT (3 times, first at line 7)", so keep values out of it unless it is said once. */
enum place_unit { AT_NOWHERE, AT_LINE, AT_BYTE };
void sink_warn(struct sink *sink, enum place_unit unit, uint64_t place, const char *what, ...)
    PRINTF_LIKE(4, 5);

/* ---- Processes and threads: found or made by the file's own id, compared as text ---- */

uint32_t sink_process(struct sink *sink, struct text id);
uint32_t sink_rank_process(struct sink *sink, int64_t rank); /* with that number as id and rank */
void sink_name_process(struct sink *sink, uint32_t process, struct text name);
void sink_set_rank(struct sink *sink, uint32_t process, int64_t rank);
void sink_set_node(struct sink *sink, uint32_t process, struct text node);
/* Orders a file's processes on screen, lowest first. The default is 0. */
void sink_sort_process(struct sink *sink, uint32_t process, int64_t index);

uint32_t sink_thread(struct sink *sink, uint32_t process, struct text id);
uint32_t sink_numbered_thread(struct sink *sink, uint32_t process, int64_t id);
void sink_name_thread(struct sink *sink, uint32_t thread, struct text name);
void sink_sort_thread(struct sink *sink, uint32_t thread, int64_t index); /* in its process */
/* Marks a stream of the device called `device` ("GPU 0"). */
void sink_set_device(struct sink *sink, uint32_t thread, struct text device);

/* A stand-in for intervals that overlap freely instead of nesting. Each goes to the first free of
 * as many real threads as are needed. Those are called "NAME 0", "NAME 1", ...; with an empty name
 * they are just numbered. */
uint32_t sink_lanes(struct sink *sink, uint32_t process, struct text name);

/* ---- Kinds ---- */

uint32_t sink_state(struct sink *sink, struct text name);
void sink_colour_state(struct sink *sink, uint32_t state, uint32_t colour);
uint32_t sink_category(struct sink *sink, struct text name);
uint32_t sink_kind(struct sink *sink, struct kind kind);
/* The three lookups above in one. */
uint32_t sink_named_kind(struct sink *sink, struct text state, struct text category, int32_t cpu);
uint32_t sink_flagged_kind(struct sink *sink, uint32_t kind, unsigned more_flags);

/* ---- Events. `detail` may be NULL ---- */

void sink_interval(struct sink *sink, uint32_t thread, uint32_t kind, struct range time,
                   const struct detail *detail);

/* For a reader that pairs begins and ends itself, and so writes children first: `depth`, the
 * number open outside it, keeps a parent outside a child with the very same times. */
void sink_nested_interval(struct sink *sink, uint32_t thread, uint32_t kind, struct range time,
                          size_t depth, const struct detail *detail);

/* Begins and ends in any order, paired once sorted by time; twice the cost of whole intervals.
 * An end closes the latest open begin of its thread with the same key, and their details merge.
 * An end without a begin is dropped; a begin without an end lasts to the file's last timestamp and
 * is marked unfinished. Both warn. */
void sink_begin(struct sink *sink, uint32_t thread, uint32_t kind, int64_t time, uint64_t key,
                const struct detail *detail);
void sink_end(struct sink *sink, uint32_t thread, int64_t time, uint64_t key,
              const struct detail *detail);

/* A begin or an end, for formats whose ends may name their interval. */
struct boundary {
    int64_t time;
    uint64_t key;    /* as for sink_begin(). Named begins of one key share a lane, and nest there */
    uint64_t name;   /* a hash of the key and the name; 0 on an end that gives no name */
    uint64_t offset; /* in the file. Among begins of one time, an end takes the one before it */
};

/* A named end closes the latest open begin of its name. If there is none, it closes the latest of
 * its key, unless that is on a lane or later gets an end of its own name. */
void sink_named_begin(struct sink *sink, uint32_t thread, uint32_t kind, struct boundary begin,
                      const struct detail *detail);
void sink_named_end(struct sink *sink, uint32_t thread, struct boundary end,
                    const struct detail *detail);

void sink_instant(struct sink *sink, uint32_t thread, uint32_t kind, int64_t time,
                  const struct detail *detail);

/* A series of samples that belongs to a process, or also to one of its threads (else NO_ID). */
uint32_t sink_counter(struct sink *sink, uint32_t process, uint32_t thread, struct text name);
void sink_sample(struct sink *sink, uint32_t counter, int64_t time, double value);

/* How an end finds its partners among the ends with its key. Ends left over are dropped silently.
 */
enum end_role {
    END_SEND, /* the n-th send pairs with the n-th receive, whichever is earlier */
    END_RECEIVE,
    END_CHAIN_START, /* each step or finish is joined to the latest start or step */
    END_CHAIN_STEP,
    END_CHAIN_FINISH,
    END_FAN_SOURCE, /* joined to every target, unless a chain with this key made an arrow */
    END_FAN_TARGET,
    END_TRAIL_STEP, /* each is joined to the step before it, unless a stop lies between */
    END_TRAIL_STOP,
};

struct arrow_end {
    uint64_t key; /* a hash of all that identifies it: see sink_file_key() and message_key() */
    enum end_role role;
    enum arrow_type type;
    uint32_t thread;
    uint32_t kind; /* its state names the arrow */
    int64_t time;
    /* How long before `time` a non-blocking receive was posted; else 0. Receives pair in order of
     * posting. */
    int64_t posted_before;
    /* How long after `time` a non-blocking send was seen to complete; else 0. */
    int64_t completed_after;
    bool is_hidden;       /* it uses up its partner, but the two make no arrow */
    bool binds_next;      /* it belongs to the next interval to begin, not to the enclosing one */
    struct detail detail; /* typed fields only; where both ends have one, the tail's wins */
};

void sink_arrow_end(struct sink *sink, const struct arrow_end *end);

/* An arrow whose two ends the file gives together. Their keys and roles are ignored. */
void sink_arrow(struct sink *sink, const struct arrow_end *tail, const struct arrow_end *head);

/* A seed for keys that must match within this file only. */
uint64_t sink_file_key(const struct sink *sink);
/* The key of an MPI message, by world ranks, which matches across files. */
uint64_t message_key(int64_t communicator, int64_t sender, int64_t receiver, int64_t tag);
#endif
