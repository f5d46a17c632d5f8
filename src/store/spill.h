/* Sorted batches ("runs") of one stream in a nameless file, and their merging. Any thread may add
 * a run; once all are added, any number may merge. */
#ifndef LAYUP_STORE_SPILL_H
#define LAYUP_STORE_SPILL_H
#include "layup/trace/events.h"

#include <pthread.h>

/* A run is a series of frames, each of one track: this header, then a record for each event with
 * its columns at the frame's widths, then the payloads. */
enum frame_column {
    COLUMN_STEP,
    COLUMN_LENGTH,
    COLUMN_KIND,
    COLUMN_ORDER,
    COLUMN_PAYLOAD,
    FRAME_COLUMNS
};

struct frame_header {
    int64_t first_time;
    uint32_t track, size; /* of what follows the header */
    uint32_t least_order;
    uint16_t count;
    uint8_t widths[FRAME_COLUMNS];
};

struct track_start {
    uint32_t track;
    uint32_t offset; /* within the run */
};

struct run {
    uint64_t offset;
    uint32_t size;
    ARRAY(struct track_start) starts; /* some of them, a few kilobytes apart */
    bool is_provisional;
};

struct track_in_run {
    uint32_t run, count;
    struct range begins;
};

/* Where a track's events are, in a spill that is merged again as it grows. */
struct track_index {
    ARRAY(struct track_in_run) runs;
    int64_t changed_from; /* the earliest event that came or went since the last merge */
};

struct spill {
    const char *folder;
    pthread_mutex_t lock;
    int fd;
    uint64_t size, event_count;
    ARRAY(struct run) runs;
    ARRAY(uint64_t) track_events;
    bool is_indexed; /* set it before the first run */
    ARRAY(struct track_index) indexes;
};

void spill_start(struct spill *spill, const char *folder);
void spill_free(struct spill *spill);

/* `encoded` is working memory. */
bool spill_add(struct spill *spill, const struct batch *sorted, bool is_provisional,
               struct buffer *encoded, struct error *err);
/* After each merge of an indexed spill. */
void spill_drop_provisional(struct spill *spill);

struct track_range {
    uint32_t first, end;
};
typedef ARRAY(struct track_range) track_ranges;

/* Divides the tracks into about `parts` ranges with equal numbers of events. */
void spill_divide(const struct spill *spill, size_t parts, track_ranges *ranges);

/* Receives tracks one after another, each in order. The payload lasts for the call. */
struct track_consumer {
    bool (*event)(void *context, const struct event *event, struct text payload, struct error *err);
    bool (*end_track)(void *context, uint32_t track, struct error *err);
    void *context;
};

struct merge_setup {
    size_t memory; /* for buffers, of which each run needs one */
    const atomic_bool *cancel;
    _Atomic uint64_t *progress; /* grows by the events merged */
};

bool spill_merge(const struct spill *spill, struct track_range tracks,
                 const struct merge_setup *setup, const struct track_consumer *consumer,
                 struct error *err);

/* A place in a track's order: `count` events come before it, and the next one is at `time`. */
struct track_place {
    uint64_t count;
    int64_t time;
};

/* Merges one track of an indexed spill from a place on, without reading the runs before it. */
bool spill_merge_from(const struct spill *spill, uint32_t track, struct track_place place,
                      const struct merge_setup *setup, const struct track_consumer *consumer,
                      struct error *err);
#endif
