/* The messages that the shown rows send in a window: from rank to rank, by size, and the slowest.
 */
#ifndef LAYUP_ANALYSIS_WAITS_MESSAGING_H
#define LAYUP_ANALYSIS_WAITS_MESSAGING_H
#include "message_times.h"

enum {
    SIDE_LIMIT = 512,  /* past this many ranks, neighbours share a row and a column */
    UNKNOWN_SIZE = 64, /* any other class is the number of bits in a size */
    SLOWEST = 20,
};

struct traffic {
    int64_t count, bytes, sized; /* the last: how many gave their size */
};

struct slow_message {
    struct arrow arrow;
    struct range time;
    uint32_t kind;
    bool is_awaited;
};

struct size_class {
    struct traffic traffic;
    int64_t timed, time;
    int64_t awaited_bytes, awaited_time;
    struct slow_message longest; /* if any is timed */
};

/* One for each worker. */
struct tally {
    const struct messaging *messaging;
    struct size_class classes[UNKNOWN_SIZE + 1];
    struct slow_message slowest[SLOWEST + 1];
    size_t slow_count;
    struct range arrivals; /* of the messages that were sent in the window */
};

struct messaging {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct matching *matching;
    size_t side, members_per_line;
    struct traffic *cells;
    struct label *firsts;  /* each line's first message */
    struct tally *tallies; /* the first ends up with the whole */
    bool has_any;
};

/* Set the first three members, of a trace that has ranks. O(messages + calls), in at most 8 MB.
 * Free it also after a failure. */
bool messaging_compute(struct messaging *messaging, struct error *err);
void messaging_free(struct messaging *messaging);

/* Why no message has a time, or NULL. */
const char *lack_of_times(const struct matching *matching);
#endif
