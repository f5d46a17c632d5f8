/* Numbers the ranks, nodes and threads where the files do not. */
#include "resolve.h"

#include <inttypes.h>

struct process_entry {
    const struct catalog_process *process;
    const struct catalog_source *source;
    int64_t number;
    bool has_intervals;
    uint64_t host_intervals;
    struct range host_life; /* in absolute time */
};

struct thread_entry {
    const struct catalog_thread *thread;
    const struct catalog_process *process;
    const char *path, *node;
    uint32_t rank;
};

static int compare_processes(const void *a, const void *b)
{
    const struct process_entry *x = a, *y = b;
    int by_file = x->source == y->source ? 0 : natural_compare(x->source->path, y->source->path);
    return by_file ? by_file : natural_compare(x->process->id, y->process->id);
}

static int compare_rank_numbers(const void *a, const void *b)
{
    const struct process_entry *x = a, *y = b;
    return x->number != y->number ? COMPARE(x->number, y->number) : compare_processes(a, b);
}

/* The process that a profiled program is, among those that its file joins. */
static const struct process_entry *program_of(const struct process_entry *entries, size_t count)
{
    const struct process_entry *most = entries;
    for (size_t i = 1; i < count; i++)
        most = entries[i].host_intervals > most->host_intervals ? &entries[i] : most;
    return most;
}

/* A profiler writes a file for each of its cycles: one host and pid, one after another. */
static bool is_later_cycle(const struct process_entry *earlier, const struct process_entry *later)
{
    return earlier && earlier->source->joins_processes && later->source->joins_processes &&
           *later->source->node && strcmp(earlier->source->node, later->source->node) == 0 &&
           strcmp(earlier->process->id, later->process->id) == 0 && earlier->host_intervals &&
           later->host_intervals && earlier->host_life.to <= later->host_life.from;
}

/* Processes without a rank follow those with one, in natural order of file and id. */
static void number_processes(struct process_entry *entries, size_t count, bool *names_ranks)
{
    int64_t next = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].has_intervals)
            next = MAX(next, entries[i].number + 1);
    *names_ranks = next > 0;

    qsort(entries, count, sizeof *entries, compare_processes);
    const struct process_entry *previous = NULL;
    for (size_t first = 0, end; first < count; first = end) {
        const struct catalog_source *source = entries[first].source;
        bool is_wanted = false;
        for (end = first; end < count && entries[end].source == source; end++) {
            if (!source->joins_processes && compare_processes(&entries[first], &entries[end]) != 0)
                break;
            is_wanted |= entries[end].has_intervals && entries[end].number == NO_RANK;
        }
        if (!is_wanted)
            continue;
        const struct process_entry *program = program_of(entries + first, end - first);
        int64_t number = is_later_cycle(previous, program) ? previous->number : next++;
        for (size_t i = first; i < end; i++)
            if (entries[i].number == NO_RANK)
                entries[i].number = number;
        previous = program;
    }
}

static struct rank *resolve_ranks(struct resolving *resolving)
{
    const struct catalog *catalog = resolving->catalog;
    struct trace *trace = &resolving->out->trace;
    size_t count = catalog->processes.count;
    struct process_entry *entries = SCRATCH(resolving, count, struct process_entry);
    struct rank *ranks = KEPT(resolving, count, struct rank);
    resolving->out->process_ranks = KEPT(resolving, count, uint32_t);

    for (size_t i = 0; i < count; i++) {
        const struct catalog_process *process = &catalog->processes.items[i];
        const struct catalog_source *source = &catalog->sources.items[process->source];
        entries[i] = (struct process_entry){process, source,
                                            process->rank != NO_RANK ? process->rank : source->rank,
                                            .host_life = {INT64_MAX, INT64_MIN}};
    }
    for (size_t i = 0; i < catalog->threads.count; i++) {
        const struct catalog_thread *thread = &catalog->threads.items[i];
        struct process_entry *entry = &entries[thread->process];
        entry->has_intervals |= thread->interval_count > 0;
        if (!thread->interval_count || *thread->device || !is_digit(*entry->process->id))
            continue;
        int64_t clock = entry->source->clock;
        entry->host_intervals += thread->interval_count;
        entry->host_life.from = MIN(entry->host_life.from, sum_add(clock, thread->life.from));
        entry->host_life.to = MAX(entry->host_life.to, sum_add(clock, thread->life.to));
    }
    number_processes(entries, count, &trace->names_ranks);

