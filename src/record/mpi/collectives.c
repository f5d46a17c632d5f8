/* Steps for collectives, and for the communicators, windows and files that they make. */
#include <stddef.h>
#if __has_include(<mpi.h>)
#include "call.h"
#include "hash.h"

static void use(struct call *call, struct communicator *communicator)
{
    call->communicator = communicator;
    if (communicator)
        layup_field_set(&call->fields, LAYUP_COMMUNICATOR, communicator->id);
}

void on_communicator(struct call *call, MPI_Comm comm)
{
    use(call, communicator_of(comm));
}

/* ---- Bytes ---- */

bool is_in_place(const void *buffer)
{
    return buffer == MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
}

void moves(struct call *call, MPI_Count count, MPI_Datatype type)
{
    layup_field_set(&call->fields, LAYUP_BYTES, (int64_t)bytes_of(count, type));
}

static MPI_Count count_of_block(const struct blocks *blocks, int index)
{
    if (!blocks->counts)
        return blocks->count;
    if (blocks->count_size == sizeof(int))
        return ((const int *)blocks->counts)[index];
    return ((const MPI_Count *)blocks->counts)[index];
}

static void moves_blocks(struct call *call, const struct blocks *blocks, int from, int to)
{
    uint64_t bytes = 0;
    MPI_Count count = 0;
    for (int i = from; i < to; i++) {
        if (blocks->types)
            bytes += bytes_of(count_of_block(blocks, i), blocks->types[i]);
        else
            count += count_of_block(blocks, i);
    }
    layup_field_set(&call->fields, LAYUP_BYTES, (int64_t)(bytes + bytes_of(count, blocks->type)));
}

void gives_one(struct call *call, MPI_Comm comm, struct blocks blocks)
{
    on_communicator(call, comm);
    if (call->communicator)
        moves_blocks(call, &blocks, call->communicator->rank, call->communicator->rank + 1);
}

void gives_peers(struct call *call, MPI_Comm comm, struct blocks blocks)
{
    on_communicator(call, comm);
    if (call->communicator)
        moves_blocks(call, &blocks, 0, call->communicator->peer_count);
}

void gives_members(struct call *call, MPI_Comm comm, struct blocks blocks)
{
    on_communicator(call, comm);
    if (call->communicator)
        moves_blocks(call, &blocks, 0, call->communicator->size);
}

/* On an intercommunicator, the root's group has no blocks of its own. */
void rooted(struct call *call, MPI_Comm comm, int root, struct blocks blocks)
{
    if (root >= 0)
        gives_one(call, comm, blocks);
    else
        on_communicator(call, comm);
    int rank =
        root == MPI_ROOT ? world_rank(&world, world.rank) : world_rank(call->communicator, root);
    if (rank != NO_PEER)
        layup_field_set(&call->fields, LAYUP_ROOT, rank);
}

/* ---- Communicators ---- */

void derived(struct call *call, const MPI_Comm *made)
{
    if (call->result == MPI_SUCCESS)
        communicator_derive(call->communicator, *made);
}

void gathered(struct call *call, int tag, const MPI_Comm *made)
{
    if (call->result == MPI_SUCCESS)
        communicator_gather((uint64_t)tag, *made);
}

void gathered_by_name(struct call *call, const char *tag, const MPI_Comm *made)
{
    if (call->result == MPI_SUCCESS)
        communicator_gather(mix_text(0, tag), *made);
}

void freeing_communicator(struct call *call, const MPI_Comm *freed)
{
    if (freed)
        on_communicator(call, *freed);
}

/* ---- Windows and files ---- */

void opened(struct call *call, uintptr_t handle)
{
    struct tracked *object =
        call->result == MPI_SUCCESS ? tracked_new(handle, call->communicator, call->end) : NULL;
    if (object)
        handles_put(object);
}

void on_object(struct call *call, uintptr_t handle)
{
    struct tracked object;
    use(call, handles_peek(handle, &object) ? object.communicator : NULL);
}

void closing(struct call *call, uintptr_t handle)
{
    on_object(call, handle);
    call->communicator = NULL;
    tracked_free(handles_take(handle, call->begin));
}

void on_target(struct call *call, uintptr_t handle, int peer)
{
    on_object(call, handle);
    if (world_rank(call->communicator, peer) != NO_PEER)
        layup_field_set(&call->fields, LAYUP_PEER, world_rank(call->communicator, peer));
}
#endif
