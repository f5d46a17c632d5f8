/* Where each rank stood when the trace ended, and which of its messages were still open. */
#ifndef LAYUP_ANALYSIS_FINDINGS_LAST_CALLS_H
#define LAYUP_ANALYSIS_FINDINGS_LAST_CALLS_H
#include "layup/analysis/classes.h"
#include "layup/analysis/selection.h"

enum standing {
    STANDING_OUTSIDE, /* in no MPI call */
    STANDING_BLOCKED, /* in a call that never returned */
    STANDING_POLLING,
    STANDING_FINALISED, /* in MPI_Finalize, or past it */
    STANDING_ABORTED,
};

enum call_role { CALL_SEND, CALL_RECEIVE, CALL_POLL, CALL_COMPLETION, CALL_COLLECTIVE, CALL_OTHER };

#define UNKNOWN_FIELD INT64_MIN

struct mpi_call {
    uint32_t kind;
    enum call_role role;
    uint32_t peer, root;       /* ranks of the trace, or NO_ID */
    int64_t communicator, tag; /* or UNKNOWN_FIELD */
    struct range time;
};

struct last_call {
    enum standing standing;
    uint32_t thread;      /* NO_ID if the rank made no call */
    struct mpi_call call; /* its time is that of all the last polls, for a rank that polls */
    bool is_waiting;      /* the call never returned, or the rank polls */
    int64_t progress;     /* when any thread last entered or left a call, apart from empty polls */

    /* From last_calls_trace_back(). */
    int64_t longest_pause;       /* between two calls, counting empty polls as none */
    ARRAY(struct mpi_call) open; /* its latest sends and posted receives that have no arrow */
    struct map collectives; /* how many it entered, on each awaited communicator that it used */
};

struct last_calls {
    const struct analysis_request *request;
    const struct classes *classes;
    const struct trace *trace;
    bool *is_call;                       /* for each kind */
    enum call_role *roles;               /* likewise */
    struct last_call *ranks;             /* NULL if no rank can be waiting */
    int64_t longest_call, longest_start; /* that returned: apart from MPI_Init, and of MPI_Init */
    uint32_t failure;                    /* as in `struct source` */
};

/* O(kinds + threads * log n), plus the last polls. Free the result also after a failure. */
bool last_calls_find(struct last_calls *calls, const struct analysis_request *request,
                     const struct classes *classes, struct error *err);
/* Reads every call of the run. */
bool last_calls_trace_back(struct last_calls *calls, struct error *err);
void last_calls_free(struct last_calls *calls);

/* Whether the kind's name ends in this, in any case. */
bool call_is(const struct trace *trace, uint32_t kind, const char *ending);
#endif
