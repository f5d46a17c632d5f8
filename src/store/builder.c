/* A builder's life, and its first half: from sinks to spills. */
#include "building.h"

enum {
    EVENTS_IN_ALL_BATCHES = 1 << 21,
    LEAST_BATCH_EVENTS = 1 << 16,
    MOST_BATCH_EVENTS = 1 << 17, /* with its copy, a batch then stays in a usual level 3 cache */
    PAYLOAD_BYTES_PER_EVENT = 64,
};

bool build_worker_spill(struct build_worker *worker_state, size_t stream, struct batch *batch,
                        struct error *err)
{
    struct builder *builder = worker_state->builder;
    if (batch->events.count == 0)
        return true;
    batch_sort(batch, &worker_state->sort_space);
    if ((stream == STREAM_INTERVALS || stream == STREAM_INSTANTS) &&
        !details_detach(&worker_state->details, batch, builder->objects, err))
        return false;
    return spill_add(&builder->spills[stream], batch, &worker_state->encoded, err);
}

void build_worker_tidy(struct build_worker *worker_state)
{
    sort_space_free(&worker_state->sort_space);
    buffer_free(&worker_state->encoded);
    detail_writer_free(&worker_state->details);
    batch_free(&worker_state->arrows);
}

static bool take_batch(void *worker_state, enum stream stream, struct batch *batch,
                       struct error *err)
{
    return build_worker_spill(worker_state, stream, batch, err);
}

struct builder *builder_new(const struct builder_setup *setup, struct error *err)
{
    struct builder *builder = xcalloc(1, sizeof *builder);
    builder->setup = *setup;
    if (!setup->batch_events)
        builder->setup.batch_events =
            CLAMP(EVENTS_IN_ALL_BATCHES / setup->jobs, LEAST_BATCH_EVENTS, MOST_BATCH_EVENTS);
    for (size_t i = 0; i < SPILL_COUNT; i++)
        spill_start(&builder->spills[i], setup->scratch_folder);

    ARRAY_PUSH(&builder->layout.parts, (struct part){.path = ""});
    builder->registry = registry_new(setup->cancel);
    builder->objects = object_file_create(setup->path, err);
    bool ok = builder->objects;
    if (ok)
        registry_set_corrections(builder->registry, setup->corrections);
    for (unsigned i = 0; ok && i < setup->jobs; i++) {
        size_t events = builder->setup.batch_events;
        struct drain drain = {take_batch, &builder->workers[i], events,
                              events * PAYLOAD_BYTES_PER_EVENT};
        builder->workers[i].builder = builder;
        builder->workers[i].series.objects = builder->objects;
        builder->sinks[i] = sink_new(builder->registry, drain);
    }
    if (ok)
        return builder;
    builder_free(builder);
    return NULL;
}

void builder_free(struct builder *builder)
{
    if (!builder)
        return;
    for (unsigned i = 0; i < builder->setup.jobs; i++) {
        struct build_worker *worker_state = &builder->workers[i];
        build_worker_tidy(worker_state);
        pairing_free(worker_state->pairing);
        matcher_free(&worker_state->matcher);
        tree_writer_free(worker_state->tree);
        series_writer_free(&worker_state->series);
        buffer_free(&worker_state->point);
        sink_free(builder->sinks[i]);
    }
    for (size_t i = 0; i < SPILL_COUNT; i++)
        spill_free(&builder->spills[i]);
    store_layout_free(&builder->layout);
    object_file_writer_free(builder->objects);
    registry_free(builder->registry);
    free(builder);
}

struct registry *builder_registry(struct builder *builder)
{
    return builder->registry;
}

struct sink *const *builder_sinks(struct builder *builder)
{
    return builder->sinks;
}

double builder_progress(const struct builder *builder)
{
    double total = (double)atomic_load(&builder->events_to_merge);
    return total > 0 ? MIN((double)atomic_load(&builder->events_merged) / total, 1) : -1;
}
