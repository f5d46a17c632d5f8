/* The steps from a catalog to a trace. */
#ifndef LAYUP_TRACE_RESOLVE_H
#define LAYUP_TRACE_RESOLVE_H
#include "layup/trace/catalog.h"

struct resolving {
    const struct catalog *catalog;
    struct resolved *out;
    struct arena scratch;
    struct thread *threads; /* the trace's, while they may still be written */
    bool ranks_share_name;
};

/* Ranks, nodes, and threads with their labels. */
void resolve_threads(struct resolving *resolving);
void resolve_rows(struct resolving *resolving);
void resolve_screen_order(struct resolving *resolving); /* once the rows are made */
void resolve_warnings(struct resolving *resolving);

#define KEPT(resolving, count, type) \
    ((type *)arena_allocate(&(resolving)->out->arena, count, sizeof(type)))
#define SCRATCH(resolving, count, type) \
    ((type *)arena_allocate(&(resolving)->scratch, count, sizeof(type)))
#endif
