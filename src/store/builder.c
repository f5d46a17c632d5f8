/* A builder's life, and its first half: from sinks to spills. */
#include "building.h"

enum {
    EVENTS_IN_ALL_BATCHES = 1 << 21,
    LEAST_BATCH_EVENTS = 1 << 16,
    MOST_BATCH_EVENTS = 1 << 17, /* with its copy, a batch then stays in a usual level 3 cache */
    PAYLOAD_BYTES_PER_EVENT = 64,
};

bool workbench_spill(struct workbench *bench, size_t stream, struct batch *batch, struct error *err)
{
    struct builder *builder = bench->builder;
    if (batch->events.count == 0)
        return true;
    if (!batch_sort(batch, &bench->sort_space))
        return fail_memory(err);
    if ((stream == STREAM_INTERVALS || stream == STREAM_INSTANTS) &&
        !details_detach(&bench->details, batch, builder->heap, err))
        return false;
    return spill_add(&builder->spills[stream], batch, &bench->encoded, err);
}

void workbench_tidy(struct workbench *bench)
{
    sort_space_free(&bench->sort_space);
    buffer_free(&bench->encoded);
    detail_writer_free(&bench->details);
    batch_free(&bench->arrows);
}

static bool take_batch(void *bench, enum stream stream, struct batch *batch, struct error *err)
{
    return workbench_spill(bench, stream, batch, err);
}

struct builder *builder_new(const struct builder_setup *setup, struct error *err)
{
    struct builder *builder = allocate(1, sizeof *builder);
    if (!builder) {
        fail_memory(err);
        return NULL;
    }
    builder->setup = *setup;
    if (!setup->batch_events)
        builder->setup.batch_events =
            CLAMP(EVENTS_IN_ALL_BATCHES / setup->jobs, LEAST_BATCH_EVENTS, MOST_BATCH_EVENTS);
    for (size_t i = 0; i < SPILL_COUNT; i++)
        spill_start(&builder->spills[i], setup->scratch_folder);

    bool ok = (ARRAY_PUSH(&builder->layout.parts, (struct part){.path = ""}) || fail_memory(err)) &&
              (builder->registry = registry_new(setup->cancel, err)) &&
              (builder->heap = heap_create(setup->path, err));
    if (ok)
        registry_set_corrections(builder->registry, setup->corrections);
    for (unsigned i = 0; ok && i < setup->jobs; i++) {
        size_t events = builder->setup.batch_events;
        struct drain drain = {take_batch, &builder->benches[i], events,
                              events * PAYLOAD_BYTES_PER_EVENT};
        builder->benches[i].builder = builder;
        builder->benches[i].series.heap = builder->heap;
        builder->sinks[i] = sink_new(builder->registry, drain, err);
        ok = builder->sinks[i] != NULL;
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
        struct workbench *bench = &builder->benches[i];
        workbench_tidy(bench);
        pairing_free(bench->pairing);
        matcher_free(&bench->matcher);
        tree_writer_free(bench->tree);
        series_writer_free(&bench->series);
        buffer_free(&bench->point);
        sink_free(builder->sinks[i]);
    }
    for (size_t i = 0; i < SPILL_COUNT; i++)
        spill_free(&builder->spills[i]);
    store_layout_free(&builder->layout);
    heap_writer_free(builder->heap);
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
