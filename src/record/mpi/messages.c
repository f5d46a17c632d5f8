/* Steps for sends, blocking receives and probes. */
#include <stddef.h>
#if __has_include(<mpi.h>)
#include "call.h"

static struct layup_fields envelope(const struct communicator *communicator, int peer, int tag)
{
    struct layup_fields fields = {0};
    if (!communicator || peer == MPI_PROC_NULL)
        return fields;
    layup_field_set(&fields, LAYUP_COMMUNICATOR, communicator->id);
    if (world_rank(communicator, peer) != NO_PEER)
        layup_field_set(&fields, LAYUP_PEER, world_rank(communicator, peer));
    if (tag >= 0)
        layup_field_set(&fields, LAYUP_TAG, tag);
    return fields;
}

bool message_from(const struct layup_fields *fields, struct layup_message *message)
{
    if (!field_is_set(fields, LAYUP_PEER) || !field_is_set(fields, LAYUP_TAG))
        return false;
    *message = (struct layup_message){
        .communicator = fields->values[LAYUP_COMMUNICATOR],
        .peer = (int)fields->values[LAYUP_PEER],
        .tag = (int)fields->values[LAYUP_TAG],
        .bytes = field_is_set(fields, LAYUP_BYTES) ? (uint64_t)fields->values[LAYUP_BYTES] : 0};
    return true;
}

struct layup_fields fields_of_status(const struct communicator *communicator,
                                     const MPI_Status *status)
{
    struct layup_fields fields = envelope(communicator, status->MPI_SOURCE, status->MPI_TAG);
    MPI_Count bytes = 0;
    if (fields.present && mpi.Get_elements_x(status, mpi.byte, &bytes) == MPI_SUCCESS && bytes >= 0)
        layup_field_set(&fields, LAYUP_BYTES, bytes);
    return fields;
}

void describe_receive(struct call *call, MPI_Comm comm, int peer, int tag)
{
    call->communicator = peer == MPI_PROC_NULL ? NULL : communicator_of(comm);
    call->fields = envelope(call->communicator, peer, tag);
}

void describe_send(struct call *call, MPI_Comm comm, int peer, int tag, MPI_Count count,
                   MPI_Datatype type)
{
    describe_receive(call, comm, peer, tag);
    if (call->fields.present)
        moves(call, count, type);
}

/* Written first, since the message may arrive although the call never returns. */
void send_now(struct call *call, MPI_Comm comm, int peer, int tag, MPI_Count count,
              MPI_Datatype type)
{
    describe_send(call, comm, peer, tag, count, type);
    bool will_be_refused = count < 0 || (count > 0 && type == mpi.no_type);
    struct layup_message message;
    if (!will_be_refused && message_from(&call->fields, &message))
        layup_mpi_send(&message, call->begin);
}

static void widen(atomic_int *pattern, int value, bool is_first)
{
    *pattern = is_first || *pattern == value ? value : -1;
}

void lose_receive(struct communicator *communicator, const struct layup_fields *fields,
                  int64_t posted)
{
    if (!communicator)
        return;
    layup_mpi_note("a receive ended without a status, so it and later receives that could match "
                   "the same messages have no arrows");
    int64_t since = communicator->lost_since;
    widen(&communicator->lost_peer,
          field_is_set(fields, LAYUP_PEER) ? (int)fields->values[LAYUP_PEER] : -1, !since);
    widen(&communicator->lost_tag,
          field_is_set(fields, LAYUP_TAG) ? (int)fields->values[LAYUP_TAG] : -1, !since);
    if (!since || posted < since)
        communicator->lost_since = posted;
}

/* After a lost receive, the n-th receive that we see need not belong to the n-th send. */
static bool follows_lost_receive(const struct communicator *communicator,
                                 const struct layup_message *message, int64_t posted)
{
    int64_t since = communicator->lost_since;
    return since && posted >= since &&
           (communicator->lost_peer < 0 || communicator->lost_peer == message->peer) &&
           (communicator->lost_tag < 0 || communicator->lost_tag == message->tag);
}

void record_receive(const struct communicator *communicator, const struct layup_fields *fields,
                    int64_t posted, int64_t time)
{
    struct layup_message message;
    if (message_from(fields, &message) && !follows_lost_receive(communicator, &message, posted))
        layup_mpi_receive(&message, posted, time);
}

void describe_blocking_receive(struct call *call, MPI_Comm comm, int peer, int tag,
                               MPI_Status **status)
{
    describe_receive(call, comm, peer, tag);
    need_status(call, status);
    call->status = *status;
    if (*status)
        (*status)->MPI_SOURCE = MPI_UNDEFINED;
}

void need_status(struct call *call, MPI_Status **status)
{
    if (*status == MPI_STATUS_IGNORE)
        *status = call->few_statuses;
}

static void write_receive(struct call *call, const MPI_Status *status, int64_t posted)
{
    /* A message that is too long for its buffer is used up all the same. */
    if (call->result != MPI_SUCCESS && !has_class(call->result, MPI_ERR_TRUNCATE))
        return;
    call->fields = fields_of_status(call->communicator, status);
    record_receive(call->communicator, &call->fields, posted, call->end);
}

void received(struct call *call, const MPI_Status *status)
{
    write_receive(call, status, call->end);
}

void probed(struct call *call, const int *flag, const MPI_Message *message,
            const MPI_Status *status)
{
    if (flag)
        polled(call, flag);
    if (call->result != MPI_SUCCESS || call->is_empty || !call->communicator)
        return;
    call->fields = envelope(call->communicator, status->MPI_SOURCE, status->MPI_TAG);
    struct tracked *matched =
        message ? tracked_new(HANDLE(*message), call->communicator, call->end) : NULL;
    if (!matched)
        return;
    /* The probe, not the receive, decides which message this is. */
    matched->posted = call->end;
    matched->fields = call->fields;
    handles_put(matched);
}

void describe_matched(struct call *call, const MPI_Message *message)
{
    call->matched = message ? handles_take(HANDLE(*message), call->begin) : NULL;
    if (!call->matched)
        return;
    call->communicator = call->matched->communicator;
    call->fields = call->matched->fields;
}

void received_matched(struct call *call, const MPI_Status *status)
{
    if (call->matched)
        write_receive(call, status, call->matched->posted);
    tracked_free(call->matched);
}

void abandon_receive(struct call *call)
{
    if (call->matched)
        record_receive(call->communicator, &call->described, call->matched->posted, call->end);
    if (call->status && call->status->MPI_SOURCE != MPI_UNDEFINED) {
        call->fields = fields_of_status(call->communicator, call->status);
        record_receive(call->communicator, &call->fields, call->end, call->end);
    }
    tracked_free(call->matched);
}
#endif
