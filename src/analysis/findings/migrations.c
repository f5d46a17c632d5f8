/* Threads that work more slowly just after a move to another cpu. */
#include "cpu_work.h"
#include "layup/analysis/state_label.h"

enum {
    FEWEST_SAMPLES = 8,
    SITE_LIMIT = 4096,   /* for each thread */
    STANDARD_ERRORS = 5, /* by which a slowdown must stand out from noise */
    SLOWDOWN_PARTS = 4,  /* instances must be longer by one such part */
    RUN_PARTS = 20,      /* and that must cost their thread one such part of the window */
};

/* A state where it follows a certain other one, so that like is compared with like. Each instance
 * just after a move is set against the last one that followed no move. */
struct site {
    uint32_t state;
    int64_t settled; /* that one's length, or 0 */
    double samples, usual, excess, excess_squared;
    struct range longest;
};

struct mover {
    const struct analysis_request *request;
    const struct classes *classes;
    uint64_t moves;
    double lost;
    struct site worst;
};

struct walk {
    struct mover *mover;
    const struct trace *trace;
    uint32_t thread, state;
    int32_t cpu;
    struct map site_of;
    ARRAY(struct site) sites;
};

/* NULL past the limit. */
static struct site *find_site(struct walk *walk, uint32_t state)
{
    uint64_t key = (uint64_t)walk->state << 32 | state;
    uint32_t index = map_get(&walk->site_of, key);
    if (index < walk->sites.count)
        return &walk->sites.items[index];
    if (walk->sites.count == SITE_LIMIT)
        return NULL;
    index = (uint32_t)walk->sites.count;
    ARRAY_PUSH(&walk->sites, (struct site){.state = state});
    map_put(&walk->site_of, key, index);
    return &walk->sites.items[index];
}

static void add_instance(struct site *site, struct range time, bool has_moved)
{
    if (!has_moved) {
        site->settled = range_length(time);
    } else if (site->settled > 0) {
        double excess = (double)(range_length(time) - site->settled);
        site->samples++;
        site->usual += (double)site->settled;
        site->excess += excess;
        site->excess_squared += excess * excess;
        if (range_length(time) > range_length(site->longest))
            site->longest = time;
    }
}

static bool visit_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct walk *walk = context;
    struct mover *mover = walk->mover;
    struct range window = mover->request->selection.window;
    for (const struct interval *one = intervals; one < intervals + count; one++) {
        const struct kind *kind = &walk->trace->kinds[one->kind];
        if (kind->cpu == NO_CPU || one->begin < window.from)
            continue;
        bool has_moved = walk->cpu != NO_CPU && kind->cpu != walk->cpu;
        mover->moves += has_moved;
        bool counts = one->end <= window.to &&
                      is_shown_work(mover->request, mover->classes, walk->thread, one->kind);
        struct site *site = counts ? find_site(walk, kind->state) : NULL;
        if (site)
            add_instance(site, (struct range){one->begin, one->end}, has_moved);
        walk->cpu = kind->cpu;
        walk->state = kind->state;
    }
    return true;
}

/* A paired t-test, which one long instance cannot pass. */
static bool is_clearly_slower(const struct site *site)
{
    if (site->samples < FEWEST_SAMPLES || site->excess * SLOWDOWN_PARTS < site->usual)
        return false;
    double mean = site->excess / site->samples;
    double variance = (site->excess_squared - site->excess * mean) / (site->samples - 1);
    return mean * mean * site->samples > STANDARD_ERRORS * STANDARD_ERRORS * variance;
}

static bool measure_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                           struct error *err)
{
    (void)worker;
    struct mover *mover = (struct mover *)context + item;
    struct walk walk = {.mover = mover,
                        .trace = store_trace(mover->request->store),
                        .thread = (uint32_t)item,
                        .state = NO_ID,
                        .cpu = NO_CPU};
    if (walk.trace->threads[item].cpu_count < 2 ||
        !thread_has_work_on_cpus(mover->request, walk.thread))
        return true;
    struct scan scan = {.thread = walk.thread, .window = mover->request->selection.window};
    bool ok = store_scan(reader, &scan, visit_intervals, &walk, err);
    for (size_t i = 0; i < walk.sites.count; i++) {
        const struct site *site = &walk.sites.items[i];
        if (!is_clearly_slower(site))
            continue;
        mover->lost += site->excess;
        if (site->excess > mover->worst.excess)
            mover->worst = *site;
    }
    map_free(&walk.site_of);
    free(walk.sites.items);
    return ok;
}

/* A rank loses what the worst of its threads does. */
static void add_finding(const struct trace *trace, const struct mover *movers, double least,
                        struct findings *findings)
{
    uint32_t worst = NO_ID, slowed = 0;
    int64_t cost = 0;
    for (const struct rank *rank = trace->ranks; rank < trace->ranks + trace->rank_count; rank++) {
        double lost = 0;
        for (uint32_t i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++) {
            if (movers[i].lost <= least)
                continue;
            slowed++;
            lost = MAX(lost, movers[i].lost);
            worst = worst == NO_ID || movers[i].lost > movers[worst].lost ? i : worst;
        }
        cost = sum_add(cost, (int64_t)MIN(lost, (double)trace->span));
    }
    if (worst == NO_ID)
        return;

    struct arena *arena = &findings->arena;
    const struct thread *thread = &trace->threads[worst];
    const struct site *site = &movers[worst].worst;
    const char *text = arena_printf(
        arena,
        "Thread %s of rank %s moved between cpus %s times, and %s took about %.1f times as long "
        "just after a move%s.",
        thread->label, trace->ranks[thread->rank].label, format_count(movers[worst].moves).text,
        state_label(trace, site->state, arena), 1 + site->excess / site->usual,
        slowed > 1 ? arena_printf(arena, "; moves slowed %s threads", format_count(slowed).text)
                   : "");
    findings_add(findings, (struct finding){.kind = FINDING_MIGRATION,
                                            .rank = thread->rank,
                                            .cost = cost,
                                            .is_estimate = true,
                                            .text = text,
                                            .evidence = {"", site->state, worst, site->longest},
                                            .report = "migrations"});
}

bool find_migrations(const struct analysis_request *request, const struct classes *classes,
                     struct findings *findings, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    if (trace->rows[VIEW_NODE_CPU].count == 0)
        return true;
    struct mover *movers = xcalloc(trace->thread_count, sizeof *movers);
    for (size_t i = 0; i < trace->thread_count; i++)
        movers[i] = (struct mover){.request = request, .classes = classes};
    bool ok = run_in_view(request, trace->thread_count, measure_thread, movers, err);
    if (ok)
        add_finding(trace, movers, (double)range_length(request->selection.window) / RUN_PARTS,
                    findings);
    free(movers);
    return ok && find_shared_cpus(request, classes, findings, err);
}
