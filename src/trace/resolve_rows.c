/* The rows of the views. */
#include "resolve.h"

#include <inttypes.h>
#include <strings.h>

struct placed_thread {
    const struct thread *thread;
    uint32_t id;
    int32_t cpu;
};

static int compare_places(const void *a, const void *b)
{
    const struct placed_thread *x = a, *y = b;
    int order = COMPARE(x->thread->node, y->thread->node);
    order = order ? order : COMPARE(x->cpu, y->cpu);
    return order ? order : COMPARE(x->id, y->id);
}

static int compare_labels(const void *a, const void *b)
{
    const struct placed_thread *x = a, *y = b;
    return natural_compare(x->thread->label, y->thread->label);
}

static int compare_host_first(const void *a, const void *b)
{
    const struct placed_thread *x = a, *y = b;
    int order = natural_compare(x->thread->device, y->thread->device);
    return order ? order : compare_labels(a, b);
}

/* Files often name only their processes. A name such as "MPI Rank 3" would repeat the label,
 * and one that all ranks share tells no rows apart. */
static const char *thread_row_name(const struct resolving *resolving, uint32_t id)
{
    const struct thread *thread = &resolving->threads[id];
    if (thread->name[0] || thread->device[0])
        return thread->name[0] ? thread->name : thread->device;
    const struct catalog *catalog = resolving->catalog;
    uint32_t process = catalog->threads.items[resolving->out->thread_origins[id]].process;
    const char *name = catalog->processes.items[process].name;
    bool is_rank = strncasecmp(name, "rank ", 5) == 0 || strncasecmp(name, "MPI rank ", 9) == 0;
    return is_rank || resolving->ranks_share_name ? "" : name;
}

static struct row thread_row(struct resolving *resolving, const uint32_t *id, const char *owner,
                             const char *number)
{
    const struct thread *thread = &resolving->threads[*id];
    return (struct row){
        .label = arena_printf(&resolving->out->arena, "%s:%s", owner, number),
        .name = thread_row_name(resolving, *id),
        .rank = thread->rank,
        .node = thread->node,
        .cpu = NO_CPU,
        .threads = id,
        .thread_count = 1,
    };
}

static void add_rank_views(struct resolving *resolving, const uint32_t *ids)
{
    struct trace *trace = &resolving->out->trace;
    struct row *ranks = KEPT(resolving, trace->rank_count, struct row);
    struct row *threads = KEPT(resolving, trace->thread_count, struct row);
    for (uint32_t i = 0; i < trace->rank_count; i++) {
        const struct rank *rank = &trace->ranks[i];
        ranks[i] = (struct row){
            .label = rank->label,
            .name = trace->names_nodes ? trace->nodes[rank->node].label : rank->name,
            .rank = i,
            .node = rank->node,
            .cpu = NO_CPU,
            .threads = ids + rank->first_thread,
            .thread_count = rank->thread_count,
        };
    }
    for (size_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        threads[i] =
            thread_row(resolving, ids + i, trace->ranks[thread->rank].label, thread->label);
    }
    trace->rows[VIEW_RANK] = (struct rows){.items = ranks, .count = trace->rank_count};
    trace->rows[VIEW_RANK_THREAD] = (struct rows){.items = threads, .count = trace->thread_count};
}

/* Orders a node's threads, and renumbers them if two have the same number. */
static void label_node(struct resolving *resolving, struct placed_thread *places, size_t count)
{
    qsort(places, count, sizeof *places, compare_labels);
    bool keeps_labels = true;
    for (size_t i = 1; i < count && keeps_labels; i++)
        keeps_labels = compare_labels(&places[i - 1], &places[i]) != 0;
    qsort(places, count, sizeof *places, keeps_labels ? compare_host_first : compare_places);
    for (size_t i = 0; i < count; i++)
        resolving->threads[places[i].id].label_in_node =
            keeps_labels ? places[i].thread->label : arena_printf(&resolving->out->arena, "%zu", i);
}

/* "r4-7", or "4 ranks" where they are not numbered in a run. */
static const char *name_ranks(struct resolving *resolving, const struct row *node)
{
    const struct trace *trace = &resolving->out->trace;
    const struct rank *first = &trace->ranks[trace->threads[node->threads[0]].rank], *last = first;
    int64_t count = 1;
    bool is_run = true;
    for (size_t i = 1; i < node->thread_count; i++) {
        const struct rank *rank = &trace->ranks[trace->threads[node->threads[i]].rank];
        is_run &= rank == last || rank->number - 1 == last->number;
        count += rank != last;
        last = rank;
    }
    struct arena *arena = &resolving->out->arena;
    if (count == 1)
        return arena_printf(arena, "r%s", first->label);
    return is_run ? arena_printf(arena, "r%s-%s", first->label, last->label)
                  : arena_printf(arena, "%" PRId64 " ranks", count);
}

