#include "polling.h"

/* A trace cannot tell sleep from work, so a gap is judged by its length. Loops that sleep between
 * polls mostly ask for a millisecond or less, and on a busy node get several. */
enum { SPIN_NS = 50000, MEAN_SLEEP_NS = 3000000, LONGEST_SLEEP_NS = 20000000 };
/* So few polls may well have work between them, unless they spin. So many are polling anyhow. */
enum { FEW_POLLS = 3, ENDLESS_POLLS = 1 << 16 };

static bool looks_like_polling(const struct poll_merger *merger)
{
    const struct tape_call *held = merger->held.items;
    int64_t count = (int64_t)merger->held.count, between = 0;
    if (count == 0 || held[0].is_polling)
        return count > 0;
    for (int64_t i = 1; i < count; i++)
        between += held[i].enter - held[i - 1].leave;
    return count > 1 && call_traits(merger->matching, held) & TRAIT_POLL &&
           between <= count * SPIN_NS + MAX(0, count - FEW_POLLS) * MEAN_SLEEP_NS;
}

static void merge(struct poll_merger *merger)
{
    struct tape_call *held = merger->held.items;
    merger->runs += !held->is_polling;
    held->is_polling = true;
    held->leave = held[merger->held.count - 1].leave;
    held->touches_next = held[merger->held.count - 1].touches_next;
    merger->held.count = 1;
}

/* The messages go to the merged polls; or else to the first probe, or the last poll. */
static bool release(struct poll_merger *merger, bool has_succeeded,
                    const struct tape_message *messages, size_t message_count, struct error *err)
{
    struct tape_call *held = merger->held.items;
    if ((has_succeeded || held->is_polling) && looks_like_polling(merger))
        merge(merger);
    size_t count = merger->held.count, finder = 0;
    while (finder + 1 < count && call_traits(merger->matching, &held[finder]) & TRAIT_POLL)
        finder++;
    held[finder].messages = messages;
    held[finder].message_count = message_count;
    merger->held.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!tape_add(&merger->writer, merger->thread, &held[i], err))
            return false;
    return true;
}

/* `next` is the call after them, if it follows soon. A poll that completes something other than a
 * message, such as a non-blocking collective, has that thing's fields. */
static bool release_before(struct poll_merger *merger, const struct tape_call *next,
                           struct error *err)
{
    const struct tape_call *last = &merger->held.items[merger->held.count - 1];
    if (next && call_traits(merger->matching, last) & TRAIT_PROBE && next->message_count == 1 &&
        next->messages->role == MESSAGE_RECEIVED)
        return release(merger, true, next->messages, 1, err);
    struct detail detail = {0};
    if (merger->last_detail && looks_like_polling(merger) &&
        !store_detail(merger->reader, merger->thread, merger->last_detail, &detail, err))
        return false;
    return release(merger, detail.present, NULL, 0, err);
}

bool poll_merger_add(struct poll_merger *merger, const struct tape_call *call, uint64_t detail,
                     struct error *err)
{
    bool asks = call_traits(merger->matching, call) & (TRAIT_POLL | TRAIT_PROBE);
    if (merger->held.count) {
        const struct tape_call *last = &merger->held.items[merger->held.count - 1];
        /* The longer the polling has gone on, the longer a stall it may hold. */
        bool is_soon = call->enter - last->leave <=
                       MAX(LONGEST_SLEEP_NS, (last->leave - merger->held.items->enter) / 4);
        bool goes_on = asks && is_soon && call_traits(merger->matching, last) & TRAIT_POLL;
        if (!goes_on && !release_before(merger, is_soon ? call : NULL, err))
            return false;
    }
    if (!asks)
        return tape_add(&merger->writer, merger->thread, call, err);
    ARRAY_PUSH(&merger->held, *call);
    merger->last_detail = detail;
    if (call->message_count) {
        merger->held.items[merger->held.count - 1].message_count = 0;
        return release(merger, true, call->messages, call->message_count, err);
    }
    if (merger->held.count == ENDLESS_POLLS)
        merge(merger);
    return true;
}

/* Polls at the very end were still waiting. */
bool poll_merger_finish(struct poll_merger *merger, struct blob *index, struct error *err)
{
    return (!merger->held.count || release(merger, true, NULL, 0, err)) &&
           track_finish(&merger->writer, index, err);
}

void poll_merger_free(struct poll_merger *merger)
{
    track_writer_free(&merger->writer);
    free(merger->held.items);
}
