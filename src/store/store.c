/* Opening a store, and its pool of readers. */
#include "reader.h"

#include "layup/base/file.h"
#include "layup/base/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A cache file, which cannot be joined, is left out: its date is that of its last use by anyone. */
static bool stamp_parts(struct store_layout *layout, uint64_t own_stamp, struct error *err)
{
    layout->parts.items[0].stamp = layout->arrow_ends.count ? own_stamp : 0;
    for (size_t i = 1; i < layout->parts.count; i++) {
        struct stat status = {0};
        if (stat(layout->parts.items[i].path, &status) != 0 && !means_absent(errno))
            return fail_to_open(layout->parts.items[i].path, err);
        layout->parts.items[i].stamp = file_stamp_of(&status);
    }
    return true;
}

static void add_warnings(struct catalog *catalog, struct text lines)
{
    while (lines.size) {
        const char *what = arena_copy(&catalog->arena, text_split(&lines, '\0'));
        ARRAY_PUSH(&catalog->warnings,
                   (struct catalog_warning){
                       .source = NO_ID, .what = what, .unit = AT_NOWHERE, .count = 1});
    }
}

struct store *store_new(void)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->references = 1;
    store->fd = -1;
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

bool store_resolve(struct store *store, enum alignment alignment, struct text warnings,
                   struct error *err)
{
    add_warnings(&store->catalog, warnings);
    running_declare(store);
    catalog_sort_names(&store->catalog);
    return catalog_resolve(&store->catalog, alignment, &store->resolved, err);
}

static bool load(struct store *store, const char *path, struct error *err)
{
    store->fd = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t stamp = store->fd < 0 ? 0 : file_stamp(store->fd);
    if (!stamp)
        return fail_to_open(path, err);
    return contents_load(store->fd, path, &store->catalog, &store->layout, err) &&
           stamp_parts(&store->layout, stamp, err);
}

struct store *store_open(const char *path, enum alignment alignment, struct error *err)
{
    return store_open_with_warnings(path, alignment, TEXT(""), err);
}

struct store *store_open_with_warnings(const char *path, enum alignment alignment,
                                       struct text warnings, struct error *err)
{
    struct store *store = store_new();
    if (load(store, path, err) && store_resolve(store, alignment, warnings, err))
        return store;
    store_close(store);
    return NULL;
}

static void close_part(struct open_part *part)
{
    if (!part->objects.path)
        return;
    object_file_close(&part->objects);
    if (part->fd >= 0)
        close(part->fd);
}

static void free_reader(struct store_reader *reader)
{
    for (size_t i = 0; i < OPEN_PARTS; i++)
        close_part(&reader->parts[i]);
    buffer_free(&reader->chunk_bytes);
    path_free(&reader->main_path);
    path_free(&reader->side_path);
    detail_reader_free(&reader->details);
    buffer_free(&reader->series_index.bytes);
    buffer_free(&reader->series_block.bytes);
    free(reader->edges.items);
    free(reader->all_sums.items);
    free(reader->pieces.items);
    free(reader->sketch_palette.items);
    free(reader->intervals.items);
    free(reader->stack.items);
    free(reader->exclusive_before.items);
    free(reader);
}

static void free_idle_readers(struct store *store)
{
    while (store->idle_readers) {
        struct store_reader *reader = store->idle_readers;
        store->idle_readers = reader->next_idle;
        free_reader(reader);
    }
}

bool store_correct_clocks(struct store *store, const int64_t *corrections, struct error *err)
{
    assert(store->readers_out == 0);
    struct catalog *catalog = &store->catalog;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        uint32_t rank = store->resolved.process_ranks[i];
        int64_t *total = &catalog->processes.items[i].correction;
        if (rank != NO_ID)
            *total = CLAMP(sum_add(*total, corrections[rank]), -CORRECTION_LIMIT, CORRECTION_LIMIT);
    }
    struct resolved corrected;
    if (!catalog_resolve(catalog, ALIGN_CLOCK, &corrected, err)) {
        resolved_free(&corrected);
        return false;
    }
    free_idle_readers(store); /* they hold chunks in the earlier time */
    resolved_free(&store->resolved);
    store->resolved = corrected;
    return true;
}

void store_list_corrections(const struct store *store, const struct clock_lead *of_rank,
                            struct corrections *corrections)
{
    const struct catalog *catalog = &store->catalog;
    const struct trace *trace = &store->resolved.trace;
    for (size_t i = 0; i < trace->all_thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        const struct catalog_process *process =
            &catalog->processes
                 .items[catalog->threads.items[store->resolved.thread_origins[i]].process];
        if (thread->rank == NO_ID)
            continue;
        struct clock_lead lead = of_rank[thread->rank];
        lead.origin = sum_add(lead.origin, -thread->shift);
        lead.wander_from = sum_add(lead.wander_from, -thread->shift);
        corrections_add(corrections, catalog->sources.items[process->source].path, process->id,
                        lead);
    }
}

