#include "layup/analysis/arrow_ends.h"

const char *arrow_type_name(enum arrow_type type)
{
    if (type == ARROW_MESSAGE)
        return "message";
    return type == ARROW_LAUNCH ? "launch" : "flow";
}

static bool innermost_at(struct store_reader *reader, int64_t time, struct hit *hit,
                         struct error *err)
{
    const struct interval *stack;
    size_t depth;
    if (!store_stack_at(reader, hit->thread, time, &stack, &depth, err))
        return false;
    hit->is_found = depth > 0;
    if (depth)
        hit->interval = stack[depth - 1];
    return true;
}

bool interval_of_end(struct store_reader *reader, const struct matched_end *end, struct hit *hit,
                     struct error *err)
{
    struct arrow_point point = arrow_end_point(end);
    struct hit next = {.thread = point.thread}, around = next, before = next;
    uint64_t index;
    if (!store_index_at(reader, point.thread, point.time, &index, err) ||
        !store_find(reader, point.thread, index, FORWARD, NULL, &next.interval, &next.is_found,
                    err) ||
        !innermost_at(reader, point.time, &around, err) ||
        !innermost_at(reader, point.time - 1, &before, err))
        return false;
    bool is_arrival = end->is_head && end->arrow.type == ARROW_MESSAGE;
    if (point.binds_next || (next.is_found && next.interval.end == point.time))
        *hit = next;
    else if (before.is_found && before.interval.end == point.time &&
             (is_arrival || !around.is_found))
        *hit = before;
    else
        *hit = around;
    return true;
}

struct gathering {
    struct arrow_ends *ends;
};

static bool gather(void *context, const struct arrow *arrow, bool at_head)
{
    struct gathering *gathering = context;
    struct arrow_ends *ends = gathering->ends;
    ends->has_more = ends->list.count == ARROW_END_LIMIT;
    if (!ends->has_more)
        ARRAY_PUSH(&ends->list, (struct matched_end){*arrow, at_head});
    return !ends->has_more;
}

/* Ends that bind to the next interval may lie as early as just after the begin of the one before.
 */
static bool gather_early(void *context, const struct arrow *arrow, bool at_head)
{
    return !(at_head ? arrow->head : arrow->tail).binds_next || gather(context, arrow, at_head);
}

static bool belongs(struct store_reader *reader, const struct matched_end *end,
                    const struct interval *interval, bool *answer, struct error *err)
{
    struct arrow_point point = arrow_end_point(end);
    *answer = !point.binds_next && point.time > interval->begin && point.time < interval->end;
    struct hit owner = {0};
    if (!*answer && !interval_of_end(reader, end, &owner, err))
        return false;
    *answer |= owner.is_found && owner.interval.index >= interval->index &&
               owner.interval.end <= interval->end;
    return true;
}

bool ends_of_interval(struct store_reader *reader, const struct hit *hit, struct arrow_ends *ends,
                      struct error *err)
{
    const struct interval *interval = &hit->interval;
    struct gathering gathering = {ends};
    struct hit before = {0};
    *ends = (struct arrow_ends){0};
    if (interval->index && !store_find(reader, hit->thread, interval->index - 1, BACKWARD, NULL,
                                       &before.interval, &before.is_found, err))
        return false;
    struct range early = {before.is_found ? before.interval.begin + 1 : -TIME_LIMIT,
                          interval->begin};
    struct range within = {interval->begin, interval->end + 1};
    if ((early.from < early.to &&
         !store_arrows(reader, hit->thread, early, gather_early, &gathering, err)) ||
        !store_arrows(reader, hit->thread, within, gather, &gathering, err))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < ends->list.count; i++) {
        bool is_own;
        if (!belongs(reader, &ends->list.items[i], interval, &is_own, err))
            return false;
        if (is_own)
            ends->list.items[kept++] = ends->list.items[i];
    }
    ends->list.count = kept;
    return true;
}
