#include "support/made_trace.h"

#include <unistd.h>

struct made_trace made_trace_start(unsigned jobs, size_t batch_events)
{
    return made_trace_start_with((struct builder_setup){
        .path = scratch_path("made.layup"),
        .scratch_folder = scratch_path(""),
        .jobs = jobs,
        .batch_events = batch_events,
    });
}

struct made_trace made_trace_start_with(struct builder_setup setup)
{
    unlink(setup.path);
    struct error err;
    struct builder *builder = builder_new(&setup, &err);
    require_ok(builder, &err);

    struct catalog_source source = {.path = "made", .format = "made", .rank = NO_RANK, .node = ""};
    ARRAY_PUSH(&registry_catalog(builder_registry(builder))->sources, source);
    for (unsigned i = 0; i < setup.jobs; i++)
        sink_set_source(builder_sinks(builder)[i], 0);
    return (struct made_trace){builder, builder_sinks(builder)[0], setup.path};
}

uint32_t made_trace_thread(const struct made_trace *made, int64_t rank, int64_t thread)
{
    return sink_numbered_thread(made->sink, sink_rank_process(made->sink, rank), thread);
}

struct store *made_trace_open(struct made_trace *made)
{
    struct error err;
    require_ok(builder_finish(made->builder, &err), &err);
    builder_free(made->builder);
    made->builder = NULL;
    struct store *store = store_open(made->path, ALIGN_CLOCK, &err);
    require_ok(store, &err);
    return store;
}
