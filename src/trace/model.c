#include "layup/trace/trace.h"

#include "order.h"

const char *field_name(enum field field)
{
    static const char *const names[FIELD_COUNT] = {
        "communicator", "root", "peer", "tag", "bytes", "correlation",
    };
    return names[field];
}

static const struct {
    const char *name, *in_jumpshot;
} views[VIEW_COUNT] = {
    [VIEW_RANK] = {"rank", "MPI-rank:0"},
    [VIEW_RANK_THREAD] = {"rank:thread", "MPI-rank:LocalThreadID"},
    [VIEW_NODE_THREAD] = {"node:thread", "node:thread"},
    [VIEW_NODE_CPU] = {"node:cpu", "NodeID:LocalCpuID"},
    [VIEW_NODE] = {"node", "node"},
};

const char *view_name(enum view view)
{
    return views[view].name;
}

bool view_parse(const char *name, enum view *view)
{
    for (enum view each = 0; each < VIEW_COUNT; each++) {
        if (text_is_any_case(text_of(name), views[each].name) ||
            text_is_any_case(text_of(name), views[each].in_jumpshot)) {
            *view = each;
            return true;
        }
    }
    return false;
}

int compare_state_names(const char *a, const char *b)
{
    int by_running = COMPARE(is_last_state(a), is_last_state(b));
    return by_running ? by_running : natural_compare(a, b);
}

static uint32_t search(const void *key, const void *items, size_t count, size_t size,
                       int (*compare)(const void *, const void *))
{
    const char *found = count ? bsearch(key, items, count, size, compare) : NULL;
    return found ? (uint32_t)((size_t)(found - (const char *)items) / size) : NO_ID;
}

static int compare_cpu_rows(const void *a, const void *b)
{
    const struct row *x = a, *y = b;
    return x->node != y->node ? COMPARE(x->node, y->node) : COMPARE(x->cpu, y->cpu);
}

uint32_t trace_row_of(const struct trace *trace, enum view view, uint32_t thread, int32_t cpu)
{
    if (thread >= trace->all_thread_count)
        return NO_ID;
    const struct thread *found = &trace->threads[thread];
    if (view == VIEW_RANK)
        return found->rank;
    if (view == VIEW_NODE)
        return found->node;
    if (thread >= trace->thread_count)
        return NO_ID;
    if (view != VIEW_NODE_CPU)
        return view == VIEW_RANK_THREAD ? thread : found->row_in_node;
    struct row key = {.node = found->node, .cpu = cpu};
    return search(&key, trace->rows[view].items, trace->rows[view].count, sizeof key,
                  compare_cpu_rows);
}

static int compare_with_state(const void *name, const void *state)
{
    return compare_state_names(name, ((const struct state *)state)->name);
}

uint32_t trace_find_state(const struct trace *trace, const char *name)
{
    return search(name, trace->states, trace->state_count, sizeof *trace->states,
                  compare_with_state);
}

static int compare_with_rank(const void *number, const void *rank)
{
    return COMPARE(*(const int64_t *)number, ((const struct rank *)rank)->number);
}

uint32_t trace_find_rank(const struct trace *trace, int64_t number)
{
    return search(&number, trace->ranks, trace->rank_count, sizeof *trace->ranks,
                  compare_with_rank);
}
