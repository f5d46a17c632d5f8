/* MPI's records become arrow ends, and fields of the call that they lie in. */
#include "location.h"

#ifdef LAYUP_HAVE_OTF2
enum { REQUEST_LIMIT = 1 << 15 }; /* that one location waits for; some recorders never end them */

/* A non-blocking send, held until it completes, or the posting of a receive. */
struct request {
    uint64_t id;
    struct arrow_end end;
};

/* ---- World ranks ---- */

static int64_t member_rank(const struct location *location, const struct entry *group,
                           uint64_t member)
{
    if (group->group.is_self)
        return location->row.rank;
    if (!group->group.has_global_members) {
        if (member >= group->group.members.count)
            return NO_RANK;
        member = group->group.members.ids[member];
    }
    const struct entry *world =
        definition_of(location->definitions, PARADIGM_LOCATIONS, group->group.paradigm);
    if (!world || member >= world->group.members.count)
        return NO_RANK;
    const struct entry *entry =
        definition_of(location->definitions, LOCATIONS, world->group.members.ids[member]);
    return entry ? entry->location.rank : NO_RANK;
}

static bool is_member(const struct location *location, OTF2_GroupRef id)
{
    const struct entry *group = definition_of(location->definitions, RANK_GROUPS, id);
    for (uint32_t i = 0; group && i < group->group.members.count; i++) {
        uint64_t member = group->group.has_global_members ? group->group.members.ids[i] : i;
        if (member_rank(location, group, member) == location->row.rank)
            return true;
    }
    return false;
}

/* The group in which peers and roots are counted, or NULL: of an intercommunicator, the far one. */
static const struct entry *peer_group(struct location *location, OTF2_CommRef id)
{
    const struct entry *entry = definition_of(location->definitions, COMMUNICATORS, id);
    if (!entry)
        return NULL;
    OTF2_GroupRef group = entry->communicator.group, other = entry->communicator.other_group;
    if (other != OTF2_UNDEFINED_GROUP) {
        uint32_t known = map_get(&location->remote_groups, id);
        if (known != NO_ID)
            group = known;
        else if (is_member(location, group))
            group = other;
        if (known == NO_ID && group != NO_ID)
            map_put(&location->remote_groups, id, group);
    }
    return definition_of(location->definitions, RANK_GROUPS, group);
}

/* ---- Fields of the enclosing call ---- */

/* Of a call's several messages, bytes add up, and another field is kept if they agree on it. */
static void tell_call(struct location *location, enum field field, int64_t value)
{
    struct open_region *call = location_innermost(location);
    if (!call)
        return;
    if (detail_has(&call->detail, field) && field == FIELD_BYTES)
        value = sum_add(value, call->detail.fields[field]);
    else if (detail_has(&call->detail, field) && value != call->detail.fields[field])
        call->mixed |= 1U << field;
    if (value == SUM_OVERFLOW)
        call->mixed |= 1U << field;
    detail_set(&call->detail, field, value);
}