    qsort(entries, count, sizeof *entries, compare_rank_numbers);
    trace->ranks = ranks;
    for (size_t i = 0; i < count; i++) {
        int64_t number = entries[i].number;
        if (entries[i].has_intervals &&
            (trace->rank_count == 0 || ranks[trace->rank_count - 1].number != number))
            ranks[trace->rank_count++] = (struct rank){
                .label = arena_printf(&resolving->out->arena, "%" PRId64, number),
                .number = number,
            };
    }
    for (size_t i = 0; i < count; i++)
        resolving->out->process_ranks[entries[i].process - catalog->processes.items] =
            trace_find_rank(trace, entries[i].number);
    return ranks;
}

static int compare_thread_ids(const void *a, const void *b)
{
    const struct thread_entry *x = a, *y = b;
    return natural_compare(x->thread->id, y->thread->id);
}

/* The host's empty device name sorts first. */
static int compare_within_rank(const void *a, const void *b)
{
    const struct thread_entry *x = a, *y = b;
    int order = natural_compare(x->thread->device, y->thread->device);
    return order ? order : compare_thread_ids(a, b);
}

static int compare_threads(const void *a, const void *b)
{
    const struct thread_entry *x = a, *y = b;
    int order = COMPARE(!x->thread->interval_count, !y->thread->interval_count);
    order = order ? order : COMPARE(x->rank, y->rank);
    order = order ? order : natural_compare(x->thread->device, y->thread->device);
    if (order == 0 && x->process != y->process) {
        order = natural_compare(x->path, y->path);
        order = order ? order : natural_compare(x->process->id, y->process->id);
    }
    return order ? order : compare_thread_ids(a, b);
}

static bool is_integer(const char *id)
{
    const char *digits = id + (id[0] == '-');
    return digits[0] && !digits[strspn(digits, "0123456789")];
}

/* Sorts a rank's threads, and returns whether they keep the file's numbers. */
static bool order_rank(struct thread_entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, compare_thread_ids);
    bool keeps_ids = true;
    for (size_t i = 0; i < count && keeps_ids; i++)
        keeps_ids = is_integer(entries[i].thread->id) &&
                    (i == 0 || compare_thread_ids(&entries[i - 1], &entries[i]) != 0);
    qsort(entries, count, sizeof *entries, keeps_ids ? compare_within_rank : compare_threads);
    return keeps_ids;
}

static struct thread describe(const struct thread_entry *entry)
{
    const struct catalog_thread *from = entry->thread;
    return (struct thread){
        .label = from->id,
        .label_in_node = from->id,
        .name = from->name,
        .device = from->device,
        .rank = entry->rank,
        .node = NO_ID,
        .row_in_node = NO_ID,
        .source = entry->process->source,
        .interval_count = from->interval_count,
        .instant_count = from->instant_count,
        .arrow_end_count = from->arrow_end_count,
        .cpus = from->cpus,
        .cpu_count = from->cpu_count,
    };
}

static void label_rank(struct resolving *resolving, struct rank *rank, struct thread_entry *entries)
{
    entries += rank->first_thread;
    bool keeps_ids = order_rank(entries, rank->thread_count);
    rank->name = entries[0].process->name;
    for (uint32_t i = 0; i < rank->thread_count; i++) {
        struct thread *thread = &resolving->threads[rank->first_thread + i];
        *thread = describe(&entries[i]);
        if (keeps_ids)
            continue;
        thread->label = arena_printf(&resolving->out->arena, "%" PRIu32, i);
        if (!thread->name[0] && strcmp(thread->label, entries[i].thread->id) != 0)
            thread->name = entries[i].thread->id;
    }
}

static int compare_sources(const void *a, const void *b)
{
    return natural_compare((*(const struct catalog_source *const *)a)->path,
                           (*(const struct catalog_source *const *)b)->path);
}

/* A file that names cpus but no node is one node. Returns such files' numbers, else NULL. */
static const char **number_files_with_cpus(struct resolving *resolving,
                                           const struct thread_entry *entries)
{
    const struct catalog *catalog = resolving->catalog;
    const char **labels = SCRATCH(resolving, catalog->sources.count, const char *);
    const struct catalog_source **files =
        SCRATCH(resolving, catalog->sources.count, const struct catalog_source *);
    size_t count = 0;
    for (size_t i = 0; i < resolving->out->trace.thread_count; i++) {
        uint32_t source = entries[i].process->source;
        if (entries[i].thread->cpu_count && !entries[i].node[0] && !labels[source]) {
            labels[source] = "";
            files[count++] = &catalog->sources.items[source];
        }
    }
    qsort(files, count, sizeof *files, compare_sources);
    for (size_t i = 0; i < count; i++)
        labels[files[i] - catalog->sources.items] = arena_printf(&resolving->out->arena, "%zu", i);
    return labels;
}

