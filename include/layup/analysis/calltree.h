/* The call paths of a selection, added up over its threads.
 *
 * A call's parent is the interval begun last that wholly contains it, so two that partly overlap
 * are siblings. A hidden state is left out of paths, and its own time is left out of `total`. */
#ifndef LAYUP_ANALYSIS_CALLTREE_H
#define LAYUP_ANALYSIS_CALLTREE_H
#include "layup/analysis/selection.h"
#include "layup/base/buffer.h"

enum { CALLTREE_NODE_LIMIT = 1 << 19 };

/* Times are clipped to the window, and may be SUM_OVERFLOW. In a tree of callers, the figures and
 * the instance are those of the root's state, where it was reached through this path. */
struct call_node {
    uint32_t parent;  /* an earlier node, or NO_ID for a root */
    uint32_t state;   /* NO_ID for a lump: the parent's other children, with all that is in them */
    uint32_t site;    /* a hash of where it was called, which tells siblings apart; else 0 */
    const char *name; /* the state's with that site; else NULL */
    uint32_t depth;   /* 0 for a root */
    uint32_t thread;  /* of `instance` */
    struct range instance; /* the longest */
    int64_t inclusive, exclusive;
    int64_t count; /* of calls that begin in the window */
    /* The exclusive time of these calls and all within them: a flame's width. Unlike `inclusive`,
     * it is never less than the children's together. */
    int64_t total;
};

/* Zeroed, it is empty. */
struct calltree {
    /* Depth first; siblings by falling total, and a lump last. */
    ARRAY(struct call_node) nodes;
    bool has_lumps;
    struct arena arena;
};

/* Top-down; or, with request->state, a root for each state that matches, with its callers as
 * children. A recursive call then belongs to the outermost call of its state.
 *
 * Keeps the `limit` largest nodes (0 for CALLTREE_NODE_LIMIT), and beside them at most one lump
 * for each parent. Some 50 ns an interval. Free the tree also after a failure. */
bool calltree_compute(const struct analysis_request *request, size_t limit, struct calltree *tree,
                      struct error *err);
void calltree_free(struct calltree *tree);

const char *calltree_name(const struct trace *trace, const struct call_node *node);

/* Appends the names from the root to a node, joined by ";". A ";" in a name becomes ":". Unless
 * `most` is 0, a path of more names than that loses its middle. */
void calltree_add_path(const struct calltree *tree, const struct trace *trace, size_t node,
                       size_t most, struct buffer *out);
#endif
