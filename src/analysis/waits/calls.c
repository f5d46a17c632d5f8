#include "calls.h"

enum { KEPT_THREADS = 512, KEPT_CALLS = 128 };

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
    struct scan scan = {
        batch->thread, {batch->from, trace->span + 1}, batch->kinds, EXCLUSIVE_UNWANTED};
    batch->calls.count = 0;
    batch->is_last = true;
    if (batch->thread >= trace->thread_count || batch->from > trace->span)
        return true;
    if (!store_scan(reader, &scan, take_intervals, &loading, err))
        return false;
    return !loading.orphan || find_first_piece(&loading, reader, batch->calls.items, err);
}

void call_index_add(struct call_index *index, const struct call_batch *batch, atomic_llong *scratch)
{
    long long size = (long long)batch->calls.count * (long long)sizeof *index->items;
    bool fits = !index->is_given_up && atomic_fetch_sub(scratch, size) >= size;
    if (fits)
        ARRAY_RESERVE(index, index->count + batch->calls.count);
    for (size_t i = 0; fits && i < batch->calls.count; i++) {
        const struct call *call = &batch->calls.items[i];
        uint64_t length = (uint64_t)(call->leave - call->enter);
        struct brief_call brief = {call->enter, length & 0xffffffffff, call->kind & 0xffffff};
        index->items[index->count++] = brief;
        fits = brief.length == length && brief.kind == call->kind;
    }
    if (!fits) {
        free(index->items);
        *index = (struct call_index){.is_given_up = true};
    } else if (batch->is_last && index->count) {
        struct brief_call *trimmed = realloc(index->items, index->count * sizeof *trimmed);
        index->items = trimmed ? trimmed : index->items;
        index->capacity = index->count;
    }
}

struct kept_calls {
    struct call_batch batch;
    struct range answers; /* the times for which the batch is enough */
};

static bool keep_calls(struct call_finder *finder, struct kept_calls *kept, uint32_t thread,
                       int64_t time, struct error *err)
{
    struct call_batch *batch = &kept->batch;
    kept->answers = (struct range){0};
    for (size_t limit = KEPT_CALLS; kept->answers.to <= time || kept->answers.from != time;
         limit *= 2) {
        *batch = (struct call_batch){finder->kinds, thread, time - 1, .calls = batch->calls};
        if (!calls_next(finder->trace, finder->reader, batch, limit, err))
            return false;
        kept->answers = (struct range){time, batch->is_last ? INT64_MAX : batch->from};
    }
    return true;
}

/* Of calls in order, the one at a moment. */
static struct call choose_call(const struct call *calls, size_t count, int64_t time,
                               enum call_side side)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (calls[middle].leave < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (side == SIDE_ENTERING && low + 1 < count && calls[low].enter < time &&
        calls[low + 1].enter <= time)
        low++;
    return low < count && calls[low].enter <= time ? calls[low]
                                                   : (struct call){time, time, 0, NO_ID};
}

static struct call indexed_call(const struct call_index *index, int64_t time, enum call_side side)
{
    const struct brief_call *calls = index->items;
    size_t passed = 0;
    for (size_t high = index->count; passed < high;) {
        size_t middle = passed + (high - passed) / 2;
        if (calls[middle].enter + (int64_t)calls[middle].length < time)
            passed = middle + 1;
        else
            high = middle;
    }
    struct call near[2];
    size_t count = MIN(COUNT_OF(near), index->count - passed);
    for (size_t i = 0; i < count; i++) {
        struct brief_call brief = calls[passed + i];
        near[i] = (struct call){brief.enter, brief.enter + (int64_t)brief.length, 0, brief.kind};
    }
    return choose_call(near, count, time, side);
}

bool call_at(struct call_finder *finder, uint32_t thread, int64_t time, enum call_side side,
             struct call *call, struct error *err)
{
    if (finder->indexes && thread < finder->trace->thread_count &&
        !finder->indexes[thread].is_given_up) {
        *call = indexed_call(&finder->indexes[thread], time, side);
        return true;
    }
    if (!finder->kept)
        finder->kept = xcalloc(KEPT_THREADS, sizeof *finder->kept);
    struct kept_calls *kept = &finder->kept[hash_number(thread, 0) % KEPT_THREADS];
    bool is_kept =
        kept->batch.thread == thread && time >= kept->answers.from && time < kept->answers.to;
    if (!is_kept && !keep_calls(finder, kept, thread, time, err))
        return false;
    *call = choose_call(kept->batch.calls.items, kept->batch.calls.count, time, side);
    return true;
}

void call_finder_free(struct call_finder *finder)
{
    for (size_t i = 0; finder->kept && i < KEPT_THREADS; i++)
        free(finder->kept[i].batch.calls.items);
    free(finder->kept);
    finder->kept = NULL;
}
