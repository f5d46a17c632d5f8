#include "simulation.h"

#include "layup/base/array.h"

#include <stdio.h>

enum { START_UP = 1000000 };

struct machine {
    const struct simulation *program;
    struct made_trace *made; /* NULL if only the length is wanted */
    int64_t now[SIMULATED_RANK_LIMIT];
};

static bool is_on_culprits_node(const struct simulation *program, int rank)
{
    return rank / SIMULATED_RANKS_PER_NODE == program->culprit / SIMULATED_RANKS_PER_NODE;
}

static double slowdown(const struct simulation *program, int rank, int step)
{
    double severity = program->severity, ranks = program->ranks;
    switch (program->fault) {
    case FAULT_STRAGGLER:
        return rank == program->culprit ? severity : 1;
    case FAULT_TWO_STRAGGLERS:
        return (rank - program->culprit) % MAX(program->ranks / 2, 1) == 0 ? severity : 1;
    case FAULT_SLOW_NODE:
        return is_on_culprits_node(program, rank) ? severity : 1;
    case FAULT_GRADIENT:
        return (1 + (severity - 1) * rank / (ranks - 1)) * 2 / (1 + severity);
    case FAULT_MOVING:
        return (rank == step % program->ranks ? severity : 1) * ranks / (ranks - 1 + severity);
    case FAULT_HICCUP:
        return rank == program->culprit && step == program->steps / 2 ? severity : 1;
    default:
        return 1;
    }
}

static int64_t latency(const struct simulation *program, int from, int to)
{
    bool is_slow = program->fault == FAULT_SLOW_LINK &&
                   is_on_culprits_node(program, from) != is_on_culprits_node(program, to);
    is_slow |= program->fault == FAULT_SLOW_PAIR &&
               from / SIMULATED_RANKS_PER_NODE + to / SIMULATED_RANKS_PER_NODE == 1;
    return is_slow ? (int64_t)((double)program->latency * program->severity) : program->latency;
}

static void spend(struct machine *machine, int rank, const char *name, int64_t until)
{
    struct detail detail = {0};
    detail_set(&detail, FIELD_COMMUNICATOR, 0);
    detail_set(&detail, FIELD_ROOT, 0);
    if (machine->made)
        sink_interval(machine->made->sink, made_trace_thread(machine->made, rank, 0),
                      sink_named_kind(machine->made->sink, text_of(name), TEXT(""), NO_CPU),
                      (struct range){machine->now[rank], until}, &detail);
    machine->now[rank] = until;
}

/* It arrives as the receiver's latest call ends. */
static void deliver(struct machine *machine, int sender, int64_t sent, int receiver)
{
    if (!machine->made)
        return;
    struct arrow_end tail = {.type = ARROW_MESSAGE,
                             .thread = made_trace_thread(machine->made, sender, 0),
                             .kind =
                                 sink_named_kind(machine->made->sink, TEXT("m"), TEXT(""), NO_CPU),
                             .time = sent};
    struct arrow_end head = tail;
    head.thread = made_trace_thread(machine->made, receiver, 0);
    head.time = machine->now[receiver];
    detail_set(&tail.detail, FIELD_BYTES, 4096);
    sink_arrow(machine->made->sink, &tail, &head);
}

static void work(struct machine *machine, int rank, int step)
{
    const struct simulation *program = machine->program;
    uint64_t seed =
        hash_number((uint64_t)step * SIMULATED_RANK_LIMIT + (uint64_t)rank, program->seed);
    double noise = 1 + program->noise * ((double)random_below(&seed, 1001) / 1000 - 0.5) / 100;
    int64_t quarter = (int64_t)((double)program->work * noise * slowdown(program, rank, step) / 4);
    spend(machine, rank, "solve", machine->now[rank] + (program->halves_solve ? 1 : 2) * quarter);
    spend(machine, rank, "update", machine->now[rank] + 2 * quarter);
}

