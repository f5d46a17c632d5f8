/* Records that say more of the innermost open interval, and writing from within a wrapper. */
#include "writer.h"

#include "layup/record/stacks.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RESERVED_ROOM = 8 * RECORD_ROOM + LAYUP_WATCH_PATH_LIMIT };

_Thread_local bool layup_mpi_is_inside;

static bool can_describe(void)
{
    return !layup_writer.hidden && layup_writer.depth && is_recording_or_paused();
}

static unsigned char *open_description(enum record_type type)
{
    unsigned char *at = can_describe() ? open_record(RECORD_ROOM) : NULL;
    return at ? put(at, type) : NULL;
}

void layup_mpi_set_site(layup_place place)
{
    unsigned char *at = place & LAYUP_PLACE_NUMBER ? open_description(RECORD_SITE) : NULL;
    if (at)
        close_record(put(at, place & LAYUP_PLACE_NUMBER));
}

void layup_watch_set_region(uint64_t region)
{
    unsigned char *at = open_description(RECORD_REGION);
    if (at)
        close_record(put(at, region));
}

void layup_watch_set_lock(layup_place place, uintptr_t address)
{
    unsigned char *at = open_description(RECORD_LOCK);
    if (at)
        close_record(put(put(at, place & LAYUP_PLACE_NUMBER), address));
}

void layup_watch_set_waker(uint32_t thread, int64_t time, layup_place place)
{
    unsigned char *at = open_description(RECORD_WOKEN);
    if (at)
        close_record(put(put_time(put(at, thread), time), place & LAYUP_PLACE_NUMBER));
}

void layup_watch_set_file(const char *path)
{
    if (can_describe())
        layup_writer_add_text(RECORD_FILE, path);
}

bool layup_watch_reserve(layup_state state)
{
    struct writer *writer = &layup_writer;
    if (writer->has_open_record || writer->lock_depth || writer->name || !is_recording() ||
        state >= sizeof writer->few_states)
        return false;
    if (writer->has_id && writer->size - writer->used >= RESERVED_ROOM &&
        state < writer->state_limit && writer->has_state[state])
        return true;
    if (!layup_lock_soon())
        return false;
    unsigned char *at = layup_writer_introduce(&state) ? open_record(RESERVED_ROOM + 16) : NULL;
    if (at && !writer->has_id)
        at = put(put(at, RECORD_THREAD_ID), (uint64_t)syscall(SYS_gettid));
    if (at)
        close_record(at);
    writer->has_id = true;
    layup_unlock();
    return at != NULL;
}

int64_t layup_watch_thread(void)
{
    return layup_writer.block_count ? (int64_t)layup_writer.number : -1;
}

bool layup_watch_samples_path(char *into, size_t size)
{
    layup_lock();
    const char *path = layup_file_of_stacks(STACKS_SAMPLES_ENDING);
    bool ok = path && (size_t)snprintf(into, size, "%s", path) < size;
    layup_unlock();
    return ok;
}
