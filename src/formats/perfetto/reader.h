/* What is known of a Perfetto file so far. One thread at a time takes its packets, in file order.
 *
 * The quick way reads the file once. It trusts that a track is described before it is used, and
 * that its begins and ends come in order of time. Where that fails, the import starts again, and a
 * survey first learns the tracks and clocks. */
#ifndef LAYUP_FORMATS_PERFETTO_READER_H
#define LAYUP_FORMATS_PERFETTO_READER_H
#include "clocks.h"
#include "formats/sorter.h"
#include "layup/formats/format.h"
#include "packet.h"

enum pass { PASS_QUICK, PASS_SURVEY, PASS_CAREFUL };

enum track_type { TRACK_UNKNOWN, TRACK_PLAIN, TRACK_PROCESS, TRACK_THREAD, TRACK_COUNTER };

struct track {
    uint64_t uuid, parent;
    int64_t pid, tid;
    int64_t multiplier;
    int64_t last_time;   /* of its begins and ends */
    struct stack *stack; /* what is open; NULL until needed */
    uint32_t name, unit; /* strings, or NO_ID */
    uint32_t thread;     /* the sink's, or NO_ID until needed; likewise: */
    uint32_t counter;
    uint32_t needless_ends; /* of intervals whose begins gave their length */
    enum track_type type;
    bool is_incremental;
    bool is_relied_on; /* what was written would differ if it were described anew */
    bool shares_lanes;
    bool is_unordered; /* the sink must pair its begins and ends */
};

/* The fields of a packet's interned data that are of use. */
enum interned {
    INTERNED_CATEGORY = 1,
    INTERNED_NAME = 2,
    INTERNED_ARGUMENT_NAME = 3,
    INTERNED_ARGUMENT_TEXT = 29,
};

/* The packets of one writer. Its later ones rely on its earlier ones. */
struct sequence {
    uint32_t id;
    bool has_begun, is_whole; /* the latter: nothing was lost since its state was cleared */
    uint32_t clock;           /* the defaults; 0 and NULL for none */
    struct track *track;
    struct map strings, kinds; /* by interned ids */
    struct map total_places;   /* of incremental counters, by track */
    ARRAY(double) totals;
    own_clocks clocks;
    uint64_t old_time; /* microseconds */
};

/* Processes and threads, by the system's numbers. Only those with events reach the sink. */
struct tasks {
    struct map process_names, thread_names; /* to strings */
    struct map parents;                     /* from tid to pid */
    struct map processes, threads;          /* to the sink's ids */
};

struct finished_interval {
    struct range time;
    uint32_t thread, kind, depth;
    uint32_t attributes_size;
};

/* Intervals that wait until their thread has passed the turn on. */
struct finished {
    ARRAY(struct finished_interval) intervals;
    struct buffer attributes; /* end to end */
};

struct reader {
    const struct reading *reading;
    enum pass pass;
    struct sink *sink; /* these two are of the thread whose turn it is */
    struct finished *finished;
    uint64_t at; /* the packet's byte, for warnings */
    uint64_t packet_count;
    uint64_t machine; /* the id of the one that recorded */
    bool has_stopped, has_overflowed, is_unpacking;

    struct arena arena;
    struct names strings;
    struct clocks clocks;
    uint32_t first_clock; /* that an event's time ended up on */
    int64_t last_time;
    struct map sequence_places, track_places, namesakes, device_threads;
    ARRAY(struct sequence *) sequences;
    ARRAY(struct track *) tracks;
    struct sequence *sequence;              /* the packet's */
    struct sequence *recent_sequences[256]; /* by the last byte of their ids */
    struct tasks tasks;
    struct sorter kernel_events;
    uint64_t kernel_event_count;
    bool has_old_kernel;
    struct buffer attributes, words, unpacked;
};

/* A track event, as far as it has been understood. */
struct track_event {
    const struct packet *packet;
    struct text bytes, legacy;
    int64_t time;
    uint64_t name_id;
    struct track *track;
    struct text attributes;
};

static inline struct text string_at(const struct reader *reader, uint32_t id)
{
    return id == NO_ID ? TEXT("") : reader->strings.texts.items[id];
}

/* ---- sequences.c ---- */

void reader_take(struct reader *reader, const struct packet *packet);
void reader_warn(const struct reader *reader, const char *what); /* silent in a survey */
void reader_ask_again(struct reader *reader);
/* False, with a warning, if the time cannot be known. */
bool reader_time(struct reader *reader, uint32_t clock, uint64_t timestamp, int64_t *time);
/* The same, for a timestamp that clocks_convert() has left on that clock. */
bool reader_accept_time(struct reader *reader, uint32_t clock, uint64_t timestamp, int64_t *time);
uint32_t sequence_string(const struct sequence *sequence, enum interned table, uint64_t id);
void sequences_free(struct reader *reader);

/* ---- compressed.c ---- */

void read_compressed(struct reader *reader, enum packet_field packing, struct text packed);

/* ---- tasks.c ---- */

void tasks_read_tree(struct reader *reader, struct text tree);
void tasks_name_process(struct reader *reader, int64_t pid, struct text name);
void tasks_name_thread(struct reader *reader, int64_t pid, int64_t tid, struct text name);
uint32_t tasks_process(struct reader *reader, int64_t pid);
uint32_t tasks_thread(struct reader *reader, int64_t pid, int64_t tid);
void tasks_pass_names(struct reader *reader); /* also frees them */

/* ---- tracks.c. A track never moves ---- */

struct track *track_of(struct reader *reader, uint64_t uuid);
struct track *track_of_thread(struct reader *reader, int64_t pid, int64_t tid);
void tracks_describe(struct reader *reader, struct text descriptor);
void tracks_describe_process(struct reader *reader, struct text descriptor);
struct track *tracks_describe_thread(struct reader *reader, struct text descriptor);
/* The sink's ids. Not in a survey. */
uint32_t track_process(struct reader *reader, struct track *track);
uint32_t track_thread(struct reader *reader, struct track *track);
uint32_t track_counter(struct reader *reader, struct track *track, struct text event_name);

/* ---- stacks.c ---- */

void track_begin(struct reader *reader, const struct track_event *event, uint32_t kind);
void track_end(struct reader *reader, const struct track_event *event);
void track_close(struct reader *reader, struct track *track); /* leaves what is open to the sink */
/* Returns how many of the first packets were plain begins and ends, and have been taken. */
size_t take_plain_packets(struct reader *reader, const struct packet *packets, size_t count);
void finished_flush(struct finished *finished, struct sink *sink);

/* ---- events.c, and what it calls ---- */

void read_track_event(struct reader *reader, const struct packet *packet, uint64_t timestamp,
                      uint32_t clock);
struct text event_name(const struct reader *reader, const struct track_event *event);
struct text event_category(struct reader *reader, const struct track_event *event); /* in `words` */
uint32_t event_kind(struct reader *reader, const struct track_event *event);
uint32_t event_point_thread(struct reader *reader, const struct track_event *event);

void add_argument(const struct reader *reader, struct text argument, struct buffer *attributes);
void read_legacy_event(struct reader *reader, const struct track_event *event);
bool read_rocprof_begin(struct reader *reader, const struct track_event *event); /* if it is one */

/* ---- kernel.c and markers.c ---- */

void kernel_read_system(struct reader *reader, struct text system);
void kernel_read_bundle(struct reader *reader, struct text bytes);
bool kernel_finish(struct reader *reader, struct error *err); /* follows the events, by time */
void follow_marker(struct reader *reader, int64_t tid, struct text marker, int64_t time);
#endif
