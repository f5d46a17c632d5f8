/* POSIX threads: their starts and ends, and the waits that block. A wait's begin is written before
 * it blocks, so that a deadlock shows. */
#include "watch.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>

/* ---- Who ended a wait ---- */

enum { RELEASE_BITS = 10, START_SLOT_COUNT = 1024 };

/* The latest release of an object that has waiters. Objects share these by a hash, and `object` is
 * 0 while the rest changes; a clash only loses an arrow. */
static struct release {
    _Alignas(64) atomic_uint waiters;
    _Atomic uint32_t thread;
    _Atomic uintptr_t object, site;
    _Atomic int64_t time;
} releases[1 << RELEASE_BITS];

static struct release *release_of(uintptr_t object)
{
    return &releases[object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RELEASE_BITS)];
}

static void stamp(uintptr_t object, uintptr_t site)
{
    struct release *release = release_of(object);
    int64_t thread = layup_watch_thread();
    atomic_store_explicit(&release->object, 0, memory_order_release);
    if (thread < 0)
        return;
    atomic_store_explicit(&release->thread, (uint32_t)thread, memory_order_release);
    atomic_store_explicit(&release->site, site, memory_order_release);
    atomic_store_explicit(&release->time, layup_now(), memory_order_release);
    atomic_store_explicit(&release->object, object, memory_order_release);
}

static inline void note_release(const void *object, uintptr_t site)
{
    if (atomic_load_explicit(&release_of((uintptr_t)object)->waiters, memory_order_relaxed))
        stamp((uintptr_t)object, site);
}

/* ---- Waits ---- */

struct wait {
    uintptr_t object; /* 0 if the wait is not recorded */
    int64_t begin;
};

static struct wait begin_wait(enum watched id, uintptr_t object, uintptr_t site)
{
    if (!watches(PART_THREADS) || layup_known_place(site) & LAYUP_PLACE_IN_OPENMP)
        return (struct wait){0};
    is_watched = false;
    layup_place place =
        layup_watch_reserve(states[id]) ? layup_place_of(site, false) : LAYUP_PLACE_IN_OPENMP;
    if (place & LAYUP_PLACE_IN_OPENMP) {
        is_watched = true;
        return (struct wait){0};
    }
    struct wait wait = {object, layup_now()};
    release_of(object)->waiters++;
    layup_mpi_begin_at(states[id], wait.begin);
    layup_mpi_set_site(place);
    if (id != ID_pthread_join)
        layup_watch_set_lock(layup_place_of(object, true), object);
    return wait;
}

/* It also runs when the thread is cancelled. */
static void end_wait(const struct wait *wait)
{
    if (!wait->object)
        return;
    struct release *release = release_of(wait->object);
    bool is_ours = release->object == wait->object;
    int64_t time = release->time, now = layup_now();
    uint32_t thread = release->thread;
    uintptr_t site = release->site;
    release->waiters--;
    if (is_ours && release->object == wait->object && time >= wait->begin &&
        thread != layup_watch_thread())
        layup_watch_set_waker(thread, time, site ? layup_place_of(site, false) : 0);
    layup_mpi_end_at(now);
    is_watched = true;
}

#define WAIT_ON(name, object)                                           \
    const struct wait wait __attribute__((cleanup(end_wait), unused)) = \
        begin_wait(ID_##name, (uintptr_t)(object), CALLER)

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    __typeof__(&pthread_mutex_lock) next = NEXT(pthread_mutex_lock);
    int result = next && !watches(PART_THREADS) ? EBUSY : pthread_mutex_trylock(mutex);
    for (; !next && result == EBUSY; result = pthread_mutex_trylock(mutex))
        sched_yield();
    if (result != EBUSY)
        return result;
    if (!watches(PART_THREADS))
        return next(mutex);
    WAIT_ON(pthread_mutex_lock, mutex);
    return next(mutex);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define RWLOCK(name, attempt)                            \
    EXPORTED int name(pthread_rwlock_t *lock)            \
    {                                                    \
        if (watches(PART_THREADS) && attempt(lock) == 0) \
            return 0;                                    \
        WAIT_ON(name, lock);                             \
        return NEXT(name)(lock);                         \
    }
#define RELEASE(name, type)           \
    EXPORTED int name(type *object)   \
    {                                 \
        note_release(object, CALLER); \
        return NEXT(name)(object);    \
    }
// NOLINTEND(bugprone-macro-parentheses)

RWLOCK(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)
RWLOCK(pthread_rwlock_wrlock, pthread_rwlock_trywrlock)
RELEASE(pthread_mutex_unlock, pthread_mutex_t)
RELEASE(pthread_rwlock_unlock, pthread_rwlock_t)
RELEASE(pthread_cond_signal, pthread_cond_t)
RELEASE(pthread_cond_broadcast, pthread_cond_t)

EXPORTED int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    note_release(mutex, CALLER);
    WAIT_ON(pthread_cond_wait, condition);
    return NEXT(pthread_cond_wait)(condition, mutex);
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    const struct timespec *deadline)
{
    note_release(mutex, CALLER);
    WAIT_ON(pthread_cond_timedwait, condition);
    return NEXT(pthread_cond_timedwait)(condition, mutex, deadline);
}

/* The last to arrive ends the others' waits. */
EXPORTED int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    WAIT_ON(pthread_barrier_wait, barrier);
    note_release(barrier, CALLER);
    return NEXT(pthread_barrier_wait)(barrier);
}

EXPORTED int pthread_join(pthread_t thread, void **result)
{
    WAIT_ON(pthread_join, thread);
    return NEXT(pthread_join)(thread, result);
}

/* ---- Starts and ends ---- */

struct start {
    void *(*routine)(void *);
    void *argument;
};

/* What new threads have yet to pick up. To free memory would give each an arena of the heap. */
static struct start_slot {
    atomic_bool is_taken;
    struct start start;
} start_slots[START_SLOT_COUNT];

static struct start_slot *take_start_slot(void)
{
    for (size_t i = 0; i < START_SLOT_COUNT; i++)
        if (!atomic_exchange(&start_slots[i].is_taken, true))
            return &start_slots[i];
    return NULL;
}

static void end_thread(const bool *has_started)
{
    if (*has_started && watch_mark(ID_END, layup_now(), 0))
        stamp((uintptr_t)pthread_self(), 0);
    is_watched = false;
}

static void *run_thread(void *given)
{
    struct start_slot *slot = given;
    struct start start = slot->start;
    slot->is_taken = false;
    const bool has_started __attribute__((cleanup(end_thread), unused)) =
        active_parts & PART_THREADS && watch_mark(ID_START, layup_now(), (uintptr_t)start.routine);
    is_watched = true;
    return start.routine(start.argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    watch_activate();
    /* An idle thread of OpenMP's pool is not running, and MPI's threads are its own affair. */
    bool is_wanted = is_watched && !layup_mpi_is_inside &&
                     (!active_parts || (watches(PART_THREADS) &&
                                        !(layup_place_of(CALLER, false) & LAYUP_PLACE_IN_OPENMP)));
    struct start_slot *slot = is_wanted ? take_start_slot() : NULL;
    if (!slot)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    slot->start = (struct start){routine, argument};
    if (active_parts)
        watch_mark(ID_pthread_create, layup_now(), CALLER);
    int result = NEXT(pthread_create)(thread, attributes, run_thread, slot);
    if (result != 0)
        slot->is_taken = false;
    return result;
}
