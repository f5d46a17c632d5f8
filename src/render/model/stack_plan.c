#include "layup/render/stack_plan.h"

#include "layup/base/refcount.h"

struct lanes {
    int64_t *ends; /* of the latest interval on each */
    uint32_t count;
};

struct planner {
    struct stack_plan *plan;
    ARRAY(struct lanes) depths;
};

static void place(struct planner *planner, const struct interval *interval)
{
    while (planner->depths.count <= interval->depth)
        ARRAY_PUSH(&planner->depths, (struct lanes){0});
    struct lanes *lanes = &planner->depths.items[interval->depth];
    uint32_t lane = 0;
    while (lane < lanes->count && lane < LANE_LIMIT - 1 && lanes->ends[lane] > interval->begin)
        lane++;
    if (lane == lanes->count)
        *lanes = (struct lanes){xrealloc(lanes->ends, lane + 1, sizeof *lanes->ends), lane + 1};
    lanes->ends[lane] = interval->end;
    struct displaced_interval displaced = {interval->index, lane};
    if (lane > 0)
        ARRAY_PUSH(&planner->plan->displaced, displaced);
}

static bool place_all(void *context, const struct interval *intervals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        place(context, &intervals[i]);
    return true;
}

static void number_lines(const struct planner *planner)
{
    struct stack_plan *plan = planner->plan;
    plan->depth_count = (uint32_t)planner->depths.count;
    plan->first_line = xcalloc(planner->depths.count + 1, sizeof *plan->first_line);
    for (size_t depth = 0; depth < plan->depth_count; depth++)
        plan->first_line[depth + 1] = plan->first_line[depth] + planner->depths.items[depth].count;
}

struct stack_plan *stack_plan_new(struct store *store, uint32_t thread, const atomic_bool *cancel,
                                  struct error *err)
{
    struct planner planner = {.plan = xcalloc(1, sizeof *planner.plan)};
    atomic_init(&planner.plan->holders, 1);
    planner.plan->thread = thread;

    struct scan scan = {.thread = thread, .window = {0, MAX(store_trace(store)->span, 1)}};
    struct store_reader *reader = store_take_reader(store, cancel);
    bool ok = store_scan(reader, &scan, place_all, &planner, err);
    number_lines(&planner);
    store_give_back(reader);
    for (size_t i = 0; i < planner.depths.count; i++)
        free(planner.depths.items[i].ends);
    free(planner.depths.items);
    if (ok)
        return planner.plan;
    stack_plan_release(planner.plan);
    return NULL;
}

struct stack_plan *stack_plan_copy(const struct stack_plan *plan, uint32_t thread)
{
    struct stack_plan *copy = xcalloc(1, sizeof *copy);
    atomic_init(&copy->holders, 1);
    copy->thread = thread;
    copy->depth_count = plan->depth_count;
    copy->first_line = xcalloc(plan->depth_count + 1, sizeof *copy->first_line);
    memcpy(copy->first_line, plan->first_line, (plan->depth_count + 1) * sizeof *copy->first_line);
    for (size_t i = 0; i < plan->displaced.count; i++)
        ARRAY_PUSH(&copy->displaced, plan->displaced.items[i]);
    return copy;
}

bool stack_plan_equal(const struct stack_plan *a, const struct stack_plan *b)
{
    bool is_same = a->thread == b->thread && a->depth_count == b->depth_count &&
                   a->displaced.count == b->displaced.count;
    for (size_t i = 0; is_same && i <= a->depth_count; i++)
        is_same = a->first_line[i] == b->first_line[i];
    for (size_t i = 0; is_same && i < a->displaced.count; i++)
        is_same = a->displaced.items[i].index == b->displaced.items[i].index &&
                  a->displaced.items[i].lane == b->displaced.items[i].lane;
    return is_same;
}

void stack_plan_hold(struct stack_plan *plan)
{
    refcount_add(&plan->holders);
}

void stack_plan_release(struct stack_plan *plan)
{
    if (!plan || !refcount_drop(&plan->holders))
        return;
    free(plan->first_line);
    free(plan->displaced.items);
    free(plan);
}

static int compare_with_displaced(const void *index, const void *displaced)
{
    return COMPARE(*(const uint64_t *)index, ((const struct displaced_interval *)displaced)->index);
}

uint32_t stack_plan_line(const struct stack_plan *plan, const struct interval *interval)
{
    uint32_t depth = MIN(interval->depth, plan->depth_count);
    const struct displaced_interval *found = NULL;
    if (plan->displaced.count)
        found = bsearch(&interval->index, plan->displaced.items, plan->displaced.count,
                        sizeof *found, compare_with_displaced);
    return plan->first_line[depth] + (found ? found->lane : 0);
}
