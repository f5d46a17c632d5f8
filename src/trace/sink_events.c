/* A sink's events: checked, put in batches, and drained. */
#include "registry.h"

#include <endian.h>
#include <math.h>

/* An event's order is its depth, then its block, so that it does not depend on the threads. */
enum { BLOCK_BITS = 24, DEPTH_IN_ORDER_LIMIT = 255 };

static void drain_batch(struct sink *sink, enum stream stream)
{
    struct batch *batch = &sink->batches[stream];
    struct error cause;
    if (batch->events.count && !sink_stopped(sink) &&
        !sink->drain.take(sink->drain.context, stream, batch, &cause))
        sink_stop(sink, &cause);
    batch->events.count = 0;
    buffer_clear(&batch->payloads);
}

void sink_drain(struct sink *sink)
{
    for (enum stream stream = 0; stream < STREAM_COUNT; stream++) {
        drain_batch(sink, stream);
        batch_free(&sink->batches[stream]);
    }
}

/* Adds an event whose payload is in `scratch`. */
static void add_event(struct sink *sink, enum stream stream, struct event event)
{
    struct batch *batch = &sink->batches[stream];
    event.order |= sink->block;
    event.track &= ~LANES_BIT;
    batch_add(batch, event, buffer_text(&sink->scratch));
    if (batch->events.count >= sink->drain.event_limit ||
        batch->payloads.size >= sink->drain.payload_limit)
        drain_batch(sink, stream);
}

static bool has_content(const struct detail *detail)
{
    return detail && (detail->present || detail->attributes.size);
}

static void add_detail(struct sink *sink, const struct detail *detail)
{
    if (!has_content(detail))
        return;
    struct detail kept = *detail;
    if (kept.attributes.size > ATTRIBUTES_LIMIT) {
        sink_warn(sink, AT_NOWHERE, 0, "dropped an event's attributes of more than %s",
                  format_size(ATTRIBUTES_LIMIT).text);
        kept.attributes.size = 0;
    }
    detail_encode(&kept, &sink->scratch);
}

static bool is_sensible(int64_t from, int64_t to)
{
    return -TIME_LIMIT <= from && from <= to && to <= TIME_LIMIT;
}

static int64_t corrected(struct sink *sink, uint32_t track, int64_t time)
{
    return sink->registry->corrections ? sink_correct(sink, track, time) : time;
}

/* Starts an event, if its times make sense. */
static bool accept(struct sink *sink, int64_t from, int64_t to)
{
    if (!is_sensible(from, to)) {
        sink_warn(sink, AT_NOWHERE, 0, "skipped an event that %s",
                  to < from ? "ends before it begins" : "lies more than 127 years from zero");
        return false;
    }
    sink->last_time = MAX(sink->last_time, to);
    sink->event_count++;
    sink->scratch.size = 0;
    return true;
}

void sink_set_block(struct sink *sink, uint64_t block)
{
    sink->block = (uint32_t)MIN(block, (1U << BLOCK_BITS) - 1);
}

void sink_note_time(struct sink *sink, int64_t time)
{
    if (time <= TIME_LIMIT)
        sink->last_time = MAX(sink->last_time, time);
}

static void add_unpaired(struct sink *sink, struct event event, enum unpaired role,
                         struct boundary boundary, const struct detail *detail)
{
    buffer_add_varint(&sink->scratch, role);
    buffer_add_varint(&sink->scratch, boundary.key);
    buffer_add_varint(&sink->scratch, boundary.name);
    buffer_add_varint(&sink->scratch, boundary.offset);
    add_detail(sink, detail);
    add_event(sink, STREAM_UNPAIRED, event);
}

static uint32_t order_of(const struct sink *sink, size_t depth)
{
    return (uint32_t)MIN(depth, DEPTH_IN_ORDER_LIMIT) << BLOCK_BITS | sink->block;
}

__attribute__((noinline)) static void add_interval(struct sink *sink, uint32_t thread,
                                                   uint32_t kind, int64_t begin, int64_t end,
                                                   size_t depth, const struct detail *detail)
{
    begin = corrected(sink, thread, begin);
    end = corrected(sink, thread, end);
    if (!accept(sink, begin, end))
        return;
    struct event event = {.time = begin, .track = thread, .kind = kind};
    if (thread & LANES_BIT) {
        add_unpaired(sink, event, UNPAIRED_WHOLE, (struct boundary){.key = (uint64_t)(end - begin)},
                     detail);
        return;
    }
    event.length = (uint64_t)(end - begin);
    event.order = order_of(sink, depth);
    add_detail(sink, detail);
    add_event(sink, STREAM_INTERVALS, event);
}

