/* What is known of live requests, matched messages, windows and files, by handle.
 *
 * A request is taken out before a call that may complete it, and put back if it did not: once MPI
 * has freed a handle, it may give it to another thread. Under MPI_THREAD_MULTIPLE each of the
 * table's many buckets has a lock, held for a few instructions; otherwise there is none. */
#ifndef LAYUP_RECORD_MPI_HANDLES_H
#define LAYUP_RECORD_MPI_HANDLES_H
#include "../mpi_support.h"
#include "communicators.h"

#define HANDLE(handle) ((uintptr_t)(handle))

enum post_kind {
    POST_SEND,
    POST_RECEIVE,
    POST_EXCHANGE, /* the receiving half of MPI_Isendrecv, whose status MPICH does not fill */
    POST_OTHER,
};

struct tracked {
    struct tracked *next;
    uintptr_t handle;
    struct communicator *communicator; /* held; may be NULL */
    struct layup_fields fields;
    enum post_kind kind;
    bool is_persistent, is_active, is_cancelled;
    int64_t posted;
    uint64_t send; /* for layup_mpi_send_done() */
};

void handles_start(bool is_threaded);

struct tracked *tracked_new(uintptr_t handle, struct communicator *communicator); /* or NULL */
void tracked_free(struct tracked *tracked);                                       /* accepts NULL */

/* Gives back the entry that had the same handle, if any, for the caller to free. */
struct tracked *handles_put(struct tracked *tracked);
struct tracked *handles_take(uintptr_t handle); /* or NULL */
/* Of a window or file; borrowed until that is closed. */
struct communicator *handles_communicator(uintptr_t handle);
#endif
