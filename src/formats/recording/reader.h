/* The reading of one process's file: recording.c finds its blocks, and records.c reads them. */
#ifndef LAYUP_FORMATS_RECORDING_READER_H
#define LAYUP_FORMATS_RECORDING_READER_H
#include "layup/base/buffer.h"
#include "layup/base/cursor.h"
#include "layup/formats/format.h"
#include "layup/record/layout.h"
#include "stacks.h"

/* 36 years. Within it no sum of a time, a step and a clock's base overflows. */
#define RECORDED_TIME_LIMIT (INT64_C(1) << 60)

static inline bool is_recorded_time(int64_t time)
{
    return time >= -RECORDED_TIME_LIMIT && time <= RECORDED_TIME_LIMIT;
}

struct recorded_call {
    uint32_t kind, depth;
    int64_t begin;
    struct detail detail;
    bool holds_code; /* it is a parallel region or a task, which samples may fill */

    /* As its records gave them; 0 where there was none. */
    uint64_t site, region, lock, lock_place, waker_site;
    uint32_t file, waker; /* or NO_ID */
    int64_t woken;
};

struct recorded_thread {
    uint32_t id;
    uint32_t next_sequence;
    bool has_lost_records; /* after the latest that was read */
    int64_t time;
    int32_t cpu;
    uint32_t depth; /* also counts the calls whose begins were not recorded, or are lost */
    ARRAY(struct recorded_call) open;

    bool is_running;      /* between its calls, rather than idle */
    uint64_t latest_call; /* a hash of the state and the site of the one that ended last */
    uint64_t kernel_id;   /* which its samples have; 0 if unknown */
    size_t next_sample, sample_end;

    uint64_t block_offset;    /* of its latest block */
    size_t block_read;        /* how many bytes of that block's records have been read */
    struct buffer last_polls; /* a record after those, which the recorder may still change */
};

/* NULL if there is none, or it is hidden. */
static inline struct recorded_call *innermost_call(const struct recorded_thread *thread)
{
    struct recorded_call *last =
        thread->open.count ? &thread->open.items[thread->open.count - 1] : NULL;
    return last && last->depth + 1 == thread->depth ? last : NULL;
}

/* The latest sample between two calls, and how much time it may still stand for. */
struct lender {
    uint32_t frame;
    int64_t credit;
};

struct recorded_state {
    struct text name;
    struct kind kind; /* with the cpu of its latest use */
    uint32_t kind_id;
    uint32_t counter; /* or NO_ID */
    bool holds_code, starts_running, ends_running;
};

/* A non-blocking send of which only the start or only the completion has been read. */
struct half_send {
    uint64_t id;
    bool is_start, is_cancelled;
    struct arrow_end end;
};

struct recording_reader {
    struct sink *sink;
    struct recording_header header;
    uint32_t process;
    uint32_t message_kind, launch_kind; /* NO_ID until needed */
    double drift;
    uint64_t next_block; /* its offset */
    uint64_t cut;        /* the size of a file that is cut short, or 0 */
    bool has_gaps, is_in_gap;
    uint64_t first_names_size;
    enum record_type record_type; /* of the record that is being decoded */

    ARRAY(struct recorded_thread) threads;
    ARRAY(struct recorded_state) states;
    ARRAY(struct half_send) sends;
    struct map thread_places, state_places, send_places, stream_threads;

    struct stacks stacks;
    struct text *site_texts; /* the attributes of each place, once they were needed */
    struct names files;
    ARRAY(struct lender) lenders;
    struct map lender_places;

    struct buffer scratch;
    struct arena arena;
};

/* From the process's clock to one that runs at the job's rate. It keeps the order of times. */
static inline int64_t without_drift(const struct recording_reader *reader, int64_t time)
{
    const struct recording_clock *clocks = reader->header.clocks;
    if (reader->drift == 0)
        return time;
    int64_t since = CLAMP(time, clocks[0].time, clocks[1].time) - clocks[0].time;
    return time + (int64_t)(reader->drift * (double)since);
}

/* False at a record that makes no sense. */
bool recording_read_record(struct recording_reader *reader, struct recorded_thread *thread,
                           struct cursor *cursor);
bool recording_hide_calls(struct recorded_thread *thread, uint64_t count);

/* Reads the values that follow a record's type. */
typedef bool record_decoder(struct recording_reader *reader, struct recorded_thread *thread,
                            struct cursor *cursor);
record_decoder recording_read_message, recording_read_send_done, recording_read_description;
void recording_flush_sends(struct recording_reader *reader); /* those never seen to complete */

uint32_t recording_thread_id(struct recording_reader *reader, uint32_t number);

/* With its attributes, which last until the reader's next call. */
struct detail recording_detail(struct recording_reader *reader, const struct recorded_call *call);
/* The arrow to a call that has just ended, from whoever ended its wait. */
void recording_add_wake_up(struct recording_reader *reader, const struct recorded_thread *thread,
                           const struct recorded_call *call);

void recording_find_samples(const struct recording_reader *reader, struct recorded_thread *thread);
/* Reads what the files of stacks have gained, and forgets the samples that are used up. */
void recording_load_stacks(struct recording_reader *reader, const char *path);
/* For the stretch before a thread's next begin or end; `next` tells that event from others. */
void recording_fill(struct recording_reader *reader, struct recorded_thread *thread,
                    struct range stretch, uint64_t next);
void recording_fill_to_end(struct recording_reader *reader, struct recorded_thread *thread);

/* Reads a ±TIME, and fails the cursor if it is out of bounds. */
static inline int64_t recording_read_time(const struct recording_reader *reader,
                                          const struct recorded_thread *thread,
                                          struct cursor *cursor)
{
    int64_t time = sum_add(thread->time, cursor_signed(cursor));
    cursor->failed |= !is_recorded_time(time);
    return cursor->failed ? 0 : without_drift(reader, time);
}
#endif
