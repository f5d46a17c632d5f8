/* A live builder's rounds, and the begins that stay open between them. */
#include "live.h"
#include "store/reader.h"

enum { WASTE_FACTOR = 4, LEAST_WASTE = 64 << 20 };

void live_start(struct builder *builder)
{
    static const size_t kept[] = {STREAM_INTERVALS, STREAM_INSTANTS, STREAM_ARROWS, STREAM_SAMPLES};
    builder->live = xcalloc(1, sizeof *builder->live);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        builder->spills[kept[i]].is_indexed = true;
}

void live_free(struct live *live)
{
    if (!live)
        return;
    store_close(live->previous);
    store_close(live->next);
    for (size_t i = 0; i < live->threads.count; i++)
        pairing_free(live->threads.items[i].pairing);
    free(live->threads.items);
    for (size_t i = 0; i < ARROW_END_TRACKS; i++) {
        map_free(&live->keys[i].places);
        free(live->keys[i].all.items);
    }
    free(live);
}

void builder_set_cancel(struct builder *builder, const atomic_bool *cancel)
{
    builder->setup.cancel = cancel;
    registry_set_cancel(builder->registry, cancel);
}

static bool pair_for_good(void *context, const struct event *event, struct text payload,
                          struct error *err)
{
    struct build_worker *worker_state = context;
    struct builder *builder = worker_state->builder;
    struct open_thread *thread = &builder->live->threads.items[event->track];
    struct sink *sink = builder->sinks[worker_state - builder->workers];
    if (event->time < thread->latest)
        return fail_out_of_order(err);
    thread->latest = event->time;
    if (!thread->pairing)
        thread->pairing = pairing_new(sink);
    else if (!worker_state->is_in_track)
        pairing_move(thread->pairing, sink);
    worker_state->is_in_track = true;
    pairing_add(thread->pairing, event, payload);
    return true;
}

static bool pause_pairing(void *context, uint32_t track, struct error *err)
{
    (void)track, (void)err;
    ((struct build_worker *)context)->is_in_track = false;
    return true;
}

bool builder_seal(struct builder *builder, struct error *err)
{
    while (builder->live->threads.count < builder->catalog->threads.count)
        ARRAY_PUSH(&builder->live->threads, (struct open_thread){NULL, INT64_MIN});
    registry_set_corrections(builder->registry, NULL);
    bool ok = builder_drain(builder, err) &&
              builder_merge(builder, STREAM_UNPAIRED,
                            (struct track_consumer){pair_for_good, pause_pairing, NULL}, err) &&
              builder_drain(builder, err);
    registry_set_corrections(builder->registry, builder->setup.corrections);
    registry_mark(builder->registry);
    builder->is_provisional = true;
    return ok;
}

bool live_end_reading(struct builder *builder, struct error *err)
{
    struct live *live = builder->live;
    for (size_t i = 0; i < live->threads.count; i++) {
        if (live->threads.items[i].pairing) {
            pairing_move(live->threads.items[i].pairing, builder->sinks[0]);
            pairing_write_open(live->threads.items[i].pairing);
        }
    }
    if (!builder_drain(builder, err))
        return false;

    live->next = store_new();
    struct catalog *copy = &live->next->catalog;
    contents_copy_catalog(builder->catalog, copy);
    builder->catalog = copy;
    registry_revert(builder->registry);
    size_t kept = 0;
    for (size_t i = 0; i < copy->warnings.count; i++)
        if (copy->warnings.items[i].count)
            copy->warnings.items[kept++] = copy->warnings.items[i];
    copy->warnings.count = kept;
    return true;
}

static void start_next_round(struct builder *builder)
{
    struct spill emptied = builder->spills[STREAM_ARROW_ENDS];
    builder->spills[STREAM_ARROW_ENDS] = builder->spills[STREAM_UNSETTLED_ENDS];
    builder->spills[STREAM_UNSETTLED_ENDS] = emptied;
    builder->layout = (struct store_layout){0};
    builder->catalog = registry_catalog(builder->registry);
    builder->is_provisional = false;
    atomic_store(&builder->events_to_merge, 0);
    atomic_store(&builder->events_merged, 0);
    registry_set_corrections(builder->registry, builder->setup.corrections);
}

struct store *builder_snapshot(struct builder *builder, struct text warnings, struct error *err)
{
    struct live *live = builder->live;
    struct store *store = live->next;
    store->layout = builder->layout;
    start_next_round(builder);

    struct part *own = &store->layout.parts.items[0];
    own->is_plain = true;
    own->path = arena_printf(&store->catalog.arena, "a temporary file in %s",
                             builder->setup.scratch_folder);
    store->fd = object_file_share(builder->objects, &own->heap_size, err);
    if (store->fd < 0 || !store_resolve(store, ALIGN_CLOCK, warnings, err))
        return NULL;
    if (!live->previous)
        live->first_size = own->heap_size;
    store_close(live->previous);
    live->previous = store;
    live->next = NULL;
    store->references++;
    return store;
}

bool builder_is_wasteful(const struct builder *builder)
{
    const struct live *live = builder->live;
    return live->previous && live->previous->layout.parts.items[0].heap_size >
                                 WASTE_FACTOR * live->first_size + LEAST_WASTE;
}
