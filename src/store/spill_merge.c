/* Merges the runs of a spill through a binary heap with one stream for each. */
#include "spill.h"

#include "batch_sort.h"
#include "bits.h"
#include "layup/base/file.h"

#include <errno.h>

enum { LEAST_READ = 1 << 11, LARGEST_READ = 1 << 16, EVENTS_BETWEEN_CHECKS = 1 << 14 };

struct run_stream {
    struct event event; /* the next one */
    struct text payload;
    const unsigned char *record;
    size_t left_in_frame;
    struct frame_header frame;
    uint64_t masks[FRAME_COLUMNS];

    struct buffer held;
    size_t taken;
    uint64_t offset, end; /* of what is still to be read from the file */
};

struct merge {
    const struct spill *spill;
    struct track_range tracks;
    ARRAY(uint32_t) runs;
    uint64_t unwanted; /* how many of the first events */
    size_t read_size;
    struct run_stream *streams;
    struct run_stream **objects;
    size_t live;
    bool has_failed;
    struct error *err;
};

/* The next `size` bytes of a stream, with 8 more that may be loaded. NULL on failure. */
static const unsigned char *take(struct merge *merge, struct run_stream *stream, size_t size)
{
    size_t held = stream->held.size - stream->taken;
    if (held < size) {
        size_t wanted =
            (size_t)MIN(MAX(size - held, merge->read_size), stream->end - stream->offset);
        if (held)
            memmove(stream->held.data, stream->held.data + stream->taken, held);
        stream->held.size = held;
        stream->taken = 0;
        char *scratch = buffer_reserve(&stream->held, wanted + 8);
        if (!read_fully_at(merge->spill->fd, scratch, wanted, stream->offset))
            merge->has_failed = !fail(merge->err, "cannot read a temporary file in %s: %s",
                                      merge->spill->folder, strerror(errno));
        if (merge->has_failed)
            return NULL;
        stream->held.size += wanted;
        stream->offset += wanted;
    }
    stream->taken += size;
    return (const unsigned char *)stream->held.data + stream->taken - size;
}

/* False at the end of the wanted tracks, and on failure. */
static bool next_frame(struct merge *merge, struct run_stream *stream)
{
    struct frame_header *frame = &stream->frame;
    do {
        if (stream->offset == stream->end && stream->taken == stream->held.size)
            return false;
        const unsigned char *header = take(merge, stream, sizeof *frame);
        if (!header)
            return false;
        memcpy(frame, header, sizeof *frame);
        if (frame->track >= merge->tracks.end ||
            !(stream->record = take(merge, stream, frame->size)))
            return false;
    } while (frame->track < merge->tracks.first);

    size_t record_size = 0;
    for (size_t column = 0; column < FRAME_COLUMNS; column++) {
        unsigned width = frame->widths[column];
        stream->masks[column] = width == 8 ? UINT64_MAX : (UINT64_C(1) << 8 * width) - 1;
        record_size += width;
    }
    stream->payload = (struct text){(const char *)stream->record + frame->count * record_size, 0};
    stream->event = (struct event){.time = frame->first_time, .track = frame->track};
    stream->left_in_frame = frame->count;
    return true;
}

static inline uint64_t take_column(struct run_stream *stream, enum frame_column column)
{
    uint64_t value = load_word(stream->record) & stream->masks[column];
    stream->record += stream->frame.widths[column];
    return value;
}

static inline bool advance(struct merge *merge, struct run_stream *stream)
{
    if (stream->left_in_frame == 0 && !next_frame(merge, stream))
        return false;
    stream->left_in_frame--;
    struct event *event = &stream->event;
    event->time = (int64_t)((uint64_t)event->time + take_column(stream, COLUMN_STEP));
    event->length = take_column(stream, COLUMN_LENGTH);
    event->kind = (uint32_t)take_column(stream, COLUMN_KIND);
    event->order = stream->frame.least_order + (uint32_t)take_column(stream, COLUMN_ORDER);
    stream->payload.data += stream->payload.size;
    stream->payload.size = (size_t)take_column(stream, COLUMN_PAYLOAD);
    return true;
}

static inline bool comes_first(const struct run_stream *a, const struct run_stream *b)
{
    if (a->event.track != b->event.track)
        return a->event.track < b->event.track;
    if (a->event.time != b->event.time)
        return a->event.time < b->event.time;
    /* Of equal events, the one from the earlier run arrived first. */
    return a < b ? !event_precedes(&b->event, &a->event) : event_precedes(&a->event, &b->event);
}

