/* Steps that follow a request from its posting to its completion. */
#include <stdlib.h>
#if __has_include(<mpi.h>)
#include "call.h"

static bool is_receive(const struct tracked *request)
{
    return request->kind == POST_RECEIVE || request->kind == POST_EXCHANGE;
}

/* The fields that some requests have in common, with the sum of their bytes. */
struct agreement {
    struct layup_fields fields;
    bool has_any;
};

static void agree(struct agreement *agreement, const struct layup_fields *other)
{
    struct layup_fields *fields = &agreement->fields;
    if (!agreement->has_any) {
        *agreement = (struct agreement){*other, true};
        return;
    }
    fields->present &= other->present;
    for (enum layup_field field = 0; field < LAYUP_FIELD_COUNT; field++) {
        if (field == LAYUP_BYTES)
            fields->values[field] += other->values[field];
        else if (fields->values[field] != other->values[field])
            fields->present &= ~(1U << field);
    }
}

/* Bytes are counted once: at the call that starts a send, and at the one that ends a receive. */
static struct layup_fields without_bytes(struct layup_fields fields)
{
    fields.present &= ~(1U << LAYUP_BYTES);
    return fields;
}

/* ---- Posting ---- */

static void activate(struct tracked *request, int64_t time)
{
    request->is_active = true;
    request->is_cancelled = false;
    request->posted = time;
    struct layup_message message;
    if (request->kind == POST_SEND && message_from(&request->fields, &message))
        request->send = layup_mpi_start_send(&message, time);
}

static void finish_send(struct tracked *request, int64_t time)
{
    if (request->send)
        layup_mpi_send_done(request->send, time);
    request->send = 0;
}

/* Both MPIs give one shared handle to all the requests that are complete from the start. Where two
 * of those are live, a Wait cannot tell which it has, so the handle is left without fields. */
static void keep(struct tracked *request, int64_t now)
{
    uintptr_t handle = request->handle;
    struct tracked *twin = handles_put(request);
    if (!twin)
        return;
    finish_send(twin, twin->posted);
    tracked_free(twin);
    request = handles_take(handle);
    if (!request)
        return;
    if (request->kind != POST_RECEIVE && !request->is_persistent) {
        finish_send(request, now);
        request->fields.present = 0;
    }
    tracked_free(handles_put(request));
}

static struct tracked *new_request(const struct call *call, enum post_kind kind,
                                   const MPI_Request *handle)
{
    if (call->result != MPI_SUCCESS)
        return NULL;
    struct tracked *request = tracked_new(HANDLE(*handle), call->communicator);
    if (request) {
        request->kind = call->communicator ? kind : POST_OTHER;
        request->fields = call->described;
    }
    return request;
}

void post(struct call *call, enum post_kind kind, const MPI_Request *request)
{
    struct tracked *posted = new_request(call, kind, request);
    if (!posted)
        return;
    activate(posted, call->begin);
    keep(posted, call->begin);
}

void post_matched(struct call *call, const MPI_Request *request)
{
    struct tracked *posted = new_request(call, POST_RECEIVE, request);
    if (posted) {
        activate(posted, call->matched ? call->matched->posted : call->begin);
        keep(posted, call->begin);
    }
    tracked_free(call->matched);
}

void prepare(struct call *call, enum post_kind kind, const MPI_Request *request)
{
    struct tracked *prepared = new_request(call, kind, request);
    if (!prepared)
        return;
    prepared->is_persistent = true;
    keep(prepared, call->begin);
}

void started(struct call *call, int count, const MPI_Request *requests)
{
    struct agreement all = {0};
    int64_t time = call->begin;
    for (int i = 0; call->result == MPI_SUCCESS && i < count; i++) {
        struct tracked *request = handles_take(HANDLE(requests[i]));
        if (!request)
            continue;
        /* A nanosecond apart, to keep their order. */
        activate(request, time < call->end ? time++ : time);
        agree(&all, &request->fields);
        keep(request, time);
    }
    call->fields = without_bytes(all.fields);
}

/* ---- Ending ---- */

/* A receive whose status we never see still uses up a message. */
static void finish_unseen_receive(const struct tracked *request, int64_t time)
{
    struct layup_message message;
    if (message_from(&request->fields, &message))
        layup_mpi_receive(&message, request->posted, time);
    else
        layup_mpi_note("a receive with a wildcard ended without a status, so it has no arrow, and "
                       "later arrows from its sender may be wrong");
}

void cancelling(struct call *call, const MPI_Request *request)
{
    struct tracked *cancelled = request ? handles_take(HANDLE(*request)) : NULL;
    if (!cancelled)
        return;
    cancelled->is_cancelled = true;
    call->fields = without_bytes(cancelled->fields);
    keep(cancelled, call->begin);
}

void freeing_request(struct call *call, const MPI_Request *request)
{
    struct tracked *freed = request ? handles_take(HANDLE(*request)) : NULL;
    if (!freed)
        return;
    if (freed->is_active && is_receive(freed) && !freed->is_cancelled)
        finish_unseen_receive(freed, call->begin);
    call->fields = without_bytes(freed->fields);
    tracked_free(freed);
}

