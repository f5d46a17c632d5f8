/* A builder's second half: each spill is merged, by all workers on a range of tracks each, into
 * the consumer that turns it into another spill or into stored objects. */
#include "building.h"
#include "live/live.h"

enum { RANGES_PER_JOB = 16, MERGE_MEMORY = 32 << 20 };

static struct catalog *catalog_of(const struct build_worker *worker_state)
{
    return worker_state->builder->catalog;
}

static bool pair_event(void *context, const struct event *event, struct text payload,
                       struct error *err)
{
    (void)err; /* a sink keeps its failure for registry_check() */
    pairing_add(((struct build_worker *)context)->pairing, event, payload);
    return true;
}

static bool end_pairing(void *context, uint32_t thread, struct error *err)
{
    (void)thread, (void)err;
    pairing_end_thread(((struct build_worker *)context)->pairing);
    return true;
}

static bool take_arrow(void *context, struct event point, struct text payload, struct error *err)
{
    struct build_worker *worker_state = context;
    enum product product =
        worker_state->has_unsettled_key ? PRODUCT_PROVISIONAL_ARROWS : PRODUCT_ARROWS;
    return build_worker_produce(worker_state, product, point, payload, err);
}

/* A kept end's payload is its key, then the end. */
static bool keep_end(struct build_worker *worker_state, const struct event *event,
                     struct text payload, struct error *err)
{
    struct buffer *point = &worker_state->point;
    buffer_clear(point);
    buffer_add_signed(point, event->time);
    buffer_add_text(point, payload);
    return series_add(&worker_state->series, 0, buffer_text(point), 0, err);
}

static bool match_event(void *context, const struct event *event, struct text payload,
                        struct error *err)
{
    struct build_worker *worker_state = context;
    if (worker_state->builder->live)
        return live_match(worker_state, event, payload, err);
    return (!worker_state->builder->setup.is_joinable ||
            keep_end(worker_state, event, payload, err)) &&
           matcher_add(&worker_state->matcher, event, payload, err);
}

static bool end_matching(void *context, uint32_t track, struct error *err)
{
    struct build_worker *worker_state = context;
    if (worker_state->builder->setup.is_joinable) {
        struct series_block whole;
        if (!series_end(&worker_state->series, &whole, err))
            return false;
        worker_state->builder->layout.arrow_ends.items[track] = whole.address;
    }
    return worker_state->builder->live ? live_end_key(worker_state, err)
                                       : matcher_end(&worker_state->matcher, err);
}

static bool add_interval(void *context, const struct event *event, struct text payload,
                         struct error *err)
{
    return tree_add(((struct build_worker *)context)->tree, event, payload, err);
}

static bool end_intervals(void *context, uint32_t thread, struct error *err)
{
    struct build_worker *worker_state = context;
    return tree_end_thread(worker_state->tree, &catalog_of(worker_state)->threads.items[thread],
                           &worker_state->builder->layout.threads.items[thread].tree, err);
}

/* An instant's payload is its kind, then any reference to a detail. */
static bool add_instant(void *context, const struct event *event, struct text payload,
                        struct error *err)
{
    struct build_worker *worker_state = context;
    buffer_clear(&worker_state->point);
    buffer_add_varint(&worker_state->point, event->kind);
    buffer_add_text(&worker_state->point, payload);
    return series_add(&worker_state->series, event->time, buffer_text(&worker_state->point), 0,
                      err);
}

static bool add_arrow(void *context, const struct event *event, struct text payload,
                      struct error *err)
{
    return series_add(&((struct build_worker *)context)->series, event->time, payload, 0, err);
}

static bool end_points(struct build_worker *worker_state, struct catalog_thread *thread,
                       uint64_t *count, uint64_t *address, struct error *err)
{
    struct series_block whole;
    if (!series_end(&worker_state->series, &whole, err))
        return false;
    if (!thread->instant_count && !thread->arrow_end_count)
        thread->extent = (struct range){whole.first_time, whole.last_time};
    thread->extent.from = MIN(thread->extent.from, whole.first_time);
    thread->extent.to = MAX(thread->extent.to, whole.last_time);
    *count = whole.count;
    *address = whole.address;
    return true;
}

static bool end_instants(void *context, uint32_t track, struct error *err)
{
    struct build_worker *worker_state = context;
    struct catalog_thread *thread = &catalog_of(worker_state)->threads.items[track];
    return end_points(worker_state, thread, &thread->instant_count,
                      &worker_state->builder->layout.threads.items[track].instants, err);
}

static bool end_arrows(void *context, uint32_t track, struct error *err)
{
    struct build_worker *worker_state = context;
    struct catalog_thread *thread = &catalog_of(worker_state)->threads.items[track];
    return end_points(worker_state, thread, &thread->arrow_end_count,
                      &worker_state->builder->layout.threads.items[track].arrows, err);
}

static bool add_sample(void *context, const struct event *event, struct text payload,
                       struct error *err)
{
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    return series_add(&((struct build_worker *)context)->series, event->time, payload,
                      cursor_f64(&cursor), err);
}

static bool end_samples(void *context, uint32_t track, struct error *err)
{
    struct build_worker *worker_state = context;
    struct series_block whole;
    if (!series_end(&worker_state->series, &whole, err))
        return false;
    struct catalog_counter *counter = &catalog_of(worker_state)->counters.items[track];
    counter->extent = (struct range){whole.first_time, whole.last_time};
    counter->sample_count = whole.count;
    counter->least = whole.least;
    counter->most = whole.most;
    worker_state->builder->layout.counters.items[track].samples = whole.address;
    return true;
}

