/* Turns each thread's samples into intervals. A sample lasts until the thread's next, if that comes
 * within one and a half periods, and else for one period: a thread that sleeps is not sampled.
 * Samples that touch share the intervals of the outer frames that they have in common. */
#ifndef LAYUP_FORMATS_PERF_STACKS_H
#define LAYUP_FORMATS_PERF_STACKS_H
#include "formats/block_lines.h"
#include "formats/quick_map.h"
#include "line.h"

typedef ARRAY(struct found_interval) found_intervals;

/* Start with `sink` and `out`, which may change between calls, and the rest zeroed. */
struct sampled_threads {
    struct sink *sink;
    found_intervals *out;
    ARRAY(struct sampled_thread) threads;
    struct quick_map places;
};

/* The thread of a sample, which takes the sample's name. */
uint32_t sampled_thread_of(struct sampled_threads *threads, const struct sample_head *head);

struct stack_sample {
    uint32_t thread;
    int64_t time, period;
    const uint32_t *frames; /* their kinds, the innermost first */
    size_t depth;
};

/* False if it is earlier than the thread's last. */
bool sampled_threads_add(struct sampled_threads *threads, const struct stack_sample *sample);
/* Whether its outermost frame is that of the thread's last. */
bool sampled_threads_share_root(const struct sampled_threads *threads,
                                const struct stack_sample *sample);
/* Ends all that is open, and frees the threads. */
void sampled_threads_finish(struct sampled_threads *threads);
#endif
