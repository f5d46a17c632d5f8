/* What is done once MPI has started. */
#include "clocks.h"
#if __has_include(<mpi.h>)
#include "call.h"

bool is_mpi_running;

void process_started(struct call *call)
{
    if (call->result != MPI_SUCCESS)
        return;
    int level = MPI_THREAD_MULTIPLE;
    mpi.Query_thread(&level);
    handles_start(level == MPI_THREAD_MULTIPLE);
    is_mpi_running = communicators_start();
    layup_mpi_set_rank(world.rank, world.size);
    clocks_start();
    call->end = layup_now();
}
#endif
