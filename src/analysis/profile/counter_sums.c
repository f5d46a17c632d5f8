#include "counter_sums.h"

#include "analysis/core/in_view.h"
#include "layup/analysis/condition.h"

/* How many of each are in memory at once. */
enum { SPAN_LIMIT = 1 << 18, STEP_LIMIT = 1 << 14 };

void counter_sums_add(struct counter_sums *sums, const struct counter_sums *more)
{
    if (more->time > 0 &&
        (sums->time == 0 || more->peak > sums->peak ||
         (more->peak == sums->peak && more->peak_time.from < sums->peak_time.from))) {
        sums->peak = more->peak;
        sums->peak_time = more->peak_time;
        sums->peak_thread = more->peak_thread;
    }
    sums->time += more->time;
    sums->shared += more->shared;
    sums->area += more->area;
    sums->change += more->change;
    sums->falls |= more->falls;
}

/* A stretch in which a state is open. */
struct span {
    struct range time;
    uint32_t place; /* in its owner's `slots` */
    uint32_t thread;
};

/* A stretch in which a counter has one value, and the value that follows it. */
struct step {
    struct range time;
    double value, next;
};

/* Neighbouring counters that go with the same threads. */
struct owner {
    const struct analysis_request *request;
    const struct counter_survey *survey;
    size_t first, count; /* among the survey's counters */

    ARRAY(uint32_t) threads;
    uint32_t scanned;
    struct range slab; /* the part of the window at hand */
    ARRAY(struct span) spans;
    ARRAY(uint32_t) slots;           /* of the states that were met */
    struct map places;               /* in that, by slot */
    ARRAY(struct counter_sums) sums; /* place by place, for each counter */

    size_t counter; /* at hand, from 0 */
    ARRAY(struct step) steps;
    ARRAY(struct counter_sums) tree; /* node n sums 2n and 2n + 1; the steps are its second half */
    bool has_value, has_later;
    int64_t since;
    double value;
};

/* ---- One counter ---- */

static struct counter_sums part_of_step(const struct step *step, struct range time)
{
    struct range part = {MAX(step->time.from, time.from), MIN(step->time.to, time.to)};
    double length = (double)range_length(part);
    double change = step->time.to <= time.to ? step->next - step->value : 0;
    return (struct counter_sums){length,
                                 range_length(part) < range_length(step->time) ? length : 0,
                                 step->value * length,
                                 change,
                                 change < 0,
                                 step->value,
                                 part,
                                 NO_ID};
}