static inline void sift_down(struct merge *merge, size_t at)
{
    struct run_stream **objects = merge->objects, *moving = objects[at];
    for (size_t child; (child = 2 * at + 1) < merge->live; at = child) {
        child += child + 1 < merge->live && comes_first(objects[child + 1], objects[child]);
        if (comes_first(moving, objects[child]))
            break;
        objects[at] = objects[child];
    }
    objects[at] = moving;
}

/* Where the last known start of a track below `track` is, among a run's starts, plus one. */
static size_t starts_below(const struct run *run, uint32_t track)
{
    size_t low = 0, high = run->starts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (run->starts.items[middle].track < track)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void open_streams(struct merge *merge)
{
    for (size_t i = 0; i < merge->runs.count && !merge->has_failed; i++) {
        const struct run *run = &merge->spill->runs.items[merge->runs.items[i]];
        struct run_stream *stream = &merge->streams[i];
        size_t first = starts_below(run, merge->tracks.first + 1);
        size_t end = starts_below(run, merge->tracks.end);
        stream->offset = run->offset + (first ? run->starts.items[first - 1].offset : 0);
        stream->end =
            run->offset + (end < run->starts.count ? run->starts.items[end].offset : run->size);
        if (advance(merge, stream))
            merge->objects[merge->live++] = stream;
    }
    for (size_t at = merge->live / 2; at-- > 0;)
        sift_down(merge, at);
}

static bool run_merge(struct merge *merge, const struct merge_setup *setup,
                      const struct track_consumer *consumer)
{
    for (size_t events = 1; merge->live && !merge->has_failed; events++) {
        struct run_stream *stream = merge->objects[0];
        uint32_t track = stream->event.track;
        if (events > merge->unwanted &&
            !consumer->event(consumer->context, &stream->event, stream->payload, merge->err))
            return false;
        if (!advance(merge, stream))
            merge->objects[0] = merge->objects[--merge->live];
        sift_down(merge, 0);
        if ((!merge->live || merge->objects[0]->event.track != track) && !merge->has_failed &&
            !consumer->end_track(consumer->context, track, merge->err))
            return false;

        if (events % EVENTS_BETWEEN_CHECKS == 0) {
            atomic_fetch_add_explicit(setup->progress, EVENTS_BETWEEN_CHECKS, memory_order_relaxed);
            if (is_cancelled(setup->cancel))
                return fail_cancelled(merge->err);
        }
    }
    return !merge->has_failed;
}

static bool merge_runs(struct merge *merge, const struct merge_setup *setup,
                       const struct track_consumer *consumer)
{
    size_t count = merge->runs.count;
    merge->read_size = CLAMP(setup->memory / MAX(count, 1), LEAST_READ, LARGEST_READ);
    merge->streams = xcalloc(count, sizeof *merge->streams);
    merge->objects = xcalloc(count, sizeof *merge->objects);
    open_streams(merge);
    bool ok = run_merge(merge, setup, consumer);
    for (size_t i = 0; i < count; i++)
        buffer_free(&merge->streams[i].held);
    free(merge->streams);
    free(merge->objects);
    free(merge->runs.items);
    return ok;
}

bool spill_merge(const struct spill *spill, struct track_range tracks,
                 const struct merge_setup *setup, const struct track_consumer *consumer,
                 struct error *err)
{
    struct merge merge = {.spill = spill, .tracks = tracks, .err = err};
    for (uint32_t i = 0; i < spill->runs.count; i++)
        ARRAY_PUSH(&merge.runs, i);
    return merge_runs(&merge, setup, consumer);
}

bool spill_merge_from(const struct spill *spill, uint32_t track, struct track_place place,
                      const struct merge_setup *setup, const struct track_consumer *consumer,
                      struct error *err)
{
    struct merge merge = {
        .spill = spill, .tracks = {track, track + 1}, .unwanted = place.count, .err = err};
    const struct track_index *index = &spill->indexes.items[track];
    for (size_t i = 0; i < index->runs.count; i++) {
        struct track_in_run part = index->runs.items[i];
        if (place.count && part.begins.to < place.time)
            merge.unwanted -= part.count;
        else
            ARRAY_PUSH(&merge.runs, part.run);
    }
    return merge_runs(&merge, setup, consumer);
}
