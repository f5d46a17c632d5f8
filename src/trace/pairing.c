/* Pairs one thread's begins and ends, and spreads a stand-in's intervals over lanes. */
#include "lanes.h"
#include "registry.h"

struct open_interval {
    bool is_open;
    uint32_t next; /* the one opened before it with its key; in a free entry, the next free one */
    uint32_t kind, lane, depth;
    int64_t begin;
    struct buffer detail;
};

struct pairing {
    struct sink *sink;
    uint32_t thread; /* NO_ID between threads */
    struct catalog_thread about;
    int64_t last_time;
    bool is_in_job;

    ARRAY(struct open_interval) open;
    uint32_t open_count, first_free;
    struct map latest_by_key;
    struct lanes lanes;
    ARRAY(uint32_t) lane_threads;
    struct buffer text;
};

struct pairing *pairing_new(struct sink *sink, struct error *err)
{
    struct pairing *pairing = allocate(1, sizeof *pairing);
    if (pairing)
        *pairing = (struct pairing){.sink = sink, .thread = NO_ID, .first_free = NO_ID};
    else
        fail_memory(err);
    return pairing;
}

static void forget_thread(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->open.count; i++)
        buffer_free(&pairing->open.items[i].detail);
    pairing->open.count = pairing->lane_threads.count = pairing->open_count = 0;
    pairing->thread = pairing->first_free = NO_ID;
    map_free(&pairing->latest_by_key);
    lanes_free(&pairing->lanes);
}

void pairing_free(struct pairing *pairing)
{
    if (!pairing)
        return;
    forget_thread(pairing);
    free(pairing->open.items);
    free(pairing->lane_threads.items);
    buffer_free(&pairing->text);
    free(pairing);
}

static bool start_thread(struct pairing *pairing, uint32_t thread)
{
    struct catalog *catalog = sink_lock(pairing->sink);
    if (!catalog)
        return false;
    pairing->thread = thread;
    pairing->about = catalog->threads.items[thread];
    uint32_t source = catalog->processes.items[pairing->about.process].source;
    pairing->last_time = catalog->sources.items[source].last_time;
    pairing->is_in_job = catalog->sources.items[source].is_in_job;
    sink_unlock(pairing->sink);
    sink_set_source(pairing->sink, source);
    return true;
}

static bool add_lane_thread(struct pairing *pairing)
{
    const struct catalog_thread *about = &pairing->about;
    buffer_clear(&pairing->text);
    buffer_printf(&pairing->text, "%s%s%zu", about->id, about->id[0] ? " " : "",
                  pairing->lane_threads.count);
    uint32_t thread = sink_thread(pairing->sink, about->process, buffer_text(&pairing->text));
    sink_name_thread(pairing->sink, thread, text_of(about->name));
    sink_set_device(pairing->sink, thread, text_of(about->device));
    return !pairing->text.failed && ARRAY_PUSH(&pairing->lane_threads, thread);
}

/* Takes a lane from `begin` on, if the thread has lanes. */
static bool take_lane(struct pairing *pairing, struct open_interval *interval)
{
    if (!pairing->about.is_lanes)
        return true;
    interval->lane = lanes_first_free(&pairing->lanes, interval->begin);
    if (interval->lane == NO_ID ||
        (interval->lane == pairing->lane_threads.count && !add_lane_thread(pairing)))
        return false;
    lanes_set_free_from(&pairing->lanes, interval->lane, INT64_MAX);
    return true;
}

static void emit(struct pairing *pairing, const struct open_interval *interval, int64_t end,
                 const struct detail *detail)
{
    uint32_t thread = pairing->thread;
    if (pairing->about.is_lanes) {
        thread = pairing->lane_threads.items[interval->lane];
        lanes_set_free_from(&pairing->lanes, interval->lane, end);
    }
    sink_nested_interval(pairing->sink, thread, interval->kind,
                         (struct range){interval->begin, end}, interval->depth, detail);
}

static struct detail detail_in(struct text bytes)
{
    struct detail detail = {0};
    struct cursor cursor = cursor_over(bytes, LITTLE_END_FIRST);
    if (bytes.size)
        detail_decode(&cursor, &detail);
    return detail;
}

