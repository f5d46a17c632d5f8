#include <sched.h>
#include <stdlib.h>
#if __has_include(<mpi.h>)
#include "handles.h"

enum { BUCKET_BITS = 14 };

static struct bucket {
    struct tracked *first;
    atomic_bool is_locked;
} buckets[1 << BUCKET_BITS];

static bool needs_locks;

void handles_start(bool is_threaded)
{
    needs_locks = is_threaded;
}

struct tracked *tracked_new(uintptr_t handle, struct communicator *communicator)
{
    struct tracked *tracked = malloc(sizeof *tracked);
    if (!tracked) {
        layup_mpi_note("memory ran out, so some messages have no arrows, or wrong ones");
        return NULL;
    }
    *tracked = (struct tracked){
        .handle = handle, .communicator = communicator_hold(communicator), .kind = POST_OTHER};
    return tracked;
}

void tracked_free(struct tracked *tracked)
{
    if (!tracked)
        return;
    communicator_release(tracked->communicator);
    free(tracked);
}

static struct bucket *lock_bucket(uintptr_t handle)
{
    struct bucket *bucket = &buckets[handle * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
    while (needs_locks && atomic_exchange_explicit(&bucket->is_locked, true, memory_order_acquire))
        sched_yield();
    return bucket;
}

static void unlock_bucket(struct bucket *bucket)
{
    atomic_store_explicit(&bucket->is_locked, false, memory_order_release);
}

static struct tracked **link_to(struct bucket *bucket, uintptr_t handle)
{
    struct tracked **link = &bucket->first;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

struct tracked *handles_put(struct tracked *tracked)
{
    struct bucket *bucket = lock_bucket(tracked->handle);
    struct tracked **link = link_to(bucket, tracked->handle);
    struct tracked *old = *link;
    tracked->next = old ? old->next : NULL;
    *link = tracked;
    unlock_bucket(bucket);
    return old;
}

struct tracked *handles_take(uintptr_t handle)
{
    struct bucket *bucket = lock_bucket(handle);
    struct tracked **link = link_to(bucket, handle);
    struct tracked *found = *link;
    if (found)
        *link = found->next;
    unlock_bucket(bucket);
    return found;
}

struct communicator *handles_communicator(uintptr_t handle)
{
    struct bucket *bucket = lock_bucket(handle);
    const struct tracked *found = *link_to(bucket, handle);
    struct communicator *communicator = found ? found->communicator : NULL;
    unlock_bucket(bucket);
    return communicator;
}
#endif
