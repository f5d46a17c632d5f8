#include "taping.h"

#include "polling.h"

/* A message, with when and how it ends on this thread. */
struct message_end {
    int64_t time;
    bool is_at_entry; /* where one call leaves as the next enters, it is the later one's */
    uint32_t next;    /* in the same place */
    struct tape_message message;
};

/* The ends in a call, or in the gap before it. */
struct place {
    uint32_t first, last;
};

struct taping {
    const struct matching *matching;
    struct collective_joiner *joiner;
    struct collective_counters counters;
    struct store_reader *reader;
    struct matching_facts *facts;
    struct error *err;

    uint32_t thread;
    struct poll_merger merger;
    ARRAY(struct call) calls;
    ARRAY(struct message_end) ends;
    ARRAY(struct place) places; /* two for each call, and one for after the last */
    tape_messages messages;
    struct map count_of_state;
};

static bool keep_end(void *context, const struct arrow *arrow, bool at_head)
{
    struct taping *taping = context;
    uint32_t peer = at_head ? arrow->tail.thread : arrow->head.thread;
    if (arrow->type != ARROW_MESSAGE)
        return true;
    taping->facts->messages += at_head;
    if (peer == taping->thread || peer >= taping->matching->trace->thread_count)
        return true;
    int64_t bytes = detail_has(&arrow->detail, FIELD_BYTES) ? arrow->detail.fields[FIELD_BYTES] : 0;
    uint8_t bits = bytes > 0 ? (uint8_t)(64 - __builtin_clzll((uint64_t)bytes)) : 0;
    uint8_t role = at_head                             ? MESSAGE_RECEIVED
                   : arrow->posted != arrow->head.time ? MESSAGE_SENT
                                                       : MESSAGE_SENT_UNPOSTED;
    ARRAY_PUSH(&taping->ends,
               (struct message_end){
                   .time = at_head ? arrow->head.time : arrow->completed,
                   .is_at_entry = !at_head && arrow->completed == arrow->tail.time,
                   .message = {at_head ? arrow->tail.time : arrow->posted, peer, role, bits},
               });
    return true;
}

/* `near` is the first call that had not left before the previous end, which is often this one's. */
static size_t place_of(const struct taping *taping, const struct message_end *end, size_t *near)
{
    const struct call *calls = taping->calls.items;
    size_t count = taping->calls.count, low = *near;
    if ((low < count && calls[low].leave < end->time) ||
        (low > 0 && calls[low - 1].leave >= end->time)) {
        low = 0;
        for (size_t high = count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (calls[middle].leave < end->time)
                low = middle + 1;
            else
                high = middle;
        }
    }
    *near = low;
    if (end->is_at_entry && low + 1 < count && calls[low].enter < end->time &&
        calls[low + 1].enter <= end->time)
        low++;
    return 2 * low + (low < count && calls[low].enter <= end->time);
}

static void place_ends(struct taping *taping)
{
    size_t count = 2 * taping->calls.count + 1, near = 0;
    ARRAY_RESERVE(&taping->places, count);
    memset(taping->places.items, 0xff, count * sizeof *taping->places.items);
    taping->places.count = count;
    for (uint32_t i = 0; i < taping->ends.count; i++) {
        struct place *place =
            &taping->places.items[place_of(taping, &taping->ends.items[i], &near)];
        taping->ends.items[i].next = NO_ID;
        *(place->first == NO_ID ? &place->first : &taping->ends.items[place->last].next) = i;
        place->last = i;
    }
}

static bool tape_gap(struct taping *taping, struct place place)
{
    for (uint32_t i = place.first; i != NO_ID; i = taping->ends.items[i].next) {
        const struct message_end *end = &taping->ends.items[i];
        struct tape_call call = {end->time, end->time,          NO_ID,
                                 NO_ID,     .message_count = 1, .messages = &end->message};
        if (end->message.role != MESSAGE_RECEIVED)
            continue;
        taping->facts->backward_messages += end->message.time > end->time;
        if (!poll_merger_add(&taping->merger, &call, 0, taping->err))
            return false;
    }
    return true;
}

static int compare_messages(const void *a, const void *b)
{
    const struct tape_message *x = a, *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->peer, y->peer);
}

/* A call has a few messages as a rule, and qsort() is slow for a few. */
static void sort_messages(tape_messages *messages)
{
    enum { FEW = 32 };
    if (messages->count > FEW)
        ARRAY_SORT(messages, compare_messages);
    for (size_t i = 1; i < messages->count; i++) {
        struct tape_message moved = messages->items[i];
        size_t at = i;
        for (; at > 0 && messages->items[at - 1].time > moved.time; at--)
            messages->items[at] = messages->items[at - 1];
        messages->items[at] = moved;
    }
}

/* A send that was awaited already holds nothing up, and is kept only to say what a call is for. */
static void gather_messages(struct taping *taping, const struct call *call, struct place place)
{
    const struct message_end *ends = taping->ends.items;
    bool receives = false;
    for (uint32_t i = place.first; i != NO_ID && !receives; i = ends[i].next)
        receives = ends[i].message.role == MESSAGE_RECEIVED;
    taping->messages.count = 0;
    for (uint32_t i = place.first; i != NO_ID; i = ends[i].next) {
        const struct tape_message *message = &ends[i].message;
        if (message->role == MESSAGE_RECEIVED)
            taping->facts->backward_messages += message->time > call->leave;
        else if (receives && message->time <= call->enter)
            continue;
        ARRAY_PUSH(&taping->messages, *message);
    }
    sort_messages(&taping->messages);
}

