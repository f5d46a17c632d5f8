#include "call_paths.h"

#include "analysis/core/call_site.h"
#include "analysis/core/in_view.h"

uint32_t call_paths_child(struct call_paths *paths, uint32_t parent, uint32_t state, uint32_t site)
{
    struct calltree *tree = &paths->tree;
    uint64_t key = (uint64_t)parent << 32 | state;
    key = site ? hash_number(site, key) : key;
    uint32_t child = map_get(&paths->child_of, key);
    if (child != NO_ID)
        return child;
    if (state != NO_ID && tree->nodes.count >= paths->limit)
        return call_paths_child(paths, parent, NO_ID, 0);

    tree->has_lumps |= state == NO_ID;
    child = (uint32_t)tree->nodes.count;
    struct call_node node = {.parent = parent, .state = state, .site = site, .thread = NO_ID};
    node.depth = parent < child ? tree->nodes.items[parent].depth + 1 : 0;
    ARRAY_PUSH(&tree->nodes, node);
    map_put(&paths->child_of, key, child);
    return child;
}

static bool has_better_instance(const struct call_node *a, const struct call_node *b)
{
    int64_t longer = range_length(a->instance) - range_length(b->instance);
    if (longer != 0)
        return longer > 0;
    return a->thread != b->thread ? a->thread < b->thread : a->instance.from < b->instance.from;
}

void call_node_add(struct call_node *node, const struct call_node *more)
{
    node->inclusive = sum_add(node->inclusive, more->inclusive);
    node->exclusive = sum_add(node->exclusive, more->exclusive);
    node->count = sum_add(node->count, more->count);
    node->total = sum_add(node->total, more->total);
    if (has_better_instance(more, node)) {
        node->thread = more->thread;
        node->instance = more->instance;
    }
}

void call_paths_free(struct call_paths *paths)
{
    calltree_free(&paths->tree);
    map_free(&paths->child_of);
}

/* ---- Gathering ---- */

struct open_call {
    int64_t end;
    uint32_t node;
};

struct walker {
    const struct trace *trace;
    const struct selection *selection;
    struct call_paths paths;
    ARRAY(struct open_call) stack;
    uint32_t thread;
    bool may_lump;

    bool wants_sites, has_sites, has_failed; /* the second is the thread's */
    struct store_reader *reader;
    struct site_reader sites;
    struct error *err;
};

static uint32_t site_of(struct walker *walker, const struct interval *call)
{
    struct detail detail;
    if (!walker->has_sites || !call->detail || walker->has_failed)
        return 0;
    walker->has_failed =
        !store_detail(walker->reader, walker->thread, call->detail, &detail, walker->err);
    struct text site = walker->has_failed ? TEXT("") : site_text(&walker->sites, &detail);
    return site.size ? (uint32_t)text_hash(site, 0) | 1 : 0;
}

static void add_call(struct walker *walker, const struct interval *call)
{
    uint32_t parent = NO_ID;
    for (; walker->stack.count > 0; walker->stack.count--) {
        const struct open_call *open = &walker->stack.items[walker->stack.count - 1];
        if (open->end >= call->end && open->end > call->begin) {
            parent = open->node;
            break;
        }
    }
    struct calltree *tree = &walker->paths.tree;
    if (parent != NO_ID && tree->nodes.items[parent].state == NO_ID) {
        struct call_node *lump = &tree->nodes.items[parent];
        lump->exclusive = sum_add(lump->exclusive, call->exclusive);
        return;
    }
    uint32_t node = call_paths_child(
        &walker->paths, parent, trace_state_of(walker->trace, call->kind), site_of(walker, call));
    struct range window = walker->selection->window;
    call_node_add(&tree->nodes.items[node],
                  &(struct call_node){.thread = walker->thread,
                                      .instance = {call->begin, call->end},
                                      .inclusive = range_length(part_in_window(call, window)),
                                      .exclusive = call->exclusive,
                                      .count = call->begin >= window.from});
    ARRAY_PUSH(&walker->stack, (struct open_call){call->end, node});
}

static bool has_given_up(const struct walker *walker)
{
    return walker->paths.tree.has_lumps && !walker->may_lump;
}

static bool visit_calls(void *context, const struct interval *calls, size_t count)
{
    struct walker *walker = context;
    for (size_t i = 0; i < count; i++)
        if (selection_includes(walker->trace, walker->selection, walker->thread, calls[i].kind))
            add_call(walker, &calls[i]);
    return !has_given_up(walker);
}

static bool walk_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    struct walker *walker = (struct walker *)context + worker;
    walker->thread = (uint32_t)item;
    walker->stack.count = 0;
    if (has_given_up(walker) || !thread_in_view(walker->trace, walker->selection, walker->thread))
        return true;
    struct scan scan = {walker->thread, walker->selection->window, NULL,
                        .exclusive = EXCLUSIVE_IN_WINDOW};
    walker->has_sites = walker->wants_sites && thread_has_sites(walker->trace, walker->thread);
    walker->reader = reader;
    walker->err = err;
    bool ok = store_scan(reader, &scan, visit_calls, walker, err) && !walker->has_failed;
    site_reader_free(&walker->sites);
    return ok;
}

static void merge(struct call_paths *into, const struct calltree *tree)
{
    uint32_t *places = xcalloc(tree->nodes.count, sizeof *places);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        places[i] = call_paths_child(into, node->parent == NO_ID ? NO_ID : places[node->parent],
                                     node->state, node->site);

        call_node_add(&into->tree.nodes.items[places[i]], node);
    }
    free(places);
}

static bool gather_with(const struct analysis_request *request, unsigned jobs,
                        struct call_paths *paths, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct walker walkers[WORKER_LIMIT];
    for (unsigned i = 0; i < WORKER_LIMIT; i++)
        walkers[i] = (struct walker){.trace = trace,
                                     .selection = &request->selection,
                                     .paths.limit = CALLTREE_NODE_LIMIT / jobs,
                                     .may_lump = jobs == 1,
                                     .wants_sites = !request->state};
    bool ok = store_run(request->store, jobs, request->cancel, trace->thread_count, walk_thread,
                        walkers, err);
    *paths = walkers[0].paths;
    paths->limit = CALLTREE_NODE_LIMIT;
    free(walkers[0].stack.items);
    for (unsigned i = 1; i < jobs; i++) {
        if (ok)
            merge(paths, &walkers[i].paths.tree);
        call_paths_free(&walkers[i].paths);
        free(walkers[i].stack.items);
    }
    return ok;
}

bool call_paths_gather(const struct analysis_request *request, struct call_paths *paths,
                       struct error *err)
{
    unsigned jobs = CLAMP(request->jobs, 1, WORKER_LIMIT);
    bool ok = gather_with(request, jobs, paths, err);
    /* Which paths find no space must not depend on how the threads were shared out. */
    if (ok && jobs > 1 && paths->tree.has_lumps) {
        call_paths_free(paths);
        ok = gather_with(request, 1, paths, err);
    }
    struct call_node *nodes = paths->tree.nodes.items;
    for (size_t i = paths->tree.nodes.count; ok && i-- > 0;) {
        nodes[i].total = sum_add(nodes[i].total, nodes[i].exclusive);
        if (nodes[i].parent != NO_ID)
            nodes[nodes[i].parent].total = sum_add(nodes[nodes[i].parent].total, nodes[i].total);
    }
    return ok;
}
