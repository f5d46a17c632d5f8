/* Every question about intervals, on random traces, against a brute-force answer. */
#include "support/random_trace.h"

#include "layup/trace/attributes.h"

#include <inttypes.h>
#include <math.h>

/* One random question's setting. */
struct trial {
    struct model *model;
    struct store_reader *reader;
    size_t number;
    uint32_t thread;
    const struct model_interval *intervals;
    size_t count;
    struct range window;
    bool *kinds; /* NULL for all */
    bool wanted[MODEL_KINDS];
    struct error err;
};

#define expect(trial, got, wanted) \
    expect_at(__LINE__, trial, #got, (int64_t)(got), (int64_t)(wanted))

static void expect_at(int line, const struct trial *trial, const char *what, int64_t got,
                      int64_t wanted)
{
    if (got != wanted)
        test_stop(__FILE__, line,
                  "%s is %" PRId64 ", not %" PRId64 " (trace %zu, thread %u of %zu intervals, "
                  "window %" PRId64 " to %" PRId64 ", span %" PRId64 ")",
                  what, got, wanted, trial->number, trial->thread, trial->count, trial->window.from,
                  trial->window.to, trial->model->span);
}

static struct model *models[14];

static int make_models(void **state)
{
    static const size_t sizes[COUNT_OF(models)] = {2,   3,    4,    8,    20,   50,   200,
                                                   900, 2000, 3000, 5000, 5000, 9000, 24000};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        models[i] = model_new(i, sizes[i]);
    return 0;
}

static int free_models(void **state)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (models[i])
            model_free(models[i]);
    return 0;
}

static uint64_t pick(struct trial *trial, uint64_t limit)
{
    return random_below(&trial->model->seed, limit);
}

static void choose_setting(struct trial *trial, bool *kinds)
{
    struct model *model = trial->model;
    trial->thread = (uint32_t)pick(trial, model->thread_count);
    bool wants_longest = pick(trial, 3) > 0;
    for (uint32_t i = 0; wants_longest && i < model->thread_count; i++)
        if (model->threads[i].intervals.count > model->threads[trial->thread].intervals.count)
            trial->thread = i;
    trial->intervals = model->threads[trial->thread].intervals.items;
    trial->count = model->threads[trial->thread].intervals.count;
    trial->window = model_random_window(model);

    uint64_t filter = pick(trial, 3);
    for (int kind = 0; kind < MODEL_KINDS; kind++)
        trial->wanted[kind] =
            filter == 0 || (filter == 1 ? MODEL_STATE_OF(kind) == 0 : pick(trial, 4) == 0);
    for (size_t kind = 0; kind < model->trace->kind_count; kind++)
        kinds[kind] = trial->wanted[model->kinds[kind]];
    trial->kinds = filter == 0 ? NULL : kinds;
}

static void try_often(size_t times, void (*check)(struct trial *))
{
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        struct trial trial = {.model = models[i], .number = i};
        trial.reader = store_take_reader(models[i]->store, NULL);
        require_ok(trial.reader, &trial.err);
        bool *kinds = xcalloc(models[i]->trace->kind_count, sizeof *kinds);
        require(kinds);
        for (size_t time = 0; time < times; time++) {
            choose_setting(&trial, kinds);
            check(&trial);
        }
        free(kinds);
        store_give_back(trial.reader);
    }
}

static void expect_interval(const struct trial *trial, const struct interval *got, size_t index,
                            int64_t exclusive)
{
    const struct model_interval *wanted = &trial->intervals[index];
    expect(trial, got->index, index);
    expect(trial, got->begin, wanted->begin);
    expect(trial, got->end, wanted->end);
    expect(trial, trial->model->kinds[got->kind], wanted->kind);
    expect(trial, got->depth, wanted->depth);
    expect(trial, got->exclusive, exclusive);
}

static void expect_whole(const struct trial *trial, const struct interval *got, size_t index)
{
    expect_interval(trial, got, index, trial->intervals[index].exclusive);
}

static bool is_asked_for(const struct trial *trial, size_t index)
{
    return trial->wanted[trial->intervals[index].kind] &&
           model_in_window(trial->model, &trial->intervals[index], trial->window);
}

