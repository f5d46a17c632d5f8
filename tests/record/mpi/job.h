/* An MPI program that keeps its own account of what it does, for the recording to be held against.
 * Each rank writes lines to the file account.RANK. */
#ifndef LAYUP_TESTS_MPI_JOB_H
#define LAYUP_TESTS_MPI_JOB_H
#include <mpi.h>
#include <stdbool.h>

enum { RANKS = 4, ROOM = 64 };
#define WORLD MPI_COMM_WORLD

extern int rank; /* in the recording, where a spawned world follows its parents */

void account(const char *format, ...) __attribute__((format(printf, 1, 2)));
void check(bool holds, const char *what);
#define CHECK(condition) check(condition, #condition)

/* Calls MPI_<name>, and accounts for "call RANK MPI_<name>". */
#define MPI(name, ...) (account("call %d MPI_" #name, rank), MPI_##name(__VA_ARGS__))

/* A message carries its sender's world rank, its tag and its length in ints, so that its receiver
 * can account for "message FROM TO TAG BYTES" without a status. The parcel lasts. */
int *parcel(int tag, int length);
#define PARCEL(tag, length, to, comm) parcel(tag, length), length, MPI_INT, to, tag, comm
void arrived(const int *data);

void exchange_messages(void);
void use_collectives(void);
bool play_corner(const char *mode, char *program); /* false if there is no such mode */
#endif
