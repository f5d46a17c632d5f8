/* All that is not a host's interval: instants, counters, messages, device work and notes. */
#include "writer.h"

#include <string.h>

enum { OWN_COMMUNICATOR = -1 };

/* For sends and launches, which may be finished on another thread. Never 0. */
static uint64_t next_id(void)
{
    static _Atomic uint64_t latest;
    return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}

static unsigned char *open_event(enum record_type type)
{
    unsigned char *at = is_recording() ? open_record(RECORD_ROOM) : NULL;
    return at ? put(at, type) : NULL;
}

static unsigned char *open_event_of(enum record_type type, layup_state state)
{
    unsigned char *at = is_recording() ? open_record_of(&state) : NULL;
    return at ? put(put(at, type), state) : NULL;
}

void layup_instant(layup_state state)
{
    unsigned char *at = open_event_of(RECORD_INSTANT, state);
    if (at)
        close_record(put_time(at, layup_now()));
}

void layup_counter(layup_state counter, double value)
{
    unsigned char *at = open_event_of(RECORD_COUNTER, counter);
    if (at)
        close_record(mempcpy(put_time(at, layup_now()), &value, sizeof value));
}

/* ---- Messages ---- */

/* Messages pair by their order, so those of a pause are written too, as a type of their own. */
static bool write_message(enum record_type type, const struct layup_message *message, int64_t time,
                          uint64_t last_value)
{
    unsigned char *at = is_recording_or_paused() ? open_record(RECORD_ROOM) : NULL;
    if (!at)
        return false;
    if (current_mode() & MODE_PAUSED)
        type = type == RECORD_SEND ? RECORD_PAUSED_SEND : RECORD_PAUSED_RECEIVE;
    at = put_signed(put_signed(put(at, type), message->communicator), message->peer);
    at = put(put_signed(at, message->tag), message->bytes);
    close_record(put(put_time(at, time), last_value));
    return true;
}

void layup_send(int to_rank, int tag, uint64_t bytes)
{
    if (is_recording_or_paused())
        write_message(RECORD_SEND, &(struct layup_message){OWN_COMMUNICATOR, to_rank, tag, bytes},
                      layup_now(), 0);
}

void layup_receive(int from_rank, int tag, uint64_t bytes)
{
    if (is_recording_or_paused())
        write_message(RECORD_RECEIVE,
                      &(struct layup_message){OWN_COMMUNICATOR, from_rank, tag, bytes}, layup_now(),
                      0);
}

void layup_mpi_send(const struct layup_message *message, int64_t time)
{
    write_message(RECORD_SEND, message, time, 0);
}

uint64_t layup_mpi_start_send(const struct layup_message *message, int64_t time)
{
    uint64_t id = next_id();
    return write_message(RECORD_SEND, message, time, id) ? id : 0;
}

void layup_mpi_send_done(uint64_t send, int64_t time, bool was_cancelled)
{
    enum record_type type = was_cancelled ? RECORD_SEND_CANCELLED : RECORD_SEND_DONE;
    unsigned char *at = send && is_recording_or_paused() ? open_record(RECORD_ROOM) : NULL;
    if (at)
        close_record(put_time(put(put(at, type), send), time));
}

void layup_mpi_receive(const struct layup_message *message, int64_t posted, int64_t time)
{
    write_message(RECORD_RECEIVE, message, time, posted < time ? (uint64_t)(time - posted) : 0);
}

void layup_mpi_note(const char *text)
{
    layup_writer_add_text(RECORD_NOTE, text);
}

/* ---- Devices ---- */

layup_launch layup_mark_launch(void)
{
    unsigned char *at = open_event(RECORD_LAUNCH);
    if (!at)
        return 0;
    layup_launch launch = next_id();
    close_record(put_time(put(at, launch), layup_now()));
    return launch;
}

/* Work that was launched before a pause is kept, whenever it is reported. */
void layup_device_interval(int device, int stream, layup_state state, int64_t begin_ns,
                           int64_t end_ns, layup_launch launch)
{
    bool is_wanted = launch ? is_recording_or_paused() : is_recording();
    unsigned char *at = is_wanted ? open_record_of(&state) : NULL;
    if (!at)
        return;
    at = put_signed(put_signed(put(put(at, RECORD_DEVICE_WORK), state), device), stream);
    close_record(put(put_difference(put_time(at, begin_ns), end_ns, begin_ns), launch));
}
