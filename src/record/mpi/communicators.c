#include "../mpi_support.h"
#if __has_include(<mpi.h>)
#include "communicators.h"
#include "hash.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Enough to keep a hundred thousand communicators apart. Each bit takes space in every event. */
enum { ID_BITS = 41 };

struct communicator world;
int first_rank;
static MPI_Group world_group;
static int attribute_key;
/* MPI reuses handles, so a freed communicator outdates every thread's memory of its last lookup. */
static atomic_uint_fast64_t freed_count;

static int64_t id_from(uint64_t hash)
{
    return (int64_t)(hash >> (64 - ID_BITS)) + 1;
}

struct communicator *communicator_hold(struct communicator *communicator)
{
    if (communicator && communicator != &world)
        atomic_fetch_add(&communicator->references, 1);
    return communicator;
}

void communicator_release(struct communicator *communicator)
{
    if (!communicator || communicator == &world ||
        atomic_fetch_sub(&communicator->references, 1) > 1)
        return;
    free(communicator->peers);
    free(communicator);
}

/* ---- Members ---- */

struct members {
    int count;
    int *ranks; /* NULL where each is its own */
    uint64_t hash;
};

static bool translate(MPI_Group group, struct members *members)
{
    mpi.Group_size(group, &members->count);
    size_t count = (size_t)members->count;
    int *own = calloc(count + 1, sizeof *own);
    int *ranks = calloc(count + 1, sizeof *ranks);
    bool ok = own && ranks, is_same = true;
    for (int i = 0; ok && i < members->count; i++)
        own[i] = i;
    ok = ok &&
         mpi.Group_translate_ranks(group, members->count, own, world_group, ranks) == MPI_SUCCESS;
    for (int i = 0; ok && i < members->count; i++) {
        if (ranks[i] == MPI_UNDEFINED)
            ranks[i] = NO_PEER;
        is_same &= ranks[i] == i;
        members->hash = mix(members->hash, (uint64_t)ranks[i]);
    }
    free(own);
    if (ok && !is_same)
        members->ranks = ranks;
    else
        free(ranks);
    return ok;
}

static bool read_members(MPI_Comm handle, int (*get_group)(MPI_Comm, MPI_Group *),
                         struct members *members)
{
    MPI_Group group;
    if (get_group(handle, &group) != MPI_SUCCESS)
        return false;
    bool ok = translate(group, members);
    mpi.Group_free(&group);
    return ok;
}

/* Its id depends on the members alone, and is the same on both sides of an intercommunicator. */
static struct communicator *describe(MPI_Comm handle)
{
    int is_inter = 0;
    struct members local = {0}, remote = {0};
    struct communicator *made = calloc(1, sizeof *made);
    if (!made || mpi.Comm_test_inter(handle, &is_inter) != MPI_SUCCESS ||
        !read_members(handle, mpi.Comm_group, &local) ||
        (is_inter && !read_members(handle, mpi.Comm_remote_group, &remote))) {
        layup_mpi_note("a communicator could not be described, so its messages have no arrows");
        free(local.ranks);
        free(made);
        return NULL;
    }
    made->id = id_from(mix(local.hash + remote.hash, (uint64_t)first_rank));
    mpi.Comm_rank(handle, &made->rank);
    made->size = local.count;
    made->is_inter = is_inter;
    made->peer_count = is_inter ? remote.count : local.count;
    made->peers = is_inter ? remote.ranks : local.ranks;
    if (is_inter)
        free(local.ranks);
    atomic_init(&made->references, 1);
    return made;
}

/* ---- The attribute ---- */

static uint64_t next_child(struct communicator *parent)
{
    return parent ? mix((uint64_t)parent->id, atomic_fetch_add(&parent->children, 1)) : 0;
}

static int copy_attribute(MPI_Comm handle, int key, void *extra, void *value, void *copy,
                          int *is_copied)
{
    (void)handle, (void)key, (void)extra;
    struct communicator *parent = value;
    int64_t id = id_from(next_child(parent));
    size_t size = parent->peers ? (size_t)parent->peer_count * sizeof(int) : 0;
    int *peers = size ? malloc(size) : NULL;
    struct communicator *child = peers || !size ? malloc(sizeof *child) : NULL;
    *is_copied = child != NULL;
    if (!child) {
        free(peers);
        return MPI_SUCCESS;
    }
    *child = (struct communicator){.id = id,
                                   .rank = parent->rank,
                                   .size = parent->size,
                                   .peer_count = parent->peer_count,
                                   .is_inter = parent->is_inter,
                                   .peers = peers ? memcpy(peers, parent->peers, size) : NULL,
                                   .references = 1};
    *(void **)copy = child;
    return MPI_SUCCESS;
}

