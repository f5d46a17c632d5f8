/* The order of rows on screen, where a file gives sort indexes. They order the processes of one
 * file and the threads of one process, and change no number or label. */
#include "resolve.h"

enum { KEY_COUNT = 7 };

struct sorted_row {
    int64_t keys[KEY_COUNT];
    uint32_t row;
};

static int compare_rows(const void *a, const void *b)
{
    const struct sorted_row *x = a, *y = b;
    for (size_t i = 0; i < KEY_COUNT; i++)
        if (x->keys[i] != y->keys[i])
            return COMPARE(x->keys[i], y->keys[i]);
    return COMPARE(x->row, y->row);
}

/* Sorts the entries, and keeps their order unless it is the natural one. */
static void keep_order(struct resolving *resolving, enum view view, struct sorted_row *entries)
{
    struct rows *rows = &resolving->out->trace.rows[view];
    uint32_t *order = KEPT(resolving, rows->count, uint32_t);
    qsort(entries, rows->count, sizeof *entries, compare_rows);
    for (size_t i = 0; i < rows->count; i++)
        if ((order[i] = entries[i].row) != i)
            rows->screen_order = order;
}

static const struct catalog_thread *origin_of(const struct resolving *resolving, uint32_t thread)
{
    return &resolving->catalog->threads.items[resolving->out->thread_origins[thread]];
}

static int64_t process_index_of(const struct resolving *resolving, uint32_t thread)
{
    return resolving->catalog->processes.items[origin_of(resolving, thread)->process].sort_index;
}

/* Numbers groups from 1 in order of first appearance, which keeps each together when sorted. */
static uint32_t group_number(uint32_t *numbers, uint32_t group, size_t place)
{
    if (!numbers[group])
        numbers[group] = (uint32_t)place + 1;
    return numbers[group];
}

static bool has_sort_indexes(const struct resolving *resolving)
{
    for (uint32_t i = 0; i < resolving->out->trace.thread_count; i++)
        if (origin_of(resolving, i)->sort_index || process_index_of(resolving, i))
            return true;
    return false;
}

void resolve_screen_order(struct resolving *resolving)
{
    if (!has_sort_indexes(resolving))
        return;
    const struct trace *trace = &resolving->out->trace;
    struct sorted_row *entries = SCRATCH(resolving, trace->thread_count, struct sorted_row);
    uint32_t *sources = SCRATCH(resolving, trace->source_count, uint32_t);
    uint32_t *processes = SCRATCH(resolving, resolving->catalog->processes.count, uint32_t);
    uint32_t *nodes = SCRATCH(resolving, trace->node_count, uint32_t);

    for (uint32_t i = 0; i < trace->rank_count; i++) {
        uint32_t first = trace->ranks[i].first_thread;
        entries[i] = (struct sorted_row){{group_number(sources, trace->threads[first].source, i),
                                          process_index_of(resolving, first)},
                                         i};
    }
    keep_order(resolving, VIEW_RANK, entries);

    for (uint32_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        const struct catalog_thread *origin = origin_of(resolving, i);
        uint32_t first = trace->ranks[thread->rank].first_thread;
        entries[i] = (struct sorted_row){
            {sources[trace->threads[first].source], process_index_of(resolving, first),
             thread->rank, thread->device[0] != '\0', process_index_of(resolving, i),
             group_number(processes, origin->process, i), origin->sort_index},
            i};
    }
    keep_order(resolving, VIEW_RANK_THREAD, entries);
    if (!trace->rows[VIEW_RANK_THREAD].screen_order)
        return;

    for (size_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[entries[i].row];
        uint32_t node = trace->names_nodes ? thread->node : group_number(nodes, thread->node, i);
        entries[i] = (struct sorted_row){{node, (int64_t)i}, thread->row_in_node};
    }
    keep_order(resolving, VIEW_NODE_THREAD, entries);
}
