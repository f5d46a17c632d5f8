/* Tests for functions as mpi4py does, and prints which it finds. It needs no mpi.h. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);
__attribute__((weak)) int MPI_Bcast(void);
__attribute__((weak)) int MPI_Bcast_c(void);

int main(void)
{
    MPI_Init(NULL, NULL);
    printf("%d %d %d\n", MPI_Bcast != NULL, MPI_Bcast_c != NULL,
           dlsym(RTLD_DEFAULT, "MPI_Isendrecv") != NULL);
    return MPI_Finalize();
}
