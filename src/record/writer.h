/* A thread's way into the file: it appends records to a mapped block of its own, without a lock.
 * A record is open_record(), its values, and close_record(), which makes it count. */
#ifndef LAYUP_RECORD_WRITER_H
#define LAYUP_RECORD_WRITER_H
#include "process.h"

#pragma GCC visibility push(hidden)

enum { RECORD_ROOM = 80 }; /* enough for any record without a text, and a change of cpu */

struct writer {
    struct recording_block *block;
    uint32_t used, size; /* of the block; both 0 without one */
    int64_t time;        /* of the latest begin or end */
    int cpu;
    uint32_t depth;  /* open intervals that the file knows of */
    uint32_t hidden; /* open ones within those, begun during a pause */

    bool *has_state; /* whether this thread has written a state's description */
    uint32_t state_limit;
    bool few_states[32]; /* so that a wait within an allocator can be recorded without it */

    /* What a signal handler must not disturb. */
    bool has_open_record;
    uint8_t lock_depth;

    bool has_id; /* it has written its RECORD_THREAD_ID */

    /* The latest record of polls, which may grow while nothing follows it. */
    uint32_t polls_end;
    layup_state polls_state;

    uint32_t number, block_count;
    char *name; /* not yet written */
};

/* This model costs no call to reach, and the struct is small enough for a library that is loaded
 * late. */
extern _Thread_local struct writer layup_writer __attribute__((tls_model("initial-exec")));

/* These keep errno, and are false once the recording has stopped. */
bool layup_writer_next_block(size_t needed);
bool layup_writer_introduce(layup_state *state); /* one that was never described becomes 0 */

void layup_writer_add_text(enum record_type type, const char *text);
void layup_writer_start(void);  /* with the lock */
void layup_writer_forget(void); /* in a forked child, with the lock */

#pragma GCC visibility pop

/* Where the record goes, or NULL. */
static inline unsigned char *open_record(size_t needed)
{
    layup_writer.has_open_record = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (layup_writer.size - layup_writer.used < needed && !layup_writer_next_block(needed))
        return NULL;
    return (unsigned char *)layup_writer.block + layup_writer.used;
}

static inline unsigned char *open_record_of(layup_state *state)
{
    bool is_known = *state < layup_writer.state_limit && layup_writer.has_state[*state];
    return is_known || layup_writer_introduce(state) ? open_record(RECORD_ROOM) : NULL;
}

static inline void close_record(const unsigned char *end)
{
    layup_writer.used = (uint32_t)(end - (unsigned char *)layup_writer.block);
    __atomic_store_n(&layup_writer.block->used, layup_writer.used, __ATOMIC_RELEASE);
    atomic_signal_fence(memory_order_seq_cst);
    layup_writer.has_open_record = false;
}

static inline unsigned char *put(unsigned char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (unsigned char)(value | 0x80);
    *at++ = (unsigned char)value;
    return at;
}

static inline unsigned char *put_signed(unsigned char *at, int64_t value)
{
    return put(at, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static inline unsigned char *put_step(unsigned char *at, int64_t time)
{
    if (time <= layup_writer.time)
        return put(at, 0);
    uint64_t step = (uint64_t)(time - layup_writer.time);
    layup_writer.time = time;
    return put(at, step);
}

/* Any two times may be given, so the difference wraps. */
static inline unsigned char *put_difference(unsigned char *at, int64_t time, int64_t from)
{
    return put_signed(at, (int64_t)((uint64_t)time - (uint64_t)from));
}

static inline unsigned char *put_time(unsigned char *at, int64_t time)
{
    return put_difference(at, time, layup_writer.time);
}
#endif
