/* What the wrappers of threads, OpenMP and I/O share. The library is loaded into every process of a
 * job, and passes all calls on until the process proves to be a parallel program. */
#ifndef LAYUP_RECORD_WATCH_WATCH_H
#define LAYUP_RECORD_WATCH_WATCH_H
#include "../watch_support.h"
#include "layup/record/stacks.h"
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)

/* X(name), for the functions of the C library that are wrapped. */
// clang-format off
#define THREAD_FUNCTIONS(X) \
    X(pthread_create) \
    X(pthread_join) \
    X(pthread_mutex_lock) \
    X(pthread_mutex_unlock) \
    X(pthread_rwlock_rdlock) \
    X(pthread_rwlock_wrlock) \
    X(pthread_rwlock_unlock) \
    X(pthread_cond_wait) \
    X(pthread_cond_timedwait) \
    X(pthread_cond_signal) \
    X(pthread_cond_broadcast) \
    X(pthread_barrier_wait)
#define IO_FUNCTIONS(X) \
    X(read) \
    X(write) \
    X(pread) \
    X(pwrite) \
    X(pread64) \
    X(pwrite64) \
    X(readv) \
    X(writev) \
    X(fsync) \
    X(fdatasync) \
    X(fread) \
    X(fwrite)
// clang-format on

#define WATCHED_ID(name) ID_##name,
enum watched {
    THREAD_FUNCTIONS(WATCHED_ID) IO_FUNCTIONS(WATCHED_ID) WRAPPED_COUNT,
    ID_START = WRAPPED_COUNT,
    ID_END,
    ID_PARALLEL,
    ID_TASK,
    ID_BARRIER,
    ID_TASKWAIT,
    ID_CRITICAL,
    ID_OMP_LOCK,
    WATCHED_COUNT
};

typedef void (*function)(void);
function as_function(void *address);

extern _Atomic function next_functions[WRAPPED_COUNT];
function find_next(enum watched id);
#define NEXT(name)                                                               \
    ((__typeof__(&(name)))(next_functions[ID_##name] ? next_functions[ID_##name] \
                                                     : find_next(ID_##name)))

enum part { PART_THREADS = 1, PART_IO = 2, PART_SAMPLES = 4 };
extern atomic_uint active_parts;
extern layup_state states[WATCHED_COUNT];

/* The main thread is watched, as are those that a watched one creates outside MPI, and OpenMP's. It
 * is false within a wrapper that records. */
extern _Thread_local bool is_watched;

static inline bool watches(enum part part)
{
    return atomic_load_explicit(&active_parts, memory_order_acquire) & part && is_watched &&
           !layup_mpi_is_inside;
}

/* The process has shown that it is parallel. Where MPI is recorded, only MPI_Init shows that. */
void watch_activate(void);

/* An interval of a nanosecond. False if it could not be written. */
bool watch_mark(enum watched id, int64_t time, uintptr_t site);

/* ---- sampler.c ---- */

void sampler_find(void);
void sampler_start(void);

/* ---- openmp.c ---- */

/* Takes the wrappers away unless libgomp is the runtime. Tells whether any runtime is loaded. */
bool gomp_prepare(void);

uint64_t openmp_next_region(void);
void openmp_begin(enum watched id, uintptr_t site);
/* Records the wait for a lock that has just been taken, if it was long enough to be one. */
void openmp_acquired(enum watched id, int64_t since, uintptr_t site, uintptr_t lock);
#endif
