/* What the MPI library needs of liblayup-record beyond <layup/record.h>. The two are built and
 * installed together, so this is no promise to other programs.
 *
 * Times are layup_now()'s, and ranks are those of the recording. As in the public header, no call
 * fails or changes errno, and each returns at once while nothing is recorded. The recording has
 * started by the time that the constructors of a library which links this one run. */
#ifndef LAYUP_RECORD_MPI_SUPPORT_H
#define LAYUP_RECORD_MPI_SUPPORT_H
#include "layup/record.h"
#include <stdbool.h>

/* ---- The process ---- */

/* It also holds for what was recorded earlier, and wins over layup_start()'s. */
void layup_mpi_set_rank(int rank, int size);

/* The number that rank 0 of an MPI world gets in the recording. Several worlds can record into one
 * folder, and each gets the next `size` numbers. `name` must be the same in all ranks of a world.
 * It costs a system call for each earlier world, and never waits for another process. */
int layup_mpi_first_rank(uint64_t name, int size);

/* Call it once, after MPI_Init, which may have replaced the recorder's handler of SIGBUS. */
void layup_mpi_guard_file(void);

/* Becomes a warning when the recording is opened. Equal texts are counted together. */
void layup_mpi_note(const char *text);

/* ---- Calls ---- */

/* MPI calls its own functions, runs callbacks, waits and starts threads. All that belongs to the
 * outer call, which sets this. */
extern _Thread_local bool layup_mpi_is_inside __attribute__((tls_model("initial-exec")));

/* A place is an address in a module, numbered from 1; 0 is none. The flags tell of its module. */
typedef uint32_t layup_place;
enum { LAYUP_PLACE_NUMBER = 0xffff, LAYUP_PLACE_IN_MPI = 1 << 16, LAYUP_PLACE_IN_OPENMP = 1 << 17 };

/* A few nanoseconds, but a write to a file the first time. It is 0 until the thread has
 * recorded something. For a call, give the return address less 1. */
layup_place layup_place_of(uintptr_t address, bool is_data);
layup_place layup_known_place(uintptr_t address); /* 0 unless layup_place_of() has found it */

/* For the thread's innermost open interval. */
void layup_mpi_set_site(layup_place place);

/* layup_mpi_begin_at(), and in the same step the site, if that is a known place outside MPI. False
 * if the site is still to be set. */
bool layup_mpi_begin_from(layup_state state, int64_t time, uintptr_t site);

/* Like layup_begin() and layup_end(), with which they nest, and either end closes either begin. A
 * time before the thread's latest begin or end counts as that one's. Every begin needs its end,
 * even if the recording is paused. */
void layup_mpi_begin_at(layup_state state, int64_t time);
void layup_mpi_end_at(int64_t time);

enum layup_field {
    LAYUP_COMMUNICATOR, /* the same number in all its members; small ones take less space */
    LAYUP_ROOT,
    LAYUP_PEER,
    LAYUP_TAG,
    LAYUP_BYTES,
    LAYUP_FIELD_COUNT
};

struct layup_fields {
    unsigned present; /* bit 1 << field for each that is set */
    int64_t values[LAYUP_FIELD_COUNT];
};

static inline void layup_field_set(struct layup_fields *fields, enum layup_field field,
                                   int64_t value)
{
    fields->present |= 1U << field;
    fields->values[field] = value;
}

/* For the thread's innermost open interval, written at once. A later call replaces the fields that
 * it sets, and keeps the others. */
void layup_mpi_set_fields(const struct layup_fields *fields);

/* A whole call that found nothing, in place of a begin and an end. If the thread's latest event is
 * such a call of the same state, and ended at most 5 microseconds before `begin`, that interval
 * grows instead, and its attribute "calls" counts one more. A longer gap is the program's work. */
void layup_mpi_empty_poll(layup_state state, int64_t begin, int64_t end);

/* ---- Messages. The n-th send pairs with the n-th receive to be posted ---- */

struct layup_message {
    int64_t communicator; /* not negative: -1 is that of layup_send() and layup_receive() */
    int peer, tag;
    uint64_t bytes;
};

/* A blocking send that began at `time`. */
void layup_mpi_send(const struct layup_message *message, int64_t time);

/* A non-blocking send, written at once. Give the result, which may be 0, to layup_mpi_send_done()
 * on any thread when it is seen to complete, if it ever is. */
uint64_t layup_mpi_start_send(const struct layup_message *message, int64_t time);
void layup_mpi_send_done(uint64_t send, int64_t time, bool was_cancelled);

/* A receive that was complete at `time`; for a blocking one, `posted` is `time`. */
void layup_mpi_receive(const struct layup_message *message, int64_t posted, int64_t time);
#endif
