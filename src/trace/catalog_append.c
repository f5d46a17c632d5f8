#include "layup/trace/catalog.h"

struct appending {
    struct catalog *to, *from;
    uint32_t *sources; /* for each of `from`, its id in `to` */
    uint32_t first_process, first_thread, first_state, first_category;
};

static void keep(const struct appending *appending, const char **text)
{
    *text = arena_copy(&appending->to->arena, text_of(*text));
}

static void append_sources(const struct appending *appending, uint64_t import, struct map *known)
{
    for (size_t i = 0; i < appending->from->sources.count; i++) {
        struct catalog_source source = appending->from->sources.items[i];
        uint64_t key = text_hash(text_of(source.path), import);
        appending->sources[i] = import ? map_get(known, key) : NO_ID;
        if (appending->sources[i] != NO_ID)
            continue;
        appending->sources[i] = (uint32_t)appending->to->sources.count;
        keep(appending, &source.path);
        keep(appending, &source.format);
        keep(appending, &source.node);
        ARRAY_PUSH(&appending->to->sources, source);
        map_put(known, key, appending->sources[i]);
    }
}

static void append_processes(const struct appending *appending)
{
    for (size_t i = 0; i < appending->from->processes.count; i++) {
        struct catalog_process process = appending->from->processes.items[i];
        process.source = appending->sources[process.source];
        keep(appending, &process.id);
        keep(appending, &process.name);
        keep(appending, &process.node);
        ARRAY_PUSH(&appending->to->processes, process);
    }
}

static void append_threads(const struct appending *appending)
{
    for (size_t i = 0; i < appending->from->threads.count; i++) {
        struct catalog_thread thread = appending->from->threads.items[i];
        thread.process += appending->first_process;
        keep(appending, &thread.id);
        keep(appending, &thread.name);
        keep(appending, &thread.device);
        ARRAY_PUSH(&appending->to->threads, thread);
        appending->from->threads.items[i].cpus = NULL;
    }
}

static void append_counters(const struct appending *appending)
{
    for (size_t i = 0; i < appending->from->counters.count; i++) {
        struct catalog_counter counter = appending->from->counters.items[i];
        counter.process += appending->first_process;
        counter.thread += counter.thread == NO_ID ? 0 : appending->first_thread;
        keep(appending, &counter.name);
        ARRAY_PUSH(&appending->to->counters, counter);
    }
}

static void append_names(const struct appending *appending, catalog_names *to,
                         const catalog_names *from)
{
    for (size_t i = 0; i < from->count; i++) {
        struct catalog_name name = from->items[i];
        keep(appending, &name.text);
        ARRAY_PUSH(to, name);
    }
}

static void append_kinds(const struct appending *appending)
{
    for (size_t i = 0; i < appending->from->kinds.count; i++) {
        struct catalog_kind entry = appending->from->kinds.items[i];
        entry.kind.state += appending->first_state;
        entry.kind.category += appending->first_category;
        ARRAY_PUSH(&appending->to->kinds, entry);
    }
}

static void append_warnings_and_tables(const struct appending *appending)
{
    for (size_t i = 0; i < appending->from->warnings.count; i++) {
        struct catalog_warning warning = appending->from->warnings.items[i];
        warning.source = warning.source == NO_ID ? NO_ID : appending->sources[warning.source];
        keep(appending, &warning.what);
        ARRAY_PUSH(&appending->to->warnings, warning);
    }
    for (size_t i = 0; i < appending->from->tables.count; i++) {
        ARRAY_PUSH(&appending->to->tables, appending->from->tables.items[i]);
        appending->from->tables.items[i] = NULL;
    }
}

bool catalog_append(struct catalog *catalog, struct catalog *more, uint64_t import,
                    struct map *known_sources, struct error *err)
{
    if (catalog->threads.count + more->threads.count > THREAD_LIMIT ||
        catalog->kinds.count + more->kinds.count > KIND_LIMIT)
        return fail(err, "together the parts have more threads or states than layup's limits; "
                         "open fewer, or import into fewer parts");
    struct appending appending = {
        .to = catalog,
        .from = more,
        .sources = xcalloc(more->sources.count, sizeof *appending.sources),
        .first_process = (uint32_t)catalog->processes.count,
        .first_thread = (uint32_t)catalog->threads.count,
        .first_state = (uint32_t)catalog->states.count,
        .first_category = (uint32_t)catalog->categories.count,
    };
    append_sources(&appending, import, known_sources);
    append_processes(&appending);
    append_threads(&appending);
    append_counters(&appending);
    append_names(&appending, &catalog->states, &more->states);
    append_names(&appending, &catalog->categories, &more->categories);
    append_kinds(&appending);
    append_warnings_and_tables(&appending);
    free(appending.sources);
    return true;
}
