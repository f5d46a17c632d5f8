/* What a thread does rarely: take a block, describe a state or itself, and end. */
#include "writer.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local struct writer layup_writer;

static uint32_t other_thread_count; /* besides the main one */
static pthread_key_t ending_key;
static bool has_ending_key;

/* It keeps its number and depth, since another destructor of the thread may still record. */
static void release_writer(void *unused)
{
    (void)unused;
    struct writer *writer = &layup_writer;
    layup_block_release(writer->block, writer->size);
    if (writer->has_state != writer->few_states)
        free(writer->has_state);
    free(writer->name);
    writer->block = NULL;
    writer->has_state = NULL;
    writer->name = NULL;
    writer->used = writer->size = writer->state_limit = writer->polls_end = 0;
}

/* Only the first keys of a process can be set without allocating. */
void layup_writer_start(void)
{
    has_ending_key = has_ending_key || pthread_key_create(&ending_key, release_writer) == 0;
}

/* Needs the lock. */
static void release_when_thread_ends(void)
{
    layup_writer_start();
    if (has_ending_key)
        pthread_setspecific(ending_key, &layup_writer);
}

void layup_writer_forget(void)
{
    release_writer(NULL);
    layup_writer = (struct writer){.lock_depth = layup_writer.lock_depth};
    other_thread_count = 0;
}

static bool give_up(int cause)
{
    layup_lock();
    layup_file_give_up(cause);
    layup_unlock();
    return false;
}

static size_t size_of_text(const char *text)
{
    return strnlen(text, RECORDING_TEXT_LIMIT) + RECORD_ROOM;
}

static unsigned char *put_text(unsigned char *at, const char *text)
{
    size_t size = strnlen(text, RECORDING_TEXT_LIMIT);
    return mempcpy(put(at, size), text, size);
}

/* Blocks double, so that a short thread takes little space and a long one few blocks. */
static uint32_t next_block_size(size_t needed)
{
    uint32_t size = layup_writer.size ? layup_writer.size * 2 : RECORDING_UNIT;
    while (size < sizeof(struct recording_block) + needed)
        size *= 2;
    return size < RECORDING_BLOCK_LIMIT ? size : RECORDING_BLOCK_LIMIT;
}

static struct recording_block *add_block(uint32_t size)
{
    struct writer *writer = &layup_writer;
    layup_lock();
    if (writer->block_count == 0) /* gettid() came only with glibc 2.30 */
        writer->number = syscall(SYS_gettid) == getpid() ? 0 : ++other_thread_count;
    release_when_thread_ends();
    struct recording_block *block = layup_file_add_block(&(struct recording_block){
        .magic = RECORDING_BLOCK_MAGIC,
        .size = size,
        .used = sizeof *block,
        .thread = writer->number,
        .sequence = writer->block_count++,
        .depth = writer->depth,
        .time = writer->time,
    });
    layup_unlock();
    return block;
}

bool layup_writer_next_block(size_t needed)
{
    struct writer *writer = &layup_writer;
    uint32_t size = next_block_size(needed + (writer->name ? size_of_text(writer->name) : 0));
    struct recording_block *block = add_block(size);
    if (!block)
        return false;
    int errno_before = errno;
    layup_block_release(writer->block, writer->size);
    writer->block = block;
    writer->size = size;
    writer->used = sizeof *block;
    writer->cpu = -1;
    writer->polls_end = 0;
    bool ok = layup_block_prepare(block, size) || give_up(ENOSPC);
    if (ok && writer->name) {
        close_record(put_text(put((unsigned char *)(block + 1), RECORD_THREAD_NAME), writer->name));
        writer->has_open_record = true;
        free(writer->name);
        writer->name = NULL;
    }
    errno = errno_before;
    return ok;
}

static bool make_room_for_state(layup_state state)
{
    struct writer *writer = &layup_writer;
    if (!writer->has_state) {
        writer->has_state = memset(writer->few_states, 0, sizeof writer->few_states);
        writer->state_limit = sizeof writer->few_states;
    }
    if (state < writer->state_limit)
        return true;
    uint32_t limit = state + state / 2 + 16;
    bool *more = calloc(limit, 1), *fewer = writer->has_state;
    if (!more)
        return false;
    writer->has_state = memcpy(more, fewer, writer->state_limit);
    writer->state_limit = limit;
    if (fewer != writer->few_states)
        free(fewer);
    return true;
}

bool layup_writer_introduce(layup_state *state)
{
    struct described_state about = {"undescribed", "", LAYUP_ANY_COLOUR};
    layup_lock();
    if (!layup_find_state(*state, &about))
        *state = 0;
    bool has_room = make_room_for_state(*state);
    layup_unlock();
    if (!has_room)
        return give_up(ENOMEM);
    if (layup_writer.has_state[*state])
        return true;
    unsigned char *at = open_record(size_of_text(about.name) + strlen(about.category));
    if (!at)
        return false;
    at = put(put(put(at, RECORD_STATE), *state), about.colour);
    close_record(put_text(put_text(at, about.name), about.category));
    layup_writer.has_state[*state] = true;
    return true;
}

void layup_writer_add_text(enum record_type type, const char *text)
{
    unsigned char *at = is_recording_or_paused() ? open_record(size_of_text(text)) : NULL;
    if (at)
        close_record(put_text(put(at, type), text));
}

/* A name alone is no reason to make a file, so it waits for the thread's first block. */
void layup_name_thread(const char *name)
{
    if (!name)
        return;
    if (layup_writer.block) {
        layup_writer_add_text(RECORD_THREAD_NAME, name);
        return;
    }
    layup_lock();
    free(layup_writer.name);
    layup_writer.name = strndup(name, RECORDING_TEXT_LIMIT);
    release_when_thread_ends();
    layup_unlock();
}
