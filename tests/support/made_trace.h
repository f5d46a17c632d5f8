/* A trace that a test makes by calling sinks, with no file format in between. */
#ifndef LAYUP_TESTS_MADE_TRACE_H
#define LAYUP_TESTS_MADE_TRACE_H
#include "support/testing.h"

#include "layup/store/builder.h"

struct made_trace {
    struct builder *builder;
    struct sink *sink; /* the first of builder_sinks() */
    const char *path;
};

/* `batch_events` is 0 for the usual size. A small one makes many runs to merge. */
struct made_trace made_trace_start(unsigned jobs, size_t batch_events);
struct made_trace made_trace_start_with(struct builder_setup setup);
uint32_t made_trace_thread(const struct made_trace *made, int64_t rank, int64_t thread);
struct store *made_trace_open(struct made_trace *made); /* the caller closes the store */
#endif
