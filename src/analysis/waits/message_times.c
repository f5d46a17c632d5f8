#include "message_times.h"

/* A send of the thread at hand. */
struct open_send {
    int64_t completed, arrival;
    uint32_t receiver;
};

/* A peer's tape, which is mostly read forward. */
struct peer {
    struct tape_reader tape;
    const struct tape_call *call; /* the first that ends at or after `time` */
    int64_t time;
};

enum { PEER_LIMIT = 64 };

struct timing {
    const struct matching *matching;
    struct peer peers[PEER_LIMIT];
    struct map peer_places;
    size_t peers_met;
    struct tape_reader tape;
    const struct tape_call *call; /* the first that has not left before the latest arrival */
    bool is_started, is_studied;
    int64_t ready;
    int size_bits; /* of the call's largest message */
    ARRAY(struct open_send) sends;
    size_t first_send; /* earlier ones are complete */
    message_time_visitor *visit;
    void *context;
    struct error *err;
};

static const struct tape_call *call_of_peer(struct timing *timing, uint32_t thread, int64_t time)
{
    enum { STEP_LIMIT = 256 };
    uint32_t place = map_get(&timing->peer_places, thread);
    bool is_new = place == NO_ID || timing->peers[place].tape.thread != thread;
    if (is_new) {
        place = timing->peers_met++ % PEER_LIMIT;
        map_put(&timing->peer_places, thread, place);
    }
    struct peer *peer = &timing->peers[place];
    for (int i = 0; !is_new && peer->call && peer->call->leave < time && i < STEP_LIMIT; i++) {
        peer->time = peer->call->leave + 1;
        peer->call = tape_next(&peer->tape);
    }
    if (is_new || time < peer->time || (peer->call && peer->call->leave < time)) {
        matching_seek(timing->matching, &peer->tape, thread, time, timing->err);
        peer->time = time;
        peer->call = tape_next(&peer->tape);
    }
    return peer->call;
}

/* Moves `ready` on to the entry of the peer's call that goes on until `time`, if that is by
 * `limit`. A large message moves only while both ranks are in MPI. */
static void wait_for_peer(struct timing *timing, uint32_t peer, int64_t time, int64_t limit,
                          int64_t *ready)
{
    if (time <= *ready || peer >= timing->matching->trace->thread_count)
        return;
    const struct tape_call *call = call_of_peer(timing, peer, time);
    if (call && call->kind != NO_ID && call->enter <= MIN(time, limit))
        *ready = MAX(*ready, call->enter);
}

static void study_call(struct timing *timing)
{
    const struct tape_call *call = timing->call;
    timing->is_studied = true;
    timing->ready = call->enter;
    timing->size_bits = 0;
    for (size_t i = 0; i < call->message_count; i++) {
        const struct tape_message *message = &call->messages[i];
        if (message->role == MESSAGE_RECEIVED)
            timing->size_bits = MAX(timing->size_bits, message->size_bits);
        if (message->role == MESSAGE_SENT_UNPOSTED)
            wait_for_peer(timing, message->peer, message->time, call->leave, &timing->ready);
        else if (message->time <= call->leave)
            timing->ready = MAX(timing->ready, message->time);
    }
    while (timing->first_send < timing->sends.count &&
           timing->sends.items[timing->first_send].completed < call->enter)
        timing->first_send++;
    if (timing->first_send == timing->sends.count)
        timing->first_send = timing->sends.count = 0;
    for (size_t i = timing->first_send; i < timing->sends.count; i++) {
        const struct open_send *send = &timing->sends.items[i];
        if (send->completed > call->enter && send->completed <= call->leave)
            wait_for_peer(timing, send->receiver, send->arrival, call->leave, &timing->ready);
    }
}

/* Keeps the latest few, which are those that a call completes together. */
static void note_send(struct timing *timing, const struct arrow *arrow)
{
    enum { SEND_LIMIT = 256 };
    if (timing->sends.count == 2 * SEND_LIMIT) {
        memmove(timing->sends.items, timing->sends.items + SEND_LIMIT,
                SEND_LIMIT * sizeof *timing->sends.items);
        timing->sends.count = SEND_LIMIT;
        timing->first_send = 0;
    }
    ARRAY_PUSH(&timing->sends,
               (struct open_send){arrow->completed, arrow->head.time, arrow->head.thread});
}

static bool time_message(void *context, const struct arrow *arrow, bool at_head)
{
    struct timing *timing = context;
    int64_t sent = arrow->tail.time, arrival = arrow->head.time;
    if (arrow->type == ARROW_MESSAGE && !at_head)
        note_send(timing, arrow);
    if (arrow->type != ARROW_MESSAGE || !at_head)
        return true;
    while (!timing->is_started || (timing->call && timing->call->leave < arrival)) {
        timing->is_started = true;
        timing->is_studied = false;
        timing->call = tape_next(&timing->tape);
    }
    const struct tape_call *call = timing->call;
    if (!call || call->kind == NO_ID || call->enter > arrival || sent > arrival)
        return call != NULL;
    if (!timing->is_studied)
        study_call(timing);
    if (timing->size_bits && message_bytes(arrow) < INT64_C(1) << MIN(timing->size_bits - 1, 62))
        return true;

    int64_t from = MAX(MIN(timing->ready, arrival), sent);
    wait_for_peer(timing, arrow->tail.thread, arrow->completed, arrival, &from);
    bool is_awaited = from - sent <= (arrival - sent) / 5;
    timing->visit(timing->context,
                  &(struct message_time){arrow, call->kind, {from, arrival}, is_awaited});
    return true;
}

bool message_times_visit(const struct matching *matching, struct store_reader *reader,
                         uint32_t thread, struct range window, message_time_visitor *visit,
                         void *context, struct error *err)
{
    struct timing timing = {matching, .visit = visit, .context = context, .err = err};
    matching_seek(matching, &timing.tape, thread, window.from, err);
    bool ok = store_arrows(reader, thread, window, time_message, &timing, err);
    for (size_t i = 0; i < PEER_LIMIT; i++)
        ok &= tape_close(&timing.peers[i].tape);
    map_free(&timing.peer_places);
    free(timing.sends.items);
    return tape_close(&timing.tape) && ok;
}
