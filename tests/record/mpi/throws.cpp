// An error handler that throws. The program catches the error and goes on.
#include <mpi.h>
#include <unistd.h>

static void throw_code(MPI_Comm *, int *code, ...)
{
    throw *code;
}

int main()
{
    MPI_Errhandler handler;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_create_errhandler(throw_code, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (int i = 0; i < 3; i++) {
        try {
            MPI_Bcast(&i, 1, MPI_INT, -77, MPI_COMM_WORLD);
        } catch (int) {
            usleep(100000);
            MPI_Barrier(MPI_COMM_WORLD);
        }
    }
    return MPI_Finalize();
}
