/* Starting, pausing and forking, and what the file's header says of the process. */
#include "writer.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

atomic_uint layup_mode_bits;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int errno_before, cancel_state_before;
static bool has_mpi_rank;

static bool take_lock(const struct timespec *deadline)
{
    if (layup_writer.lock_depth++)
        return true;
    int cause = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (deadline ? pthread_mutex_timedlock(&lock, deadline) : pthread_mutex_lock(&lock)) {
        pthread_setcancelstate(cancel_state, &cancel_state);
        layup_writer.lock_depth--;
        return false;
    }
    errno_before = cause;
    cancel_state_before = cancel_state;
    return true;
}

void layup_lock(void)
{
    take_lock(NULL);
}

bool layup_lock_soon(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return take_lock(&deadline);
}

void layup_unlock(void)
{
    if (layup_writer.lock_depth == 1) {
        int cause = errno_before, cancel_state = cancel_state_before;
        pthread_mutex_unlock(&lock);
        pthread_setcancelstate(cancel_state, &cancel_state);
        errno = cause;
    }
    layup_writer.lock_depth--;
}

int64_t layup_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static void carry_on_in_child(void)
{
    layup_writer_forget();
    layup_file_forget();
    layup_places_forget();
    has_mpi_rank = false;
    layup_unlock();
}

static int number_in(const char *variable)
{
    const char *text = secure_getenv(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && *text && !*end && number >= 0 && number <= INT32_MAX ? (int)number : -1;
}

/* So that a process which dies within MPI_Init has its rank too. MPI's own come first, since under
 * Slurm its processes inherit the variables of their daemon. */
static void ask_launcher(struct recording_header *header)
{
    static const char *const variables[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        int rank = number_in(variables[i][0]), count = number_in(variables[i][1]);
        if (rank >= 0 && count > 1) {
            header->rank = rank;
            header->rank_count = count;
            return;
        }
    }
}

static void start(const char *folder)
{
    struct recording_header *header = layup_file_header();
    header->clocks[0] = measure_wall_clock();
    ask_launcher(header);
    layup_file_choose_folder(folder);
    layup_writer_start();
    atomic_fetch_or(&layup_mode_bits, MODE_STARTED);
}

/* Early, so that in a static link it precedes the program's own constructors. */
__attribute__((constructor(101))) static void start_if_asked(void)
{
#ifndef LAYUP_SHARED_RECORDER
    /* This copy is the program's own, and a process must not be recorded twice. */
    if (layup_watch_stand_down)
        layup_watch_stand_down();
#endif
    layup_lock();
    pthread_atfork(layup_lock, layup_unlock, carry_on_in_child);
    const char *folder = secure_getenv(RECORDING_FOLDER_VARIABLE);
    const char *job = secure_getenv(RECORDING_JOB_VARIABLE);
    if (folder && *folder) {
        layup_file_header()->job = job ? strtoull(job, NULL, 16) : 0;
        start(folder);
    }
    layup_unlock();
}

static void set_rank(int rank, int size)
{
    struct recording_header *header = layup_file_header();
    header->rank = rank;
    header->rank_count = size;
    header->flags &= ~(uint32_t)RECORDING_IS_FORKED;
}

int layup_start(const char *folder, int rank, int size)
{
    layup_lock();
    if (folder && *folder && !(current_mode() & MODE_STARTED))
        start(folder);
    if (rank >= 0 && !has_mpi_rank && current_mode() & MODE_STARTED)
        set_rank(rank, size);
    layup_unlock();
    return is_recording_or_paused();
}

void layup_pause(void)
{
    atomic_fetch_or(&layup_mode_bits, MODE_PAUSED);
}

void layup_resume(void)
{
    atomic_fetch_and(&layup_mode_bits, ~(unsigned)MODE_PAUSED);
}

void layup_mpi_set_rank(int rank, int size)
{
    layup_lock();
    has_mpi_rank = true;
    set_rank(rank, size);
    layup_unlock();
}
