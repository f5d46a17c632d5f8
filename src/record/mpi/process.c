/* What is done once MPI has started. The recorder never communicates, so it does not matter which
 * of the other ranks are recorded. */
#include "launch.h"
#if __has_include(<mpi.h>)
#include "../watch_support.h"
#include "call.h"

bool is_mpi_running;

void process_started(struct call *call)
{
    if (call->result != MPI_SUCCESS)
        return;
    int level = MPI_THREAD_MULTIPLE, size = 1;
    mpi.Query_thread(&level);
    mpi.Comm_size(mpi.world, &size);
    handles_start(level == MPI_THREAD_MULTIPLE);
    is_mpi_running = communicators_start(layup_mpi_first_rank(launch_name(size), size));
    layup_mpi_set_rank(world_rank(&world, world.rank), size);
    layup_mpi_guard_file();
    if (layup_watch_mpi_started)
        layup_watch_mpi_started();
    call->end = layup_now();
}
#endif