static OTF2_CallbackCode on_collective(EVENT_PARAMETERS, OTF2_CollectiveOp operation,
                                       OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                       uint64_t received)
{
    struct location *location = data;
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    const struct entry *group = peer_group(location, communicator);
    /* All processes share one id for MPI_COMM_SELF, but do not meet in it. */
    if (group)
        tell_call(location, FIELD_COMMUNICATOR,
                  group->group.is_self ? (INT64_C(1) << 32) + location->row.rank : communicator);

    int64_t root_rank = root == OTF2_COLLECTIVE_ROOT_SELF ? location->row.rank : NO_RANK;
    if (group && root < OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        root_rank = member_rank(location, group, root);
    if (root_rank != NO_RANK)
        tell_call(location, FIELD_ROOT, root_rank);
    if (MAX(sent, received) <= INT64_MAX)
        tell_call(location, FIELD_BYTES, (int64_t)MAX(sent, received));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_late_collective(EVENT_PARAMETERS, OTF2_CollectiveOp operation,
                                            OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                            uint64_t received, uint64_t request)
{
    return on_collective(id, tick, position, data, list, operation, communicator, root, sent,
                         received);
}

/* ---- Requests ---- */

static bool take_request(struct location *location, uint64_t id, struct arrow_end *end)
{
    uint32_t index = map_get(&location->requests_by_id, id);
    if (index == NO_ID)
        return false;
    *end = location->requests.items[index].end;
    struct request last = location->requests.items[--location->requests.count];
    location->requests.items[index] = last;
    map_put(&location->requests_by_id, last.id, index);
    map_remove(&location->requests_by_id, id);
    return true;
}

static void release_requests(struct location *location)
{
    for (size_t i = 0; i < location->requests.count; i++)
        if (location->requests.items[i].end.role == END_SEND)
            sink_arrow_end(location->sink, &location->requests.items[i].end);
    location->requests.count = 0;
    map_free(&location->requests_by_id);
}

static void hold_request(struct location *location, uint64_t id, const struct arrow_end *end)
{
    struct arrow_end earlier; /* EZTrace's ids are addresses, which come again */
    if (take_request(location, id, &earlier) && earlier.role == END_SEND)
        sink_arrow_end(location->sink, &earlier);
    if (location->requests.count == REQUEST_LIMIT)
        release_requests(location);
    ARRAY_PUSH(&location->requests, (struct request){id, *end});
    map_put(&location->requests_by_id, id, (uint32_t)location->requests.count - 1);
}

/* ---- Point to point ---- */

struct message {
    enum end_role role;
    uint32_t peer;
    OTF2_CommRef communicator;
    uint32_t tag;
    uint64_t bytes;
    const uint64_t *request; /* NULL if it blocks */
};

static struct arrow_end end_of(struct location *location, struct message message, int64_t peer)
{
    bool sends = message.role == END_SEND;
    int64_t own = location->row.rank;
    uint64_t key =
        message_key(message.communicator, sends ? own : peer, sends ? peer : own, message.tag);
    struct arrow_end end = {
        .key = key,
        .role = message.role,
        .type = ARROW_MESSAGE,
        .thread = location->row.thread,
        .kind = sink_named_kind(location->sink, TEXT("message"), TEXT("MPI"), NO_CPU),
        .time = location->now,
    };
    detail_set(&end.detail, FIELD_COMMUNICATOR, message.communicator);
    detail_set(&end.detail, FIELD_PEER, peer);
    detail_set(&end.detail, FIELD_TAG, message.tag);
    tell_call(location, FIELD_PEER, peer);
    tell_call(location, FIELD_TAG, message.tag);
    if (message.bytes <= INT64_MAX) {
        detail_set(&end.detail, FIELD_BYTES, (int64_t)message.bytes);
        tell_call(location, FIELD_BYTES, (int64_t)message.bytes);
    }
    return end;
}

static OTF2_CallbackCode add_message(struct location *location, OTF2_TimeStamp tick,
                                     struct message message)
{
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    const struct entry *group = peer_group(location, message.communicator);
    int64_t peer = group ? member_rank(location, group, message.peer) : NO_RANK;
    if (peer == NO_RANK) {
        if (message.peer <= INT32_MAX) /* MPI_PROC_NULL is negative */
            sink_warn(location->sink, AT_NOWHERE, 0, "skipped a message whose peer is not defined");
        return OTF2_CALLBACK_SUCCESS;
    }
    struct arrow_end end = end_of(location, message, peer), posting;
    if (message.request && message.role == END_SEND) {
        hold_request(location, *message.request, &end);
        return OTF2_CALLBACK_SUCCESS;
    }
    if (message.request && take_request(location, *message.request, &posting)) {
        if (posting.role == END_SEND)
            sink_arrow_end(location->sink, &posting);
        else
            end.posted_before = end.time - posting.time;
    }
    sink_arrow_end(location->sink, &end);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef communicator,
                                 uint32_t tag, uint64_t bytes)
{
    return add_message(data, tick,
                       (struct message){END_SEND, peer, communicator, tag, bytes, NULL});
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef communicator,
                                  uint32_t tag, uint64_t bytes, uint64_t request)
{
    return add_message(data, tick,
                       (struct message){END_SEND, peer, communicator, tag, bytes, &request});
}

static OTF2_CallbackCode on_receive(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef communicator,
                                    uint32_t tag, uint64_t bytes)
{
    return add_message(data, tick,
                       (struct message){END_RECEIVE, peer, communicator, tag, bytes, NULL});
}

static OTF2_CallbackCode on_ireceive(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef communicator,
                                     uint32_t tag, uint64_t bytes, uint64_t request)
{
    return add_message(data, tick,
                       (struct message){END_RECEIVE, peer, communicator, tag, bytes, &request});
}

static OTF2_CallbackCode on_posted(EVENT_PARAMETERS, uint64_t request)
{
    struct location *location = data;
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    hold_request(location, request,
                 &(struct arrow_end){.role = END_RECEIVE, .time = location->now});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_completed(EVENT_PARAMETERS, uint64_t request)
{
    struct location *location = data;
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    struct arrow_end end;
    if (take_request(location, request, &end) && end.role == END_SEND) {
        end.completed_after = location->now - end.time;
        sink_arrow_end(location->sink, &end);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_cancelled(EVENT_PARAMETERS, uint64_t request)
{
    struct arrow_end dropped;
    take_request(data, request, &dropped);
    return OTF2_CALLBACK_SUCCESS;
}

void messages_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_completed);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_posted);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_ireceive);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks, on_late_collective);
}

void messages_finish(struct location *location)
{
    release_requests(location);
    free(location->requests.items);
    map_free(&location->remote_groups);
}
#endif
