/* Which calls of different ranks are one collective, over the whole run. Afterwards each rank can
 * be looked at alone. It takes 48 bytes a collective, whatever the number of its members, and where
 * there are messages 16 bytes a call, up to a limit. */
#ifndef LAYUP_ANALYSIS_WAITS_MATCHING_H
#define LAYUP_ANALYSIS_WAITS_MATCHING_H
#include "calls.h"

#include "layup/analysis/classes.h"
#include "layup/analysis/selection.h"

#include <pthread.h>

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

/* One collective. */
struct collective {
    int64_t awaited_entry; /* the latest; a broadcast's root's; a reduction's last sender's */
    int64_t first_leave;
    struct range shortest; /* the shortest call, whose rank came last by any clock */
    uint32_t awaited_thread, shortest_thread; /* the first is NO_ID where the root is unknown */
    uint32_t members;
};

/* The collectives of one name on one communicator. */
struct collective_group {
    bool has_communicator, is_matched;
    int64_t communicator;
    uint32_t kind, members;
    uint64_t fewest, most, calls; /* by one member, and by all */
    ARRAY(struct collective) matched;
};

struct matching {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct classes *classes;
    bool *call_kinds, *collective_kinds;
    bool has_calls, has_nonblocking_collectives;
    int64_t *blocked; /* for each rank: its time in calls that can wait, within the window */
    struct call_index *indexes; /* for each thread; NULL without arrows */
    atomic_llong index_room;
    ARRAY(struct collective_group) group;
    struct map group_by_key;
    pthread_mutex_t lock;
    size_t collective_count;

    uint64_t messages, backward_messages;
    uint64_t barriers, backward_barriers; /* all-to-all meetings; those left before all entered */
    uint64_t matched_calls, unmatched_calls;
    uint64_t rootless_calls; /* among the unmatched */
    bool guesses_exchanges;  /* exchanges were taken to be all-to-all */
    bool assumes_world;      /* calls that name no communicator were matched */
    bool doubts_clocks;      /* more than 1 in 20 messages or barriers go backward */
};

/* It borrows both arguments. O(collective calls + messages). */
struct matching *matching_new(const struct analysis_request *request, const struct classes *classes,
                              struct error *err);
void matching_free(struct matching *matching); /* accepts NULL */

static inline bool matching_estimates(const struct matching *matching)
{
    return matching->doubts_clocks || matching->guesses_exchanges;
}

/* Why there is nothing to find waits in, or NULL. */
const char *matching_lack(const struct matching *matching);
void matching_add_notes(const struct matching *matching, struct table *table);

/* Counts one rank's collectives, which must be given thread by thread and in order. Zeroed, it is
 * at the start. */
struct collective_counters {
    ARRAY(struct match_count) counts;
    struct map by_key;
    struct map plain_states; /* those whose calls have no fields */
};

struct collective_match {
    const struct collective *collective; /* NULL if it is not matched */
    uint32_t members;
    bool is_root;
};

bool match_of(const struct matching *matching, struct collective_counters *counters,
              struct store_reader *reader, uint32_t thread, const struct call *call,
              struct collective_match *match, struct error *err);
void collective_counters_free(struct collective_counters *counters);
#endif