void store_close(struct store *store)
{
    if (!store || atomic_fetch_sub(&store->references, 1) > 1)
        return;
    assert(store->readers_out == 0);
    free_idle_readers(store);
    resolved_free(&store->resolved);
    store_layout_free(&store->layout);
    catalog_free(&store->catalog);
    buffer_free(&store->cache_path);
    map_free(&store->running_of_cpu);
    free(store->calls_of_thread);
    if (store->fd >= 0)
        close(store->fd);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

const struct trace *store_trace(const struct store *store)
{
    return &store->resolved.trace;
}

const char *store_cache_path(const struct store *store)
{
    return store->cache_path.data;
}

void store_set_partial(struct store *store, uint64_t bytes)
{
    store->resolved.trace.partial_bytes = bytes;
    store->resolved.trace.warning_count = 0;
}

void store_set_cache_path(struct store *store, const char *path)
{
    buffer_clear(&store->cache_path);
    buffer_add_string(&store->cache_path, path);
}

struct store_reader *store_take_reader(struct store *store, const atomic_bool *cancel)
{
    pthread_mutex_lock(&store->lock);
    struct store_reader *reader = store->idle_readers;
    if (reader)
        store->idle_readers = reader->next_idle;
    store->readers_out++;
    pthread_mutex_unlock(&store->lock);

    if (!reader)
        reader = xcalloc(1, sizeof *reader);
    reader->store = store;
    reader->trace = store_trace(store);
    reader->cancel = cancel;
    return reader;
}

void store_give_back(struct store_reader *reader)
{
    if (!reader)
        return;
    struct store *store = reader->store;
    pthread_mutex_lock(&store->lock);
    reader->next_idle = store->idle_readers;
    store->idle_readers = reader;
    assert(store->readers_out > 0);
    store->readers_out--;
    pthread_mutex_unlock(&store->lock);
}

struct errand {
    struct store *store;
    const atomic_bool *cancel;
    store_task *task;
    void *context;
    struct store_reader *readers[WORKER_LIMIT];
};

static bool run_item(void *context, unsigned worker, size_t item, struct error *err)
{
    struct errand *errand = context;
    if (is_cancelled(errand->cancel))
        return fail_cancelled(err);
    if (!errand->readers[worker])
        errand->readers[worker] = store_take_reader(errand->store, errand->cancel);
    return errand->readers[worker] &&
           errand->task(errand->context, worker, errand->readers[worker], item, err);
}

bool store_run(struct store *store, unsigned workers, const atomic_bool *cancel, size_t items,
               store_task *task, void *context, struct error *err)
{
    struct errand errand = {.store = store, .cancel = cancel, .task = task, .context = context};
    bool ok = workers_run(workers, items, run_item, &errand, err);
    for (size_t i = WORKER_LIMIT; i-- > 0;)
        store_give_back(errand.readers[i]);
    return ok;
}

struct object_file_reader *reader_objects(struct store_reader *reader, uint32_t part,
                                          struct error *err)
{
    for (size_t i = 0; i < OPEN_PARTS; i++)
        if (reader->parts[i].objects.path && reader->parts[i].number == part)
            return &reader->parts[i].objects;

    const struct part *about = &reader->store->layout.parts.items[part];
    struct open_part *slot = &reader->parts[reader->next_part_to_close++ % OPEN_PARTS];
    close_part(slot);
    slot->number = part;
    slot->fd = part ? open(about->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (part && slot->fd < 0) {
        fail(err, "%s: cannot open it: %s", about->path, strerror(errno));
        return NULL;
    }
    if (about->is_plain) {
        slot->objects = (struct object_file_reader){
            .path = about->path, .size = about->heap_size, .fd = reader->store->fd};
        return &slot->objects;
    }
    if (object_file_open(&slot->objects, part ? slot->fd : reader->store->fd, about->path,
                         about->heap_size, err)) {
        slot->objects.stamp = about->stamp;
        return &slot->objects;
    }
    close_part(slot);
    return NULL;
}

bool store_check(struct store *store, const atomic_bool *cancel, struct error *err)
{
    struct store_reader *reader = store_take_reader(store, cancel);
    bool ok = true;
    for (uint32_t part = 0; ok && part < store->layout.parts.count; part++) {
        struct object_file_reader *objects = reader_objects(reader, part, err);
        ok = objects && object_file_check(objects, cancel, err);
    }
    store_give_back(reader);
    return ok;
}

bool reader_hold(struct store_reader *reader, struct held_object *held, uint32_t part,
                 uint64_t address, struct error *err)
{
    if (is_cancelled(reader->cancel))
        return fail_cancelled(err);
    if (address != NO_ADDRESS && held->address == address && held->part == part)
        return true;
    held->address = NO_ADDRESS;
    struct object_file_reader *objects = reader_objects(reader, part, err);
    if (!objects || !object_file_read(objects, address, &held->bytes, err))
        return false;
    held->part = part;
    held->address = address;
    return true;
}

bool reader_check(const struct store_reader *reader, uint32_t part, enum decoding outcome,
                  struct error *err)
{
    if (outcome == DECODING_DAMAGED)
        return fail_damaged(err, reader->store->layout.parts.items[part].path,
                            "an object makes no sense");
    return true;
}

const int64_t *reader_edges(struct store_reader *reader, struct range window, size_t bins)
{
    if (reader->edges.count == bins + 1 && reader->edges_window.from == window.from &&
        reader->edges_window.to == window.to)
        return reader->edges.items;
    ARRAY_RESERVE(&reader->edges, bins + 1);
    for (size_t i = 0; i <= bins; i++)
        reader->edges.items[i] = range_edge(window, i, MAX(bins, 1));
    reader->edges.count = bins + 1;
    reader->edges_window = window;
    return reader->edges.items;
}

bool store_detail(struct store_reader *reader, uint32_t thread, uint64_t reference,
                  struct detail *detail, struct error *err)
{
    *detail = (struct detail){.attributes = TEXT("")};
    if (reference == 0)
        return true;
    struct object_file_reader *objects =
        reader_objects(reader, reader_thread_data(reader, thread)->part, err);
    return objects && details_read(&reader->details, objects, reference, detail, err);
}
