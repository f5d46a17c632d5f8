/* Decides which arrows last. The n-th send pairs with the n-th receive, so a key's first pairs are
 * settled. From its first end that is provisional, or of a chain or a fan, a later round may match
 * otherwise: those arrows are provisional, and their ends are kept with those that still wait. */
#include "live.h"

static int64_t posted(const struct arrow_end *end)
{
    return end->time - end->posted_before;
}

static bool unsettle(struct build_worker *worker_state, struct error *err)
{
    const struct matcher *matcher = &worker_state->matcher;
    bool ok = true;
    for (size_t i = matcher->first_waiting;
         ok && !worker_state->has_unsettled_key && i < matcher->waiting.count; i++) {
        struct arrow_end end = matcher->waiting.items[i];
        end.key = (uint64_t)matcher->key;
        buffer_clear(&worker_state->point);
        arrow_end_encode(&end, &worker_state->point);
        ok = build_worker_produce(worker_state, PRODUCT_UNSETTLED_ENDS, arrow_end_event(&end),
                                  buffer_text(&worker_state->point), err);
    }
    worker_state->has_unsettled_key = true;
    return ok;
}

bool live_end_key(struct build_worker *worker_state, struct error *err)
{
    bool ok = unsettle(worker_state, err) && matcher_end(&worker_state->matcher, err);
    worker_state->has_unsettled_key = false;
    return ok;
}

/* Only messages share their keys. */
static void note_settled(struct settled_keys *keys, uint64_t key, const struct matcher *matcher,
                         const struct arrow_end *end)
{
    if (end->type != ARROW_MESSAGE || matcher->first_waiting == matcher->waiting.count)
        return;
    const struct arrow_end *partner = &matcher->waiting.items[matcher->first_waiting];
    if (partner->role == end->role)
        return;
    uint32_t place = map_get(&keys->places, key);
    if (place == NO_ID) {
        place = (uint32_t)keys->all.count;
        map_put(&keys->places, key, place);
        ARRAY_PUSH(&keys->all, (struct settled_key){0});
    }
    keys->all.items[place].posted[end->role] = posted(end);
    keys->all.items[place].posted[partner->role] = posted(partner);
}

bool live_match(struct build_worker *worker_state, const struct event *event, struct text payload,
                struct error *err)
{
    struct matcher *matcher = &worker_state->matcher;
    if (matcher->has_key && matcher->key != event->time && !live_end_key(worker_state, err))
        return false;
    struct arrow_end end = {0};
    arrow_end_decode(payload, &end);
    bool is_message = end.role == END_SEND || end.role == END_RECEIVE;
    struct settled_keys *keys = &worker_state->builder->live->keys[event->track];
    uint32_t place = is_message ? map_get(&keys->places, (uint64_t)event->time) : NO_ID;
    if (place != NO_ID && posted(&end) < keys->all.items[place].posted[end.role])
        return fail_out_of_order(err);

    bool is_lasting = event->kind != PROVISIONAL_END;
    if (!(is_lasting && is_message) && !unsettle(worker_state, err))
        return false;
    if (!worker_state->has_unsettled_key)
        note_settled(keys, (uint64_t)event->time, matcher, &end);
    else if (is_lasting &&
             !build_worker_produce(worker_state, PRODUCT_UNSETTLED_ENDS, *event, payload, err))
        return false;
    return matcher_add(matcher, event, payload, err);
}