static bool was_cancelled(const MPI_Status *status)
{
    int is_cancelled = 0;
    return mpi.Test_cancelled(status, &is_cancelled) == MPI_SUCCESS && is_cancelled;
}

/* A call is described by its receives if it has any, since they are what a rank waits for. */
struct summary {
    struct agreement receives, others;
};

static struct layup_fields fields_of_summary(const struct summary *summary)
{
    return summary->receives.has_any ? summary->receives.fields : summary->others.fields;
}

static void complete(struct call *call, int index, const MPI_Status *status,
                     struct summary *summary)
{
    struct tracked *request = call->awaited[index];
    if (!request || !request->is_active)
        return;
    request->is_active = false;
    struct layup_fields fields = without_bytes(request->fields);
    struct layup_message message;
    if (request->kind == POST_EXCHANGE) {
        finish_unseen_receive(request, call->end);
    } else if (request->kind == POST_RECEIVE && !was_cancelled(status)) {
        fields = fields_of_status(request->communicator, status);
        if (message_from(&fields, &message))
            layup_mpi_receive(&message, request->posted, call->end);
    } else if (request->kind == POST_SEND) {
        if (request->is_cancelled && was_cancelled(status))
            layup_mpi_note("a send was cancelled, so later arrows with its tag may be wrong");
        finish_send(request, call->end);
    }
    agree(is_receive(request) ? &summary->receives : &summary->others, &fields);
}

/* ---- The Wait and Test families ---- */

static bool make_room(struct call *call, size_t count)
{
    call->awaited = call->few_awaited;
    call->statuses = call->few_statuses;
    if (count <= FEW_REQUESTS)
        return true;
    call->allocated = malloc(count * (sizeof(struct tracked *) + sizeof(MPI_Status)));
    if (!call->allocated) {
        layup_mpi_note("memory ran out, so some messages have no arrows, or wrong ones");
        return false;
    }
    call->awaited = call->allocated;
    call->statuses = (MPI_Status *)(call->awaited + count);
    return true;
}

/* Fields cannot be taken back, so a call that ends on any request gets only what all agree on. */
static void describe_awaited(struct call *call, bool ends_on_any)
{
    struct summary summary = {0};
    for (int i = 0; i < call->awaited_count; i++) {
        const struct tracked *request = call->awaited[i];
        if (request ? !request->is_active : call->requests[i] == mpi.no_request)
            continue;
        struct layup_fields fields = {0};
        if (request)
            fields = without_bytes(request->fields);
        bool leads = request && is_receive(request) && !ends_on_any;
        agree(leads ? &summary.receives : &summary.others, &fields);
    }
    call->fields = fields_of_summary(&summary);
}

void await(struct call *call, enum await_kind kind, int count, const MPI_Request *requests,
           MPI_Status **statuses)
{
    call->awaited_count = 0;
    call->allocated = NULL;
    call->requests = requests;
    /* In MPICH, a null status is an error. */
    bool is_ignored = *statuses == MPI_STATUS_IGNORE;
    if (count <= 0 || !requests || (!*statuses && !is_ignored) || !make_room(call, (size_t)count))
        return;
    if (is_ignored)
        *statuses = call->statuses;
    call->statuses = *statuses;
    call->awaited_count = count;
    for (int i = 0; i < count; i++)
        call->awaited[i] = requests[i] == mpi.no_request ? NULL : handles_take(HANDLE(requests[i]));
    if (!call->is_poll)
        describe_awaited(call, kind == AWAIT_ANY || kind == AWAIT_SOME);
}

static void finish_awaiting(struct call *call, const struct summary *summary)
{
    for (int i = 0; i < call->awaited_count; i++) {
        struct tracked *request = call->awaited[i];
        if (request && call->requests[i] != mpi.no_request)
            keep(request, call->end);
        else
            tracked_free(request);
    }
    free(call->allocated);
    call->fields = fields_of_summary(summary);
}

/* After an error, only a request that MPI has freed is known to be over. */
static bool is_over(const struct call *call, int index)
{
    return index >= 0 && index < call->awaited_count &&
           (call->result == MPI_SUCCESS || call->requests[index] == mpi.no_request);
}

void completed_all(struct call *call, const int *flag)
{
    struct summary summary = {0};
    if (flag)
        polled(call, flag);
    for (int i = 0; !call->is_empty && i < call->awaited_count; i++)
        if (is_over(call, i))
            complete(call, i, &call->statuses[i], &summary);
    finish_awaiting(call, &summary);
}

void completed_any(struct call *call, const int *flag, const int *index)
{
    struct summary summary = {0};
    if (flag)
        polled(call, flag);
    if (!call->is_empty && index && is_over(call, *index))
        complete(call, *index, call->statuses, &summary);
    finish_awaiting(call, &summary);
}

void completed_some(struct call *call, const int *count, const int *indexes)
{
    struct summary summary = {0};
    call->is_empty = call->result == MPI_SUCCESS && *count == 0;
    bool has_count = call->result == MPI_SUCCESS || has_class(call->result, MPI_ERR_IN_STATUS);
    for (int i = 0; has_count && i < *count && i < call->awaited_count; i++)
        complete(call, indexes[i], &call->statuses[i], &summary);
    finish_awaiting(call, &summary);
}
#endif
