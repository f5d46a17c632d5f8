/* The life of a registry and its sinks, and what is said about a file as a whole. */
#include "registry.h"

#include <stdarg.h>
#include <stdio.h>

enum { WARNING_LIMIT = 1 << 16 };

struct registry *registry_new(const atomic_bool *cancel)
{
    struct registry *registry = xcalloc(1, sizeof *registry);
    registry->cancel = cancel;
    /* It is held briefly, so it is better to spin than to sleep. */
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
    pthread_mutex_init(&registry->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    ARRAY_PUSH(&registry->catalog.categories, (struct catalog_name){"", NO_COLOUR});
    return registry;
}

void registry_forget_names(struct registry *registry)
{
    name_index_free(&registry->names);
    name_index_free(&registry->kinds);
    arena_free(&registry->kind_entries);
}

void registry_free(struct registry *registry)
{
    if (!registry)
        return;
    catalog_free(&registry->catalog);
    registry_forget_names(registry);
    names_free(&registry->warnings);
    for (size_t i = 0; i < COUNT_OF(registry->marked); i++)
        buffer_free(&registry->marked[i]);
    pthread_mutex_destroy(&registry->lock);
    free(registry);
}

struct catalog *registry_catalog(struct registry *registry)
{
    return &registry->catalog;
}

void registry_set_cancel(struct registry *registry, const atomic_bool *cancel)
{
    registry->cancel = cancel;
}

static void keep_or_restore(struct registry *registry, bool restores)
{
    struct catalog *catalog = &registry->catalog;
    const struct {
        void *items;
        size_t size;
    } arrays[] = {
        {catalog->sources.items, catalog->sources.count * sizeof(struct catalog_source)},
        {catalog->processes.items, catalog->processes.count * sizeof(struct catalog_process)},
        {catalog->threads.items, catalog->threads.count * sizeof(struct catalog_thread)},
        {catalog->warnings.items, catalog->warnings.count * sizeof(struct catalog_warning)},
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        struct buffer *marked = &registry->marked[i];
        if (restores && marked->size)
            memcpy(arrays[i].items, marked->data, marked->size);
        buffer_clear(marked);
        if (!restores && arrays[i].size)
            buffer_add(marked, arrays[i].items, arrays[i].size);
    }
}

void registry_mark(struct registry *registry)
{
    keep_or_restore(registry, false);
}

void registry_revert(struct registry *registry)
{
    for (size_t i = 0; i < registry->catalog.warnings.count; i++) {
        registry->catalog.warnings.items[i].count = 0;
        registry->catalog.warnings.items[i].place = UINT64_MAX;
    }
    keep_or_restore(registry, true);
}

bool registry_check(struct registry *registry, struct error *err)
{
    if (is_cancelled(registry->cancel))
        return fail_cancelled(err);
    if (!atomic_load(&registry->has_stopped))
        return true;
    *err = registry->cause;
    return false;
}

struct sink *sink_new(struct registry *registry, struct drain drain)
{
    struct sink *sink = xcalloc(1, sizeof *sink);
    sink->registry = registry;
    sink->drain = drain;
    sink->source = NO_ID;
    sink->last_time = -TIME_LIMIT;
    return sink;
}

void sink_free(struct sink *sink)
{
    if (!sink)
        return;
    for (enum stream stream = 0; stream < STREAM_COUNT; stream++)
        batch_free(&sink->batches[stream]);
    buffer_free(&sink->scratch);
    map_free(&sink->lead_places);
    free(sink);
}

bool sink_stopped(const struct sink *sink)
{
    return atomic_load_explicit(&sink->registry->has_stopped, memory_order_relaxed) ||
           is_cancelled(sink->registry->cancel);
}

void sink_stop(struct sink *sink, const struct error *cause)
{
    if (!sink_lock(sink))
        return;
    sink->registry->cause = *cause;
    atomic_store(&sink->registry->has_stopped, true);
    sink_unlock(sink);
}

void sink_stop_in_file(struct sink *sink, struct error cause)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    if (sink->source != NO_ID)
        error_prefix(&cause, "%s: ", catalog->sources.items[sink->source].path);
    sink_unlock(sink);
    sink_stop(sink, &cause);
}

struct catalog *sink_lock(struct sink *sink)
{
    pthread_mutex_lock(&sink->registry->lock);
    if (!sink_stopped(sink))
        return &sink->registry->catalog;
    pthread_mutex_unlock(&sink->registry->lock);
    return NULL;
}

