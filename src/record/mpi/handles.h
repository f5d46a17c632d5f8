/* What is known of live requests, matched messages, windows and files, by handle.
 *
 * Once MPI has freed a handle it may give it to another thread, before the first has removed its
 * entry. So a handle can have several entries, and their times tell them apart. Under
 * MPI_THREAD_MULTIPLE each of the table's many buckets has a lock, held for a few instructions. */
#ifndef LAYUP_RECORD_MPI_HANDLES_H
#define LAYUP_RECORD_MPI_HANDLES_H
#include "../mpi_support.h"
#include "communicators.h"

#define HANDLE(handle) ((uintptr_t)(handle))

enum post_kind {
    POST_SEND,
    POST_RECEIVE,
    POST_BLIND_RECEIVE, /* MPICH fills no status for MPI_Isendrecv or a partitioned receive */
    POST_OTHER,
};

struct tracked {
    struct tracked *next;
    uintptr_t handle;
    struct communicator *communicator; /* held; may be NULL */
    struct layup_fields fields;
    enum post_kind kind;
    bool is_persistent, is_active, is_cancelled;
    int64_t made; /* when the call that gave the handle returned */
    int64_t posted;
    uint64_t send; /* for layup_mpi_send_done() */
};

void handles_start(bool is_threaded);

/* NULL if memory ran out. */
struct tracked *tracked_new(uintptr_t handle, struct communicator *communicator, int64_t made);
void tracked_free(struct tracked *tracked); /* accepts NULL */

void handles_put(struct tracked *tracked);
/* Removes the latest entry that was made by `time`, and returns it. NULL if none. */
struct tracked *handles_take(uintptr_t handle, int64_t time);
/* Copies the latest entry, whose communicator stays borrowed. False if there is none. */
bool handles_peek(uintptr_t handle, struct tracked *copy);
#endif
