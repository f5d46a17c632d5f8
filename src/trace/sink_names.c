/* A sink's ids: states, categories, kinds, processes, threads and counters. */
#include "registry.h"

#include <inttypes.h>
#include <stdio.h>

/* What is found by name. All but states and categories are named within an owner. */
enum space {
    SPACE_STATES,
    SPACE_CATEGORIES,
    SPACE_PROCESSES,
    SPACE_THREADS,
    SPACE_COUNTERS,
    SPACE_COUNT
};

static const struct {
    size_t limit;
    const char *plural;
} spaces[SPACE_COUNT] = {
    [SPACE_STATES] = {STATE_LIMIT, "distinct state names"},
    [SPACE_CATEGORIES] = {CATEGORY_LIMIT, "categories"},
    [SPACE_PROCESSES] = {THREAD_LIMIT, "processes"},
    [SPACE_THREADS] = {THREAD_LIMIT, "threads"},
    [SPACE_COUNTERS] = {THREAD_LIMIT, "counters"},
};

/* What a name belongs to. */
struct scope {
    enum space space;
    uint32_t owner; /* a source or a process */
    uint32_t part;  /* a counter's thread; whether a thread is a stand-in for lanes */
};

void sink_stop_at_limit(struct sink *sink, size_t limit, const char *plural)
{
    struct error cause;
    fail(&cause, "the trace has more than %s %s, which is layup's limit; open a part of it",
         format_count(limit).text, plural);
    sink_stop_in_file(sink, cause);
}

/* Appends a name as it is kept: UTF-8 without NULs, and no longer than the limit. */
static void add_clean(struct sink *sink, struct text name)
{
    if (name.size > NAME_LIMIT) {
        sink_warn(sink, AT_NOWHERE, 0, "shortened a name to %d bytes", NAME_LIMIT);
        name.size = NAME_LIMIT;
    }
    if (!name.size || (!memchr(name.data, '\0', name.size) && text_is_utf8(name))) {
        buffer_add_text(&sink->scratch, name);
        return;
    }
    while (name.size) {
        uint32_t character = text_next_character(&name);
        buffer_add_character(&sink->scratch, character ? character : ' ');
    }
}

static void add_to_catalog(struct catalog *catalog, struct scope scope, const char *name)
{
    switch (scope.space) {
    case SPACE_STATES:
        ARRAY_PUSH(&catalog->states, (struct catalog_name){name, NO_COLOUR});
        return;
    case SPACE_CATEGORIES:
        ARRAY_PUSH(&catalog->categories, (struct catalog_name){name, NO_COLOUR});
        return;
    case SPACE_PROCESSES:
        ARRAY_PUSH(&catalog->processes,
                   (struct catalog_process){
                       .source = scope.owner, .id = name, .name = "", .node = "", .rank = NO_RANK});
        return;
    case SPACE_THREADS:
        ARRAY_PUSH(&catalog->threads, (struct catalog_thread){.process = scope.owner,
                                                              .id = name,
                                                              .name = "",
                                                              .device = "",
                                                              .is_lanes = scope.part});
        return;
    default:
        ARRAY_PUSH(
            &catalog->counters,
            (struct catalog_counter){.process = scope.owner, .thread = scope.part, .name = name});
        return;
    }
}

static size_t count_in(const struct catalog *catalog, enum space space)
{
    const size_t counts[SPACE_COUNT] = {
        catalog->states.count,  catalog->categories.count, catalog->processes.count,
        catalog->threads.count, catalog->counters.count,
    };
    return counts[space];
}

static uint64_t pack_scope(struct scope scope)
{
    return (uint64_t)scope.part << 32 | (uint64_t)scope.owner << 3 | scope.space;
}

static struct name_index_entry *add_name(struct sink *sink, struct scope scope, struct text name)
{
    buffer_clear(&sink->scratch);
    add_clean(sink, name);
    name = buffer_text(&sink->scratch);
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return NULL;

