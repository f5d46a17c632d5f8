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
    struct layup_message message;
    if (message_from(&call->fields, &message))
        layup_mpi_receive(&message, posted, call->end);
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
    struct tracked *matched = message ? tracked_new(HANDLE(*message), call->communicator) : NULL;
    if (!matched)
        return;
    /* The probe, not the receive, decides which message this is. */
    matched->posted = call->end;
    matched->fields = call->fields;
    tracked_free(handles_put(matched));
}

void describe_matched(struct call *call, const MPI_Message *message)
{
    call->matched = message ? handles_take(HANDLE(*message)) : NULL;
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
#endif