static int delete_attribute(MPI_Comm handle, int key, void *value, void *extra)
{
    (void)handle, (void)key, (void)extra;
    atomic_fetch_add(&freed_count, 1);
    communicator_release(value);
    return MPI_SUCCESS;
}

bool communicators_start(int first)
{
    first_rank = first;
    world.id = first ? id_from(mix(0, (uint64_t)first)) : 0;
    mpi.Comm_rank(mpi.world, &world.rank);
    mpi.Comm_size(mpi.world, &world.size);
    world.peer_count = world.size;
    return mpi.Comm_group(mpi.world, &world_group) == MPI_SUCCESS &&
           mpi.Comm_create_keyval(copy_attribute, delete_attribute, &attribute_key, NULL) ==
               MPI_SUCCESS &&
           mpi.Comm_set_attr(mpi.world, attribute_key, &world) == MPI_SUCCESS;
}

/* One that we did not see being made, such as MPI_COMM_SELF, is described at its first use. */
static struct communicator *look_up(MPI_Comm handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct communicator *found = NULL;
    int is_found = 0;
    if (mpi.Comm_get_attr(handle, attribute_key, &found, &is_found) != MPI_SUCCESS)
        return NULL;
    if (is_found)
        return found;
    pthread_mutex_lock(&lock);
    mpi.Comm_get_attr(handle, attribute_key, &found, &is_found);
    if (!is_found) {
        found = describe(handle);
        if (found)
            mpi.Comm_set_attr(handle, attribute_key, found);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

struct communicator *communicator_of(MPI_Comm handle)
{
    static _Thread_local struct {
        MPI_Comm handle;
        uint64_t freed_count;
        struct communicator *found;
    } last;
    if (handle == mpi.world)
        return &world;
    if (!handle || handle == mpi.no_communicator)
        return NULL;
    uint64_t freed = atomic_load(&freed_count);
    if (last.handle != handle || last.freed_count != freed) {
        last.found = look_up(handle);
        last.handle = handle;
        last.freed_count = freed;
    }
    return last.found;
}

/* ---- New communicators ---- */

void communicator_derive(struct communicator *parent, MPI_Comm made)
{
    uint64_t birth = next_child(parent);
    struct communicator *child = made == mpi.no_communicator ? NULL : describe(made);
    if (!child)
        return;
    child->id = id_from(mix(birth, (uint64_t)child->id));
    mpi.Comm_set_attr(made, attribute_key, child);
}

struct gathering {
    uint64_t key, count;
};

static int compare_gatherings(const void *a, const void *b)
{
    uint64_t left = ((const struct gathering *)a)->key, right = ((const struct gathering *)b)->key;
    return (left > right) - (left < right);
}

/* How often the same members have met with the same tag, this time included. */
static uint64_t count_gathering(uint64_t key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *tree;
    struct gathering *first = malloc(sizeof *first);
    if (!first)
        return 0;
    *first = (struct gathering){.key = key};
    pthread_mutex_lock(&lock);
    struct gathering **found = tsearch(first, &tree, compare_gatherings);
    uint64_t count = found ? ++(*found)->count : 0;
    pthread_mutex_unlock(&lock);
    if (count != 1)
        free(first);
    return count; // NOLINT(clang-analyzer-unix.Malloc): the tree keeps the first
}

void communicator_gather(uint64_t tag, MPI_Comm made)
{
    struct communicator *child = made == mpi.no_communicator ? NULL : describe(made);
    if (!child)
        return;
    uint64_t key = mix((uint64_t)child->id, tag);
    child->id = id_from(mix(key, count_gathering(key)));
    mpi.Comm_set_attr(made, attribute_key, child);
}

int64_t communicator_channel(int64_t id, int sender, int receiver, int tag, bool is_sender)
{
    uint64_t key = mix(mix(mix((uint64_t)id, (uint64_t)sender), (uint64_t)receiver), (uint64_t)tag);
    return id_from(mix(key, count_gathering(mix(key, is_sender))));
}
#endif
