/* A builder's life, and its first half: from sinks to spills. */
#include "building.h"
#include "live/live.h"

enum {
    EVENTS_IN_ALL_BATCHES = 1 << 21,
    LEAST_BATCH_EVENTS = 1 << 16,
    MOST_BATCH_EVENTS = 1 << 17, /* with its copy, a batch then stays in a usual level 3 cache */
    PAYLOAD_BYTES_PER_EVENT = 64,
};

static bool spill_batch(struct build_worker *worker_state, size_t stream, struct batch *batch,
                        bool is_provisional, struct error *err)
{
    struct builder *builder = worker_state->builder;
    if (batch->events.count == 0)
        return true;
    batch_sort(batch, &worker_state->sort_space);
    if ((stream == STREAM_INTERVALS || stream == STREAM_INSTANTS) &&
        !details_detach(&worker_state->details, batch, builder->objects, err))
        return false;
    return spill_add(&builder->spills[stream], batch, is_provisional, &worker_state->encoded, err);
}

static bool take_batch(void *context, enum stream stream, struct batch *batch, struct error *err)
{
    struct build_worker *worker_state = context;
    bool is_provisional = worker_state->builder->is_provisional;
    for (size_t i = 0; is_provisional && stream == STREAM_ARROW_ENDS && i < batch->events.count;
         i++)
        batch->events.items[i].kind = PROVISIONAL_END;
    return spill_batch(worker_state, stream, batch, is_provisional, err);
}

static bool spill_product(struct build_worker *worker_state, enum product product,
                          struct error *err)
{
    struct batch *batch = &worker_state->products[product];
    bool ok = spill_batch(worker_state,
                          product == PRODUCT_UNSETTLED_ENDS ? STREAM_UNSETTLED_ENDS : STREAM_ARROWS,
                          batch, product == PRODUCT_PROVISIONAL_ARROWS, err);
    batch->events.count = 0;
    buffer_clear(&batch->payloads);
    return ok;
}

bool build_worker_produce(struct build_worker *worker_state, enum product product,
                          struct event event, struct text payload, struct error *err)
{
    batch_add(&worker_state->products[product], event, payload);
    return worker_state->products[product].events.count <
               worker_state->builder->setup.batch_events ||
           spill_product(worker_state, product, err);
}

/* Releases the memory that spilling uses. */
static void tidy_worker(struct build_worker *worker_state)
{
    sort_space_free(&worker_state->sort_space);
    buffer_free(&worker_state->encoded);
    detail_writer_free(&worker_state->details);
    for (size_t i = 0; i < PRODUCT_COUNT; i++)
        batch_free(&worker_state->products[i]);
}

static bool drain_one(void *context, unsigned worker, size_t item, struct error *err)
{
    (void)worker;
    struct builder *builder = context;
    sink_drain(builder->sinks[item]);
    sink_set_source(builder->sinks[item], NO_ID);
    bool ok = true;
    for (enum product product = 0; ok && product < PRODUCT_COUNT; product++)
        ok = spill_product(&builder->workers[item], product, err);
    tidy_worker(&builder->workers[item]);
    return ok;
}

bool builder_drain(struct builder *builder, struct error *err)
{
    return workers_run(builder->setup.jobs, builder->setup.jobs, drain_one, builder, err) &&
           registry_check(builder->registry, err);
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

    builder->registry = registry_new(setup->cancel);
    builder->catalog = registry_catalog(builder->registry);
    if (!setup->path)
        live_start(builder);
    builder->objects = setup->path ? object_file_create(setup->path, err)
                                   : object_file_create_plain(setup->scratch_folder, err);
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
        tidy_worker(worker_state);
        pairing_free(worker_state->pairing);
        matcher_free(&worker_state->matcher);
        tree_writer_free(worker_state->tree);
        series_writer_free(&worker_state->series);
        buffer_free(&worker_state->point);
        sink_free(builder->sinks[i]);
    }
    for (size_t i = 0; i < SPILL_COUNT; i++)
        spill_free(&builder->spills[i]);
    live_free(builder->live);
    store_layout_free(&builder->layout);
    object_file_writer_free(builder->objects);
    registry_free(builder->registry);
    free(builder);
}

struct registry *builder_registry(struct builder *builder)
{
    return builder->registry;
}

struct catalog *builder_catalog(struct builder *builder)
{
    return builder->catalog;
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