static int compare_nodes(const void *a, const void *b)
{
    return natural_compare(((const struct node *)a)->label, ((const struct node *)b)->label);
}

static void resolve_nodes(struct resolving *resolving, struct rank *ranks,
                          struct thread_entry *entries)
{
    struct trace *trace = &resolving->out->trace;
    const char **file_labels = number_files_with_cpus(resolving, entries);
    struct node *nodes = KEPT(resolving, trace->thread_count, struct node);

    size_t count = 0;
    for (size_t i = 0; i < trace->thread_count; i++) {
        const char *of_file = file_labels[entries[i].process->source];
        trace->names_nodes |= entries[i].node[0] != '\0';
        if (!entries[i].node[0])
            entries[i].node = of_file ? of_file : ranks[entries[i].rank].label;
        if (i == 0 || entries[i].node != entries[i - 1].node)
            nodes[count++].label = entries[i].node;
    }
    qsort(nodes, count, sizeof *nodes, compare_nodes);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || compare_nodes(&nodes[trace->node_count - 1], &nodes[i]) != 0)
            nodes[trace->node_count++] = nodes[i];
    trace->nodes = nodes;

    for (size_t i = 0; i < trace->all_thread_count; i++) {
        struct thread *thread = &resolving->threads[i];
        if (i >= trace->thread_count) {
            thread->node = thread->rank == NO_ID ? NO_ID : ranks[thread->rank].node;
            continue;
        }
        struct node key = {entries[i].node};
        struct node *found = bsearch(&key, nodes, trace->node_count, sizeof key, compare_nodes);
        thread->node = (uint32_t)(found - nodes);
        if (i == ranks[thread->rank].first_thread)
            ranks[thread->rank].node = thread->node;
    }
}

static struct thread_entry *list_threads(struct resolving *resolving)
{
    const struct catalog *catalog = resolving->catalog;
    struct trace *trace = &resolving->out->trace;
    struct thread_entry *entries = SCRATCH(resolving, catalog->threads.count, struct thread_entry);
    for (size_t i = 0; i < catalog->threads.count; i++) {
        const struct catalog_thread *thread = &catalog->threads.items[i];
        const struct catalog_process *process = &catalog->processes.items[thread->process];
        const struct catalog_source *source = &catalog->sources.items[process->source];
        if (!thread->interval_count && !thread->instant_count && !thread->arrow_end_count)
            continue;
        entries[trace->all_thread_count++] = (struct thread_entry){
            thread, process, source->path, process->node[0] ? process->node : source->node,
            resolving->out->process_ranks[thread->process]};
        trace->thread_count += thread->interval_count > 0;
    }
    qsort(entries, trace->all_thread_count, sizeof *entries, compare_threads);
    return entries;
}

void resolve_threads(struct resolving *resolving)
{
    const struct catalog *catalog = resolving->catalog;
    struct resolved *out = resolving->out;
    struct trace *trace = &out->trace;
    struct rank *ranks = resolve_ranks(resolving);
    struct thread_entry *entries = list_threads(resolving);
    trace->threads = resolving->threads = KEPT(resolving, trace->all_thread_count, struct thread);
    out->thread_origins = KEPT(resolving, trace->all_thread_count, uint32_t);
    out->thread_places = KEPT(resolving, catalog->threads.count, uint32_t);

    for (uint32_t i = 0; i < trace->all_thread_count; i++) {
        if (i >= trace->thread_count)
            resolving->threads[i] = describe(&entries[i]);
        else if (ranks[entries[i].rank].thread_count++ == 0)
            ranks[entries[i].rank].first_thread = i;
    }
    for (size_t i = 0; i < trace->rank_count; i++)
        label_rank(resolving, &ranks[i], entries);

    for (size_t i = 0; i < catalog->threads.count; i++)
        out->thread_places[i] = NO_ID;
    for (uint32_t i = 0; i < trace->all_thread_count; i++) {
        out->thread_origins[i] = (uint32_t)(entries[i].thread - catalog->threads.items);
        out->thread_places[out->thread_origins[i]] = i;
    }
    resolve_nodes(resolving, ranks, entries);
}
