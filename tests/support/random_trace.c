#include "random_trace.h"

#include <inttypes.h>
#include <stdio.h>

enum { FILE_LIMIT = 3, FIRST_TIMESTAMP = 12345, SHORT_THREAD = 300 };

const char *const model_states[MODEL_STATES] = {"MPI_Send", "MPI_Wait", "step2",  "step10",
                                                "wait",     "zero",     "Running"};
const char *const model_categories[MODEL_CATEGORIES] = {"", "app", "mpi"};
const int model_cpus[MODEL_CPUS] = {NO_CPU, 0, 9, 10};

struct draft {
    ARRAY(struct model_interval) intervals;
    uint64_t *seed;
    int64_t scale; /* nanoseconds in a tick */
    bool has_cpus;
};

static int64_t below(uint64_t *seed, int64_t limit)
{
    return (int64_t)random_below(seed, (uint64_t)limit);
}

/* ---- Making it up ---- */

static void choose_threads(struct model *model)
{
    uint64_t *seed = &model->seed;
    bool numbers_repeat = below(seed, 2);
    int rank = 0, number = 0;
    for (int64_t ranks = 1 + below(seed, 4); ranks > 0; ranks--) {
        rank += 1 + (int)below(seed, 6);
        int node = 9 + (int)below(seed, 2);
        number = numbers_repeat ? 0 : number;
        for (int64_t threads = 1 + below(seed, 3); threads > 0; threads--) {
            number += 1 + (int)below(seed, 5);
            model->threads[model->thread_count++] = (struct model_thread){node, rank, number};
        }
    }
}

static void number_within_nodes(struct model *model)
{
    struct model_thread *first = model->threads, *end = first + model->thread_count;
    for (struct model_thread *thread = first; thread < end; thread++) {
        bool numbers_clash = false;
        int earlier = 0;
        for (const struct model_thread *a = first; a < end; a++) {
            if (a->node != thread->node)
                continue;
            earlier += a < thread;
            for (const struct model_thread *b = first; b < a; b++)
                numbers_clash |= b->node == a->node && b->number == a->number;
        }
        thread->number_in_node = numbers_clash ? earlier : thread->number;
    }
}

static struct range random_times(uint64_t *seed, int64_t now, struct range previous, int64_t whole)
{
    int64_t shape = below(seed, 1000);
    if (shape < 100)
        return (struct range){now, now};
    if (shape < 150)
        return previous;
    if (shape < 200) /* the previous one's sibling */
        return (struct range){previous.to, previous.to + below(seed, 8)};
    if (shape < 250 && now < previous.to) /* its last child */
        return (struct range){now, previous.to};
    if (shape < 256) /* over many chunks */
        return (struct range){now, now + below(seed, whole)};
    return (struct range){now, now + 1 + below(seed, shape < 320 ? 200 : 12)};
}

static void draft_thread(struct draft *draft, int thread, int64_t count)
{
    uint64_t *seed = draft->seed;
    int64_t now = below(seed, 100), pace = 2 + below(seed, 20), cpu = 0;
    struct range time = {now, now + 5};
    for (int64_t i = 0; i < count; i++) {
        if (draft->has_cpus && (i == 0 || below(seed, 40) == 0))
            cpu = below(seed, MODEL_CPUS);
        if (below(seed, 1500) > 0) {
            now += below(seed, 200) == 0 ? below(seed, 3000) : below(seed, pace);
        } else { /* a pile, which a chunk's edge may cut */
            pace = pace == 1 ? 10 : 1;
        }
        time = random_times(seed, now, time, count * 2);

        /* One state is rare, so that searches must pass over whole chunks. */
        int64_t state = below(seed, 700) == 0 ? 0 : 1 + below(seed, MODEL_STATES - 1);
        int64_t category = below(seed, MODEL_CATEGORIES);
        struct model_interval interval = {
            .begin = time.from * draft->scale,
            .end = time.to * draft->scale,
            .kind = (int)((cpu * MODEL_CATEGORIES + category) * MODEL_STATES + state),
            .thread = thread};
        ARRAY_PUSH(&draft->intervals, interval);
    }
}

static void shuffle(struct draft *draft)
{
    struct model_interval *items = draft->intervals.items;
    for (size_t i = draft->intervals.count; i > 1; i--) {
        size_t other = random_below(draft->seed, i);
        struct model_interval moved = items[i - 1];
        items[i - 1] = items[other];
        items[other] = moved;
    }
}

/* ---- Through layup ---- */

