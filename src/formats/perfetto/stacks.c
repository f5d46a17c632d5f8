/* Pairs a track's begins and ends. Where they come in order of time that is done here, which is
 * several times cheaper than leaving it to the sink. */
#include "reader.h"

enum { FINISHED_LIMIT = 1 << 16, FINISHED_BYTES_LIMIT = 4 << 20 };

struct open_interval {
    int64_t time;
    uint32_t kind, attributes_size;
};

struct stack {
    ARRAY(struct open_interval) open;
    struct buffer attributes; /* end to end */
};

void finished_flush(struct finished *finished, struct sink *sink)
{
    struct detail detail = {.attributes = {buffer_string(&finished->attributes), 0}};
    for (size_t i = 0; i < finished->intervals.count; i++) {
        const struct finished_interval *interval = &finished->intervals.items[i];
        detail.attributes.size = interval->attributes_size;
        sink_nested_interval(sink, interval->thread, interval->kind, interval->time,
                             interval->depth, &detail);
        detail.attributes.data += interval->attributes_size;
    }
    finished->intervals.count = 0;
    buffer_clear(&finished->attributes);
}

static void leave_begin(struct reader *reader, const struct track *track,
                        struct open_interval begin, struct text attributes)
{
    /* Named begins of one key stay on one lane. */
    struct boundary boundary = {begin.time, track->uuid, track->shares_lanes ? track->uuid | 1 : 0,
                                reader->packet_count};
    sink_named_begin(reader->sink, track->thread, begin.kind, boundary,
                     &(struct detail){.attributes = attributes});
}

void track_close(struct reader *reader, struct track *track)
{
    struct stack *stack = track->stack;
    if (!stack)
        return;
    const char *attributes = buffer_string(&stack->attributes);
    for (size_t i = 0; i < stack->open.count; i++) {
        struct open_interval begin = stack->open.items[i];
        leave_begin(reader, track, begin, (struct text){attributes, begin.attributes_size});
        attributes += begin.attributes_size;
    }
    free(stack->open.items);
    buffer_free(&stack->attributes);
    track->stack = NULL;
}

/* Returns whether the begin or end is to be written. */
static inline bool place_in_order(struct reader *reader, struct track *track, int64_t time)
{
    bool is_early = time < track->last_time;
    track->last_time = time;
    if (reader->pass == PASS_SURVEY) {
        track->is_unordered |= is_early;
        return false;
    }
    if (track->thread == NO_ID)
        track_thread(reader, track);
    if (!is_early || track->is_unordered || track->shares_lanes || reader->pass != PASS_QUICK)
        return true;
    reader_ask_again(reader);
    return false;
}

void track_begin(struct reader *reader, const struct track_event *event, uint32_t kind)
{
    struct track *track = event->track;
    struct open_interval begin = {event->time, kind, (uint32_t)event->attributes.size};
    if (!place_in_order(reader, track, event->time))
        return;
    if (track->is_unordered || track->shares_lanes) {
        leave_begin(reader, track, begin, event->attributes);
        return;
    }
    if (!track->stack)
        track->stack = arena_allocate(&reader->arena, 1, sizeof *track->stack);
    ARRAY_PUSH(&track->stack->open, begin);
    if (begin.attributes_size)
        buffer_add_text(&track->stack->attributes, event->attributes);
    if (track->stack->open.count > DEPTH_LIMIT) { /* the sink refuses that, and says why */
        track_close(reader, track);
        track->is_unordered = true;
    }
}

/* Returns the size of the begin's attributes and the end's together. */
static uint32_t move_attributes(struct stack *stack, size_t size, struct text at_end,
                                struct buffer *out)
{
    size_t before = out->size;
    stack->attributes.size -= size;
    buffer_add(out, buffer_string(&stack->attributes) + stack->attributes.size, size);
    buffer_add_string(out, size && at_end.size ? "," : "");
    buffer_add_text(out, at_end);
    return (uint32_t)(out->size - before);
}

