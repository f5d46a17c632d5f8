#include "layup/store/running.h"

#include "layup/record/stacks.h"

#include "reader.h"

enum { CALLS_UNKNOWN, CALLS_NO_MPI, CALLS_MPI };

/* A recorded thread's start, too, shows that it runs between its calls. */
static bool name_implies_running(const char *state)
{
    return strncmp(state, "MPI_", 4) == 0 || strncmp(state, "PMPI_", 5) == 0 ||
           strcmp(state, THREAD_START_STATE) == 0;
}

static bool is_mpi_category(const char *category)
{
    return text_is_any_case(text_of(category), "MPI");
}

static bool implies_running(const struct catalog *catalog, uint32_t kind)
{
    const struct kind *about = &catalog->kinds.items[kind].kind;
    const char *category = catalog->categories.items[about->category].text;
    if (strcmp(category, SAMPLED_CATEGORY) == 0)
        return false; /* a thread without samples sleeps, whatever its functions are called */
    return name_implies_running(catalog->states.items[about->state].text) ||
           is_mpi_category(category);
}

/* There may be a million names, which are much quicker to read in their own order than in the
 * kinds'. */
static bool may_have_mpi(const struct catalog *catalog)
{
    bool is_found = false;
    for (size_t i = 0; !is_found && i < catalog->categories.count; i++)
        is_found = is_mpi_category(catalog->categories.items[i].text);
    for (size_t i = 0; !is_found && i < catalog->states.count; i++)
        is_found = name_implies_running(catalog->states.items[i].text);
    return is_found;
}

static uint64_t only_cpu(const struct catalog_thread *thread)
{
    return (uint64_t)(thread->cpu_count == 1 ? thread->cpus[0] : NO_CPU);
}

void running_declare(struct store *store)
{
    struct catalog *catalog = &store->catalog;
    if (!may_have_mpi(catalog))
        return;
    bool has_mpi = false;
    for (uint32_t i = 0; !has_mpi && i < catalog->kinds.count; i++)
        has_mpi = catalog->kinds.items[i].count && implies_running(catalog, i);
    for (size_t i = 0; has_mpi && i < catalog->states.count; i++)
        has_mpi = strcmp(catalog->states.items[i].text, "Running") != 0;
    if (!has_mpi)
        return;

    struct kind kind = {.state = (uint32_t)catalog->states.count, .flags = KIND_DERIVED};
    ARRAY_PUSH(&catalog->states, (struct catalog_name){"Running", NO_COLOUR});
    for (size_t i = 0; i < catalog->threads.count; i++) {
        uint64_t cpu = only_cpu(&catalog->threads.items[i]);
        if (map_get(&store->running_of_cpu, cpu) != NO_ID)
            continue;
        map_put(&store->running_of_cpu, cpu, (uint32_t)catalog->kinds.count);
        kind.cpu = (int32_t)cpu;
        ARRAY_PUSH(&catalog->kinds, (struct catalog_kind){.kind = kind});
    }
    store->calls_of_thread = xcalloc(catalog->threads.count, sizeof *store->calls_of_thread);
}

struct mpi_search {
    const struct catalog *catalog;
    bool is_found;
};

static bool look_for_mpi(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    (void)bin;
    struct mpi_search *search = context;
    for (size_t i = 0; i < count && !search->is_found; i++)
        search->is_found = implies_running(search->catalog, sums[i].kind);
    return !search->is_found;
}

bool store_running_kind(struct store_reader *reader, uint32_t thread, uint32_t *kind,
                        struct error *err)
{
    struct store *store = reader->store;
    const struct thread *about = &reader->trace->threads[thread];
    *kind = NO_ID;
    if (!store->calls_of_thread || about->interval_count < 2 || *about->device)
        return true;

    uint32_t origin = store->resolved.thread_origins[thread];
    if (store->calls_of_thread[origin] == CALLS_UNKNOWN) {
        struct mpi_search search = {&store->catalog, false};
        struct range all = {about->life.from, about->life.to + 1};
        if (!store_bin_sums(reader, thread, all, 1, look_for_mpi, &search, err))
            return false;
        store->calls_of_thread[origin] = search.is_found ? CALLS_MPI : CALLS_NO_MPI;
    }
    if (store->calls_of_thread[origin] == CALLS_MPI)
        *kind = map_get(&store->running_of_cpu, only_cpu(&store->catalog.threads.items[origin]));
    return true;
}

