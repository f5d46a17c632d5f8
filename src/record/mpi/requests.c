/* Steps that follow a request from its posting to its completion. */
#include <stdlib.h>
#include <string.h>
#if __has_include(<mpi.h>)
#include "call.h"

static bool is_receive(const struct tracked *request)
{
    return request->kind == POST_RECEIVE || request->kind == POST_BLIND_RECEIVE;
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

static void finish_send(struct tracked *request, int64_t time, bool was_cancelled)
{
    if (request->send)
        layup_mpi_send_done(request->send, time, was_cancelled);
    request->send = 0;
}

static bool may_share_handle(const struct tracked *request)
{
    return !is_receive(request) && !request->is_persistent;
}

/* Both MPIs give one shared handle to all the requests that are complete from the start. Where two
 * of those are live, a Wait cannot tell which it has, so the handle is left without fields. */
static void keep(struct tracked *request)
{
    struct tracked *twin =
        may_share_handle(request) ? handles_take(request->handle, INT64_MAX) : NULL;
    if (twin && may_share_handle(twin)) {
        finish_send(twin, twin->posted, false);
        tracked_free(twin);
        finish_send(request, request->posted, false);
        request->fields.present = 0;
    } else if (twin) {
        handles_put(twin);
    }
    handles_put(request);
}

static struct tracked *new_request(const struct call *call, enum post_kind kind,
                                   const MPI_Request *handle)
{
    if (call->result != MPI_SUCCESS)
        return NULL;
    struct tracked *request = tracked_new(HANDLE(*handle), call->communicator, call->end);
    if (request) {
        request->kind = call->communicator ? kind : POST_OTHER;
        request->fields = call->described;
    }
    return request;
}

static bool has_wildcard(const struct tracked *request)
{
    return !field_is_set(&request->fields, LAYUP_PEER) ||
           !field_is_set(&request->fields, LAYUP_TAG);
}

void post(struct call *call, enum post_kind kind, const MPI_Request *request)
{
    struct tracked *posted = new_request(call, kind, request);
    if (!posted)
        return;
    activate(posted, call->begin);
    if (posted->kind == POST_BLIND_RECEIVE && has_wildcard(posted))
        lose_receive(posted->communicator, &posted->fields, posted->posted);
    keep(posted);
}

void post_matched(struct call *call, const MPI_Request *request)
{
    struct tracked *posted = new_request(call, POST_RECEIVE, request);
    if (posted) {
        activate(posted, call->matched ? call->matched->posted : call->begin);
        keep(posted);
    }
    tracked_free(call->matched);
}

void prepare(struct call *call, enum post_kind kind, const MPI_Request *request)
{
    struct tracked *prepared = new_request(call, kind, request);
    if (!prepared)
        return;
    prepared->is_persistent = true;
    handles_put(prepared);
}

void prepare_partitioned(struct call *call, enum post_kind kind, const MPI_Request *request)
{
    struct layup_message message;
    if (call->result == MPI_SUCCESS && message_from(&call->described, &message)) {
        int own = world_rank(&world, world.rank);
        bool sends = kind == POST_SEND;
        call->described.values[LAYUP_COMMUNICATOR] =
            communicator_channel(message.communicator, sends ? own : message.peer,
                                 sends ? message.peer : own, message.tag, sends);
    }
    prepare(call, kind, request);
}

/* Copies the handles, since MPI changes those that it completes or restarts. */
static bool remember_requests(struct call *call, int count, const MPI_Request *requests,
                              size_t status_count)
{
    if (count <= 0 || !requests)
        return false;
    size_t size = (size_t)count * sizeof(MPI_Request);
    call->handles = call->few_handles;
    call->statuses = call->few_statuses;
    if (count > FEW_REQUESTS) {
        call->allocated = malloc(status_count * sizeof(MPI_Status) + size);
        if (!call->allocated) {
            layup_mpi_note("memory ran out, so some messages have no arrows, or wrong ones");
            return false;
        }
        call->statuses = call->allocated;
        call->handles = (MPI_Request *)(call->statuses + status_count);
    }
    memcpy(call->handles, requests, size);
    call->requests = requests;
    call->request_count = count;
    return true;
}

static struct tracked *take_request(const struct call *call, int index)
{
    MPI_Request handle = call->handles[index];
    return handle == mpi.no_request ? NULL : handles_take(HANDLE(handle), call->begin);
}

void starting(struct call *call, int count, const MPI_Request *requests)
{
    remember_requests(call, count, requests, 0);
}

void started(struct call *call)
{
    struct agreement all = {0};
    int64_t time = call->begin;
    for (int i = 0; call->result == MPI_SUCCESS && i < call->request_count; i++) {
        struct tracked *request = take_request(call, i);
        if (!request)
            continue;
        /* Open MPI gives a new handle if the request's last message is still in its buffer. */
        request->handle = HANDLE(call->requests[i]);
        request->made = call->end;
        /* A nanosecond apart, to keep their order. */
        activate(request, time < call->end ? time++ : time);
        agree(&all, &request->fields);
        handles_put(request);
    }
    call->fields = without_bytes(all.fields);
}

/* ---- Ending ---- */

/* A receive whose status we never see still uses up a message. */
static void finish_unseen_receive(const struct tracked *request, int64_t time)
{
    if (request->is_cancelled)
        return;
    if (!has_wildcard(request))
        record_receive(request->communicator, &request->fields, request->posted, time);
    else if (request->kind == POST_RECEIVE) /* post() has dealt with a blind one */
        lose_receive(request->communicator, &request->fields, request->posted);
}

void cancelling(struct call *call, const MPI_Request *request)
{
    struct tracked *cancelled = request ? handles_take(HANDLE(*request), call->begin) : NULL;
    if (!cancelled)
        return;
    cancelled->is_cancelled = true;
    call->fields = without_bytes(cancelled->fields);
    handles_put(cancelled);
}

void freeing_request(struct call *call, const MPI_Request *request)
{
    struct tracked *freed = request ? handles_take(HANDLE(*request), call->begin) : NULL;
    if (!freed)
        return;
    if (freed->is_active && is_receive(freed))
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

/* `status` is NULL if it is not known. */
static void finish(struct tracked *request, const MPI_Status *status, int64_t time,
                   struct summary *summary)
{
    request->is_active = false;
    struct layup_fields fields = without_bytes(request->fields);
    if (request->kind == POST_SEND) {
        finish_send(request, time, request->is_cancelled && status && was_cancelled(status));
    } else if (request->kind == POST_RECEIVE && status) {
        if (!was_cancelled(status)) {
            fields = fields_of_status(request->communicator, status);
            record_receive(request->communicator, &fields, request->posted, time);
        }
    } else if (is_receive(request)) {
        finish_unseen_receive(request, time);
    }
    agree(is_receive(request) ? &summary->receives : &summary->others, &fields);
}

static void complete(struct call *call, int index, const MPI_Status *status,
                     struct summary *summary)
{
    struct tracked *request = take_request(call, index);
    if (request && request->is_active)
        finish(request, status, call->end, summary);
    if (request && call->requests[index] != mpi.no_request)
        handles_put(request);
    else
        tracked_free(request);
}

/* ---- The Wait and Test families ---- */

/* A program calls MPI_Waitany once for each request, so looking all of them up each time would
 * take quadratic time. With more than this, the call gets its fields only when it returns. */
enum { DESCRIBED_LIMIT = 32 };

static bool has_many_requests(const struct call *call)
{
    int live = 0;
    for (int i = call->request_count - 1; i >= 0 && live <= DESCRIBED_LIMIT; i--)
        live += call->handles[i] != mpi.no_request;
    return live > DESCRIBED_LIMIT;
}

/* Fields cannot be taken back, so a call that ends on any request gets only what all agree on. */
static void describe_awaited(struct call *call, bool ends_on_any)
{
    if (ends_on_any && has_many_requests(call))
        return;
    struct summary summary = {0};
    for (int i = 0; i < call->request_count; i++) {
        struct tracked request;
        if (call->handles[i] == mpi.no_request)
            continue;
        if (!handles_peek(HANDLE(call->handles[i]), &request))
            request = (struct tracked){.kind = POST_OTHER, .is_active = true};
        struct layup_fields fields = without_bytes(request.fields);
        bool leads = is_receive(&request) && !ends_on_any;
        if (request.is_active)
            agree(leads ? &summary.receives : &summary.others, &fields);
    }
    call->fields = fields_of_summary(&summary);
}

void await(struct call *call, enum await_kind kind, int count, const MPI_Request *requests,
           MPI_Status **statuses)
{
    /* In MPICH, a null status is an error. */
    bool is_ignored = *statuses == MPI_STATUS_IGNORE;
    size_t status_count = !is_ignored ? 0 : kind == AWAIT_ANY ? 1 : (size_t)count;
    if ((!*statuses && !is_ignored) || !remember_requests(call, count, requests, status_count))
        return;
    if (is_ignored)
        *statuses = call->statuses;
    call->statuses = *statuses;
    if (!call->is_poll)
        describe_awaited(call, kind == AWAIT_ANY || kind == AWAIT_SOME);
}

/* After an error, only a request that MPI has freed is known to be over. */
static bool is_over(const struct call *call, int index)
{
    return index >= 0 && index < call->request_count &&
           (call->result == MPI_SUCCESS || call->requests[index] == mpi.no_request);
}

void completed_all(struct call *call, const int *flag)
{
    struct summary summary = {0};
    if (flag)
        polled(call, flag);
    for (int i = 0; !call->is_empty && i < call->request_count; i++)
        if (is_over(call, i))
            complete(call, i, &call->statuses[i], &summary);
    call->fields = fields_of_summary(&summary);
}

void completed_any(struct call *call, const int *flag, const int *index)
{
    struct summary summary = {0};
    if (flag)
        polled(call, flag);
    if (!call->is_empty && index && is_over(call, *index))
        complete(call, *index, call->statuses, &summary);
    call->fields = fields_of_summary(&summary);
}

void completed_some(struct call *call, const int *count, const int *indexes)
{
    struct summary summary = {0};
    call->is_empty = call->result == MPI_SUCCESS && *count == 0;
    bool has_count = call->result == MPI_SUCCESS || has_class(call->result, MPI_ERR_IN_STATUS);
    for (int i = 0; has_count && i < *count && i < call->request_count; i++)
        complete(call, indexes[i], &call->statuses[i], &summary);
    call->fields = fields_of_summary(&summary);
}

/* MPI may have finished some of the receives, and we cannot tell which. */
void abandon_requests(struct call *call)
{
    for (int i = 0; i < call->request_count; i++) {
        struct tracked *request = take_request(call, i);
        if (request && request->is_active && is_receive(request))
            lose_receive(request->communicator, &request->fields, request->posted);
        if (request && call->requests[i] != mpi.no_request)
            handles_put(request);
        else
            tracked_free(request);
    }
}
#endif
