/* Decides which calls of a process group's members are the same collective. A profile begins and
 * ends anywhere, and drops records, so the k-th calls need not belong together. */
#ifndef LAYUP_ANALYSIS_WAITS_LINE_UP_H
#define LAYUP_ANALYSIS_WAITS_LINE_UP_H
#include "layup/trace/model.h"

struct group_call {
    struct range time;
    int64_t sequence, bytes; /* -1 if not known */
    uint32_t thread, kind;
    uint32_t number; /* of its collective, from 0; NO_ID if some member lacks that */
};

typedef ARRAY(struct group_call) group_calls; /* by entry */

enum group_trust {
    GROUP_GUESSED, /* the calls may be between pairs */
    GROUP_ASSUMED, /* they name no group */
    GROUP_NAMED,
};

/* Numbers the calls: by sequence number, else by order, unless overlap in time fits better. Where
 * nothing fits, it numbers all in order and returns false. O(calls * log calls). */
bool line_up(group_calls *const *members, size_t count, enum group_trust trust);
#endif