/* The places are in order of node and thread. */
static void add_node_view(struct resolving *resolving, const struct placed_thread *places)
{
    struct trace *trace = &resolving->out->trace;
    struct row *rows = KEPT(resolving, trace->node_count, struct row);
    uint32_t *ids = KEPT(resolving, trace->thread_count, uint32_t);
    for (size_t i = 0; i < trace->thread_count; i++) {
        uint32_t node = places[i].thread->node;
        if (!rows[node].threads)
            rows[node] = (struct row){trace->nodes[node].label, .rank = NO_ID, .node = node,
                                      .cpu = NO_CPU, .threads = ids + i};
        ids[i] = places[i].id;
        rows[node].thread_count++;
    }
    for (size_t i = 0; i < trace->node_count; i++)
        rows[i].name = name_ranks(resolving, &rows[i]);
    trace->rows[VIEW_NODE] = (struct rows){.items = rows, .count = trace->node_count};
}

static void add_node_views(struct resolving *resolving, const uint32_t *ids)
{
    struct trace *trace = &resolving->out->trace;
    size_t count = trace->thread_count;
    struct placed_thread *places = SCRATCH(resolving, count, struct placed_thread);
    struct row *rows = KEPT(resolving, count, struct row);
    for (uint32_t i = 0; i < count; i++)
        places[i] = (struct placed_thread){&trace->threads[i], i, NO_CPU};
    qsort(places, count, sizeof *places, compare_places);
    add_node_view(resolving, places);

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && places[end].thread->node == places[first].thread->node)
            end++;
        label_node(resolving, places + first, end - first);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct thread *thread = &resolving->threads[places[i].id];
        thread->row_in_node = i;
        rows[i] = thread_row(resolving, ids + places[i].id, trace->nodes[thread->node].label,
                             thread->label_in_node);
    }
    trace->rows[VIEW_NODE_THREAD] = (struct rows){.items = rows, .count = count};
}

static bool starts_cpu_row(const struct placed_thread *places, size_t index)
{
    return index == 0 || places[index].cpu != places[index - 1].cpu ||
           places[index].thread->node != places[index - 1].thread->node;
}

static void add_node_cpu_view(struct resolving *resolving)
{
    struct trace *trace = &resolving->out->trace;
    size_t count = 0, row_count = 0;
    for (size_t i = 0; i < trace->thread_count; i++)
        count += trace->threads[i].cpu_count;
    struct placed_thread *places = SCRATCH(resolving, count, struct placed_thread);
    uint32_t *ids = KEPT(resolving, count, uint32_t);
    count = 0;
    for (uint32_t i = 0; i < trace->thread_count; i++)
        for (size_t c = 0; c < trace->threads[i].cpu_count; c++)
            places[count++] =
                (struct placed_thread){&trace->threads[i], i, trace->threads[i].cpus[c]};
    qsort(places, count, sizeof *places, compare_places);

    for (size_t i = 0; i < count; i++)
        row_count += starts_cpu_row(places, i);
    struct row *rows = KEPT(resolving, row_count, struct row);
    trace->rows[VIEW_NODE_CPU] = (struct rows){.items = rows, .count = row_count};
    row_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = places[i].thread->node;
        if (starts_cpu_row(places, i))
            rows[row_count++] = (struct row){
                .label = arena_printf(&resolving->out->arena, "%s:%" PRId32,
                                      trace->nodes[node].label, places[i].cpu),
                .name = "",
                .rank = NO_ID,
                .node = node,
                .cpu = places[i].cpu,
                .threads = ids + i,
            };
        ids[i] = places[i].id;
        rows[row_count - 1].thread_count++;
    }
}

void resolve_rows(struct resolving *resolving)
{
    struct trace *trace = &resolving->out->trace;
    uint32_t *ids = KEPT(resolving, trace->thread_count, uint32_t);
    for (uint32_t i = 0; i < trace->thread_count; i++)
        ids[i] = i;
    resolving->ranks_share_name = trace->rank_count > 1;
    for (size_t i = 1; i < trace->rank_count; i++)
        resolving->ranks_share_name &= strcmp(trace->ranks[i].name, trace->ranks[0].name) == 0;
    trace->default_view = trace->names_nodes ? VIEW_NODE_THREAD : VIEW_RANK_THREAD;
    add_rank_views(resolving, ids);
    add_node_views(resolving, ids);
    add_node_cpu_view(resolving);
    resolve_screen_order(resolving);
}
