/* Runs a made-up MPI program on a made-up network, and gives its trace. Running it again without a
 * planted fault tells what the fault really cost. */
#ifndef LAYUP_TESTS_SIMULATION_H
#define LAYUP_TESTS_SIMULATION_H
#include "support/made_trace.h"

enum { SIMULATED_RANK_LIMIT = 64, SIMULATED_RANKS_PER_NODE = 4 };

/* What follows the work of each step. */
enum exchange {
    EXCHANGE_NONE,
    EXCHANGE_HALO,     /* MPI_Irecv, MPI_Isend and MPI_Waitall, with both neighbours in a ring */
    EXCHANGE_SHIFT,    /* a blocking send to the next rank, which ends only once that receives */
    EXCHANGE_ROOTED,   /* MPI_Reduce to rank 0, and MPI_Bcast from it */
    EXCHANGE_PIPELINE, /* each rank works only after a message from the one before it */
    EXCHANGE_COUNT
};

enum fault {
    FAULT_NONE,
    FAULT_STRAGGLER,
    FAULT_TWO_STRAGGLERS, /* the culprit, and the rank half way round */
    FAULT_SLOW_NODE,
    FAULT_GRADIENT, /* work rises with the rank, about the same mean */
    FAULT_MOVING,   /* in each step another rank has more, about the same mean */
    FAULT_HICCUP,
    FAULT_SLOW_LINK, /* to and from the culprit's node */
    FAULT_SLOW_PAIR, /* between the first two nodes */
};

struct simulation {
    uint64_t seed;
    int ranks, steps;
    enum exchange exchange;
    bool reduces;    /* each step ends in MPI_Allreduce */
    int64_t work;    /* in a step, on average: half in "solve" and half in "update" */
    int noise;       /* work varies by up to so many percent */
    int64_t latency; /* also sets the length of a call that does not wait */
    bool halves_solve;
    enum fault fault;
    int culprit;
    double severity; /* how many times slower */
};

int64_t simulate_length(const struct simulation *simulation);      /* start-up and shutdown aside */
struct store *simulate_trace(const struct simulation *simulation); /* the caller closes it */

#endif
