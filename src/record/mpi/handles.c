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

struct tracked *tracked_new(uintptr_t handle, struct communicator *communicator, int64_t made)
{
    struct tracked *tracked = malloc(sizeof *tracked);
    if (!tracked) {
        layup_mpi_note("memory ran out, so some messages have no arrows, or wrong ones");
        return NULL;
    }
    *tracked = (struct tracked){.handle = handle,
                                .communicator = communicator_hold(communicator),
                                .kind = POST_OTHER,
                                .made = made};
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

static struct tracked **link_to(struct bucket *bucket, uintptr_t handle, int64_t time)
{
    struct tracked **link = &bucket->first;
    while (*link && ((*link)->handle != handle || (*link)->made > time))
        link = &(*link)->next;
    return link;
}

void handles_put(struct tracked *tracked)
{
    struct bucket *bucket = lock_bucket(tracked->handle);
    tracked->next = bucket->first;
    bucket->first = tracked;
    unlock_bucket(bucket);
}

struct tracked *handles_take(uintptr_t handle, int64_t time)
{
    struct bucket *bucket = lock_bucket(handle);
    struct tracked **link = link_to(bucket, handle, time);
    struct tracked *found = *link;
    if (found)
        *link = found->next;
    unlock_bucket(bucket);
    return found;
}

bool handles_peek(uintptr_t handle, struct tracked *copy)
{
    struct bucket *bucket = lock_bucket(handle);
    const struct tracked *found = *link_to(bucket, handle, INT64_MAX);
    if (found)
        *copy = *found;
    unlock_bucket(bucket);
    return found != NULL;
}
#endif
