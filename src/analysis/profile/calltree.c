/* Turns gathered call paths round, orders them and cuts them down. Nothing here recurses. */
#include "analysis/core/call_site.h"
#include "call_paths.h"
#include "layup/analysis/condition.h"

void calltree_free(struct calltree *tree)
{
    free(tree->nodes.items);
    arena_free(&tree->arena);
    *tree = (struct calltree){0};
}

/* ---- Order ---- */

struct sort_key {
    uint32_t parent, state, site, node;
    int64_t total;
};

static int compare_siblings(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    if (a->parent != b->parent) /* roots, whose parent wraps round to 0, come first */
        return COMPARE(a->parent + 1, b->parent + 1);
    if (a->total == b->total || a->state == NO_ID || b->state == NO_ID)
        return a->state != b->state ? COMPARE(a->state, b->state) : COMPARE(a->site, b->site);
    return COMPARE(b->total, a->total);
}

static int compare_largest_first(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->node, b->node);
}

static struct sort_key *sorted_keys(const struct calltree *tree,
                                    int (*compare)(const void *, const void *))
{
    struct sort_key *keys = xcalloc(tree->nodes.count, sizeof *keys);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        keys[i] = (struct sort_key){node->parent, node->state, node->site, i, node->total};
    }
    qsort(keys, tree->nodes.count, sizeof *keys, compare);
    return keys;
}

struct collective_key {
    uint32_t descendants, place, taken; /* `taken`: places after its own that children have */
};

/* Replaces `ordered` with the nodes of `paths`, depth first, and frees those. */
static void put_in_order(struct call_paths *paths, struct calltree *ordered)
{
    const struct call_node *nodes = paths->tree.nodes.items;
    size_t count = paths->tree.nodes.count;
    map_free(&paths->child_of);
    calltree_free(ordered);
    struct sort_key *keys = sorted_keys(&paths->tree, compare_siblings);
    struct collective_key *slots = xcalloc(count, sizeof *slots);
    ARRAY_RESERVE(&ordered->nodes, count + 1);
    for (size_t i = count; i-- > 0;)
        if (nodes[i].parent != NO_ID)
            slots[nodes[i].parent].descendants += slots[i].descendants + 1;
    struct collective_key top = {.place = NO_ID};
    for (size_t i = 0; i < count; i++) {
        struct collective_key *parent = keys[i].parent == NO_ID ? &top : &slots[keys[i].parent];
        struct collective_key *slot = &slots[keys[i].node];
        slot->place = parent->place + 1 + parent->taken;
        parent->taken += slot->descendants + 1;
        ordered->nodes.items[slot->place] = nodes[keys[i].node];
        ordered->nodes.items[slot->place].parent = parent->place;
    }
    ordered->nodes.count = count;
    ordered->has_lumps = paths->tree.has_lumps;
    free(keys);
    free(slots);
    call_paths_free(paths);
}

/* ---- The largest nodes ---- */

/* No child is larger than its parent or stands before it, so a kept node's parent is kept. */
static void keep_largest(const struct calltree *tree, size_t limit, bool is_top_down,
                         struct call_paths *kept)
{
    struct sort_key *keys = sorted_keys(tree, compare_largest_first);
    uint32_t *places = xcalloc(tree->nodes.count, sizeof *places);
    for (size_t i = limit; i < tree->nodes.count; i++)
        places[keys[i].node] = NO_ID;
    *kept = (struct call_paths){.limit = SIZE_MAX};
    for (size_t i = 0; i < tree->nodes.count; i++) {
        struct call_node node = tree->nodes.items[i];
        if (node.parent != NO_ID && places[node.parent] == NO_ID)
            continue;
        bool is_kept = places[i] != NO_ID;
        uint32_t place = call_paths_child(kept, node.parent == NO_ID ? NO_ID : places[node.parent],
                                          is_kept ? node.state : NO_ID, is_kept ? node.site : 0);
        if (is_kept)
            places[i] = place;
        else if (is_top_down)
            node.exclusive = node.total;
        call_node_add(&kept->tree.nodes.items[place], &node);
    }
    free(keys);
    free(places);
}

