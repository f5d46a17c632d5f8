/* Collectives, communicators of every origin, a window and a file. */
#include <stdlib.h>
#if __has_include(<mpi.h>)
#include "job.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker, performance-no-int-to-ptr)
static int in[ROOM], out[ROOM];

/* Calls it, and accounts for its fields. A root of -1 is none. */
#define MOVING(name, root, ints, ...) \
    (account("fields %d MPI_" #name " %d %d", rank, root, 4 * (ints)), MPI(name, __VA_ARGS__))

static void swap(MPI_Comm comm, int peer, int tag)
{
    MPI(Sendrecv, parcel(tag, 3 + rank), 3 + rank, MPI_INT, peer, tag, in, ROOM, MPI_INT,
        MPI_ANY_SOURCE, tag, comm, MPI_STATUS_IGNORE);
    arrived(in);
}

/* The halves are world ranks 2, 0 and 3, 1, in that order. */
static void collectives(MPI_Comm half, int own)
{
    int root = 2 + rank % 2, counts[] = {1, 2}, places[] = {0, 8}, sum = rank;
    int mine[] = {1 + own, 1 + own}, byte_places[] = {0, 32};
    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Request request;
    MOVING(Allreduce, -1, 1, MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, half);
    CHECK(sum == (rank % 2 ? 4 : 2));
    MOVING(Bcast, root, 5, out, 5, MPI_INT, 0, half);
    MOVING(Reduce, rank % 2, 2, out, in, 2, MPI_INT, MPI_MAX, 1, half);
    if (own == 0) {
        MOVING(Gatherv, root, 1, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 0,
               half);
        MOVING(Scatter, root, 3, out, 3, MPI_INT, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 0, half);
    } else {
        MOVING(Gatherv, root, 2, out, 2, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, half);
        MOVING(Scatter, root, 3, NULL, 0, MPI_DATATYPE_NULL, in, 3, MPI_INT, 0, half);
    }
    MOVING(Allgather, -1, 2, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, half);
    MOVING(Alltoall, -1, 6, out, 3, MPI_INT, in, 3, MPI_INT, half);
    MOVING(Alltoallv, -1, 3, out, counts, places, MPI_INT, in, mine, places, MPI_INT, half);
    MOVING(Alltoallw, -1, 3, out, counts, byte_places, types, in, mine, byte_places, types, half);
    MOVING(Reduce_scatter, -1, 3, out, in, counts, MPI_INT, MPI_SUM, half);
    MOVING(Ibcast, root, 7, out, 7, MPI_INT, 0, half, &request);
    MPI(Wait, &request, MPI_STATUS_IGNORE);
}

/* Each communicator carries messages with a tag of its own, from 60 up. */
static void communicators(MPI_Comm half, int own)
{
    MPI_Comm copy, late_copy, across, merged, pair;
    MPI_Request request;
    MPI_Group group;
    swap(half, 1 - own, 60);
    MPI(Comm_dup, half, &copy);
    swap(copy, 1 - own, 61);
    MPI(Comm_free, &copy);
    MPI(Comm_idup, half, &late_copy, &request);
    MPI(Wait, &request, MPI_STATUS_IGNORE);
    swap(late_copy, 1 - own, 62);
    MPI_Comm_group(half, &group);
    for (int tag = 63; tag <= 64; tag++) {
        MPI(Comm_create_group, half, group, 0, &pair);
        swap(pair, 1 - own, tag);
        MPI(Comm_free, &pair);
    }

    MPI(Intercomm_create, half, 0, WORLD, 3 - rank % 2, 99, &across);
    swap(across, own, 65);
    if (rank % 2)
        MOVING(Bcast, 2, 4, out, 4, MPI_INT, 0, across);
    else
        MPI(Bcast, out, 4, MPI_INT, own == 0 ? MPI_ROOT : MPI_PROC_NULL, across);
    MPI(Intercomm_merge, across, rank % 2, &merged);
    swap(merged, 3 - (own + rank % 2 * 2), 66);
    swap(MPI_COMM_SELF, 0, 67);

    /* A receive may outlive its communicator. */
    MPI(Comm_split, WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &copy);
    if (rank == 1)
        MPI(Irecv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &request);
    if (rank == 3)
        MPI(Send, PARCEL(68, 3, 2, copy));
    if (rank != 0)
        MPI(Comm_free, &copy);
    if (rank == 1) {
        MPI(Wait, &request, MPI_STATUS_IGNORE);
        arrived(in);
    }
}

static void one_sided(void)
{
    MPI_Win window;
    int *exposed;
    MPI(Win_allocate, sizeof in, sizeof *exposed, MPI_INFO_NULL, WORLD, &exposed, &window);
    MPI(Win_fence, 0, window);
    MOVING(Put, -1, 1, &rank, 1, MPI_INT, rank ^ 1, 0, 1, MPI_INT, window);
    MPI(Win_fence, MPI_MODE_NOSUCCEED, window);
    CHECK(*exposed == (rank ^ 1));
    MPI(Win_lock, MPI_LOCK_SHARED, rank, 0, window);
    MPI(Win_unlock, rank, window);
    MPI(Win_free, &window);
}

/* Within these, MPI makes many calls to itself. */
static void file_access(MPI_Comm half, int own)
{
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    CHECK(MPI(File_open, half, rank % 2 ? "odd" : "even", mode, MPI_INFO_NULL, &file) == 0);
    MOVING(File_write_at_all, -1, 1, file, own * 4L, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MOVING(File_read_at, -1, 1, file, own * 4L, in, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(in[0] == rank);
    MPI(File_close, &file);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker, performance-no-int-to-ptr)

void use_collectives(void)
{
    MPI_Comm half;
    int own;
    MPI(Comm_split, WORLD, rank % 2, -rank, &half);
    MPI_Comm_rank(half, &own);
    collectives(half, own);
    communicators(half, own);
    one_sided();
    file_access(half, own);
}
#endif
