/* What stands behind a figure, and the way from it to an interval. */
#ifndef LAYUP_ANALYSIS_EVIDENCE_H
#define LAYUP_ANALYSIS_EVIDENCE_H
#include "layup/analysis/selection.h"

/* An interval, with its thread. */
struct hit {
    bool is_found;
    uint32_t thread;
    struct interval interval;
};

/* Each member narrows it down, unless it is NO_ID, NO_CPU, NULL or empty. */
struct evidence {
    uint32_t state, thread, rank, node;
    int32_t cpu;
    const char *category; /* the trace's own text */
    struct range time;

    const char *counter; /* the name of the one whose value it is about; it narrows nothing */

    /* Where the very interval or arrow is known, the rest does not count. */
    struct hit hit;
    bool has_arrow, is_at_head;
    struct arrow arrow;
};

#define ANY_EVIDENCE    \
    ((struct evidence){ \
        .state = NO_ID, .thread = NO_ID, .rank = NO_ID, .node = NO_ID, .cpu = NO_CPU})

/* What a cell's two labels stand for. A label's thread stands for its whole rank or node where that
 * is what its side of the title says, as in "rank/type". */
struct evidence evidence_of_cell(const struct trace *trace, const struct table *table, size_t row,
                                 size_t column);

/* The longest interval that fits it, in its time or else in the window, among what is selected.
 * O(kinds + threads * log n). */
bool evidence_longest(const struct analysis_request *request, const struct evidence *evidence,
                      struct hit *hit, struct error *err);
#endif
