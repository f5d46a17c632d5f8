#include "spill.h"

#include "bits.h"
#include "layup/base/file.h"

#include <unistd.h>

enum {
    FRAME_EVENTS = 256,
    FRAME_PAYLOAD_BYTES = 4096,
    START_SPACING = 4096,
    LEAST_RANGE_EVENTS = 1 << 14,
};

void spill_start(struct spill *spill, const char *folder)
{
    *spill = (struct spill){.folder = folder, .fd = -1};
    pthread_mutex_init(&spill->lock, NULL);
}

void spill_free(struct spill *spill)
{
    if (!spill->folder)
        return;
    if (spill->fd >= 0)
        close(spill->fd);
    for (size_t i = 0; i < spill->runs.count; i++)
        free(spill->runs.items[i].starts.items);
    for (size_t i = 0; i < spill->indexes.count; i++)
        free(spill->indexes.items[i].runs.items);
    free(spill->indexes.items);
    free(spill->runs.items);
    free(spill->track_events.items);
    pthread_mutex_destroy(&spill->lock);
    *spill = (struct spill){0};
}

static size_t payload_size(const struct batch *batch, const struct event *event)
{
    return event->payload ? batch_payload(batch, event).size : 0;
}

static uint64_t step_to(const struct event *events, size_t index)
{
    return index ? (uint64_t)events[index].time - (uint64_t)events[index - 1].time : 0;
}

/* Decides how many of the events the next frame takes, and how wide its columns are. */
static struct frame_header plan_frame(const struct batch *batch, const struct event *events,
                                      size_t left)
{
    uint64_t used_bits[FRAME_COLUMNS] = {0};
    uint32_t least_order = UINT32_MAX, most_order = 0;
    size_t count = 0, payloads = 0;
    for (; count < MIN(left, FRAME_EVENTS) && events[count].track == events[0].track &&
           payloads < FRAME_PAYLOAD_BYTES;
         count++) {
        size_t size = payload_size(batch, &events[count]);
        payloads += size;
        used_bits[COLUMN_STEP] |= step_to(events, count);
        used_bits[COLUMN_LENGTH] |= events[count].length;
        used_bits[COLUMN_KIND] |= events[count].kind;
        used_bits[COLUMN_PAYLOAD] |= size;
        least_order = MIN(least_order, events[count].order);
        most_order = MAX(most_order, events[count].order);
    }
    used_bits[COLUMN_ORDER] = most_order - least_order;

    struct frame_header header;
    memset(&header, 0, sizeof header); /* its padding is written too */
    header.first_time = events[0].time;
    header.track = events[0].track;
    header.size = (uint32_t)payloads;
    header.least_order = least_order;
    header.count = (uint16_t)count;
    for (size_t column = 0; column < FRAME_COLUMNS; column++) {
        header.widths[column] = (uint8_t)((bit_length(used_bits[column]) + 7) / 8);
        header.size += (uint32_t)count * header.widths[column];
    }
    return header;
}

static unsigned char *put_column(unsigned char *at, uint64_t value, size_t width)
{
    store_word(at, value);
    return at + width;
}

static void write_frame(const struct batch *batch, const struct event *events,
                        struct frame_header header, struct buffer *out)
{
    unsigned char *at = (unsigned char *)buffer_reserve(out, sizeof header + header.size + 8);

    out->size += sizeof header + header.size;
    memcpy(at, &header, sizeof header);
    at += sizeof header;
    for (size_t i = 0; i < header.count; i++) {
        at = put_column(at, step_to(events, i), header.widths[COLUMN_STEP]);
        at = put_column(at, events[i].length, header.widths[COLUMN_LENGTH]);
        at = put_column(at, events[i].kind, header.widths[COLUMN_KIND]);
        at = put_column(at, events[i].order - header.least_order, header.widths[COLUMN_ORDER]);
        at = put_column(at, payload_size(batch, &events[i]), header.widths[COLUMN_PAYLOAD]);
    }
    for (size_t i = 0; header.widths[COLUMN_PAYLOAD] && i < header.count; i++) {
        if (events[i].payload) {
            struct text payload = batch_payload(batch, &events[i]);
            at = mempcpy(at, payload.data, payload.size);
        }
    }
}

