/* Every way to pass a message, around a ring. Each has a tag of its own. */
#include <stdlib.h>
#if __has_include(<mpi.h>)
#include "job.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall
enum { MANY = 20 };

static int left, right;
static int data[MANY][ROOM];
static MPI_Request requests[2 * MANY];

#define INTO(i) data[i], ROOM, MPI_INT

static void all_arrived(int count)
{
    for (int i = 0; i < count; i++)
        arrived(data[i]);
}

static void blocking_sends(void)
{
    static char buffer[4096];
    void *detached;
    int size;
    MPI_Buffer_attach(buffer, sizeof buffer);
    for (int i = 0; i < 4; i++)
        MPI(Irecv, INTO(i), left, 1 + i, WORLD, &requests[i]);
    MPI(Barrier, WORLD);
    MPI(Send, PARCEL(1, 3, right, WORLD));
    MPI(Bsend, PARCEL(2, 4, right, WORLD));
    MPI(Rsend, PARCEL(3, 5, right, WORLD));
    MPI(Ssend, PARCEL(4, 6, right, WORLD));
    MPI_Status statuses[4];
    MPI(Waitall, 4, requests, statuses);
    CHECK(statuses[2].MPI_SOURCE == left && statuses[2].MPI_TAG == 3);
    MPI(Buffer_detach, &detached, &size);
    all_arrived(4);

    MPI(Sendrecv, parcel(5, 7), 7, MPI_INT, right, 5, INTO(0), MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
        MPI_STATUS_IGNORE);
    int *replaced = parcel(6, 8);
    MPI(Sendrecv_replace, replaced, 8, MPI_INT, right, 6, left, 6, WORLD, MPI_STATUS_IGNORE);
    arrived(data[0]);
    arrived(replaced);
}

static void post_many(int tag, int count)
{
    for (int i = 0; i < count; i++) {
        MPI(Irecv, INTO(i), MPI_ANY_SOURCE, tag, WORLD, &requests[i]);
        if (i % 2)
            MPI(Isend, PARCEL(tag, 3 + i, right, WORLD), &requests[count + i]);
        else
            MPI(Issend, PARCEL(tag, 3 + i, right, WORLD), &requests[count + i]);
    }
}

static void waits_and_tests(void)
{
    int index = 0, indexes[2 * MANY], done = 0, flag = 0;
    post_many(10, MANY);
    while (done != MPI_UNDEFINED)
        MPI(Waitsome, 2 * MANY, requests, &done, indexes, MPI_STATUSES_IGNORE);
    all_arrived(MANY);

    post_many(11, 2);
    while (index != MPI_UNDEFINED)
        MPI(Waitany, 4, requests, &index, MPI_STATUS_IGNORE);
    all_arrived(2);

    post_many(12, MANY);
    for (done = 0; done != MPI_UNDEFINED;)
        MPI(Testsome, 2 * MANY, requests, &done, indexes, MPI_STATUSES_IGNORE);
    all_arrived(MANY);

    post_many(13, 2);
    while (!flag || index != MPI_UNDEFINED)
        MPI(Testany, 4, requests, &index, &flag, MPI_STATUS_IGNORE);
    all_arrived(2);

    post_many(14, 2);
    for (flag = 0; !flag;)
        MPI(Test, &requests[0], &flag, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;)
        MPI(Testall, 4, requests, &flag, MPI_STATUSES_IGNORE);
    all_arrived(2);

    /* The second message's arrow must end in the first wait. */
    post_many(15, 2);
    MPI(Wait, &requests[1], MPI_STATUS_IGNORE);
    MPI(Waitall, 4, requests, MPI_STATUSES_IGNORE);
    all_arrived(2);
}

static void persistent_requests(void)
{
    MPI(Recv_init, INTO(0), MPI_ANY_SOURCE, 20, WORLD, &requests[0]);
    MPI(Send_init, PARCEL(20, 5, right, WORLD), &requests[1]);
    for (int round = 0; round < 3; round++) {
        if (round == 0) {
            MPI(Start, &requests[0]);
            MPI(Start, &requests[1]);
        } else {
            MPI(Startall, 2, requests);
        }
        MPI(Waitall, 2, requests, MPI_STATUSES_IGNORE);
        arrived(data[0]);
    }
    MPI(Wait, &requests[0], MPI_STATUS_IGNORE); /* it is inactive */
    MPI(Request_free, &requests[0]);
    MPI(Request_free, &requests[1]);
}

static void probes(void)
{
    MPI_Message message;
    MPI_Status status;
    int flag = 0, count = 0;
    for (int i = 0; i < 3; i++)
        MPI(Isend, PARCEL(30, 3 + i, right, WORLD), &requests[i]);
    MPI(Mprobe, MPI_ANY_SOURCE, 30, WORLD, &message, MPI_STATUS_IGNORE);
    MPI(Probe, left, 30, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(count == 4);
    MPI(Recv, INTO(1), left, 30, WORLD, MPI_STATUS_IGNORE);
    MPI(Mrecv, INTO(0), &message, MPI_STATUS_IGNORE);
    while (!flag)
        MPI(Improbe, left, 30, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MPI(Imrecv, INTO(2), &message, &requests[3]);
    MPI(Waitall, 4, requests, MPI_STATUSES_IGNORE);
    all_arrived(3);

    /* Nothing but the polls, which the account would keep apart. */
    for (int i = 0; i < 1000; i++)
        MPI_Iprobe(left, 31, WORLD, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 1000; i++)
        account("call %d MPI_Iprobe", rank);
}

static void messages_that_are_not(void)
{
    MPI(Send, PARCEL(40, 3, MPI_PROC_NULL, WORLD));
    MPI(Recv, INTO(0), MPI_PROC_NULL, 40, WORLD, MPI_STATUS_IGNORE);
    MPI(Isend, PARCEL(40, 3, MPI_PROC_NULL, WORLD), &requests[0]);
    MPI(Irecv, INTO(0), MPI_PROC_NULL, 40, WORLD, &requests[1]);
    MPI(Irecv, INTO(0), left, 41, WORLD, &requests[2]);
    MPI(Cancel, &requests[2]);
    MPI(Waitall, 3, requests, MPI_STATUSES_IGNORE);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(MPI(Send, PARCEL(41, 3, RANKS, WORLD)) != MPI_SUCCESS);
    CHECK(MPI(Send, data[0], -1, MPI_INT, right, 41, WORLD) != MPI_SUCCESS);
    CHECK(MPI(Barrier, MPI_COMM_NULL) != MPI_SUCCESS);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI(Barrier, WORLD);

    /* Freed requests still move their messages, ahead of the next with that tag. */
    MPI(Irecv, INTO(0), left, 41, WORLD, &requests[0]);
    MPI(Request_free, &requests[0]);
    MPI(Isend, PARCEL(41, 3, right, WORLD), &requests[0]);
    MPI(Request_free, &requests[0]);
    MPI(Sendrecv, parcel(41, 4), 4, MPI_INT, right, 41, INTO(1), left, 41, WORLD,
        MPI_STATUS_IGNORE);
    all_arrived(2);
}

static void large_counts(void)
{
#if MPI_VERSION >= 4
    account("call %d MPI_Sendrecv", rank);
    MPI_Sendrecv_c(parcel(50, 3), 3, MPI_INT, right, 50, INTO(0), left, 50, WORLD,
                   MPI_STATUS_IGNORE);
    arrived(data[0]);
#endif
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void exchange_messages(void)
{
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    blocking_sends();
    waits_and_tests();
    persistent_requests();
    probes();
    messages_that_are_not();
    large_counts();
}
#endif
