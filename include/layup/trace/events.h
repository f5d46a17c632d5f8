/* The other side of a sink: the batches of events that it hands to whoever stores them. */
#ifndef LAYUP_TRACE_EVENTS_H
#define LAYUP_TRACE_EVENTS_H
#include "layup/base/buffer.h"
#include "layup/base/cursor.h"
#include "layup/trace/catalog.h"
#include "layup/trace/corrections.h"

/* Every stream is to be sorted by track, time, longer first, order, and then arrival. */
enum stream {
    STREAM_INTERVALS,  /* track: a thread. payload: a detail */
    STREAM_INSTANTS,   /* likewise, with no length */
    STREAM_UNPAIRED,   /* track: a thread. For pairing_add() */
    STREAM_SAMPLES,    /* track: a counter. payload: a little-endian double */
    STREAM_ARROW_ENDS, /* track and time: the key. length: earlier first. payload: an arrow end */
    STREAM_COUNT
};

enum { ARROW_END_TRACKS = 64 };

struct event {
    int64_t time;
    uint64_t length;
    uint32_t track, kind, order;
    uint32_t payload; /* for batch_payload(); 0 if it has none */
};

struct batch {
    ARRAY(struct event) events;
    struct buffer payloads;
};

void batch_add(struct batch *batch, struct event event, struct text payload);
void batch_free(struct batch *batch);

static inline struct text batch_payload(const struct batch *batch, const struct event *event)
{
    struct cursor cursor = cursor_over(
        text_after(buffer_text(&batch->payloads), event->payload - 1U), LITTLE_END_FIRST);
    return cursor_bytes(&cursor, cursor_varint(&cursor));
}

/* Payloads. Decoding returns false for bytes that encoding cannot have made. A detail takes all the
 * bytes that are left, and borrows its attributes from them. */
void detail_encode(const struct detail *detail, struct buffer *out);
bool detail_decode(struct cursor *cursor, struct detail *detail);
void arrow_end_encode(const struct arrow_end *end, struct buffer *out);
bool arrow_end_decode(struct text payload, struct arrow_end *end);

/* Adds what `more` has, and `detail` lacks, of the typed fields. */
void detail_add_fields(struct detail *detail, const struct detail *more);

/* The event that an arrow end sorts by. */
struct event arrow_end_event(const struct arrow_end *end);

/* ---- The sinks of one import, and the catalog that they fill together ---- */

struct registry;

struct registry *registry_new(const atomic_bool *cancel);
void registry_free(struct registry *registry); /* accepts NULL; free its sinks first */
/* It belongs to the registry. Use it only while no sink is in use. */
struct catalog *registry_catalog(struct registry *registry);
/* For the events that follow; borrowed, and NULL for none. No sink may be in use. */
void registry_set_corrections(struct registry *registry, const struct corrections *corrections);
/* Releases the memory for looking ids up, once no sink will do that again. */
void registry_forget_names(struct registry *registry);
/* For an import that goes on after a provisional end. The second takes back what was said of the
 * files, processes and threads since the first, and leaves newer warnings with a count of 0. Ids
 * stay good. No sink may be in use. */
void registry_mark(struct registry *registry);
void registry_revert(struct registry *registry);
void registry_set_cancel(struct registry *registry, const atomic_bool *cancel);
/* False, with the cause, once the sinks have stopped. */
bool registry_check(struct registry *registry, struct error *err);

struct drain {
    /* Takes the events, and may reorder them. The sink empties the batch afterwards. */
    bool (*take)(void *context, enum stream stream, struct batch *batch, struct error *err);
    void *context;
    size_t event_limit, payload_limit; /* a batch that reaches either is drained */
};

struct sink *sink_new(struct registry *registry, struct drain drain);
void sink_free(struct sink *sink); /* accepts NULL */

/* The index in the catalog of the file that later calls are about. NO_ID for none: then only
 * sink_warn() may be called. Tells the catalog what the sink has learnt of the file before. */
void sink_set_source(struct sink *sink, uint32_t source);
void sink_set_format(struct sink *sink, const char *name);
void sink_drain(struct sink *sink); /* all that it holds; also releases the batches' memory */

/* ---- From the sorted STREAM_UNPAIRED to intervals, which go to a sink ---- */

struct pairing;

struct pairing *pairing_new(struct sink *sink);
void pairing_add(struct pairing *pairing, const struct event *event, struct text payload);
void pairing_end_thread(struct pairing *pairing);
/* Writes what that would, and changes nothing. */
void pairing_write_open(struct pairing *pairing);
/* Goes on with another sink, and with what the catalog says by now. */
void pairing_move(struct pairing *pairing, struct sink *sink);
void pairing_free(struct pairing *pairing); /* accepts NULL */
#endif
