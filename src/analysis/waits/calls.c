#include "calls.h"

struct loading {
    const struct trace *trace;
    struct call_batch *batch;
    size_t limit;
    bool continues;  /* the last call goes on in a later piece */
    uint64_t orphan; /* 1 + the index of a first piece that continues a call; or 0 */
};

/* False when the batch is done. */
static bool take_interval(struct loading *loading, const struct interval *interval)
{
    struct call_batch *batch = loading->batch;
    const struct kind *kind = &loading->trace->kinds[interval->kind];
    size_t count = batch->calls.count;
    struct call *last = count ? &batch->calls.items[count - 1] : NULL;
    struct call call = {interval->begin, interval->end, interval->detail, interval->kind};
    if (last && loading->continues && kind->flags & KIND_CONTINUED &&
        kind->state == trace_state_of(loading->trace, last->kind)) {
        last->leave = MAX(last->leave, call.leave);
        loading->continues = kind->flags & KIND_CONTINUES;
        return true;
    }
    /* A call of no length sorts after a longer one that begins with it, but came first. */
    bool precedes = last && call.leave == last->enter;
    if (last && !precedes && call.enter < last->leave && call.leave <= last->leave)
        return true;
    if (count >= loading->limit && !precedes) {
        batch->from = call.enter;
        batch->next_index = interval->index;
        batch->is_last = false;
        return false;
    }
    if (!last && kind->flags & KIND_CONTINUED)
        loading->orphan = interval->index + 1;
    ARRAY_PUSH(&batch->calls, call);
    if (precedes) {
        batch->calls.items[count] = batch->calls.items[count - 1];
        batch->calls.items[count - 1] = call;
    } else {
        loading->continues = kind->flags & KIND_CONTINUES;
    }
    return true;
}

static bool take_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct loading *loading = context;
    for (size_t i = 0; i < count; i++)
        if (intervals[i].index >= loading->batch->next_index &&
            !take_interval(loading, &intervals[i]))
            return false;
    return true;
}

/* Moves a call's entry back to that of its first piece. */
static bool find_first_piece(const struct loading *loading, struct store_reader *reader,
                             struct call *call, struct error *err)
{
    const struct kind *kinds = loading->trace->kinds;
    for (uint64_t index = loading->orphan - 1; index > 0;) {
        struct interval piece;
        bool found;
        if (!store_find(reader, loading->batch->thread, index - 1, BACKWARD, loading->batch->kinds,
                        &piece, &found, err))
            return false;
        if (!found || kinds[piece.kind].state != kinds[call->kind].state ||
            !(kinds[piece.kind].flags & KIND_CONTINUES))
            break;
        call->enter = piece.begin;
        index = kinds[piece.kind].flags & KIND_CONTINUED ? piece.index : 0;
    }
    return true;
}

bool calls_next(const struct trace *trace, struct store_reader *reader, struct call_batch *batch,
                size_t limit, struct error *err)
{
    struct loading loading = {.trace = trace, .batch = batch, .limit = limit};
    struct scan scan = {batch->thread,
                        {batch->from, trace->span + 1},
                        batch->kinds,
                        .exclusive = EXCLUSIVE_UNWANTED};
    batch->calls.count = 0;
    batch->is_last = true;
    if (batch->thread >= trace->thread_count || batch->from > trace->span)
        return true;
    if (!store_scan(reader, &scan, take_intervals, &loading, err))
        return false;
    return !loading.orphan || find_first_piece(&loading, reader, batch->calls.items, err);
}