static bool begin(struct pairing *pairing, const struct event *event, uint64_t key,
                  struct text detail)
{
    if (pairing->open_count >= DEPTH_LIMIT) {
        struct error cause;
        fail(&cause,
             "thread %s has more than %s intervals open at once, which is layup's limit; "
             "check that its begins have ends",
             pairing->about.id, format_count(DEPTH_LIMIT).text);
        sink_stop_in_file(pairing->sink, cause);
        return true;
    }
    if (pairing->first_free == NO_ID) {
        if (!ARRAY_PUSH(&pairing->open, (struct open_interval){.next = NO_ID}))
            return false;
        pairing->first_free = (uint32_t)pairing->open.count - 1;
    }
    uint32_t index = pairing->first_free;
    struct open_interval *interval = &pairing->open.items[index];
    pairing->first_free = interval->next;
    *interval = (struct open_interval){
        .next = map_get(&pairing->latest_by_key, key),
        .kind = event->kind,
        .depth = pairing->about.is_lanes ? 0 : pairing->open_count,
        .begin = event->time,
        .detail = interval->detail,
    };
    pairing->open_count++;
    buffer_clear(&interval->detail);
    if (detail.size)
        buffer_add_text(&interval->detail, detail);
    interval->is_open = take_lane(pairing, interval);
    return interval->is_open && !interval->detail.failed &&
           map_put(&pairing->latest_by_key, key, index);
}

static bool end(struct pairing *pairing, int64_t time, uint64_t key, struct detail at_end)
{
    uint32_t index = map_get(&pairing->latest_by_key, key);
    if (index == NO_ID) {
        sink_warn(pairing->sink, AT_NOWHERE, 0, "dropped an end that had no begin");
        return true;
    }
    struct open_interval *interval = &pairing->open.items[index];
    struct detail detail = detail_in(buffer_text(&interval->detail));
    detail_add_fields(&detail, &at_end);
    if (at_end.attributes.size && !text_equal(at_end.attributes, detail.attributes)) {
        buffer_clear(&pairing->text);
        buffer_add_text(&pairing->text, detail.attributes);
        buffer_add_string(&pairing->text, detail.attributes.size ? "," : "");
        buffer_add_text(&pairing->text, at_end.attributes);
        detail.attributes = buffer_text(&pairing->text);
    }
    emit(pairing, interval, time, &detail);

    uint32_t earlier = interval->next;
    interval->is_open = false;
    interval->next = pairing->first_free;
    pairing->first_free = index;
    pairing->open_count--;
    if (earlier == NO_ID)
        map_remove(&pairing->latest_by_key, key);
    return !pairing->text.failed &&
           (earlier == NO_ID || map_put(&pairing->latest_by_key, key, earlier));
}

static bool place_whole(struct pairing *pairing, const struct event *event, uint64_t length,
                        struct detail detail)
{
    struct open_interval interval = {.kind = event->kind, .begin = event->time};
    if (!take_lane(pairing, &interval))
        return false;
    emit(pairing, &interval, event->time + (int64_t)length, &detail);
    return true;
}

void pairing_add(struct pairing *pairing, const struct event *event, struct text payload)
{
    if (sink_stopped(pairing->sink) ||
        (pairing->thread == NO_ID && !start_thread(pairing, event->track)))
        return;
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    uint64_t role = cursor_varint(&cursor), number = cursor_varint(&cursor);
    struct text detail = cursor_bytes(&cursor, cursor_left(&cursor));

    bool ok;
    if (role == UNPAIRED_BEGIN)
        ok = begin(pairing, event, number, detail);
    else if (role == UNPAIRED_END)
        ok = end(pairing, event->time, number, detail_in(detail));
    else
        ok = place_whole(pairing, event, number, detail_in(detail));
    if (!ok)
        sink_out_of_memory(pairing->sink);
}

void pairing_end_thread(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->open.count; i++) {
        struct open_interval *interval = &pairing->open.items[i];
        if (!interval->is_open)
            continue;
        struct detail detail = detail_in(buffer_text(&interval->detail));
        interval->kind = sink_flagged_kind(pairing->sink, interval->kind, KIND_UNFINISHED);
        emit(pairing, interval, pairing->last_time, &detail);
        sink_warn(pairing->sink, AT_NOWHERE, 0, "an interval never ended; it lasts to %s",
                  pairing->is_in_job ? "the job's last sign of life" : "the file's last timestamp");
    }
    forget_thread(pairing);
}
