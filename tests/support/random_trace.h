/* Seeded random traces, imported from CSV, beside a plain model that knows the right answers.
 * They nest, partly overlap, have equal times and intervals of no length, migrate, come shuffled
 * and in several files, and some threads are many chunks long. */
#ifndef LAYUP_TESTS_RANDOM_TRACE_H
#define LAYUP_TESTS_RANDOM_TRACE_H
#include "testing.h"

enum {
    MODEL_STATES = 7,
    MODEL_RUNNING = MODEL_STATES - 1,
    MODEL_CATEGORIES = 3,
    MODEL_CPUS = 4,
    MODEL_KINDS = MODEL_STATES * MODEL_CATEGORIES * MODEL_CPUS,
    MODEL_THREAD_LIMIT = 12,
};

/* Each in the order of a table's labels. */
extern const char *const model_states[MODEL_STATES];
extern const char *const model_categories[MODEL_CATEGORIES];
extern const int model_cpus[MODEL_CPUS];

/* A model's kind is a number that holds an index into each of those. */
#define MODEL_STATE_OF(kind) ((kind) % MODEL_STATES)
#define MODEL_CATEGORY_OF(kind) ((kind) / MODEL_STATES % MODEL_CATEGORIES)
#define MODEL_CPU_OF(kind) ((kind) / MODEL_STATES / MODEL_CATEGORIES)

struct model_interval {
    int64_t begin, end, exclusive;
    int kind, thread;
    uint32_t depth;
    size_t serial; /* its place in the files, and its attribute "serial" */
};

/* A stretch in which no interval begins or ends. */
struct model_stretch {
    struct range time;
    const struct model_interval *innermost; /* or NULL */
};

struct model_thread {
    int node, rank, number, number_in_node; /* the node is called "n" and its number */
    ARRAY(struct model_interval) intervals; /* by index */
    ARRAY(struct model_stretch) stretches;
};

struct model {
    uint64_t seed; /* goes on, for the test's own random choices */
    struct model_thread threads[MODEL_THREAD_LIMIT]; /* in the trace's order */
    size_t thread_count;
    int64_t span;
    struct store *store;
    const struct trace *trace;
    int *kinds; /* the model's, for each of the trace's */
};

struct model_bin_sums {
    bool is_present;
    int64_t exclusive, inclusive, count, shortest, longest;
};

/* `most` bounds the intervals of the one long thread; the others have fewer. */
struct model *model_new(uint64_t seed, size_t most);
void model_free(struct model *model);

/* Often on or next to an interval's edge, and sometimes outside the run. */
int64_t model_random_time(struct model *model);
struct range model_random_window(struct model *model);

bool model_in_window(const struct model *model, const struct model_interval *interval,
                     struct range window); /* overlaps it or begins in it */
int64_t overlap_of(struct range a, struct range b);

/* Gives bins * MODEL_KINDS tallies, bin by bin, which the caller frees. */
struct model_bin_sums *model_bin_sums(const struct model *model, size_t thread, struct range window,
                                      size_t bins);
#endif