    struct name_index *names = &sink->registry->names;
    struct name_index_entry *entry = name_index_find(names, pack_scope(scope), name);
    size_t id = count_in(catalog, scope.space), limit = spaces[scope.space].limit;
    bool is_past_limit = !entry && id >= limit;
    sink->registry->name_bytes += entry ? 0 : name.size;
    bool has_room = sink->registry->name_bytes <= ALL_NAMES_LIMIT;
    if (!entry && !is_past_limit && has_room) {
        entry = name_index_add(names, &catalog->arena, pack_scope(scope), name, (uint32_t)id);
        add_to_catalog(catalog, scope, entry->name);
    }
    sink_unlock(sink);
    if (is_past_limit)
        sink_stop_at_limit(sink, limit, spaces[scope.space].plural);
    else if (!has_room)
        sink_stop_at_limit(sink, ALL_NAMES_LIMIT, "bytes of distinct names");
    return entry;
}

/* NULL once the sink has stopped. */
static struct name_index_entry *find_entry(struct sink *sink, struct scope scope, struct text name)
{
    struct name_index_entry *entry =
        name_index_find(&sink->registry->names, pack_scope(scope), name);
    return entry ? entry : add_name(sink, scope, name);
}

static uint32_t find_name(struct sink *sink, struct scope scope, struct text name)
{
    const struct name_index_entry *entry = find_entry(sink, scope, name);
    return entry ? entry->id : 0;
}

/* Takes the lock, and stores the catalog's copy of a text in `kept`. */
static struct catalog *lock_to_keep(struct sink *sink, struct text text, const char **kept)
{
    buffer_clear(&sink->scratch);
    add_clean(sink, text);
    struct catalog *catalog = sink_lock(sink);
    if (catalog)
        *kept = buffer_string(&sink->scratch);
    return catalog;
}

/* Files repeat their metadata, which must not make memory grow. */
static void replace_and_unlock(struct sink *sink, const char **field, const char *text)
{
    if (strcmp(*field, text) != 0)
        *field = arena_copy(&sink->registry->catalog.arena, text_of(text));
    sink_unlock(sink);
}

static struct short_text decimal(int64_t number)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64, number);
    return out;
}

void sink_set_file_node(struct sink *sink, struct text node)
{
    const char *text;
    struct catalog *catalog = lock_to_keep(sink, node, &text);
    if (catalog)
        replace_and_unlock(sink, &catalog->sources.items[sink->source].node, text);
}

uint32_t sink_process(struct sink *sink, struct text id)
{
    return find_name(sink, (struct scope){SPACE_PROCESSES, sink->source, 0}, id);
}

uint32_t sink_rank_process(struct sink *sink, int64_t rank)
{
    struct short_text id = decimal(rank);
    uint32_t process = sink_process(sink, text_of(id.text));
    sink_set_rank(sink, process, rank);
    return process;
}

void sink_name_process(struct sink *sink, uint32_t process, struct text name)
{
    const char *text;
    struct catalog *catalog = lock_to_keep(sink, name, &text);
    if (catalog)
        replace_and_unlock(sink, &catalog->processes.items[process].name, text);
}

void sink_set_rank(struct sink *sink, uint32_t process, int64_t rank)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    catalog->processes.items[process].rank = rank >= 0 && rank <= TIME_LIMIT ? rank : NO_RANK;
    sink_unlock(sink);
}

void sink_set_node(struct sink *sink, uint32_t process, struct text node)
{
    const char *text;
    struct catalog *catalog = lock_to_keep(sink, node, &text);
    if (catalog)
        replace_and_unlock(sink, &catalog->processes.items[process].node, text);
}

void sink_sort_process(struct sink *sink, uint32_t process, int64_t index)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    catalog->processes.items[process].sort_index = index;
    sink_unlock(sink);
}

uint32_t sink_thread(struct sink *sink, uint32_t process, struct text id)
{
    return find_name(sink, (struct scope){SPACE_THREADS, process, false}, id);
}

uint32_t sink_numbered_thread(struct sink *sink, uint32_t process, int64_t id)
{
    struct short_text digits = decimal(id);
    return sink_thread(sink, process, text_of(digits.text));
}

uint32_t sink_lanes(struct sink *sink, uint32_t process, struct text name)
{
    return find_name(sink, (struct scope){SPACE_THREADS, process, true}, name) | LANES_BIT;
}

void sink_name_thread(struct sink *sink, uint32_t thread, struct text name)
{
    const char *text;
    struct catalog *catalog = lock_to_keep(sink, name, &text);
    if (catalog)
        replace_and_unlock(sink, &catalog->threads.items[thread & ~LANES_BIT].name, text);
}