/* ---- Callers ---- */

/* Moves a recursive call's own time and count to the next call of its state further out. */
static bool fold_recursion(struct calltree *tree, size_t index)
{
    struct call_node *nodes = tree->nodes.items, *call = &nodes[index];
    uint32_t outer = call->parent;
    while (outer != NO_ID && nodes[outer].state != call->state)
        outer = nodes[outer].parent;
    if (outer == NO_ID)
        return false;
    nodes[outer].exclusive = sum_add(nodes[outer].exclusive, call->exclusive);
    nodes[outer].count = sum_add(nodes[outer].count, call->count);
    return true;
}

static void add_callers(const struct calltree *tree, uint32_t call, struct call_paths *callers)
{
    const struct call_node *nodes = tree->nodes.items;
    uint32_t place = NO_ID;
    for (uint32_t frame = call; frame != NO_ID; frame = nodes[frame].parent) {
        place = call_paths_child(callers, place, nodes[frame].state, 0);
        call_node_add(&callers->tree.nodes.items[place], &nodes[call]);
        if (callers->tree.nodes.items[place].state == NO_ID)
            break;
    }
}

static bool turn_round(const struct analysis_request *request, struct calltree *tree,
                       struct call_paths *callers, struct error *err)
{
    size_t matches;
    bool *wanted = states_matching(store_trace(request->store), request->state, &matches);
    *callers = (struct call_paths){.limit = CALLTREE_NODE_LIMIT, .tree.has_lumps = tree->has_lumps};
    bool ok = true;
    for (size_t i = tree->nodes.count; ok && i-- > 0;) {
        uint32_t state = tree->nodes.items[i].state;
        if (is_cancelled(request->cancel))
            ok = fail_cancelled(err);
        else if (state != NO_ID && wanted[state] && !fold_recursion(tree, i))
            add_callers(tree, (uint32_t)i, callers);
    }
    free(wanted);
    return ok;
}

bool calltree_compute(const struct analysis_request *request, size_t limit, struct calltree *tree,
                      struct error *err)
{
    struct call_paths paths = {0};
    *tree = (struct calltree){0};
    bool ok = refuse_condition(&request->selection, "a call tree", err) &&
              call_paths_gather(request, &paths, err);
    if (ok)
        put_in_order(&paths, tree);
    if (ok && request->state) {
        ok = turn_round(request, tree, &paths, err);
        if (ok)
            put_in_order(&paths, tree);
    }
    if (ok && limit > 0 && tree->nodes.count > limit) {
        keep_largest(tree, limit, !request->state, &paths);
        put_in_order(&paths, tree);
    }
    call_paths_free(&paths);
    for (size_t i = 0; ok && i < tree->nodes.count; i++) {
        struct call_node *node = &tree->nodes.items[i];
        if (node->site)
            node->name = arena_printf(
                &tree->arena, "%s%s", calltree_name(store_trace(request->store), node),
                site_at(request, node->thread, node->state, node->instance.from, &tree->arena));
    }
    return ok;
}

/* ---- Names ---- */

const char *calltree_name(const struct trace *trace, const struct call_node *node)
{
    if (node->name)
        return node->name;
    return node->state == NO_ID ? "(others)" : trace->states[node->state].name;
}

void calltree_add_path(const struct calltree *tree, const struct trace *trace, size_t node,
                       size_t most, struct buffer *out)
{
    const struct call_node *nodes = tree->nodes.items;
    size_t length = (size_t)nodes[node].depth + 1;
    uint32_t *frames = xcalloc(length, sizeof *frames);
    for (uint32_t frame = (uint32_t)node; frame != NO_ID; frame = nodes[frame].parent)
        frames[nodes[frame].depth] = frame;
    for (size_t i = 0; i < length; i++) {
        buffer_add_string(out, i > 0 ? ";" : "");
        if (most > 0 && length > most && i == most / 2) {
            buffer_printf(out, "(%zu more);", length - most);
            i += length - most;
        }
        for (const char *name = calltree_name(trace, &nodes[frames[i]]); *name; name++)
            buffer_add_byte(out, *name == ';' ? ':' : *name);
    }
    free(frames);
}