static struct range within_life(const struct store_reader *reader, uint32_t thread,
                                struct range time)
{
    struct range life = reader->trace->threads[thread].life;
    return (struct range){MAX(time.from, life.from), MIN(time.to, life.to)};
}

/* ---- Sums ---- */

struct summing {
    bin_sums_visitor *visit;
    void *context;
    int64_t *covered; /* of each bin */
    bool goes_on;
};

static bool note_sums(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    struct summing *summing = context;
    for (size_t i = 0; i < count; i++)
        summing->covered[bin] = sum_add(summing->covered[bin], sums[i].exclusive);
    return summing->goes_on = summing->visit(summing->context, bin, sums, count);
}

bool store_sums_with_running(struct store_reader *reader, uint32_t thread, struct range window,
                             size_t bins, bin_sums_visitor *visit, void *context, struct error *err)
{
    uint32_t kind;
    if (!store_running_kind(reader, thread, &kind, err))
        return false;
    if (kind == NO_ID)
        return store_bin_sums(reader, thread, window, bins, visit, context, err);

    struct summing summing = {visit, context, xcalloc(bins, sizeof(int64_t)), true};
    bool ok = store_bin_sums(reader, thread, window, bins, note_sums, &summing, err);
    for (size_t bin = 0; ok && summing.goes_on && bin < bins; bin++) {
        struct range time = {range_edge(window, bin, bins), range_edge(window, bin + 1, bins)};
        int64_t rest =
            MAX(range_length(within_life(reader, thread, time)), 0) - summing.covered[bin];
        if (rest > 0)
            summing.goes_on = visit(context, bin, &(struct bin_sums){kind, rest, rest, 0, 0, 0}, 1);
    }
    free(summing.covered);
    return ok;
}

/* ---- Shapes ---- */

struct filling {
    const struct shape_visitor *visitor;
    uint32_t kind;
    int64_t reached;
    bool goes_on;
    ARRAY(struct piece) pieces;
    ARRAY(uint32_t) kinds;
    ARRAY(float) shares;
};

static void fill_until(struct filling *filling, int64_t time)
{
    if (time > filling->reached)
        ARRAY_PUSH(&filling->pieces,
                   (struct piece){filling->reached, time, UINT64_MAX, filling->kind});
}

static bool pass_pieces(struct filling *filling)
{
    if (filling->pieces.count && filling->goes_on)
        filling->goes_on = filling->visitor->pieces(filling->visitor->context,
                                                    filling->pieces.items, filling->pieces.count);
    filling->pieces.count = 0;
    return filling->goes_on;
}

static bool fill_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct filling *filling = context;
    for (size_t i = 0; i < count; i++) {
        fill_until(filling, pieces[i].begin);
        ARRAY_PUSH(&filling->pieces, pieces[i]);
        filling->reached = MAX(filling->reached, pieces[i].end);
    }
    return pass_pieces(filling);
}

static bool fill_slice(void *context, const struct slice_shares *slice)
{
    static const float rounding = 0.004F; /* of each share */
    struct filling *filling = context;
    fill_until(filling, slice->begin);
    filling->reached = MAX(filling->reached, slice->end);
    if (!pass_pieces(filling))
        return false;

    float rest = 1;
    filling->kinds.count = filling->shares.count = 0;
    for (size_t i = 0; i < slice->count; i++) {
        ARRAY_PUSH(&filling->kinds, slice->kinds[i]);
        ARRAY_PUSH(&filling->shares, slice->shares[i]);
        rest -= slice->shares[i];
    }
    ARRAY_PUSH(&filling->kinds, filling->kind);
    ARRAY_PUSH(&filling->shares, rest);
    struct slice_shares filled = {slice->begin, slice->end, filling->kinds.items,
                                  filling->shares.items, slice->count + (rest > 2 * rounding)};
    return filling->goes_on = filling->visitor->slice(filling->visitor->context, &filled);
}