void track_end(struct reader *reader, const struct track_event *event)
{
    struct track *track = event->track;
    struct stack *stack = track->stack;
    if (track->needless_ends) {
        track->needless_ends--;
        return;
    }
    if (!place_in_order(reader, track, event->time))
        return;
    if (track->is_unordered || track->shares_lanes) {
        sink_named_end(reader->sink, track->thread,
                       (struct boundary){event->time, track->uuid, 0, reader->packet_count},
                       &(struct detail){.attributes = event->attributes});
        return;
    }
    if (!stack || !stack->open.count) {
        sink_warn(reader->sink, AT_NOWHERE, 0, "dropped an end that had no begin");
        return;
    }
    struct finished *finished = reader->finished;
    struct open_interval begin = stack->open.items[--stack->open.count];
    struct finished_interval interval = {
        {begin.time, event->time}, track->thread, begin.kind, (uint32_t)stack->open.count, 0};
    if (begin.attributes_size || event->attributes.size)
        interval.attributes_size =
            move_attributes(stack, begin.attributes_size, event->attributes, &finished->attributes);
    ARRAY_PUSH(&finished->intervals, interval);
    if (finished->intervals.count >= FINISHED_LIMIT ||
        finished->attributes.size >= FINISHED_BYTES_LIMIT)
        finished_flush(finished, reader->sink);
}

/* ---- A shortcut for nearly all packets of a large trace ---- */

/* Gives the own clock that the packet is on, if that is the sequence's first. */
static inline bool is_on_plain_clock(const struct reader *reader, const struct sequence *sequence,
                                     const struct packet *packet, struct own_clock **own)
{
    uint32_t clock = packet->clock ? packet->clock : sequence->clock;
    *own = sequence->clocks.count && sequence->clocks.items->id == clock ? sequence->clocks.items
                                                                         : NULL;
    clock = *own ? (*own)->link.target : clock ? clock : CLOCK_ID_BOOT;
    return clock == reader->clocks.main && clock == reader->first_clock;
}

/* Does what reader_take() would, or else nothing. */
static inline bool take_plain(struct reader *reader, const struct packet *packet)
{
    struct sequence *sequence = reader->recent_sequences[(uint8_t)packet->sequence];
    struct own_clock *own;
    if ((packet->traits & ~(unsigned)(NEEDS_STATE | HAS_TRACK)) != (HAS_TIMESTAMP | HAS_EVENT) ||
        !sequence || sequence->id != packet->sequence ||
        (packet->traits & NEEDS_STATE && !sequence->is_whole) ||
        !is_on_plain_clock(reader, sequence, packet, &own))
        return false;
    struct track *track =
        packet->traits & HAS_TRACK ? track_of(reader, packet->track) : sequence->track;
    uint64_t now = packet->timestamp;
    if (own)
        now = now * own->unit + (own->is_incremental ? own->now : 0);
    uint64_t unsigned_time = now + (own ? own->link.offset : 0);
    int64_t time = (int64_t)unsigned_time;
    if (!track || !track->stack || track->needless_ends || unsigned_time > TIME_LIMIT ||
        time < track->last_time)
        return false;

    struct stack *stack = track->stack;
    size_t depth = stack->open.count;
    if (packet->type == TYPE_BEGIN) {
        uint32_t kind =
            packet->name.size || (packet->name_id | packet->category_id) > UINT32_MAX
                ? NO_ID
                : map_get(&sequence->kinds, packet->category_id << 32 | packet->name_id);
        if (kind == NO_ID || depth >= MIN(stack->open.capacity, DEPTH_LIMIT))
            return false;
        stack->open.items[stack->open.count++] = (struct open_interval){time, kind, 0};
    } else {
        struct finished *finished = reader->finished;
        if (packet->type != TYPE_END || !depth || stack->open.items[depth - 1].attributes_size ||
            finished->intervals.count >= MIN(finished->intervals.capacity, FINISHED_LIMIT))
            return false;
        const struct open_interval *begin = &stack->open.items[--stack->open.count];
        finished->intervals.items[finished->intervals.count++] = (struct finished_interval){
            {begin->time, time}, track->thread, begin->kind, (uint32_t)depth - 1, 0};
    }
    if (own)
        own->now = now;
    track->last_time = time;
    reader->last_time = MAX(reader->last_time, time);
    return true;
}

size_t take_plain_packets(struct reader *reader, const struct packet *packets, size_t count)
{
    size_t taken = 0;
    while (taken < count && take_plain(reader, &packets[taken]))
        taken++;
    reader->packet_count += taken;
    return taken;
}
