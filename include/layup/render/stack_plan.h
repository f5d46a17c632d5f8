/* The lines of a thread's opened call stack: one for each depth, and further ones where intervals
 * of one depth overlap. An interval keeps its line in every window. A plan never changes, so any
 * thread may read it. */
#ifndef LAYUP_RENDER_STACK_PLAN_H
#define LAYUP_RENDER_STACK_PLAN_H
#include "layup/base/array.h"
#include "layup/store/store.h"

enum { LANE_LIMIT = 32 }; /* lines for one depth; what overlaps them all shares the last */

struct displaced_interval {
    uint64_t index;
    uint32_t lane;
};

struct stack_plan {
    atomic_uint holders;
    uint32_t thread, depth_count;
    uint32_t *first_line; /* of each depth, and after them the number of lines */
    ARRAY(struct displaced_interval) displaced; /* those not on their depth's first line */
};

/* Reads all of the thread's intervals. The caller is its first holder. */
struct stack_plan *stack_plan_new(struct store *store, uint32_t thread, const atomic_bool *cancel,
                                  struct error *err);
/* The same lines, to stand in for those of a thread in another document. */
struct stack_plan *stack_plan_copy(const struct stack_plan *plan, uint32_t thread);
bool stack_plan_equal(const struct stack_plan *a, const struct stack_plan *b);
void stack_plan_hold(struct stack_plan *plan);
void stack_plan_release(struct stack_plan *plan); /* accepts NULL */

/* The line of one of the thread's intervals. O(log n). */
uint32_t stack_plan_line(const struct stack_plan *plan, const struct interval *interval);
#endif