bool store_shape_with_running(struct store_reader *reader, uint32_t thread, struct range window,
                              int64_t grain, const struct shape_visitor *visitor, struct error *err)
{
    struct range alive = within_life(reader, thread, window);
    struct filling filling = {visitor, .reached = alive.from, .goes_on = true};
    if (!store_running_kind(reader, thread, &filling.kind, err))
        return false;
    if (filling.kind == NO_ID)
        return store_shape(reader, thread, window, grain, visitor, err);

    bool ok = store_shape(reader, thread, window, grain,
                          &(struct shape_visitor){fill_pieces, fill_slice, &filling}, err);
    if (ok) {
        fill_until(&filling, alive.to);
        pass_pieces(&filling);
    }
    free(filling.pieces.items);
    free(filling.kinds.items);
    free(filling.shares.items);
    return ok;
}

/* ---- Stretches. An interval of no length ends one, and another begins there ---- */

static struct interval stretch(uint32_t kind, int64_t begin, const struct interval *next)
{
    return (struct interval){begin, next->begin, next->begin - begin, next->index, .kind = kind};
}

bool store_running_at(struct store_reader *reader, uint32_t thread, int64_t time,
                      struct interval *interval, bool *found, struct error *err)
{
    uint32_t kind;
    uint64_t index;
    struct interval before, next;
    const struct interval *stack;
    size_t depth;
    struct range life = reader->trace->threads[thread].life;
    *found = false;
    if (!store_running_kind(reader, thread, &kind, err))
        return false;
    if (kind == NO_ID || time < life.from || time >= life.to)
        return true;
    if (!store_stack_at(reader, thread, time, &stack, &depth, err))
        return false;
    if (depth)
        return true;

    bool has_before = false, has_next = false;
    if (!store_index_at(reader, thread, time + 1, &index, err) ||
        !store_find(reader, thread, index, FORWARD, NULL, &next, &has_next, err) ||
        !store_find(reader, thread, index - 1, BACKWARD, NULL, &before, &has_before, err))
        return false;
    if (!has_before || !has_next)
        return true;
    /* Whatever ends later than `before` is open at its begin. */
    if (!store_stack_at(reader, thread, before.begin, &stack, &depth, err))
        return false;
    for (size_t i = 0; i < depth; i++)
        before.end = MAX(before.end, stack[i].end);
    *interval = stretch(kind, before.end, &next);
    *found = true;
    return true;
}

struct gap_scan {
    interval_visitor *visit;
    void *context;
    uint32_t kind;
    int64_t reached;
    bool goes_on;
};

static bool find_gaps(void *context, const struct interval *intervals, size_t count)
{
    struct gap_scan *scan = context;
    for (const struct interval *at = intervals; at < intervals + count && scan->goes_on; at++) {
        struct interval gap = stretch(scan->kind, scan->reached, at);
        if (gap.end > gap.begin)
            scan->goes_on = scan->visit(scan->context, &gap, 1);
        scan->reached = MAX(scan->reached, at->end);
    }
    return scan->goes_on;
}

bool store_scan_running(struct store_reader *reader, uint32_t thread, struct range window,
                        interval_visitor *visit, void *context, struct error *err)
{
    struct range alive = within_life(reader, thread, window);
    struct gap_scan gaps = {visit, context, .reached = alive.from, .goes_on = true};
    if (!store_running_kind(reader, thread, &gaps.kind, err))
        return false;
    if (gaps.kind == NO_ID || alive.from >= alive.to)
        return true;

    /* The stretches at the window's edges reach beyond it. */
    struct interval first, last;
    bool has_first, has_last;
    if (!store_running_at(reader, thread, alive.from, &first, &has_first, err) ||
        !store_running_at(reader, thread, alive.to - 1, &last, &has_last, err))
        return false;
    if (has_first)
        gaps.reached = first.begin;
    if (!store_scan(reader, &(struct scan){.thread = thread, .window = alive}, find_gaps, &gaps,
                    err))
        return false;
    if (has_last && gaps.goes_on && gaps.reached < last.end)
        visit(context, &last, 1);
    return true;
}