/* The first step from `low` on that ends after a moment, or else the last. */
static size_t step_at(const struct owner *owner, size_t low, int64_t time)
{
    for (size_t high = owner->steps.count - 1;
         low < high && owner->steps.items[low].time.to <= time;) {
        size_t middle = low + (high - low + 1) / 2;
        if (owner->steps.items[middle].time.from <= time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The time begins in the step `first`, or before all. */
static struct counter_sums sums_within(const struct owner *owner, size_t first, struct range time)
{
    const struct step *steps = owner->steps.items;
    size_t last = step_at(owner, first, time.to - 1), count = owner->steps.count;
    struct counter_sums sums = part_of_step(&steps[first], time);
    if (last == first)
        return sums;
    for (size_t low = count + first + 1, high = count + last; low < high; low /= 2, high /= 2) {
        if (low % 2)
            counter_sums_add(&sums, &owner->tree.items[low++]);
        if (high % 2)
            counter_sums_add(&sums, &owner->tree.items[--high]);
    }
    struct counter_sums end = part_of_step(&steps[last], time);
    counter_sums_add(&sums, &end);
    return sums;
}

static void flush_steps(struct owner *owner)
{
    size_t count = owner->steps.count;
    if (!count)
        return;
    const struct step *steps = owner->steps.items;
    ARRAY_RESERVE(&owner->tree, 2 * count);
    struct counter_sums *tree = owner->tree.items;
    for (size_t i = 0; i < count; i++)
        tree[count + i] = part_of_step(&steps[i], steps[i].time);
    for (size_t i = count; i-- > 1;) {
        tree[i] = tree[2 * i];
        counter_sums_add(&tree[i], &tree[2 * i + 1]);
    }
    counter_sums_add(&owner->survey->of_counter[owner->first + owner->counter], &tree[1]);

    struct range known = {steps[0].time.from, steps[count - 1].time.to};
    size_t first = 0;
    for (size_t i = 0; i < owner->spans.count && owner->spans.items[i].time.from < known.to; i++) {
        const struct span *span = &owner->spans.items[i];
        if (span->time.to <= known.from)
            continue;
        first = step_at(owner, first, span->time.from);
        struct counter_sums sums = sums_within(owner, first, span->time);
        sums.peak_thread = span->thread;
        counter_sums_add(&owner->sums.items[span->place * owner->count + owner->counter], &sums);
    }
    owner->steps.count = 0;
}

static void end_step(struct owner *owner, int64_t time, double next)
{
    if (owner->steps.count == STEP_LIMIT)
        flush_steps(owner);
    ARRAY_PUSH(&owner->steps, (struct step){{owner->since, time}, owner->value, next});
}

/* Of the samples of one moment, the last counts. */
static bool take_sample(void *context, int64_t time, double value)
{
    struct owner *owner = context;
    owner->has_later = time > owner->slab.to;
    if (owner->has_later)
        return false;
    if (owner->has_value && time > owner->since)
        end_step(owner, time, value);
    else if (owner->steps.count)
        owner->steps.items[owner->steps.count - 1].next = value;
    owner->has_value = true;
    owner->since = time;
    owner->value = value;
    return true;
}

static bool follow_counter(struct owner *owner, struct store_reader *reader, struct error *err)
{
    const struct trace *trace = store_trace(owner->request->store);
    uint32_t id = owner->survey->counters[owner->first + owner->counter];
    struct range slab = owner->slab;
    struct counter_bin before;
    if (!store_counter_bins(reader, id, (struct range){slab.from - 1, slab.from}, 1, &before, err))
        return false;
    owner->has_value = before.is_known;
    owner->has_later = false;
    owner->since = slab.from;
    owner->value = before.last;
    struct range rest = {slab.from, MAX(trace->extent.to, slab.to) + 1};
    if (!store_samples(reader, id, rest, take_sample, owner, err))
        return false;
    bool has_ended =
        !owner->has_later && owner->value == 0 && counter_unit(trace->counters[id].name).is_rate;
    if (owner->has_value && owner->since < slab.to && !has_ended)
        end_step(owner, slab.to, owner->value);
    flush_steps(owner);
    return true;
}

/* ---- The states of its threads ---- */

static uint32_t place_of_slot(struct owner *owner, uint32_t slot)
{
    uint32_t place = map_get(&owner->places, slot);
    if (place != NO_ID)
        return place;
    map_put(&owner->places, slot, (uint32_t)owner->slots.count);
    ARRAY_PUSH(&owner->slots, slot);
    for (size_t i = 0; i < owner->count; i++)
        ARRAY_PUSH(&owner->sums, (struct counter_sums){0});
    return (uint32_t)owner->slots.count - 1;
}

static bool take_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct owner *owner = context;
    const struct trace *trace = store_trace(owner->request->store);
    for (const struct interval *at = intervals; at < intervals + count; at++) {
        uint32_t slot = owner->survey->slots[trace_state_of(trace, at->kind)];
        struct range time = part_in_window(at, owner->slab);
        if (slot != NO_ID && time.from < time.to &&
            selection_includes(trace, &owner->request->selection, owner->scanned, at->kind))
            ARRAY_PUSH(&owner->spans,
                       (struct span){time, place_of_slot(owner, slot), owner->scanned});
    }
    return true;
}

static int compare_spans(const void *a, const void *b)
{
    const struct span *x = a, *y = b;
    int order = COMPARE(x->time.from, y->time.from);
    return order ? order : COMPARE(x->thread, y->thread);
}

/* Sorts them, and takes from each what an earlier one of its state has covered. */
static void part_spans(struct owner *owner)
{
    if (!owner->spans.count)
        return;
    qsort(owner->spans.items, owner->spans.count, sizeof *owner->spans.items, compare_spans);
    int64_t *covered = xcalloc(owner->slots.count, sizeof *covered);
    for (size_t i = 0; i < owner->slots.count; i++)
        covered[i] = INT64_MIN;
    size_t kept = 0;
    bool has_moved = false;
    for (size_t i = 0; i < owner->spans.count; i++) {
        struct span span = owner->spans.items[i];
        if (span.time.to <= covered[span.place])
            continue;
        has_moved |= span.time.from < covered[span.place];
        span.time.from = MAX(span.time.from, covered[span.place]);
        covered[span.place] = span.time.to;
        owner->spans.items[kept++] = span;
    }
    owner->spans.count = kept;
    free(covered);
    if (has_moved)
        qsort(owner->spans.items, kept, sizeof *owner->spans.items, compare_spans);
}

static bool survey_slab(struct owner *owner, struct store_reader *reader, struct range slab,
                        struct error *err)
{
    uint64_t count = 0;
    for (size_t i = 0; i < owner->threads.count; i++) {
        uint64_t first, past;
        if (!store_index_at(reader, owner->threads.items[i], slab.from, &first, err) ||
            !store_index_at(reader, owner->threads.items[i], slab.to, &past, err))
            return false;
        count += past - first;
    }
    int64_t middle = range_edge(slab, 1, 2);
    if (count > SPAN_LIMIT && middle > slab.from)
        return survey_slab(owner, reader, (struct range){slab.from, middle}, err) &&
               survey_slab(owner, reader, (struct range){middle, slab.to}, err);

    owner->slab = slab;
    owner->spans.count = 0;
    for (size_t i = 0; i < owner->threads.count; i++) {
        owner->scanned = owner->threads.items[i];
        struct scan scan = {.thread = owner->scanned, .window = slab};
        if (!scan_where(owner->request, reader, &scan, take_intervals, owner, err) ||
            !scan_running_where(owner->request, reader, owner->scanned, slab, take_intervals, owner,
                                err))
            return false;
    }
    part_spans(owner);
    for (owner->counter = 0; owner->counter < owner->count; owner->counter++)
        if (!follow_counter(owner, reader, err))
            return false;
    return true;
}

/* ---- Owners ---- */

/* The first stream of the device that a rank's counter names, or NULL. */
static const struct thread *device_of(const struct trace *trace, const struct counter *counter)
{
    if (counter->thread != NO_ID || counter->rank == NO_ID)
        return NULL;
    const struct rank *rank = &trace->ranks[counter->rank];
    for (uint32_t i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++)
        if (counter_is_of_device(counter, &trace->threads[i]))
            return &trace->threads[i];
    return NULL;
}

static void list_threads(struct owner *owner, const struct trace *trace,
                         const struct counter *counter)
{
    size_t first = 0, count = trace->thread_count;
    if (counter->thread != NO_ID) {
        first = counter->thread;
        count = counter->thread < trace->thread_count;
    } else if (counter->rank != NO_ID) {
        first = trace->ranks[counter->rank].first_thread;
        count = trace->ranks[counter->rank].thread_count;
    }
    const struct thread *device = device_of(trace, counter);
    for (uint32_t i = (uint32_t)first; i < first + count; i++)
        if ((!device || !*trace->threads[i].device || share_device(device, &trace->threads[i])) &&
            thread_in_view(trace, &owner->request->selection, i))
            ARRAY_PUSH(&owner->threads, i);
}

static bool survey_owner(void *context, unsigned worker, struct store_reader *reader, size_t item,
                         struct error *err)
{
    (void)worker;
    struct owner *owner = (struct owner *)context + item;
    const struct trace *trace = store_trace(owner->request->store);
    if (owner->survey->slots)
        list_threads(owner, trace, &trace->counters[owner->survey->counters[owner->first]]);
    bool ok = survey_slab(owner, reader, owner->request->selection.window, err);
    free(owner->threads.items);
    free(owner->spans.items);
    free(owner->steps.items);
    free(owner->tree.items);
    map_free(&owner->places);
    return ok;
}

static struct owner owner_from(const struct analysis_request *request,
                               const struct counter_survey *survey, size_t first)
{
    const struct trace *trace = store_trace(request->store);
    const struct counter *own = &trace->counters[survey->counters[first]];
    const struct thread *device = device_of(trace, own);
    size_t past = first + 1;
    for (; past < survey->counter_count; past++) {
        const struct counter *next = &trace->counters[survey->counters[past]];
        if (next->rank != own->rank || next->thread != own->thread ||
            device_of(trace, next) != device)
            break;
    }
    return (struct owner){request, survey, first, .count = past - first};
}

static void merge_owner(struct counter_survey *survey, struct owner *owner)
{
    for (size_t i = 0; i < owner->sums.count; i++) {
        size_t slot = owner->slots.items[i / owner->count];
        size_t name = survey->names[owner->first + i % owner->count];
        counter_sums_add(&survey->of_state[slot * survey->name_count + name],
                         &owner->sums.items[i]);
    }
    free(owner->slots.items);
    free(owner->sums.items);
}

/* Owners are merged in order, so that no rounding depends on the number of jobs. */
bool counter_survey_run(const struct analysis_request *request, struct counter_survey *survey,
                        struct error *err)
{
    survey->of_counter = xcalloc(survey->counter_count, sizeof *survey->of_counter);
    survey->of_state = xcalloc(survey->slot_count * survey->name_count, sizeof *survey->of_state);
    size_t round = CLAMP(request->jobs, 1, WORKER_LIMIT);
    struct owner *owners = xcalloc(round, sizeof *owners);
    bool ok = true;
    for (size_t next = 0; ok && next < survey->counter_count;) {
        size_t count = 0;
        for (; count < round && next < survey->counter_count; next += owners[count++].count)
            owners[count] = owner_from(request, survey, next);
        ok = run_in_view(request, count, survey_owner, owners, err);
        for (size_t i = 0; i < count; i++)
            merge_owner(survey, &owners[i]);
    }
    free(owners);
    return ok;
}