/* For each interval, its time as the innermost within a range. The caller frees it. */
static int64_t *exclusive_within(const struct trial *trial, struct range range)
{
    const struct model_thread *thread = &trial->model->threads[trial->thread];
    int64_t *times = xcalloc(trial->count, sizeof *times);
    require(times);
    for (size_t i = 0; i < thread->stretches.count; i++) {
        const struct model_stretch *stretch = &thread->stretches.items[i];
        if (stretch->innermost)
            times[stretch->innermost - trial->intervals] += overlap_of(stretch->time, range);
    }
    return times;
}

/* ---- store_bin_sums ---- */

struct tallying {
    const struct trial *trial;
    struct model_bin_sums *sums;
};

static bool add_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    struct tallying *tallying = context;
    for (const struct bin_sums *sums = all_sums; sums < all_sums + count; sums++) {
        struct model_bin_sums *sum =
            &tallying->sums[bin * MODEL_KINDS + tallying->trial->model->kinds[sums->kind]];
        sum->is_present = true;
        sum->exclusive += sums->exclusive;
        sum->inclusive += sums->inclusive;
        if (sums->count > 0) {
            sum->shortest = sum->count ? MIN(sum->shortest, sums->shortest) : sums->shortest;
            sum->longest = MAX(sum->longest, sums->longest);
        }
        sum->count += sums->count;
    }
    return true;
}

static void check_bin_sums(struct trial *trial)
{
    size_t bins = pick(trial, 2) ? 1 : 1 + pick(trial, pick(trial, 8) ? 6 : 60);
    bins = MIN(bins, (size_t)MAX(range_length(trial->window), 1));
    struct model_bin_sums *wanted =
        model_bin_sums(trial->model, trial->thread, trial->window, bins);
    struct model_bin_sums *got = xcalloc(bins * MODEL_KINDS, sizeof *got);
    require(got);
    require_ok(store_bin_sums(trial->reader, trial->thread, trial->window, bins, add_bin_sums,
                              &(struct tallying){trial, got}, &trial->err),
               &trial->err);
    for (size_t i = 0; i < bins * MODEL_KINDS; i++) {
        expect(trial, got[i].count, wanted[i].count);
        expect(trial, got[i].exclusive, wanted[i].exclusive);
        expect(trial, got[i].inclusive, wanted[i].inclusive);
        expect(trial, bins == 1 ? got[i].shortest : MAX(got[i].shortest, wanted[i].shortest),
               wanted[i].shortest);
        expect(trial, bins == 1 ? got[i].longest : MIN(got[i].longest, wanted[i].longest),
               wanted[i].longest);
        expect(trial, got[i].is_present, wanted[i].is_present);
    }
    free(got);
    free(wanted);
}

static void bin_sums_are_exact(void **state)
{
    try_often(50, check_bin_sums);
}

/* ---- store_shape ---- */

struct shaping {
    const struct trial *trial;
    int64_t grain, reached;
    const struct model_stretch *stretch, *end; /* the first that has not been passed */
    int64_t *unseen;                           /* each interval's time that nothing has shown yet */
    bool *is_shown;
};

static size_t slice_shares_count;

static void advance(struct shaping *shaping, struct range next)
{
    if (range_length(next) > 0)
        expect(shaping->trial, next.from >= shaping->reached, true);
    shaping->reached = MAX(shaping->reached, next.to);
    while (shaping->stretch < shaping->end && shaping->stretch->time.to <= next.from)
        shaping->stretch++;
}

static bool check_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct shaping *shaping = context;
    const struct trial *trial = shaping->trial;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        require(piece->index < trial->count);
        const struct model_interval *interval = &trial->intervals[piece->index];
        expect(trial, trial->model->kinds[piece->kind], interval->kind);
        expect(trial, model_in_window(trial->model, interval, trial->window), true);
        expect(trial, piece->begin == piece->end, interval->begin == interval->end);
        expect(trial, piece->begin >= MAX(interval->begin, trial->window.from), true);
        expect(trial, piece->end <= MIN(interval->end, trial->window.to), true);
        shaping->unseen[piece->index] -= piece->end - piece->begin;
        shaping->is_shown[piece->index] = true;
        if (piece->begin == piece->end)
            continue;
        advance(shaping, (struct range){piece->begin, piece->end});
        for (const struct model_stretch *at = shaping->stretch;
             at < shaping->end && at->time.from < piece->end; at++)
            expect(trial, at->innermost == interval, true);
    }
    return true;
}

