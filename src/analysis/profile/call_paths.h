/* A call tree while it grows: nodes in order of arrival, so each after its parent. */
#ifndef LAYUP_ANALYSIS_PROFILE_CALL_PATHS_H
#define LAYUP_ANALYSIS_PROFILE_CALL_PATHS_H
#include "layup/analysis/calltree.h"

struct call_paths {
    struct calltree tree;
    struct map child_of; /* by parent and state */
    size_t limit;        /* past it, new paths go to lumps */
};

/* Finds or makes a child, which may be a lump. */
uint32_t call_paths_child(struct call_paths *paths, uint32_t parent, uint32_t state, uint32_t site);
void call_node_add(struct call_node *node, const struct call_node *more);
void call_paths_free(struct call_paths *paths);

/* The top-down tree, with totals. Free it also after a failure. */
bool call_paths_gather(const struct analysis_request *request, struct call_paths *paths,
                       struct error *err);
#endif