static uint64_t count_beat(struct taping *taping, uint32_t kind)
{
    struct thread_tape *tape = &taping->matching->tapes[taping->thread];
    uint32_t state = trace_state_of(taping->matching->trace, kind);
    uint32_t count = map_get(&taping->count_of_state, state) + 1; /* NO_ID gives 0 */
    map_put(&taping->count_of_state, state, MIN(count, NO_ID - 2));
    if (count >= tape->beats || (count + 1 == tape->beats && state < tape->beat_state)) {
        tape->beat_state = state;
        tape->beats = count + 1;
    }
    return count;
}

static bool tape_call(struct taping *taping, const struct call *call, struct place place)
{
    const struct matching *matching = taping->matching;
    struct thread_tape *tape = &matching->tapes[taping->thread];
    gather_messages(taping, call, place);
    struct tape_call taped = {call->enter,
                              call->leave,
                              call->kind,
                              NO_ID,
                              .touches_next =
                                  call + 1 < taping->calls.items + taping->calls.count &&
                                  call[1].enter <= call->leave,
                              .message_count = taping->messages.count,
                              .messages = taping->messages.items};
    if (call_blocks(matching, &taped) && call_waits_for_messages(matching, &taped))
        taped.number = count_beat(taping, call->kind);
    tape->calls++;
    tape->has_mpi |= matching->classes->of_kind[call->kind] & CLASS_MPI;
    if (matching->traits[call->kind] & TRAIT_INIT && !tape->has_init) {
        tape->has_init = true;
        tape->active.from = call->leave;
    }
    if (matching->traits[call->kind] & TRAIT_FINALIZE)
        tape->active.to = call->enter;
    return (!matching->collective_kinds[call->kind] ||
            collective_join(taping->joiner, &taping->counters, taping->reader, taping->thread, call,
                            &taped, taping->err)) &&
           poll_merger_add(&taping->merger, &taped, call->detail, taping->err);
}

/* More ends may come for the last call of a batch, so that one is held back with its ends. */
static bool tape_batch(struct taping *taping, bool is_last)
{
    place_ends(taping);
    const struct place *places = taping->places.items;
    size_t end = is_last ? taping->places.count : taping->places.count - 2;
    for (size_t i = 0; i < end; i++)
        if (!(i % 2 ? tape_call(taping, &taping->calls.items[i / 2], places[i])
                    : tape_gap(taping, places[i])))
            return false;
    if (is_last)
        return true;
    size_t kept = 0, near = 0;
    for (size_t i = 0; i < taping->ends.count; i++)
        if (place_of(taping, &taping->ends.items[i], &near) >= end)
            taping->ends.items[kept++] = taping->ends.items[i];
    taping->ends.count = kept;
    taping->calls.items[0] = taping->calls.items[taping->calls.count - 1];
    taping->calls.count = 1;
    return true;
}

static bool tape_thread(struct taping *taping)
{
    const struct matching *matching = taping->matching;
    const struct trace *trace = matching->trace;
    struct thread_tape *tape = &matching->tapes[taping->thread];
    struct call_batch batch = {matching->call_kinds, taping->thread, .from = 0};
    struct range arrows = {0, trace->extent.from};
    taping->merger = (struct poll_merger){matching, taping->reader, taping->thread,
                                          .writer = {.file = matching->file}};
    taping->calls.count = taping->ends.count = 0;
    map_clear(&taping->count_of_state);
    bool ok = true;
    while (ok && !batch.is_last) {
        ok = calls_next(trace, taping->reader, &batch, CALL_BATCH, taping->err);
        for (size_t i = 0; i < batch.calls.count; i++)
            ARRAY_PUSH(&taping->calls, batch.calls.items[i]);
        arrows = (struct range){arrows.to, batch.is_last ? trace->extent.to + 1 : batch.from};
        if (ok && arrows.from < arrows.to)
            ok =
                store_arrows(taping->reader, taping->thread, arrows, keep_end, taping, taping->err);
        ok = ok && tape_batch(taping, batch.is_last);
    }
    ok = ok && poll_merger_finish(&taping->merger, &tape->index, taping->err);
    taping->facts->polling_runs += taping->merger.runs;
    poll_merger_free(&taping->merger);
    free(batch.calls.items);
    return ok;
}

bool tape_rank(const struct matching *matching, struct collective_joiner *joiner,
               struct store_reader *reader, uint32_t rank, struct matching_facts *facts,
               struct error *err)
{
    const struct rank *about = &matching->trace->ranks[rank];
    struct taping taping = {
        .matching = matching, .joiner = joiner, .reader = reader, .facts = facts, .err = err};
    bool ok = true;
    for (uint32_t i = 0; ok && i < about->thread_count; i++) {
        taping.thread = about->first_thread + i;
        ok = matching->tapes[taping.thread].is_backend || tape_thread(&taping);
    }
    collective_counters_free(&taping.counters);
    map_free(&taping.count_of_state);
    free(taping.calls.items);
    free(taping.ends.items);
    free(taping.places.items);
    free(taping.messages.items);
    return ok;
}
