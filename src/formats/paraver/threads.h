/* Follows each thread through a Paraver trace's records, in file order. */
#ifndef LAYUP_FORMATS_PARAVER_THREADS_H
#define LAYUP_FORMATS_PARAVER_THREADS_H
#include "extrae.h"
#include "formats/block_lines.h"
#include "formats/quick_map.h"
#include "header.h"

struct found_call {
    struct found_interval interval;
    struct detail detail;
};

struct found_sample {
    uint32_t counter;
    int64_t time;
    double value;
};

struct found_message {
    enum arrow_type type;
    uint32_t sender, receiver;
    int64_t sent, asked, received, bytes, tag;
};

/* What one block's records come to. */
struct block_events {
    struct sink *sink;
    ARRAY(struct found_interval) intervals;
    ARRAY(struct found_call) calls;
    ARRAY(struct found_sample) samples;
    ARRAY(struct found_message) messages;
};

/* Start with the header, the names and `out`, and the rest zeroed. */
struct paraver {
    struct paraver_header header;
    struct pcf pcf;
    struct block_events *out;
    int64_t latest; /* of all times so far, in nanoseconds */

    ARRAY(struct paraver_thread) threads;
    ARRAY(struct paraver_counter) counters;
    struct quick_map thread_places, counter_places, uses, kinds;
    struct buffer name;
};

/* The numbers of one line. Returns what is wrong with them, or NULL. */
const char *paraver_follow(struct paraver *trace, const int64_t *fields, size_t count);
/* Ends what is still open, and frees the threads. */
void paraver_finish(struct paraver *trace);
#endif
