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

/* Where one call leaves at the moment that the next enters, a send or a posting belongs to the
 * later one, and a completion to the earlier. */
enum call_side { SIDE_ENTERING, SIDE_LEAVING };

/* All calls of a thread, held in memory. Zeroed, it is empty; release it with free(items). */
struct call_index {
    struct brief_call {
        int64_t enter;
        uint64_t length : 40, kind : 24;
    } * items;
    size_t count, capacity;
    bool is_given_up; /* it holds nothing, since something did not fit */
};

/* Give it each batch in turn. `scratch` is the bytes that all indexes together may still take. */
void call_index_add(struct call_index *index, const struct call_batch *batch,
                    atomic_llong *scratch);

/* Finds calls by their time. For threads without an index it keeps a batch for each of some
 * hundred, so that questions in order of time are quick. Set the first four members and zero the
 * rest. */
struct call_finder {
    const struct trace *trace;
    const bool *kinds;
    const struct call_index *indexes; /* for each thread, or NULL */
    struct store_reader *reader;
    struct kept_calls *kept;
};

/* The call's kind is NO_ID where there is none, and it then enters and leaves at `time`. */
bool call_at(struct call_finder *finder, uint32_t thread, int64_t time, enum call_side side,
             struct call *call, struct error *err);
void call_finder_free(struct call_finder *finder);
#endif