static const struct track_consumer consumers[SPILL_COUNT] = {
    [STREAM_UNPAIRED] = {pair_event, end_pairing, NULL},
    [STREAM_ARROW_ENDS] = {match_event, end_matching, NULL},
    [STREAM_INTERVALS] = {add_interval, end_intervals, NULL},
    [STREAM_INSTANTS] = {add_instant, end_instants, NULL},
    [STREAM_ARROWS] = {add_arrow, end_arrows, NULL},
    [STREAM_SAMPLES] = {add_sample, end_samples, NULL},
};

struct merge_pass {
    struct builder *builder;
    size_t stream;
    struct track_consumer consumer;
    track_ranges ranges;
};

static bool merge_range(void *context, unsigned worker, size_t item, struct error *err)
{
    const struct merge_pass *pass = context;
    struct builder *builder = pass->builder;
    struct build_worker *worker_state = &builder->workers[worker];
    if (pass->stream == STREAM_INTERVALS && !worker_state->tree)
        worker_state->tree = tree_writer_new(builder->objects, catalog_of(worker_state));

    struct merge_setup setup = {MERGE_MEMORY / builder->setup.jobs, builder->setup.cancel,
                                &builder->events_merged};
    struct track_consumer consumer = pass->consumer;
    consumer.context = worker_state;
    const struct spill *spill = &builder->spills[pass->stream];
    struct track_range tracks = pass->ranges.items[item];
    return spill->is_indexed && builder->live->previous
               ? live_merge(worker_state, pass->stream, tracks, &setup, &consumer, err)
               : spill_merge(spill, tracks, &setup, &consumer, err);
}

bool builder_merge(struct builder *builder, size_t stream, struct track_consumer consumer,
                   struct error *err)
{
    struct merge_pass pass = {.builder = builder, .stream = stream, .consumer = consumer};
    struct spill *spill = &builder->spills[stream];
    unsigned jobs = builder->setup.jobs;
    spill_divide(spill, jobs * RANGES_PER_JOB, &pass.ranges);
    bool ok = workers_run(jobs, pass.ranges.count, merge_range, &pass, err);
    free(pass.ranges.items);
    if (spill->is_indexed) {
        spill_drop_provisional(spill);
    } else {
        spill_free(spill);
        spill_start(spill, builder->setup.scratch_folder);
    }
    return ok && registry_check(builder->registry, err);
}

static bool merge_stream(struct builder *builder, size_t stream, struct error *err)
{
    return builder_merge(builder, stream, consumers[stream], err);
}

static void prepare(struct builder *builder)
{
    const struct spill *spills = builder->spills;
    uint64_t total =
        1 + spills[STREAM_UNPAIRED].event_count / 2 + spills[STREAM_ARROW_ENDS].event_count;
    for (size_t i = 0; i < SPILL_COUNT; i++)
        total += spills[i].event_count;
    atomic_store(&builder->events_to_merge, total);

    for (unsigned i = 0; i < builder->setup.jobs; i++) {
        struct build_worker *worker_state = &builder->workers[i];
        worker_state->matcher.take = take_arrow;
        worker_state->matcher.context = worker_state;
        if (!worker_state->pairing)
            worker_state->pairing = pairing_new(builder->sinks[i]);
    }
}

static void complete_layout(struct builder *builder)
{
    const struct catalog *catalog = builder->catalog;
    struct store_layout *layout = &builder->layout;
    ARRAY_PUSH(&layout->parts, (struct part){.path = ""});
    if (builder->setup.shard.count)
        ARRAY_PUSH(&layout->shards, builder->setup.shard);
    while (layout->threads.count < catalog->threads.count)
        ARRAY_PUSH(&layout->threads, (struct thread_data){0});
    while (layout->counters.count < catalog->counters.count)
        ARRAY_PUSH(&layout->counters, (struct counter_data){0});
    while (builder->setup.is_joinable && layout->arrow_ends.count < ARROW_END_TRACKS)
        ARRAY_PUSH(&layout->arrow_ends, NO_ADDRESS);
}

bool builder_finish(struct builder *builder, struct error *err)
{
    registry_set_corrections(builder->registry, NULL); /* some events pass the sinks again */
    if (!builder_drain(builder, err))
        return false;
    prepare(builder);
    if (!merge_stream(builder, STREAM_UNPAIRED, err))
        return false;
    if (!builder->live)
        registry_forget_names(builder->registry);
    else if (!live_end_reading(builder, err))
        return false;
    complete_layout(builder);
    if (!builder_join_parts(builder, err) || !builder_drain(builder, err) ||
        !merge_stream(builder, STREAM_ARROW_ENDS, err) || !builder_drain(builder, err))
        return false;

    static const size_t stored[] = {STREAM_INTERVALS, STREAM_INSTANTS, STREAM_ARROWS,
                                    STREAM_SAMPLES};
    for (size_t i = 0; i < COUNT_OF(stored); i++)
        if (!merge_stream(builder, stored[i], err))
            return false;
    for (unsigned i = 0; i < builder->setup.jobs; i++) {
        struct build_worker *worker_state = &builder->workers[i];
        if (worker_state->tree)
            tree_add_totals(worker_state->tree, builder->catalog);
        tree_writer_free(worker_state->tree);
        worker_state->tree = NULL;
    }
    catalog_drop_unread_sources(builder->catalog);
    if (builder->live)
        return true;
    catalog_sort_names(builder->catalog);
    return contents_save(builder->objects, builder->catalog, &builder->layout, err);
}
