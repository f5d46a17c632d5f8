/* What is recorded of OpenMP, whichever runtime tells of it. */
#include "watch.h"

enum { LEAST_LOCK_WAIT_NS = 5000 };

uint64_t openmp_next_region(void)
{
    static _Atomic uint64_t latest;
    return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}

void openmp_begin(enum watched id, uintptr_t site)
{
    layup_watch_reserve(states[id]); /* for the thread's id */
    layup_begin(states[id]);
    layup_place place = site ? layup_place_of(site, false) : 0;
    if (!(place & LAYUP_PLACE_IN_OPENMP))
        layup_mpi_set_site(place);
}

void openmp_acquired(enum watched id, int64_t since, uintptr_t site, uintptr_t lock)
{
    int64_t now = layup_now();
    if (now - since < LEAST_LOCK_WAIT_NS || !layup_watch_reserve(states[id]))
        return;
    layup_mpi_begin_at(states[id], since);
    layup_mpi_set_site(layup_place_of(site, false));
    if (lock)
        layup_watch_set_lock(layup_place_of(lock, true), lock);
    layup_mpi_end_at(now);
}
