/* Finds a node, or a pair of nodes, whose messages take far longer than others of their size. */
#ifndef LAYUP_ANALYSIS_LINKS_H
#define LAYUP_ANALYSIS_LINKS_H

#include "analysis/waits/sweep.h"

enum { SIZE_CLASSES = 16 };

struct slow_link {
    uint32_t node;              /* NO_ID if none is slow */
    uint32_t other_node;        /* NO_ID if all of the node's links are */
    int64_t cost, usual_cost;   /* of its calls, in all; what others would have taken */
    double usual[SIZE_CLASSES]; /* for one call; INFINITY where there is no comparison */
    struct label evidence;
};

/* One sweep of the window. */
bool slow_link_find(const struct analysis_request *request, const struct matching *matching,
                    struct range window, struct slow_link *link, struct error *err);
/* The most that a call's own cost would be if the link were like the others. */
double slow_link_limit(const struct slow_link *link, const struct trace *trace,
                       const struct swept_call *swept);

#endif
