/* Finds the wrapped functions, and decides whether the process is recorded. */
#include "watch.h"

#include "layup/record/layout.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

_Atomic function next_functions[WRAPPED_COUNT];
atomic_uint active_parts;
layup_state states[WATCHED_COUNT];
_Thread_local bool is_watched;

static unsigned wanted_parts;
static bool waits_for_mpi;
static atomic_bool is_activated;
static int64_t start_time;
static pthread_t main_thread;

#define NAME(name) #name,
static const char *const names[WATCHED_COUNT] = {THREAD_FUNCTIONS(NAME) IO_FUNCTIONS(NAME)
                                                     THREAD_START_STATE,
                                                 THREAD_END_STATE,
                                                 PARALLEL_STATE,
                                                 TASK_STATE,
                                                 BARRIER_STATE,
                                                 "omp taskwait",
                                                 CRITICAL_STATE,
                                                 OMP_LOCK_STATE};

function as_function(void *address)
{
    function found;
    memcpy(&found, &address, sizeof found);
    return found;
}

/* dlsym() may allocate, and an allocator may lock a mutex. That inner call gets NULL. */
function find_next(enum watched id)
{
    static _Thread_local volatile bool is_finding;
    if (is_finding && id == ID_pthread_mutex_lock)
        return NULL;
    int errno_before = errno;
    if (id == ID_pthread_mutex_lock) {
        is_finding = true;
        find_next(ID_pthread_mutex_unlock);
    }
    void *address = dlsym(RTLD_NEXT, names[id]);
#ifdef __x86_64__
    /* Before glibc 2.36, that gives the condition variables of 2002. */
    if (strstr(names[id], "_cond_") && address == dlvsym(RTLD_NEXT, names[id], "GLIBC_2.2.5"))
        address = dlvsym(RTLD_NEXT, names[id], "GLIBC_2.3.2");
#endif
    if (id == ID_pthread_mutex_lock)
        is_finding = false;
    errno = errno_before;
    next_functions[id] = as_function(address);
    return next_functions[id];
}

bool watch_mark(enum watched id, int64_t time, uintptr_t site)
{
    if (!layup_watch_reserve(states[id]))
        return false;
    layup_mpi_begin_at(states[id], time);
    if (site)
        layup_mpi_set_site(layup_place_of(site, false));
    layup_mpi_end_at(time + 1); /* or it would lie within whatever follows */
    return true;
}

static void activate(void)
{
    if (!wanted_parts || atomic_exchange(&is_activated, true))
        return;
    int errno_before = errno;
    bool has_file =
        waits_for_mpi ? layup_watch_reserve(states[ID_START]) : watch_mark(ID_START, start_time, 0);
    if (has_file && wanted_parts & PART_SAMPLES)
        sampler_start();
    active_parts = wanted_parts;
    errno = errno_before;
}

void watch_activate(void)
{
    if (!is_activated && !waits_for_mpi && is_watched && wanted_parts & PART_THREADS)
        activate();
}

void layup_watch_mpi_started(void)
{
    activate();
}

void layup_watch_stand_down(void)
{
    active_parts = wanted_parts = 0;
}

static void forget_in_child(void)
{
    active_parts = 0;
    is_activated = false;
    start_time = layup_now();
    main_thread = pthread_self();
}

/* The threads of a launcher, or of an MPI that is not recorded, would only mislead. */
static bool belongs_to_mpi(void)
{
    static const char *const symbols[] = {"PMPI_Init", "orte_init", "prte_init", "slurm_init"};
    static const char *const programs[] = {"srun", "mpirun", "mpiexec", "hydra_", "flux"};
    bool belongs = false;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        belongs |= dlsym(RTLD_DEFAULT, symbols[i]) != NULL;
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        belongs |= strncmp(program_invocation_short_name, programs[i], strlen(programs[i])) == 0;
    return belongs;
}

static void describe_states(void)
{
    for (enum watched id = 0; id < WATCHED_COUNT; id++) {
        const char *category = id >= ID_PARALLEL ? "OpenMP" : "pthread";
        states[id] = layup_describe(
            names[id], id >= ID_read && id < ID_START ? "file I/O" : category, LAYUP_ANY_COLOUR);
    }
}

__attribute__((constructor)) static void prepare(void)
{
    int errno_before = errno;
    for (enum watched id = 0; id < WRAPPED_COUNT; id++)
        find_next(id);
    bool has_openmp = gomp_prepare();
    const char *job = secure_getenv(RECORDING_JOB_VARIABLE);
    if (job && secure_getenv(RECORDING_FOLDER_VARIABLE)) {
        wanted_parts = (strstr(job, "+threads") ? PART_THREADS : 0U) |
                       (strstr(job, "+io") ? PART_IO : 0U) |
                       (strstr(job, "+samples") ? PART_SAMPLES : 0U);
        waits_for_mpi = strstr(job, "+mpi") || belongs_to_mpi();
        describe_states();
        sampler_find();
        forget_in_child();
        pthread_atfork(NULL, NULL, forget_in_child);
        is_watched = true;
    }
    dlerror(); /* a miss is not for the program to find */
    if (has_openmp)
        watch_activate();
    errno = errno_before;
}

__attribute__((destructor)) static void finish(void)
{
    if (active_parts && !waits_for_mpi && pthread_equal(pthread_self(), main_thread))
        watch_mark(ID_END, layup_now(), 0);
}
