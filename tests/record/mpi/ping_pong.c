/* usage: mpirun -n 2 ping-pong [ROUND_TRIPS]
 * Prints the median time of an 8-byte round trip over many batches, which sheds most noise. */
#include <stdio.h>
#include <stdlib.h>
#if __has_include(<mpi.h>)
#include <mpi.h>

enum { BATCHES = 101 };

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double time_batch(int rank, long round_trips)
{
    double ball = 0, begin = MPI_Wtime();
    for (long i = 0; i < 2 * round_trips; i++) {
        if (i % 2 == rank)
            MPI_Send(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - begin) / (double)round_trips;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long per_batch = (argc > 1 ? strtol(argv[1], NULL, 10) : 100000) / BATCHES;
    if (size != 2 || per_batch < 1) {
        fprintf(stderr, "ping-pong needs 2 ranks and at least %d round trips\n", BATCHES);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(rank, per_batch);
    qsort(times, BATCHES, sizeof *times, compare_times);
    if (rank == 0)
        printf("round_trip_ns %.0f\n", times[BATCHES / 2] * 1e9);
    return MPI_Finalize();
}
#endif
