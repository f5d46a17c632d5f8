/* A run's calls, matched with their messages and collectives: a tape for each thread, and the
 * collectives. It is of the whole run, never changes, and takes memory only for each thread and
 * each group of collectives. */
#ifndef LAYUP_ANALYSIS_MATCHING_H
#define LAYUP_ANALYSIS_MATCHING_H

#include "collectives.h"

#include "layup/analysis/classes.h"

enum {
    CLASS_EVERYONE = CLASS_ALL_TO_ALL | CLASS_EXCHANGE, /* each member waits for the last */
    CLASS_COLLECTIVE = CLASS_EVERYONE | CLASS_BROADCAST | CLASS_REDUCE,
    CLASS_BLOCKING = CLASS_COLLECTIVE | CLASS_WAIT | CLASS_COMPLETION,
};

/* Whether intervals of these classes are calls: MPI calls, or a device's collectives. */
static inline bool is_call(unsigned classes)
{
    return classes & (CLASS_MPI | CLASS_COLLECTIVE) && !(classes & CLASS_ANNOTATION);
}

/* What the MPI standard says of a call, beyond its classes. */
enum call_trait {
    TRAIT_POLL = 1 << 0,  /* it asks, and returns at once */
    TRAIT_PROBE = 1 << 1, /* a later call receives the message that it finds */
    TRAIT_INIT = 1 << 2,
    TRAIT_FINALIZE = 1 << 3,
    TRAIT_FILE = 1 << 4,
    TRAIT_NONBLOCKING_COLLECTIVE = 1 << 5,
};

struct thread_tape {
    struct blob index;
    uint64_t calls;
    /* From the end of MPI_Init to the entry of MPI_Finalize; its life, where it has neither. */
    struct range active;
    bool has_init, has_mpi;
    bool is_backend; /* its calls are a process group's; see process_groups.h */
    uint32_t holder; /* the thread whose tape has its calls: itself, except `for_replay` */
    /* Its most frequent call that waits, collectives and polls aside, and how often it makes it. */
    uint32_t beat_state;
    uint64_t beats;
};

struct matching_facts {
    uint64_t messages, backward_messages;
    uint64_t barriers, backward_barriers; /* all-to-all ones; those left before all entered */
    uint64_t backward_in_communicators;   /* those of them that name their communicator */
    uint64_t matched_calls, unmatched_calls;
    uint64_t rootless_calls; /* among the unmatched */
    uint64_t polling_runs;
    bool guesses_exchanges; /* exchanges were taken to be all-to-all */
    bool assumes_world;     /* calls that name no communicator were matched */
    bool doubts_clocks;     /* more than 1 in 20 messages or barriers go backward */
};

struct matching {
    const struct trace *trace;
    const struct classes *classes;
    uint64_t key; /* of its derived file */
    bool *call_kinds, *collective_kinds;
    uint8_t *traits; /* for each kind */
    bool has_calls, has_nonblocking_collectives;

    struct derived_file *file;
    struct thread_tape *tapes; /* for each thread */
    ARRAY(struct collective_group) group;
    struct matching_facts facts;
    /* The same with other tapes, or NULL without process groups. A device's streams, or a host's
     * workers, share one tape there: apart, each would seem to work while another waits. */
    struct matching *for_replay;
};

/* What a matching depends on, apart from the trace's files. O(threads + kinds). */
uint64_t matching_key(const struct trace *trace, const struct classes *classes);
/* From the cache, or else in O(calls + messages). It borrows the store and the classes. Analyses
 * get theirs from analysis_matching(). */
struct matching *matching_new(const struct analysis_request *request, const struct classes *classes,
                              struct error *err);
void matching_free(struct matching *matching); /* accepts NULL */

/* Sets a reader to a thread's first call that ends at or after `from`. */
void matching_seek(const struct matching *matching, struct tape_reader *reader, uint32_t thread,
                   int64_t from, struct error *err);

/* The time that a tape speaks for. */
static inline struct range tape_life(const struct matching *matching, uint32_t thread)
{
    return matching->tapes[thread].is_backend ? matching->tapes[thread].active
                                              : matching->trace->threads[thread].life;
}

static inline unsigned call_classes(const struct matching *matching, const struct tape_call *call)
{
    return call->kind == NO_ID ? CLASS_NONBLOCKING : matching->classes->of_kind[call->kind];
}

static inline unsigned call_traits(const struct matching *matching, const struct tape_call *call)
{
    return call->kind == NO_ID ? 0 : matching->traits[call->kind];
}

/* Whether its time counts as blocked. */
static inline bool call_blocks(const struct matching *matching, const struct tape_call *call)
{
    return call->is_polling || call_classes(matching, call) & CLASS_BLOCKING;
}

/* A collective's own messages are part of its wait. */
static inline bool call_waits_for_messages(const struct matching *matching,
                                           const struct tape_call *call)
{
    return call->is_polling ||
           !(call_classes(matching, call) & (CLASS_NONBLOCKING | CLASS_COLLECTIVE) ||
             call_traits(matching, call) & TRAIT_POLL);
}

static inline bool matching_estimates(const struct matching *matching)
{
    const struct matching_facts *facts = &matching->facts;
    return facts->doubts_clocks || facts->guesses_exchanges || facts->polling_runs;
}

/* Why there is nothing to find waits in, or NULL. */
const char *matching_lack(const struct matching *matching);
void matching_add_notes(const struct matching *matching, struct table *table);

#endif