static void encode_run(const struct batch *batch, struct run *run, struct buffer *out)
{
    const struct event *events = batch->events.items;
    buffer_clear(out);
    for (size_t at = 0, last_start = 0; at < batch->events.count;) {
        if (at > 0 && events[at].track != events[at - 1].track &&
            out->size - last_start >= START_SPACING) {
            last_start = out->size;
            ARRAY_PUSH(&run->starts, (struct track_start){events[at].track, (uint32_t)out->size});
        }
        struct frame_header header = plan_frame(batch, events + at, batch->events.count - at);
        write_frame(batch, events + at, header, out);
        at += header.count;
    }
    run->size = (uint32_t)out->size;
}

static void count_events(struct spill *spill, const struct buffer *encoded)
{
    struct frame_header header;
    for (size_t at = 0; at < encoded->size; at += sizeof header + header.size) {
        memcpy(&header, encoded->data + at, sizeof header);
        while (spill->track_events.count <= header.track)
            ARRAY_PUSH(&spill->track_events, 0);
        spill->track_events.items[header.track] += header.count;
        spill->event_count += header.count;
    }
}

static void index_run(struct spill *spill, const struct batch *sorted)
{
    while (spill->indexes.count < spill->track_events.count)
        ARRAY_PUSH(&spill->indexes, (struct track_index){.changed_from = INT64_MAX});
    const struct event *events = sorted->events.items;
    for (size_t first = 0, end = 0; first < sorted->events.count; first = end) {
        while (end < sorted->events.count && events[end].track == events[first].track)
            end++;
        struct track_index *index = &spill->indexes.items[events[first].track];
        struct track_in_run part = {(uint32_t)spill->runs.count,
                                    (uint32_t)(end - first),
                                    {events[first].time, events[end - 1].time}};
        ARRAY_PUSH(&index->runs, part);
        index->changed_from = MIN(index->changed_from, part.begins.from);
    }
}

void spill_drop_provisional(struct spill *spill)
{
    for (size_t track = 0; track < spill->indexes.count; track++) {
        struct track_index *index = &spill->indexes.items[track];
        size_t kept = 0;
        index->changed_from = INT64_MAX;
        for (size_t i = 0; i < index->runs.count; i++) {
            struct track_in_run part = index->runs.items[i];
            if (spill->runs.items[part.run].is_provisional)
                index->changed_from = MIN(index->changed_from, part.begins.from);
            else
                index->runs.items[kept++] = part;
        }
        index->runs.count = kept;
    }
}

bool spill_add(struct spill *spill, const struct batch *sorted, bool is_provisional,
               struct buffer *encoded, struct error *err)
{
    struct run run = {.is_provisional = is_provisional};
    encode_run(sorted, &run, encoded);

    pthread_mutex_lock(&spill->lock);
    if (spill->fd < 0)
        spill->fd = file_nameless(spill->folder, err);
    int fd = spill->fd;
    run.offset = spill->size;
    spill->size += run.size;
    bool ok = fd >= 0;
    if (ok) {
        count_events(spill, encoded);
        if (spill->is_indexed)
            index_run(spill, sorted);
        ARRAY_PUSH(&spill->runs, run);
    }
    pthread_mutex_unlock(&spill->lock);

    if (!ok) {
        free(run.starts.items);
        return false;
    }
    return write_fully_at(fd, encoded->data, encoded->size, run.offset) ||
           fail_in_scratch(spill->folder, err);
}

void spill_divide(const struct spill *spill, size_t parts, track_ranges *ranges)
{
    uint64_t share = MAX(spill->event_count / parts, LEAST_RANGE_EVENTS), events = 0;
    for (uint32_t track = 0, first = 0; track < spill->track_events.count; track++) {
        events += spill->track_events.items[track];
        if (events < share && track + 1 < spill->track_events.count)
            continue;
        ARRAY_PUSH(ranges, (struct track_range){first, track + 1});
        first = track + 1;
        events = 0;
    }
}