static void exchange_halos(struct machine *machine)
{
    const struct simulation *program = machine->program;
    int64_t sent[SIMULATED_RANK_LIMIT], *now = machine->now;
    for (int rank = 0; rank < program->ranks; rank++) {
        spend(machine, rank, "MPI_Irecv", now[rank] + program->latency / 10);
        sent[rank] = now[rank];
        spend(machine, rank, "MPI_Isend", now[rank] + program->latency / 10);
    }
    for (int rank = 0; rank < program->ranks; rank++) {
        int left = (rank + program->ranks - 1) % program->ranks,
            right = (rank + 1) % program->ranks;
        int64_t arrival = MAX(sent[left] + latency(program, left, rank),
                              sent[right] + latency(program, right, rank));
        spend(machine, rank, "MPI_Waitall", MAX(now[rank] + program->latency / 10, arrival));
        deliver(machine, left, sent[left], rank);
        deliver(machine, right, sent[right], rank);
    }
}

static void pass_on(struct machine *machine, int sender, int receiver, bool blocks)
{
    int64_t sent = machine->now[sender];
    int64_t done = MAX(sent, machine->now[receiver]) + latency(machine->program, sender, receiver);
    spend(machine, sender, "MPI_Send", blocks ? done : sent + machine->program->latency / 10);
    spend(machine, receiver, "MPI_Recv", done);
    deliver(machine, sender, sent, receiver);
}

static int64_t latest(const struct machine *machine)
{
    int64_t time = 0;
    for (int rank = 0; rank < machine->program->ranks; rank++)
        time = MAX(time, machine->now[rank]);
    return time;
}

static void reduce_and_broadcast(struct machine *machine)
{
    const struct simulation *program = machine->program;
    spend(machine, 0, "MPI_Reduce", latest(machine) + program->latency);
    for (int rank = 1; rank < program->ranks; rank++)
        spend(machine, rank, "MPI_Reduce", machine->now[rank] + program->latency / 10);
    int64_t done = machine->now[0] + program->latency;
    for (int rank = 0; rank < program->ranks; rank++)
        spend(machine, rank, "MPI_Bcast", done);
}

static void run_step(struct machine *machine, int step)
{
    const struct simulation *program = machine->program;
    for (int rank = 0; rank < program->ranks; rank++) {
        if (program->exchange == EXCHANGE_PIPELINE && rank > 0)
            pass_on(machine, rank - 1, rank, false);
        work(machine, rank, step);
    }
    if (program->exchange == EXCHANGE_HALO)
        exchange_halos(machine);
    if (program->exchange == EXCHANGE_ROOTED)
        reduce_and_broadcast(machine);
    for (int first = 0; program->exchange == EXCHANGE_SHIFT && first < 2; first++)
        for (int rank = first; rank < program->ranks; rank += 2)
            pass_on(machine, rank, (rank + 1) % program->ranks, true);
    int64_t done = latest(machine) + program->latency;
    for (int rank = 0; program->reduces && rank < program->ranks; rank++)
        spend(machine, rank, "MPI_Allreduce", done);
}

static int64_t run(struct machine *machine)
{
    const struct simulation *program = machine->program;
    for (int rank = 0; rank < program->ranks; rank++)
        spend(machine, rank, "MPI_Init", START_UP);
    for (int step = 0; step < program->steps; step++)
        run_step(machine, step);
    int64_t end = latest(machine);
    for (int rank = 0; rank < program->ranks; rank++)
        spend(machine, rank, "MPI_Finalize", end + START_UP);
    return end - START_UP;
}

int64_t simulate_length(const struct simulation *simulation)
{
    return run(&(struct machine){.program = simulation});
}

struct store *simulate_trace(const struct simulation *simulation)
{
    struct made_trace made = made_trace_start(1, 0);
    for (int rank = 0; rank < simulation->ranks; rank++) {
        char node[16];
        snprintf(node, sizeof node, "n%d", rank / SIMULATED_RANKS_PER_NODE);
        sink_set_node(made.sink, sink_rank_process(made.sink, rank), text_of(node));
    }
    run(&(struct machine){.program = simulation, .made = &made});
    return made_trace_open(&made);
}