static void write_row(const struct model *model, const struct model_interval *interval,
                      struct buffer *out)
{
    const struct model_thread *thread = &model->threads[interval->thread];
    if (out->size == 0)
        buffer_add_string(out, "node,rank,thread,state,category,start_ns,end_ns,serial,cpu\n");
    buffer_printf(out, "n%d,%d,%d,%s,%s,%" PRId64 ",%" PRId64 ",%zu,", thread->node, thread->rank,
                  thread->number, model_states[MODEL_STATE_OF(interval->kind)],
                  model_categories[MODEL_CATEGORY_OF(interval->kind)],
                  interval->begin + FIRST_TIMESTAMP, interval->end + FIRST_TIMESTAMP,
                  interval->serial);
    int cpu = model_cpus[MODEL_CPU_OF(interval->kind)];
    if (cpu != NO_CPU)
        buffer_printf(out, "%d", cpu);
    buffer_add_byte(out, '\n');
}

static void import_draft(struct model *model, const struct draft *draft)
{
    static const char *const names[FILE_LIMIT] = {"random-a.csv", "random-b.csv", "random-c.csv"};
    struct buffer files[FILE_LIMIT] = {0};
    int spread = 1 + (int)below(&model->seed, FILE_LIMIT);
    for (size_t i = 0; i < draft->intervals.count; i++) {
        const struct model_interval *interval = &draft->intervals.items[i];
        write_row(model, interval, &files[model->threads[interval->thread].rank % spread]);
    }

    const char *paths[FILE_LIMIT];
    struct import_request request = {paths, .jobs = 1 + (unsigned)below(&model->seed, 3)};
    for (size_t i = 0; i < FILE_LIMIT; i++) {
        if (files[i].size > 0)
            paths[request.path_count++] = scratch_file(names[i], buffer_text(&files[i]));
        buffer_free(&files[i]);
    }
    struct error err;
    model->store = open_trace_with(request, &err);
    require_ok(model->store, &err);
    model->trace = store_trace(model->store);
}

static void match_kinds(struct model *model)
{
    const struct trace *trace = model->trace;
    model->kinds = xcalloc(trace->kind_count, sizeof *model->kinds);
    require(model->kinds);
    for (size_t i = 0; i < trace->kind_count; i++) {
        const struct kind *kind = &trace->kinds[i];
        for (int known = 0; known < MODEL_KINDS; known++)
            if (kind->cpu == model_cpus[MODEL_CPU_OF(known)] &&
                strcmp(trace->states[kind->state].name, model_states[MODEL_STATE_OF(known)]) == 0 &&
                strcmp(trace->categories[kind->category],
                       model_categories[MODEL_CATEGORY_OF(known)]) == 0)
                model->kinds[i] = known;
    }
}

/* ---- The right answers ---- */

static int compare_nesting(const void *left, const void *right)
{
    const struct model_interval *a = left, *b = right;
    if (a->begin != b->begin)
        return COMPARE(a->begin, b->begin);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->serial, b->serial);
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static void cut_stretches(struct model_thread *thread)
{
    ARRAY(int64_t) edges = {0};
    for (size_t i = 0; i < thread->intervals.count; i++) {
        ARRAY_PUSH(&edges, thread->intervals.items[i].begin);
        ARRAY_PUSH(&edges, thread->intervals.items[i].end);
    }
    ARRAY_SORT(&edges, compare_times);
    for (size_t i = 1; i < edges.count; i++) {
        struct model_stretch stretch = {{edges.items[i - 1], edges.items[i]}};
        if (range_length(stretch.time) > 0)
            ARRAY_PUSH(&thread->stretches, stretch);
    }
    free(edges.items);
}

/* Each interval is painted over those before it; what still shows is its exclusive time. */
static void nest(struct model_thread *thread)
{
    ARRAY_SORT(&thread->intervals, compare_nesting);
    cut_stretches(thread);
    struct model_interval *intervals = thread->intervals.items;
    struct model_stretch *stretches = thread->stretches.items;
    size_t count = thread->intervals.count, first = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t end = intervals[i].end;
        while (first < thread->stretches.count && stretches[first].time.from < intervals[i].begin)
            first++;
        for (size_t s = first; s < thread->stretches.count && stretches[s].time.to <= end; s++)
            stretches[s].innermost = &intervals[i];
        for (size_t later = i + 1; later < count && intervals[later].begin < end; later++)
            intervals[later].depth += intervals[later].end <= end;
    }
    for (size_t s = 0; s < thread->stretches.count; s++)
        if (stretches[s].innermost)
            intervals[stretches[s].innermost - intervals].exclusive +=
                range_length(stretches[s].time);
}

struct model *model_new(uint64_t seed, size_t most)
{
    static const int64_t scales[] = {1, 1, 1009, 700000001};
    struct model *model = xcalloc(1, sizeof *model);
    require(model);
    model->seed = hash_number(seed, most);
    choose_threads(model);
    number_within_nodes(model);

