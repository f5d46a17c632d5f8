/* Which interval an arrow's end belongs to, and the other way round. */
#ifndef LAYUP_ANALYSIS_ARROW_ENDS_H
#define LAYUP_ANALYSIS_ARROW_ENDS_H
#include "layup/analysis/evidence.h"

/* One end of a whole arrow; a reader's struct arrow_end has yet to find the other. */
struct matched_end {
    struct arrow arrow;
    bool is_head;
};

static inline struct arrow_point arrow_end_point(const struct matched_end *end)
{
    return end->is_head ? end->arrow.head : end->arrow.tail;
}

enum { ARROW_END_LIMIT = 1000 };

struct arrow_ends {
    ARRAY(struct matched_end)
    list;          /* in order of time; the caller frees it, also after a failure */
    bool has_more; /* the list stops at ARROW_END_LIMIT */
};

const char *arrow_type_name(enum arrow_type type); /* "message" */

/* The innermost there. A message that arrives just as an interval ends belongs to that one.
 * O(log n). */
bool interval_of_end(struct store_reader *reader, const struct matched_end *end, struct hit *hit,
                     struct error *err);

/* Those of the interval and of the ones within it. */
bool ends_of_interval(struct store_reader *reader, const struct hit *hit, struct arrow_ends *ends,
                      struct error *err);
#endif
