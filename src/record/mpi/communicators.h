/* Each communicator's id and world ranks, kept as an MPI attribute of it.
 *
 * The members agree on an id without a message: it is a hash of who they are, of the parent's id,
 * and of how many communicators were made from that parent before. The first MPI_COMM_WORLD of a
 * recording has id 0. */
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

    /* Receives that may have taken a message unseen: when the first was posted, or 0, and the
     * sender and tag that they all share, or -1. */
    _Atomic int64_t lost_since;
    atomic_int lost_peer, lost_tag;
};

extern struct communicator world;
extern int first_rank; /* the recording's number for rank 0 of this world */

bool communicators_start(int first); /* after MPI_Init */

/* Borrowed until the program frees it. NULL for MPI_COMM_NULL, or if memory ran out. */
struct communicator *communicator_of(MPI_Comm handle);

/* These accept NULL. */
struct communicator *communicator_hold(struct communicator *communicator);
void communicator_release(struct communicator *communicator);

/* After a call by all the parent's members, even those who are left with MPI_COMM_NULL. */
void communicator_derive(struct communicator *parent, MPI_Comm made);
/* After a call by the new communicator's own members. */
void communicator_gather(uint64_t tag, MPI_Comm made);

/* An id for a new partitioned send or receive on communicator `id`. They match in the order in
 * which they are made, and never match other messages, so each pair has an id of its own. */
int64_t communicator_channel(int64_t id, int sender, int receiver, int tag, bool is_sender);

/* The peer's rank in the recording. NO_PEER for a wildcard, MPI_PROC_NULL, a wrong rank or a
 * process of another world. */
static inline int world_rank(const struct communicator *communicator, int peer)
{
    if (!communicator || peer < 0 || peer >= communicator->peer_count)
        return NO_PEER;
    int rank = communicator->peers ? communicator->peers[peer] : peer;
    return rank == NO_PEER ? NO_PEER : first_rank + rank;
}
#endif
