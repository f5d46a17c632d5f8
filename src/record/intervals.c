/* Begins and ends: the hot path. */
#include "writer.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

enum { POLL_GAP_LIMIT = 5000 };

/* Its two halves change in one store, which neither a reader nor a kill can come between. */
struct poll_run {
    uint32_t length, calls;
};

static inline unsigned char *put_cpu(unsigned char *at)
{
    int errno_before = errno, cpu = sched_getcpu();
    if (cpu < 0)
        errno = errno_before;
    if (cpu == layup_writer.cpu)
        return at;
    layup_writer.cpu = cpu;
    return put_signed(put(at, RECORD_CPU), cpu);
}

/* Starts the record of an interval, up to its time. Reserving space comes before the clock is read,
 * so that it is not charged to the interval. */
static inline unsigned char *open_interval(enum record_type type, layup_state state)
{
    unsigned char *at = open_record_of(&state);
    if (!at)
        return NULL;
    if (layup_writer.hidden) {
        at = put(put(at, RECORD_HIDDEN), layup_writer.hidden);
        layup_writer.depth += layup_writer.hidden;
        layup_writer.hidden = 0;
    }
    return put(put(put_cpu(at), type), state);
}

static inline unsigned char *open_begin(layup_state state)
{
    if (is_recording())
        return open_interval(RECORD_BEGIN, state);
    layup_writer.hidden += layup_writer.depth > 0;
    return NULL;
}

static inline void close_begin(unsigned char *at, int64_t time)
{
    close_record(put_step(at, time));
    layup_writer.depth++;
}

void layup_begin(layup_state state)
{
    unsigned char *at = open_begin(state);
    if (at)
        close_begin(at, read_clock(CLOCK_MONOTONIC));
}

void layup_mpi_begin_at(layup_state state, int64_t time)
{
    unsigned char *at = open_begin(state);
    if (at)
        close_begin(at, time);
}

bool layup_mpi_begin_from(layup_state state, int64_t time, uintptr_t site)
{
    unsigned char *at = open_begin(state);
    if (!at)
        return true;
    layup_place place = layup_known_place(site);
    bool is_known = place && !(place & LAYUP_PLACE_IN_MPI);
    at = put_step(at, time);
    close_record(is_known ? put(put(at, RECORD_SITE), place & LAYUP_PLACE_NUMBER) : at);
    layup_writer.depth++;
    return is_known;
}

static inline bool end_is_wanted(void)
{
    if (!layup_writer.hidden)
        return layup_writer.depth > 0 && is_recording_or_paused();
    layup_writer.hidden--;
    return false;
}

static inline void write_end(int64_t time)
{
    unsigned char *at = open_record(RECORD_ROOM);
    if (!at)
        return;
    close_record(put_step(put(at, RECORD_END), time));
    layup_writer.depth--;
}

void layup_end(void)
{
    if (end_is_wanted())
        write_end(read_clock(CLOCK_MONOTONIC));
}

void layup_mpi_end_at(int64_t time)
{
    if (end_is_wanted())
        write_end(time);
}

void layup_mpi_set_fields(const struct layup_fields *fields)
{
    unsigned present = fields->present & ((1U << LAYUP_FIELD_COUNT) - 1);
    if (!present || layup_writer.hidden || !layup_writer.depth || !is_recording_or_paused())
        return;
    unsigned char *at = open_record(RECORD_ROOM);
    if (!at)
        return;
    at = put(put(at, RECORD_FIELDS), present);
    for (unsigned field = 0; field < LAYUP_FIELD_COUNT; field++)
        if (present >> field & 1)
            at = put_signed(at, fields->values[field]);
    close_record(at);
}

static bool extend_polls(layup_state state, int64_t begin, int64_t end)
{
    struct writer *writer = &layup_writer;
    if (!writer->polls_end || writer->polls_end != writer->used || writer->polls_state != state ||
        begin - writer->time > POLL_GAP_LIMIT || end < writer->time)
        return false;
    struct poll_run run;
    unsigned char *at = (unsigned char *)writer->block + writer->used - sizeof run;
    memcpy(&run, at, sizeof run);
    if (end - writer->time > UINT32_MAX - run.length || run.calls == UINT32_MAX)
        return false;
    run = (struct poll_run){run.length + (uint32_t)(end - writer->time), run.calls + 1};
    memcpy(at, &run, sizeof run);
    writer->time = end;
    writer->block->rewrites++;
    return true;
}

void layup_mpi_empty_poll(layup_state state, int64_t begin, int64_t end)
{
    if (!is_recording() || extend_polls(state, begin, end))
        return;
    if (end - begin > UINT32_MAX) {
        layup_mpi_begin_at(state, begin);
        layup_mpi_end_at(end);
        return;
    }
    unsigned char *at = open_interval(RECORD_POLLS, state);
    if (!at)
        return;
    struct writer *writer = &layup_writer;
    at = put_step(at, begin);
    struct poll_run run = {end > writer->time ? (uint32_t)(end - writer->time) : 0, 1};
    close_record(mempcpy(at, &run, sizeof run));
    writer->time += run.length;
    writer->polls_end = writer->used;
    writer->polls_state = state;
}