void sink_unlock(struct sink *sink)
{
    struct registry *registry = sink->registry;
    pthread_mutex_unlock(&registry->lock);
}

void sink_set_source(struct sink *sink, uint32_t source)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    if (sink->source != NO_ID) {
        struct catalog_source *before = &catalog->sources.items[sink->source];
        before->last_time = MAX(before->last_time, sink->last_time);
        before->event_count += sink->event_count;
    }
    if (source != NO_ID)
        sink->file_key = text_hash(text_of(catalog->sources.items[source].path), 0);
    sink_unlock(sink);
    sink->source = source;
    sink->last_time = -TIME_LIMIT;
    sink->event_count = 0;
    sink->block = 0;
}

static struct catalog_source *lock_source(struct sink *sink)
{
    struct catalog *catalog = sink_lock(sink);
    return catalog ? &catalog->sources.items[sink->source] : NULL;
}

void sink_set_format(struct sink *sink, const char *name)
{
    struct catalog_source *source = lock_source(sink);
    if (!source)
        return;
    source->format = name;
    sink_unlock(sink);
}

void sink_set_clock(struct sink *sink, int64_t base)
{
    if (base < -TIME_LIMIT || base > TIME_LIMIT) {
        sink_warn(sink, AT_NOWHERE, 0, "ignored a clock base beyond 127 years");
        return;
    }
    struct catalog_source *source = lock_source(sink);
    if (!source)
        return;
    source->clock = base;
    sink_unlock(sink);
}

void sink_set_failure(struct sink *sink, uint32_t status)
{
    struct catalog_source *source = lock_source(sink);
    if (!source)
        return;
    source->failure = status;
    sink_unlock(sink);
}

void sink_set_job(struct sink *sink, uint64_t job, bool is_note)
{
    struct catalog_source *source = lock_source(sink);
    if (!source)
        return;
    source->is_in_job = true;
    source->is_job_note = is_note;
    source->job = job;
    sink_unlock(sink);
}

void sink_join_processes(struct sink *sink)
{
    struct catalog_source *source = lock_source(sink);
    if (!source)
        return;
    source->joins_processes = true;
    sink_unlock(sink);
}

void sink_set_file_rank(struct sink *sink, int64_t rank)
{
    struct catalog_source *source = lock_source(sink);
    if (!source)
        return;
    source->rank = rank >= 0 && rank <= TIME_LIMIT ? rank : NO_RANK;
    sink_unlock(sink);
}

void sink_add_table(struct sink *sink, struct table *table)
{
    struct catalog *catalog = sink_lock(sink);
    sink->event_count++;
    if (!catalog) {
        table_free(table);
        return;
    }
    ARRAY_PUSH(&catalog->tables, table);
    sink_unlock(sink);
}

/* The entry for a warning, whose key is its source and then its text. */
static struct catalog_warning *find_warning(struct sink *sink, const char *what)
{
    struct registry *registry = sink->registry;
    char key[sizeof sink->source + sizeof registry->cause.message];
    size_t size = strlen(what);
    memcpy(key, &sink->source, sizeof sink->source);
    memcpy(key + sizeof sink->source, what, size + 1);
    uint32_t id = names_add(&registry->warnings, (struct text){key, sizeof sink->source + size});

    struct catalog_warning fresh = {
        .source = sink->source,
        .what = registry->warnings.texts.items[id].data + sizeof sink->source,
        .place = UINT64_MAX,
    };
    if (id == registry->catalog.warnings.count)
        ARRAY_PUSH(&registry->catalog.warnings, fresh);
    return &registry->catalog.warnings.items[id];
}

void sink_warn(struct sink *sink, enum place_unit unit, uint64_t place, const char *what, ...)
{
    char text[sizeof sink->registry->cause.message];
    va_list arguments;
    va_start(arguments, what);
    vsnprintf(text, sizeof text, what, arguments);
    va_end(arguments);

    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    struct catalog_warning *warning =
        find_warning(sink, catalog->warnings.count < WARNING_LIMIT ? text : "other problems");
    warning->count++;
    if (unit != AT_NOWHERE && place < warning->place) {
        warning->unit = unit;
        warning->place = place;
    }

    sink_unlock(sink);
}