void sink_sort_thread(struct sink *sink, uint32_t thread, int64_t index)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    catalog->threads.items[thread & ~LANES_BIT].sort_index = index;
    sink_unlock(sink);
}

void sink_set_device(struct sink *sink, uint32_t thread, struct text device)
{
    const char *text;
    struct catalog *catalog = lock_to_keep(sink, device, &text);
    if (catalog)
        replace_and_unlock(sink, &catalog->threads.items[thread & ~LANES_BIT].device, text);
}

uint32_t sink_counter(struct sink *sink, uint32_t process, uint32_t thread, struct text name)
{
    thread = thread & LANES_BIT ? NO_ID : thread;
    return find_name(sink, (struct scope){SPACE_COUNTERS, process, thread}, name);
}

uint32_t sink_state(struct sink *sink, struct text name)
{
    return find_name(sink, (struct scope){.space = SPACE_STATES}, name);
}

void sink_colour_state(struct sink *sink, uint32_t state, uint32_t colour)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return;
    /* Where files disagree, the choice must not depend on which was read first. */
    catalog->states.items[state].colour = MIN(catalog->states.items[state].colour, colour);
    sink_unlock(sink);
}

uint32_t sink_category(struct sink *sink, struct text name)
{
    return name.size ? find_name(sink, (struct scope){.space = SPACE_CATEGORIES}, name) : 0;
}

static uint32_t add_kind(struct sink *sink, struct kind kind, uint64_t packed)
{
    struct registry *registry = sink->registry;
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return 0;
    const struct name_index_entry *entry = name_index_find(&registry->kinds, packed, TEXT(""));
    size_t id = entry ? entry->id : catalog->kinds.count;
    if (!entry && id < KIND_LIMIT) {
        ARRAY_PUSH(&catalog->kinds, (struct catalog_kind){.kind = kind});
        name_index_add(&registry->kinds, &registry->kind_entries, packed, TEXT(""), (uint32_t)id);
    }
    sink_unlock(sink);
    if (id >= KIND_LIMIT)
        sink_stop_at_limit(sink, KIND_LIMIT, "combinations of state, category and cpu");
    return id < KIND_LIMIT ? (uint32_t)id : 0;
}

static int32_t usable_cpu(struct sink *sink, int32_t cpu)
{
    if (cpu >= CPU_LIMIT)
        sink_warn(sink, AT_NOWHERE, 0, "ignored a cpu number above %d", CPU_LIMIT - 1);
    return cpu < 0 || cpu >= CPU_LIMIT ? NO_CPU : cpu;
}

/* Never 0. */
static uint64_t pack_place(struct kind kind)
{
    return (uint64_t)(kind.cpu + 2) * CATEGORY_LIMIT + kind.category;
}

uint32_t sink_kind(struct sink *sink, struct kind kind)
{
    kind.cpu = usable_cpu(sink, kind.cpu);
    uint64_t packed = (pack_place(kind) * STATE_LIMIT + kind.state) << 3 | kind.flags;
    const struct name_index_entry *entry =
        name_index_find(&sink->registry->kinds, packed, TEXT(""));
    return entry ? entry->id : add_kind(sink, kind, packed);
}

uint32_t sink_named_kind(struct sink *sink, struct text state, struct text category, int32_t cpu)
{
    struct name_index_entry *entry = find_entry(sink, (struct scope){.space = SPACE_STATES}, state);
    if (!entry)
        return 0;
    struct kind kind = {entry->id, sink_category(sink, category), usable_cpu(sink, cpu), 0};
    uint64_t usual = atomic_load_explicit(&entry->usual_kind, memory_order_relaxed);
    if (usual / KIND_LIMIT == pack_place(kind))
        return (uint32_t)(usual % KIND_LIMIT);
    uint32_t id = sink_kind(sink, kind);
    if (usual == 0)
        atomic_store_explicit(&entry->usual_kind, pack_place(kind) * KIND_LIMIT + id,
                              memory_order_relaxed);
    return id;
}

uint32_t sink_flagged_kind(struct sink *sink, uint32_t kind, unsigned more_flags)
{
    struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return 0;
    struct kind flagged = catalog->kinds.items[kind].kind;
    sink_unlock(sink);
    flagged.flags |= more_flags;
    return sink_kind(sink, flagged);
}
