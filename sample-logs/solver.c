/* Heat in a plate, by Jacobi steps: a strip of rows for each MPI rank, shared among its threads.
 *
 *     mpicc -O2 -o solver solver.c $(pkg-config --cflags --libs layup-record) -lm
 *     layup record -o run -- mpirun -n 4 ./solver
 *
 * It has a flaw, on purpose. The strips are equal in size, but not in work: a band of the plate
 * reacts chemically, which costs far more than conduction, and the whole band is in one strip. */
#include <layup/record.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#if __has_include(<mpi.h>)
#include <mpi.h>

enum { COLUMNS = 2048, ROWS = 256 /* for each rank */, THREADS = 2, STEPS = 40, SUBSTEPS = 4 };

/* Rows 0 and ROWS + 1 are copies of the neighbours' edges. */
static double plates[2][ROWS + 2][COLUMNS];
static double changes[THREADS];
static int rank, size;
static pthread_barrier_t team;
static layup_state step_state, conduct_state, react_state, halo_state, change_counter;

static int reacts(int row)
{
    double height = (rank * ROWS + row - 1) / (double)(size * ROWS);
    return height >= 0.55 && height < 0.70;
}

static double conduct(double (*old)[COLUMNS], double (*new)[COLUMNS], int first, int last)
{
    double change = 0;
    for (int y = first; y <= last; y++) {
        for (int x = 1; x < COLUMNS - 1; x++) {
            new[y][x] = (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]) / 4;
            change += fabs(new[y][x] - old[y][x]);
        }
    }
    return change;
}

static void react(double (*plate)[COLUMNS], int first, int last)
{
    for (int y = first; y <= last; y++)
        for (int x = 1; reacts(y) && x < COLUMNS - 1; x++)
            for (int i = 0; i < SUBSTEPS; i++)
                plate[y][x] += 0.01 * exp(-1 / (1 + plate[y][x]));
}

static void work(int thread, int step)
{
    int first = 1 + thread * ROWS / THREADS, last = (thread + 1) * ROWS / THREADS;
    pthread_barrier_wait(&team);
    layup_begin(conduct_state);
    changes[thread] = conduct(plates[step % 2], plates[1 - step % 2], first, last);
    layup_end();
    layup_begin(react_state);
    react(plates[1 - step % 2], first, last);
    layup_end();
    pthread_barrier_wait(&team);
}

static void *run_worker(void *thread)
{
    layup_name_thread("worker");
    for (int step = 0; step < STEPS; step++)
        work(*(int *)thread, step);
    return NULL;
}

static void exchange_halos(double (*plate)[COLUMNS])
{
    int up = rank > 0 ? rank - 1 : MPI_PROC_NULL, down = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    layup_begin(halo_state);
    MPI_Irecv(plate[0], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(plate[ROWS + 1], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(plate[1], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(plate[ROWS], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    layup_end();
}

static double take_step(int step)
{
    double change = 0;
    layup_begin(step_state);
    exchange_halos(plates[step % 2]);
    work(0, step);
    for (int thread = 0; thread < THREADS; thread++)
        change += changes[thread];
    double total = 0;
    MPI_Allreduce(&change, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    layup_end();
    return total;
}

int main(int argc, char **argv)
{
    step_state = layup_describe("step", "solver", LAYUP_ANY_COLOUR);
    halo_state = layup_describe("halo", "solver", LAYUP_ANY_COLOUR);
    conduct_state = layup_describe("conduct", "solver", 0x4e9a6b);
    react_state = layup_describe("react", "solver", 0xe0a030);
    change_counter = layup_describe("change", "solver", LAYUP_ANY_COLOUR);

    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    layup_name_thread("main");
    for (int y = 0; y < ROWS + 2; y++)
        plates[0][y][0] = plates[1][y][0] = 100; /* the hot edge */

    pthread_t workers[THREADS];
    int numbers[THREADS];
    pthread_barrier_init(&team, NULL, THREADS);
    for (int thread = 1; thread < THREADS; thread++) {
        numbers[thread] = thread;
        if (pthread_create(&workers[thread], NULL, run_worker, &numbers[thread]) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    }
    double change = 0;
    for (int step = 0; step < STEPS; step++) {
        change = take_step(step);
        if (rank == 0)
            layup_counter(change_counter, change);
    }
    for (int thread = 1; thread < THREADS; thread++)
        pthread_join(workers[thread], NULL);
    if (rank == 0)
        printf("after %d steps the plate changes by %.3f a step\n", STEPS, change);
    return MPI_Finalize();
}
#endif
