/* A thread's MPI calls and collectives, a batch at a time. Only the outermost of nested calls
 * counts, and a call that is stored in pieces is one call. */
#ifndef LAYUP_ANALYSIS_WAITS_CALLS_H
#define LAYUP_ANALYSIS_WAITS_CALLS_H
#include "layup/store/store.h"

struct call {
    int64_t enter, leave;
    uint64_t detail;
    uint32_t kind;
};

/* Set the first three members and zero the rest. Release it with free(calls.items). */
struct call_batch {
    const bool *kinds; /* those that are calls */
    uint32_t thread;
    int64_t from;        /* the next batch has the calls that are open then, and later ones */
    uint64_t next_index; /* of the first interval that no batch has taken */
    bool is_last;
    ARRAY(struct call) calls; /* by entry */
};

enum { CALL_BATCH = 4096 };

/* Replaces the calls with the next ones, about `limit` of them. */
bool calls_next(const struct trace *trace, struct store_reader *reader, struct call_batch *batch,
                size_t limit, struct error *err);

#endif
