/* Which calls of different ranks are one collective. Collectives are kept in pages of a derived
 * file, so their number has no limit. */
#ifndef LAYUP_ANALYSIS_COLLECTIVES_H
#define LAYUP_ANALYSIS_COLLECTIVES_H

#include "calls.h"
#include "operation.h"
#include "tape.h"

#include "analysis/core/in_view.h"
#include "layup/base/map.h"

struct collective {
    int64_t awaited_entry; /* the latest; a broadcast's root's; a reduction's last sender's */
    int64_t first_leave, last_entry;
    struct range shortest; /* the shortest call, whose rank came last by any clock */
    uint32_t awaited_thread, shortest_thread; /* the first is NO_ID where the root is unknown */
    uint32_t last_thread, members;
    bool has_root; /* some member names it, or none is needed */
    int64_t total; /* of the members' lengths */
    int64_t bytes; /* the most that one member gives; -1 if that is not known */
};

/* The collectives of one name on one communicator or process group. */
struct collective_group {
    uint64_t key;
    bool has_communicator, has_roots; /* the second, also where none is needed */
    bool is_guess;                    /* its calls may be between pairs of members */
    bool is_adrift;                   /* its calls do not line up */
    int64_t communicator;
    char name[24]; /* of a process group, or empty */
    enum operation operation;
    uint32_t size; /* as the trace states it, or 0 */
    uint32_t kind, members;
    uint64_t most, calls; /* by one member, and by all */
    uint64_t matched;     /* so many of the first are matched */
    ARRAY(struct blob) pages;
};

struct matching;

/* The pages that were used last. Set the first two members and zero the rest. One thread. */
struct collective_pages {
    const struct matching *matching;
    struct error *err;
    struct collective_page **slots;
    bool has_failed;
};

/* It lasts until the next question. */
const struct collective *collective_at(struct collective_pages *pages, uint32_t group,
                                       uint64_t number);
/* The same for a call; NULL if it is no collective, or is not matched. */
const struct collective *collective_of(struct collective_pages *pages,
                                       const struct tape_call *call);
bool collective_pages_close(struct collective_pages *pages); /* false if the file failed */

/* ---- While a matching is made ---- */

/* Shared by the workers. */
struct collective_joiner;
struct collective_joiner *collective_joiner_new(struct matching *matching);
/* Decides which groups are matched, and counts them. Frees the joiner, also after a failure. */
bool collective_joiner_finish(struct collective_joiner *joiner, struct error *err);

/* One member's call. */
struct collective_part {
    uint64_t number;
    uint32_t thread;
    struct range time;
    int64_t bytes;
    bool is_awaited;
    bool lacks_root; /* it needs one and names none; in Paraver only the root itself does */
};

/* The group is found by its key, or else added. */
bool collective_add(struct collective_joiner *joiner, const struct collective_group *about,
                    const struct collective_part *part, uint32_t *group_id, struct error *err);

/* Counts one rank's collectives, which must be given thread by thread and in order. Zeroed, it is
 * at the start. */
struct collective_counters {
    ARRAY(struct match_count) counts;
    struct map by_key;
    struct map plain_states; /* those whose calls have no fields */
};

/* Sets the group, number and root of `taped`. */
bool collective_join(struct collective_joiner *joiner, struct collective_counters *counters,
                     struct store_reader *reader, uint32_t thread, const struct call *call,
                     struct tape_call *taped, struct error *err);
void collective_counters_free(struct collective_counters *counters);

#endif
