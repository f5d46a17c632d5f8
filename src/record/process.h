/* What the threads of a recorded process share: whether it records, its file and its states.
 * These names are hidden from the program; the prefix keeps them apart in a static link. */
#ifndef LAYUP_RECORD_PROCESS_H
#define LAYUP_RECORD_PROCESS_H
#include "layup/record/wall_clock.h"
#include "mpi_support.h"
#include "watch_support.h"
#include <stdatomic.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

enum { MODE_STARTED = 1, MODE_PAUSED = 2, MODE_STOPPED = 4 };
extern atomic_uint layup_mode_bits;

static inline unsigned current_mode(void)
{
    return atomic_load_explicit(&layup_mode_bits, memory_order_relaxed);
}

static inline bool is_recording(void)
{
    return current_mode() == MODE_STARTED;
}

static inline bool is_recording_or_paused(void)
{
    return (current_mode() & ~(unsigned)MODE_PAUSED) == MODE_STARTED;
}

/* One lock for all that is rare; it nests. Between the two the thread cannot be cancelled, and the
 * second puts errno back. */
void layup_lock(void);
void layup_unlock(void);

/* For a thread that may hold a lock which this one's owner needs, such as the allocator's. It gives
 * up after a second. */
bool layup_lock_soon(void);

/* ---- file.c. All need the lock ---- */

/* What is known of the process; the file's own header once there is one. */
struct recording_header *layup_file_header(void);
void layup_file_choose_folder(const char *given);
const char *layup_file_folder(void);
/* The process's file of this ending in the folder of stacks, which it makes. The text lasts while
 * the lock is held. NULL until the process has a file. */
const char *layup_file_of_stacks(const char *ending);

/* Appends and maps a block that starts as `start`, and makes the file if need be. NULL once the
 * recording has stopped. */
struct recording_block *layup_file_add_block(const struct recording_block *start);
void layup_file_give_up(int cause); /* an errno; says so once, and stops the recording */
void layup_file_forget(void);       /* in a forked child */

/* These two need no lock, but may change errno. The first is false if the disk has no space. */
bool layup_block_prepare(struct recording_block *block, size_t size);
void layup_block_release(struct recording_block *block, size_t size);

/* From a signal handler, without the lock. If `address` is in this thread's mappings of the file,
 * it puts plain memory there, stops the recording and returns true. */
bool layup_file_detach(void *address);

/* ---- places.c ---- */

void layup_places_forget(void); /* in a forked child, with the lock */

/* ---- truncation.c ---- */

void layup_guard_against_truncation(void); /* needs the lock */

/* ---- states.c ---- */

struct described_state {
    const char *name, *category; /* they last for ever */
    uint32_t colour;
};

/* Needs the lock. False for a number that layup_describe() did not return. */
bool layup_find_state(layup_state state, struct described_state *found);

#pragma GCC visibility pop
#endif