    struct draft draft = {.seed = &model->seed};
    draft.scale = scales[below(draft.seed, COUNT_OF(scales))];
    draft.has_cpus = below(draft.seed, 4) > 0;
    size_t longest = random_below(draft.seed, model->thread_count);
    for (size_t i = 0; i < model->thread_count; i++) {
        size_t fewer = random_below(draft.seed, i == longest ? most / 2 : MIN(most, SHORT_THREAD));
        draft_thread(&draft, (int)i, (int64_t)(i == longest ? most - fewer : 1 + fewer));
    }
    if (below(draft.seed, 3) > 0)
        shuffle(&draft);

    int64_t zero = INT64_MAX;
    for (size_t i = 0; i < draft.intervals.count; i++)
        zero = MIN(zero, draft.intervals.items[i].begin);
    for (size_t i = 0; i < draft.intervals.count; i++) {
        struct model_interval *interval = &draft.intervals.items[i];
        interval->begin -= zero;
        interval->end -= zero;
        interval->serial = i;
        model->span = MAX(model->span, interval->end);
        ARRAY_PUSH(&model->threads[interval->thread].intervals, *interval);
    }
    for (size_t i = 0; i < model->thread_count; i++)
        nest(&model->threads[i]);
    import_draft(model, &draft);
    free(draft.intervals.items);
    match_kinds(model);
    require(model->trace->thread_count == model->thread_count);
    require(model->trace->span == model->span);
    return model;
}

void model_free(struct model *model)
{
    for (size_t i = 0; i < model->thread_count; i++) {
        free(model->threads[i].intervals.items);
        free(model->threads[i].stretches.items);
    }
    store_close(model->store);
    free(model->kinds);
    free(model);
}

int64_t model_random_time(struct model *model)
{
    uint64_t *seed = &model->seed;
    size_t pick = random_below(seed, model->trace->interval_count);
    const struct model_thread *thread = model->threads;
    for (; pick >= thread->intervals.count; thread++)
        pick -= thread->intervals.count;
    int64_t shape = below(seed, 10);
    if (shape == 0)
        return model->span;
    if (shape == 1) /* where a chunk is likely to begin */
        return thread->intervals.items[pick / 1024 * 1024].begin;
    if (shape < 5)
        return below(seed, model->span + model->span / 5 + 3) - model->span / 10 - 1;
    const struct model_interval *interval = &thread->intervals.items[pick];
    int64_t edge = below(seed, 2) ? interval->begin : interval->end;
    return shape < 8 ? edge : edge + below(seed, 3) - 1;
}

struct range model_random_window(struct model *model)
{
    int64_t shape = below(&model->seed, 8);
    if (shape == 0)
        return (struct range){0, model->span};
    int64_t a = model_random_time(model), b = model_random_time(model);
    if (shape == 1 || a == b)
        return (struct range){a, a + 1 + below(&model->seed, 70)};
    return (struct range){MIN(a, b), MAX(a, b)};
}

int64_t overlap_of(struct range a, struct range b)
{
    return MAX(0, MIN(a.to, b.to) - MAX(a.from, b.from));
}

static bool begins_in(const struct model_interval *interval, struct range range, bool is_closed)
{
    return interval->begin >= range.from && interval->begin < range.to + is_closed;
}

bool model_in_window(const struct model *model, const struct model_interval *interval,
                     struct range window)
{
    return begins_in(interval, window, window.to == model->span) ||
           overlap_of((struct range){interval->begin, interval->end}, window) > 0;
}

static void bin_sums_bin(const struct model_thread *thread, struct range bin, bool is_closed,
                         struct model_bin_sums *all_sums)
{
    for (size_t i = 0; i < thread->intervals.count; i++) {
        const struct model_interval *interval = &thread->intervals.items[i];
        struct model_bin_sums *sums = &all_sums[interval->kind];
        sums->inclusive += overlap_of((struct range){interval->begin, interval->end}, bin);
        if (begins_in(interval, bin, is_closed)) {
            int64_t length = interval->end - interval->begin;
            sums->shortest = sums->count++ ? MIN(sums->shortest, length) : length;
            sums->longest = MAX(sums->longest, length);
        }
        sums->is_present = sums->count > 0 || sums->inclusive > 0;
    }
    for (size_t i = 0; i < thread->stretches.count; i++) {
        const struct model_stretch *stretch = &thread->stretches.items[i];
        if (stretch->innermost)
            all_sums[stretch->innermost->kind].exclusive += overlap_of(stretch->time, bin);
    }
}

struct model_bin_sums *model_bin_sums(const struct model *model, size_t thread, struct range window,
                                      size_t bins)
{
    struct model_bin_sums *all_sums = xcalloc(bins * MODEL_KINDS, sizeof *all_sums);
    require(all_sums);
    int64_t length = range_length(window), parts = (int64_t)bins;
    for (int64_t i = 0; i < parts; i++) {
        struct range bin = {window.from + i * length / parts,
                            window.from + (i + 1) * length / parts};
        bin_sums_bin(&model->threads[thread], bin, i + 1 == parts && window.to == model->span,
                     &all_sums[i * MODEL_KINDS]);
    }
    return all_sums;
}
