#include "arrows.h"

enum { AT_HEAD = 1, BINDS_NEXT = 2 };

bool stored_arrow_decode(struct text payload, struct stored_arrow *arrow)
{
    unsigned flags = payload.size ? (unsigned char)payload.data[0] : 0;
    arrow->at_head = flags & AT_HEAD;
    arrow->binds_next = flags & BINDS_NEXT;
    return arrow_end_decode(text_after(payload, 1), &arrow->other);
}

static bool add_point(struct matcher *matcher, struct arrow_end both, const struct arrow_end *here,
                      const struct arrow_end *there, bool at_head, struct error *err)
{
    both.thread = there->thread;
    both.time = there->time;
    both.binds_next = there->binds_next;
    buffer_clear(&matcher->payload);
    buffer_add_varint(&matcher->payload,
                      (at_head ? AT_HEAD : 0U) | (here->binds_next ? BINDS_NEXT : 0U));
    arrow_end_encode(&both, &matcher->payload);

    /* Points at one time go by their other ends, whichever worker matched them. */
    struct event point = {
        .time = here->time,
        .length = (uint64_t)(TIME_LIMIT - there->time),
        .track = here->thread,
        .order = !at_head,
    };
    return matcher->take(matcher->context, point, buffer_text(&matcher->payload), err);
}

static bool join(struct matcher *matcher, const struct arrow_end *tail,
                 const struct arrow_end *head, struct error *err)
{
    if (tail->is_hidden || head->is_hidden)
        return true;
    struct arrow_end both = *tail;
    both.posted_before = head->posted_before;
    detail_add_fields(&both.detail, &head->detail);
    return add_point(matcher, both, tail, head, false, err) &&
           add_point(matcher, both, head, tail, true, err);
}

static bool add_message_end(struct matcher *matcher, const struct arrow_end *end, struct error *err)
{
    arrow_ends *waiting = &matcher->waiting;
    if (matcher->first_waiting == waiting->count ||
        waiting->items[matcher->first_waiting].role == end->role) {
        ARRAY_PUSH(waiting, *end);
        return true;
    }

    struct arrow_end partner = waiting->items[matcher->first_waiting++];
    if (2 * matcher->first_waiting >= waiting->count) {
        waiting->count -= matcher->first_waiting;
        memmove(waiting->items, waiting->items + matcher->first_waiting,
                waiting->count * sizeof *end);
        matcher->first_waiting = 0;
    }
    return end->role == END_SEND ? join(matcher, end, &partner, err)
                                 : join(matcher, &partner, end, err);
}

/* Ends a chain. A start that led nowhere takes the links that were stamped before it, as happens
 * when a device's clock runs behind the host's. */
static bool end_chain(struct matcher *matcher, struct error *err)
{
    bool ok = true;
    if (matcher->has_link && !matcher->link_is_used) {
        const struct arrow_end *tail = &matcher->last_link;
        for (size_t i = 0; ok && i < matcher->chain.count; i++) {
            const struct arrow_end *head = &matcher->chain.items[i];
            ok = join(matcher, tail, head, err);
            tail = head->role == END_CHAIN_FINISH ? tail : head;
            matcher->chain_made_arrow = true;
        }
    }
    if (matcher->has_link)
        matcher->chain.count = 0;
    matcher->has_link = matcher->link_is_finished = false;
    return ok;
}

static bool join_held_finish(struct matcher *matcher, struct error *err)
{
    bool is_held = matcher->holds_finish;
    matcher->holds_finish = false;
    return !is_held || join(matcher, &matcher->last_link, &matcher->held_finish, err);
}

/* A link may have several finishes, as a broadcast has. A further finish is held back, because it
 * belongs to the next start if that has the same time. */
static bool add_link(struct matcher *matcher, const struct arrow_end *end, struct error *err)
{
    bool is_start = end->role == END_CHAIN_START;
    if (!(is_start && matcher->held_finish.time == end->time) && !join_held_finish(matcher, err))
        return false;
    if (is_start) {
        if (!end_chain(matcher, err))
            return false;
        matcher->last_link = *end;
        matcher->has_link = true;
        matcher->link_is_used = matcher->link_is_finished = matcher->holds_finish;
        return join_held_finish(matcher, err);
    }
    if (!matcher->has_link) {
        ARRAY_PUSH(&matcher->chain, *end);
        return true;
    }

    bool is_finish = end->role == END_CHAIN_FINISH;
    matcher->held_finish = *end;
    matcher->holds_finish = is_finish && matcher->link_is_finished;
    matcher->link_is_finished = is_finish;
    matcher->link_is_used = matcher->chain_made_arrow = true;
    if (!matcher->holds_finish && !join(matcher, &matcher->last_link, end, err))
        return false;
    if (!is_finish)
        matcher->last_link = *end;
    return true;
}

static bool add_to_trail(struct matcher *matcher, const struct arrow_end *end, struct error *err)
{
    bool ok = !matcher->has_link || join(matcher, &matcher->last_link, end, err);
    matcher->last_link = *end;
    matcher->has_link = end->role == END_TRAIL_STEP;
    return ok;
}

/* A target belongs to the latest source before it, or else to the first. */
static bool end_fan(struct matcher *matcher, struct error *err)
{
    const arrow_ends *sources = &matcher->fan_sources;
    size_t source = 0;
    for (size_t i = 0; sources->count && i < matcher->fan_targets.count; i++) {
        const struct arrow_end *target = &matcher->fan_targets.items[i];
        while (source + 1 < sources->count && sources->items[source + 1].time <= target->time)
            source++;
        if (!join(matcher, &sources->items[source], target, err))
            return false;
    }
    return true;
}

bool matcher_end(struct matcher *matcher, struct error *err)
{
    bool ok = join_held_finish(matcher, err) && end_chain(matcher, err) &&
              (matcher->chain_made_arrow || end_fan(matcher, err));
    matcher->waiting.count = matcher->first_waiting = matcher->chain.count = 0;
    matcher->fan_sources.count = matcher->fan_targets.count = 0;
    matcher->has_key = matcher->chain_made_arrow = false;
    return ok;
}

bool matcher_add(struct matcher *matcher, const struct event *event, struct text payload,
                 struct error *err)
{
    if (matcher->has_key && matcher->key != event->time && !matcher_end(matcher, err))
        return false;
    matcher->has_key = true;
    matcher->key = event->time;

    struct arrow_end end = {0};
    arrow_end_decode(payload, &end);
    if (end.role == END_SEND || end.role == END_RECEIVE)
        return add_message_end(matcher, &end, err);
    if (end.role == END_TRAIL_STEP || end.role == END_TRAIL_STOP)
        return add_to_trail(matcher, &end, err);
    if (end.role != END_FAN_SOURCE && end.role != END_FAN_TARGET)
        return add_link(matcher, &end, err);
    arrow_ends *ends = end.role == END_FAN_SOURCE ? &matcher->fan_sources : &matcher->fan_targets;
    ARRAY_PUSH(ends, end);
    return true;
}

void matcher_free(struct matcher *matcher)
{
    free(matcher->waiting.items);
    free(matcher->chain.items);
    free(matcher->fan_sources.items);
    free(matcher->fan_targets.items);
    buffer_free(&matcher->payload);
}