static bool check_slice_shares(void *context, const struct slice_shares *slice)
{
    struct shaping *shaping = context;
    const struct trial *trial = shaping->trial;
    struct range time = {slice->begin, slice->end};
    slice_shares_count++;
    expect(trial, shaping->grain > 0 && range_length(time) <= shaping->grain, true);
    advance(shaping, time);

    double shares[MODEL_KINDS] = {0}, unnamed = 0;
    bool is_named[MODEL_KINDS] = {0};
    for (const struct model_stretch *at = shaping->stretch;
         at < shaping->end && at->time.from < time.to; at++) {
        int64_t length = overlap_of(at->time, time);
        if (!at->innermost || length == 0)
            continue;
        shares[at->innermost->kind] += (double)length / (double)range_length(time);
        struct range part = {MAX(at->time.from, time.from), MIN(at->time.to, time.to)};
        shaping->unseen[at->innermost - trial->intervals] -= overlap_of(part, trial->window);
    }
    for (size_t i = 0; i < slice->count; i++) {
        if (slice->kinds[i] == NO_ID) {
            unnamed -= slice->shares[i];
        } else {
            shares[trial->model->kinds[slice->kinds[i]]] -= slice->shares[i];
            is_named[trial->model->kinds[slice->kinds[i]]] = true;
        }
    }
    for (int kind = 0; kind < MODEL_KINDS; kind++) {
        if (is_named[kind])
            expect(trial, (int)(fabs(shares[kind]) / 0.005), 0);
        else
            unnamed += shares[kind];
    }
    expect(trial, (int)(fabs(unnamed) / 0.02), 0);
    return true;
}

static void check_shape_with(struct trial *trial, int64_t grain)
{
    const struct model_thread *thread = &trial->model->threads[trial->thread];
    struct shaping shaping = {.trial = trial,
                              .grain = grain,
                              .reached = INT64_MIN,
                              .stretch = thread->stretches.items,
                              .end = thread->stretches.items,
                              .unseen = exclusive_within(trial, trial->window),
                              .is_shown = xcalloc(trial->count, sizeof(bool))};
    require(shaping.is_shown);
    if (thread->stretches.count > 0)
        shaping.end += thread->stretches.count;
    struct shape_visitor visitor = {check_pieces, check_slice_shares, &shaping};
    require_ok(
        store_shape(trial->reader, trial->thread, trial->window, grain, &visitor, &trial->err),
        &trial->err);
    for (size_t i = 0; i < trial->count; i++) {
        const struct model_interval *interval = &trial->intervals[i];
        expect(trial, shaping.unseen[i], 0);
        if (grain == 0 && interval->begin == interval->end)
            expect(trial, shaping.is_shown[i],
                   model_in_window(trial->model, interval, trial->window));
    }
    free(shaping.unseen);
    free(shaping.is_shown);
}

static void check_exact_shape(struct trial *trial)
{
    check_shape_with(trial, 0);
}

static void check_blended_shape(struct trial *trial)
{
    check_shape_with(trial, 1 + (range_length(trial->window) >> pick(trial, 10)));
}

static void pieces_are_exact(void **state)
{
    try_often(50, check_exact_shape);
}

static void blends_are_close(void **state)
{
    try_often(50, check_blended_shape);
    assert_true(slice_shares_count > 0);
}

/* ---- store_scan ---- */

struct scanning {
    const struct trial *trial;
    enum exclusive_time exclusive;
    const int64_t *in_window;
    size_t next;
};

static void skip_unasked(struct scanning *scanning)
{
    while (scanning->next < scanning->trial->count &&
           !is_asked_for(scanning->trial, scanning->next))
        scanning->next++;
}

static bool check_scanned(void *context, const struct interval *intervals, size_t count)
{
    struct scanning *scanning = context;
    for (size_t i = 0; i < count; i++) {
        size_t index = scanning->next++;
        expect(scanning->trial, index < scanning->trial->count, true);
        int64_t times[] = {[EXCLUSIVE_UNWANTED] = 0,
                           [EXCLUSIVE_WHOLE] = scanning->trial->intervals[index].exclusive,
                           [EXCLUSIVE_IN_WINDOW] = scanning->in_window[index]};
        expect_interval(scanning->trial, &intervals[i], index, times[scanning->exclusive]);
        skip_unasked(scanning);
    }
    return true;
}

