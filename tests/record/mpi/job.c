/* usage: job all|few|threads|deadlock|abort|kill, or a mode of job_corners.c */
#include <pthread.h>
#if __has_include(<mpi.h>)
#include "job.h"
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 40 };

int rank;
static FILE *accounts;

void account(const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(accounts, "%s\n", line);
}

void check(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d: wrong result: %s\n", rank, what);
    MPI_Abort(WORLD, 1);
}

int *parcel(int tag, int length)
{
    static int parcels[1024][ROOM];
    static atomic_int used;
    int *data = parcels[used++];
    data[0] = rank;
    data[1] = tag;
    data[2] = length;
    return data;
}

void arrived(const int *data)
{
    account("message %d %d %d %d", data[0], rank, data[1], data[2] * (int)sizeof *data);
}

static void few_calls(void)
{
    int data[ROOM], sum = 0;
    MPI_Comm copy;
    MPI(Comm_dup, WORLD, &copy);
    for (int turn = 0; turn < 2; turn++) {
        if (rank == turn) {
            MPI(Send, PARCEL(1, 3, 1 - rank, copy));
        } else if (rank == 1 - turn) {
            MPI(Recv, data, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, MPI_STATUS_IGNORE);
            arrived(data);
        }
    }
    MPI(Allreduce, &rank, &sum, 1, MPI_INT, MPI_SUM, copy);
    if (rank == 0)
        printf("sum %d\n", sum);
}

static void *exchange_on_thread(void *argument)
{
    int tag = *(int *)argument;
    static _Thread_local int data[ROUNDS][ROOM];
    MPI_Request requests[2 * ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        MPI(Irecv, data[i], ROOM, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &requests[i]);
        MPI(Isend, PARCEL(tag, 3 + i, 1 - rank, WORLD), &requests[ROUNDS + i]);
        if (i % 8 == 0)
            MPI(Wait, &requests[i], MPI_STATUS_IGNORE);
    }
    MPI(Waitall, 2 * ROUNDS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < ROUNDS; i++)
        arrived(data[i]);
    return NULL;
}

static void exchange_on_threads(void)
{
    pthread_t threads[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        CHECK(pthread_create(&threads[i], NULL, exchange_on_thread, &tags[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Each waits for the next. The ranks are reversed, so that world ranks differ from those given. */
static void deadlock(void)
{
    MPI_Comm reversed;
    MPI_Request request;
    int data[ROOM];
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    if (rank == 0) {
        MPI_Recv(data, ROOM, MPI_INT, 1, 10, reversed, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Irecv(data, ROOM, MPI_INT, 0, 11, reversed, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Ssend(PARCEL(12, 3, 2, reversed));
    }
}

/* Rank 0 dies while rank 1 is in a call: its send comes from within that very call. */
static void die(bool aborts)
{
    int data[ROOM];
    if (rank == 1) {
        MPI_Sendrecv(parcel(1, 3), 3, MPI_INT, 0, 1, data, ROOM, MPI_INT, 0, 2, WORLD,
                     MPI_STATUS_IGNORE);
        return;
    }
    MPI_Recv(data, ROOM, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE);
    if (aborts)
        MPI_Abort(WORLD, 7);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "all";
    bool has_threads = strcmp(mode, "threads") == 0;
    int level = 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        rank += 2;
    char name[32];
    snprintf(name, sizeof name, "account.%d", rank);
    accounts = fopen(name, "w");
    CHECK(accounts != NULL);
    account("call %d MPI_Init_thread", rank);
    alarm(120); /* no job outlives a test that failed */

    if (has_threads) {
        CHECK(level == MPI_THREAD_MULTIPLE);
        exchange_on_threads();
    } else if (strcmp(mode, "few") == 0) {
        few_calls();
    } else if (strcmp(mode, "deadlock") == 0) {
        deadlock();
    } else if (strcmp(mode, "abort") == 0 || strcmp(mode, "kill") == 0) {
        die(mode[0] == 'a');
    } else if (!play_corner(mode, argv[0])) {
        exchange_messages();
        use_collectives();
    }
    account("call %d MPI_Finalize", rank);
    MPI_Finalize();
    return fclose(accounts) != 0;
}
#endif
