#include "clocks.h"
#if __has_include(<mpi.h>)
#include "../mpi_support.h"
#include "communicators.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUND_TRIPS = 16 };

static MPI_Comm node;    /* the ranks that share a clock */
static MPI_Comm leaders; /* the first rank of each node; rank 0 leads them */

struct measurement {
    int64_t time, base;
};

static void answer_leaders(void)
{
    int count = 0;
    mpi.Comm_size(leaders, &count);
    for (int leader = 1; leader < count; leader++) {
        for (int i = 0; i < ROUND_TRIPS; i++) {
            mpi.Recv(NULL, 0, mpi.int64, leader, 0, leaders, MPI_STATUS_IGNORE);
            int64_t wall_time = layup_now() + layup_mpi_clock_base();
            mpi.Send(&wall_time, 1, mpi.int64, leader, 0, leaders);
        }
    }
}

/* The answer was read within the round trip, so the shortest one errs by half its length at most.
 */
static struct measurement ask_rank_0(void)
{
    struct measurement best = {0};
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < ROUND_TRIPS; i++) {
        int64_t wall_time = 0, asked = layup_now();
        mpi.Send(NULL, 0, mpi.int64, 0, 0, leaders);
        mpi.Recv(&wall_time, 1, mpi.int64, 0, 0, leaders, MPI_STATUS_IGNORE);
        int64_t length = layup_now() - asked;
        if (length < shortest) {
            shortest = length;
            best.time = asked + length / 2;
            best.base = wall_time - best.time;
        }
    }
    return best;
}

static void measure(void)
{
    struct measurement found = {layup_now(), layup_mpi_clock_base()};
    if (world.rank == 0)
        answer_leaders();
    else if (leaders != mpi.no_communicator)
        found = ask_rank_0();
    mpi.Bcast(&found, 2, mpi.int64, 0, node);
    layup_mpi_note_clock(found.time, found.base);
}

/* MPI_Finalize deletes MPI_COMM_SELF's attributes first, and the oldest of them last. So this runs
 * after the program's own callbacks, which other ranks may be waiting for. */
static int measure_at_end(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    measure();
    mpi.Comm_free(&node);
    if (leaders != mpi.no_communicator)
        mpi.Comm_free(&leaders);
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Comm comm, int key, void *extra, void *value, void *copy,
                        int *is_copied)
{
    (void)comm, (void)key, (void)extra, (void)value, (void)copy;
    *is_copied = 0;
    return MPI_SUCCESS;
}

/* What a launcher sets to the number of ranks on this node. */
#ifdef OPEN_MPI
#define NEIGHBOURS_VARIABLE "OMPI_COMM_WORLD_LOCAL_SIZE"
#else
#define NEIGHBOURS_VARIABLE "MPI_LOCALNRANKS"
#endif

/* Open MPI's mpirun preloads on other nodes only if it is told to, and a rank without this library
 * would never answer. Whoever tells it so also passes LAYUP_CLOCK_SYNC. */
static bool may_be_missing_elsewhere(void)
{
#ifdef OPEN_MPI
    return getenv(NEIGHBOURS_VARIABLE) != NULL;
#else
    return false;
#endif
}

/* It goes by the launcher's word alone, which gives every rank the same answer. */
static bool should_measure(void)
{
    const char *choice = getenv("LAYUP_CLOCK_SYNC"), *neighbours = getenv(NEIGHBOURS_VARIABLE);
    if (choice && (strcmp(choice, "on") == 0 || strcmp(choice, "off") == 0))
        return strcmp(choice, "on") == 0;
    if (world.size == 1 || (neighbours && strtol(neighbours, NULL, 10) == world.size))
        return false;
    if (choice || !may_be_missing_elsewhere())
        return true;
    layup_mpi_note(
        "the nodes' clocks were not compared; give mpirun "
        "-x LD_PRELOAD -x LAYUP_RECORD_DIR -x LAYUP_RECORD_JOB -x LAYUP_CLOCK_SYNC=auto");
    return false;
}

/* A colour has 31 bits, too few to keep thousands of nodes apart, so it takes two splits. */
static void split_by_node(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char *name = host; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3U;
    MPI_Comm alike;
    mpi.Comm_split(mpi.world, (int)(hash & INT32_MAX), 0, &alike);
    mpi.Comm_split(alike, (int)(hash >> 33), 0, &node);
    mpi.Comm_free(&alike);
    int rank = 0;
    mpi.Comm_rank(node, &rank);
    mpi.Comm_split(mpi.world, rank == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
}

void clocks_start(void)
{
    if (!should_measure())
        return;
    split_by_node();
    measure();
    int key;
    mpi.Comm_create_keyval(copy_nothing, measure_at_end, &key, NULL);
    mpi.Comm_set_attr(mpi.self, key, NULL);
}
#endif
