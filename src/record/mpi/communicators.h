/* Each communicator's id and world ranks, kept as an MPI attribute of it.
 *
 * The members agree on an id without a message: it is a hash of who they are, of the parent's id,
 * and of how many communicators were made from that parent before. MPI_COMM_WORLD's is 0. */
#ifndef LAYUP_RECORD_MPI_COMMUNICATORS_H
#define LAYUP_RECORD_MPI_COMMUNICATORS_H
#include "library.h"
#include <stdatomic.h>

enum { NO_PEER = -1 };

struct communicator {
    int64_t id;
    int rank, size; /* in the local group */
    int peer_count; /* in the remote group, if there is one */
    bool is_inter;
    int *peers; /* their world ranks; NULL where each is its own */
    atomic_uint_fast64_t children;
    atomic_int references;
};

extern struct communicator world;

bool communicators_start(void); /* after MPI_Init */

/* Borrowed until the program frees it. NULL for MPI_COMM_NULL, or if memory ran out. */
struct communicator *communicator_of(MPI_Comm handle);

/* These accept NULL. */
struct communicator *communicator_hold(struct communicator *communicator);
void communicator_release(struct communicator *communicator);

/* After a call by all the parent's members, even those who are left with MPI_COMM_NULL. */
void communicator_derive(struct communicator *parent, MPI_Comm made);
/* After a call by the new communicator's own members. */
void communicator_gather(int tag, MPI_Comm made);

/* NO_PEER for a wildcard, MPI_PROC_NULL, a wrong rank or a process of another job. */
static inline int world_rank(const struct communicator *communicator, int peer)
{
    if (!communicator || peer < 0 || peer >= communicator->peer_count)
        return NO_PEER;
    return communicator->peers ? communicator->peers[peer] : peer;
}
#endif