/* Nearly all events of a large trace are plain, and are spared the general way's calls. */
void sink_nested_interval(struct sink *sink, uint32_t thread, uint32_t kind, struct range time,
                          size_t depth, const struct detail *detail)
{
    struct batch *batch = &sink->batches[STREAM_INTERVALS];
    size_t count = batch->events.count;
    if (has_content(detail) || thread & LANES_BIT || sink->registry->corrections ||
        !is_sensible(time.from, time.to) ||
        count + 1 >= MIN(batch->events.capacity, sink->drain.event_limit)) {
        add_interval(sink, thread, kind, time.from, time.to, depth, detail);
        return;
    }
    batch->events.count++;
    batch->events.items[count] = (struct event){time.from, (uint64_t)range_length(time), thread,
                                                kind,      order_of(sink, depth),        0};
    sink->last_time = MAX(sink->last_time, time.to);
    sink->event_count++;
}

void sink_interval(struct sink *sink, uint32_t thread, uint32_t kind, struct range time,
                   const struct detail *detail)
{
    sink_nested_interval(sink, thread, kind, time, 0, detail);
}

void sink_named_begin(struct sink *sink, uint32_t thread, uint32_t kind, struct boundary begin,
                      const struct detail *detail)
{
    begin.time = corrected(sink, thread, begin.time);
    if (accept(sink, begin.time, begin.time))
        add_unpaired(sink, (struct event){.time = begin.time, .track = thread, .kind = kind},
                     UNPAIRED_BEGIN, begin, detail);
}

void sink_named_end(struct sink *sink, uint32_t thread, struct boundary end,
                    const struct detail *detail)
{
    end.time = corrected(sink, thread, end.time);
    if (accept(sink, end.time, end.time))
        add_unpaired(sink, (struct event){.time = end.time, .track = thread}, UNPAIRED_END, end,
                     detail);
}

void sink_begin(struct sink *sink, uint32_t thread, uint32_t kind, int64_t time, uint64_t key,
                const struct detail *detail)
{
    sink_named_begin(sink, thread, kind, (struct boundary){.time = time, .key = key}, detail);
}

void sink_end(struct sink *sink, uint32_t thread, int64_t time, uint64_t key,
              const struct detail *detail)
{
    sink_named_end(sink, thread, (struct boundary){.time = time, .key = key}, detail);
}

void sink_instant(struct sink *sink, uint32_t thread, uint32_t kind, int64_t time,
                  const struct detail *detail)
{
    time = corrected(sink, thread, time);
    if (!accept(sink, time, time))
        return;
    add_detail(sink, detail);
    add_event(sink, STREAM_INSTANTS, (struct event){.time = time, .track = thread, .kind = kind});
}

void sink_sample(struct sink *sink, uint32_t counter, int64_t time, double value)
{
    if (!isfinite(value)) {
        sink_warn(sink, AT_NOWHERE, 0, "skipped a counter's value that is not a number");
        return;
    }
    time = corrected(sink, counter | COUNTER_BIT, time);
    if (!accept(sink, time, time))
        return;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    buffer_add(&sink->scratch, &bits, sizeof bits);
    add_event(sink, STREAM_SAMPLES, (struct event){.time = time, .track = counter});
}

void sink_arrow_end(struct sink *sink, const struct arrow_end *end)
{
    struct arrow_end kept = *end;
    kept.time = corrected(sink, end->thread, end->time);
    if (!accept(sink, kept.time, kept.time))
        return;
    int64_t before = CLAMP(end->posted_before, 0, MIN(TIME_LIMIT, end->time + TIME_LIMIT));
    int64_t after = CLAMP(end->completed_after, 0, MIN(TIME_LIMIT, TIME_LIMIT - end->time));
    before = kept.time - corrected(sink, end->thread, end->time - before);
    after = corrected(sink, end->thread, end->time + after) - kept.time;
    kept.thread &= ~LANES_BIT;
    kept.posted_before = CLAMP(before, 0, MIN(TIME_LIMIT, kept.time + TIME_LIMIT));
    kept.completed_after = CLAMP(after, 0, MIN(TIME_LIMIT, TIME_LIMIT - kept.time));
    arrow_end_encode(&kept, &sink->scratch);
    add_event(sink, STREAM_ARROW_ENDS, arrow_end_event(&kept));
}

void sink_arrow(struct sink *sink, const struct arrow_end *tail, const struct arrow_end *head)
{
    uint64_t seed = hash_number((uintptr_t)sink, sink->file_key);
    struct arrow_end ends[] = {*tail, *head};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i].key = hash_number(sink->whole_arrows, seed);
        ends[i].role = i == 0 ? END_SEND : END_RECEIVE;
        sink_arrow_end(sink, &ends[i]);
    }
    sink->whole_arrows++;
}

uint64_t sink_file_key(const struct sink *sink)
{
    return sink->file_key;
}

uint64_t message_key(int64_t communicator, int64_t sender, int64_t receiver, int64_t tag)
{
    uint64_t key = hash_number((uint64_t)sender, hash_number((uint64_t)communicator, 0));
    return hash_number((uint64_t)tag, hash_number((uint64_t)receiver, key));
}