static void check_scan(struct trial *trial)
{
    int64_t *in_window = exclusive_within(trial, trial->window);
    struct scan scan = {trial->thread, trial->window, trial->kinds, pick(trial, 3)};
    struct scanning scanning = {trial, scan.exclusive, in_window};
    skip_unasked(&scanning);
    require_ok(store_scan(trial->reader, &scan, check_scanned, &scanning, &trial->err),
               &trial->err);
    expect(trial, scanning.next, trial->count);
    free(in_window);
}

static void scans_give_depths_and_exclusive_times(void **state)
{
    try_often(80, check_scan);
}

/* ---- Single intervals ---- */

static void check_moment(struct trial *trial)
{
    int64_t time = trial->window.from = trial->window.to = model_random_time(trial->model);
    const struct interval *stack;
    size_t depth, open = 0, before = 0;
    require_ok(store_stack_at(trial->reader, trial->thread, time, &stack, &depth, &trial->err),
               &trial->err);
    for (size_t i = 0; i < trial->count; i++) {
        before += trial->intervals[i].begin < time;
        if (trial->intervals[i].begin <= time && time < trial->intervals[i].end) {
            expect(trial, open < depth, true);
            expect_whole(trial, &stack[open++], i);
        }
    }
    expect(trial, depth, open);

    uint64_t index;
    require_ok(store_index_at(trial->reader, trial->thread, time, &index, &trial->err),
               &trial->err);
    expect(trial, index, before);
}

static void moments_give_their_stack_and_index(void **state)
{
    try_often(100, check_moment);
}

static void expect_serial(struct trial *trial, const struct interval *interval)
{
    struct detail detail;
    require_ok(store_detail(trial->reader, trial->thread, interval->detail, &detail, &trial->err),
               &trial->err);
    struct buffer name = {0}, value = {0};
    int64_t serial;
    require(attributes_next(&detail.attributes, &name, &value));
    require(parse_integer(buffer_text(&value), &serial));
    expect(trial, serial, trial->intervals[interval->index].serial);
    buffer_free(&name);
    buffer_free(&value);
}

static void check_find(struct trial *trial)
{
    enum direction direction = pick(trial, 2) ? FORWARD : BACKWARD;
    int64_t index = (int64_t)pick(trial, trial->count + (direction == FORWARD));
    struct interval got;
    bool found;
    require_ok(store_find(trial->reader, trial->thread, (uint64_t)index, direction, trial->kinds,
                          &got, &found, &trial->err),
               &trial->err);
    while (index >= 0 && index < (int64_t)trial->count &&
           !trial->wanted[trial->intervals[index].kind])
        index += direction;
    expect(trial, found, index >= 0 && index < (int64_t)trial->count);
    if (found) {
        expect_whole(trial, &got, (size_t)index);
        expect_serial(trial, &got);
    }
}

static void the_nearest_is_found_with_its_attributes(void **state)
{
    try_often(100, check_find);
}

static void check_longest(struct trial *trial)
{
    size_t best = 0;
    int64_t longest = -1;
    for (size_t i = 0; i < trial->count; i++) {
        int64_t length = trial->intervals[i].end - trial->intervals[i].begin;
        if (length > longest && is_asked_for(trial, i)) {
            longest = length;
            best = i;
        }
    }
    struct interval got;
    bool found;
    require_ok(store_longest(trial->reader, trial->thread, trial->window, trial->kinds, &got,
                             &found, &trial->err),
               &trial->err);
    expect(trial, found, longest >= 0);
    if (found)
        expect_whole(trial, &got, best);
}

static void the_longest_is_found(void **state)
{
    try_often(100, check_longest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bin_sums_are_exact),
        cmocka_unit_test(pieces_are_exact),
        cmocka_unit_test(blends_are_close),
        cmocka_unit_test(scans_give_depths_and_exclusive_times),
        cmocka_unit_test(moments_give_their_stack_and_index),
        cmocka_unit_test(the_nearest_is_found_with_its_attributes),
        cmocka_unit_test(the_longest_is_found),
    };
    return cmocka_run_group_tests(tests, make_models, free_models);
}
