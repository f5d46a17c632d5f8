/* Peers that begin together, of which one works on long after most have finished. Peers are the
 * ranks; or, in a run of one rank, the threads that begin in the same state as the last to end. */
#include "analysis/core/in_view.h"
#include "detectors.h"

enum { RUN_PARTS = 10 }; /* a tail under one such part of the window is noise */

typedef ARRAY(struct range) life_list;

struct tail {
    const struct analysis_request *request;
    const struct classes *classes;
    uint32_t thread;
    int64_t work;
};

static bool add_work(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    struct tail *tail = context;
    for (const struct bin_sums *sums = all_sums; sums < all_sums + count; sums++)
        if (is_shown_work(tail->request, tail->classes, tail->thread, sums->kind))
            tail->work += sums->exclusive;
    return true;
}

static bool first_state(struct store_reader *reader, const struct trace *trace, uint32_t thread,
                        uint32_t *state, struct error *err)
{
    struct interval first;
    bool found = false;
    bool ok = store_find(reader, thread, 0, FORWARD, NULL, &first, &found, err);
    *state = ok && found ? trace_state_of(trace, first.kind) : NO_ID;
    return ok;
}

static bool list_peers(const struct analysis_request *request, struct store_reader *reader,
                       uint32_t last, life_list *lives, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    uint32_t wanted = NO_ID, state = NO_ID, rank = NO_ID;
    bool by_rank = trace->rank_count > 1;
    bool ok = by_rank || first_state(reader, trace, last, &wanted, err);
    for (uint32_t i = 0; ok && i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        ok = by_rank || first_state(reader, trace, i, &state, err);
        if (!ok || state != wanted || !thread_in_view(trace, &request->selection, i))
            continue;
        if (by_rank && lives->count > 0 && thread->rank == rank) {
            struct range *life = &lives->items[lives->count - 1];
            *life =
                (struct range){MIN(life->from, thread->life.from), MAX(life->to, thread->life.to)};
        } else {
            ARRAY_PUSH(lives, thread->life);
        }
        rank = thread->rank;
    }
    return ok;
}

static int compare_ends(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->from, b->from);
}

static void add_finding(const struct trace *trace, uint32_t last, const life_list *lives,
                        struct range tail, struct findings *findings)
{
    const struct thread *thread = &trace->threads[last];
    bool by_rank = trace->rank_count > 1;
    int64_t idle = 0;
    for (size_t i = 0; i < lives->count; i++)
        idle =
            sum_add(idle, (tail.to - lives->items[i].to) / (by_rank ? 1 : (int64_t)lives->count));
    const char *who =
        by_rank ? arena_printf(&findings->arena, "Rank %s", trace->ranks[thread->rank].label)
        : *thread->name ? thread->name
                        : arena_printf(&findings->arena, "Thread %s", thread->label);
    findings_add(findings,
                 (struct finding){.kind = FINDING_FINISH_SKEW,
                                  .rank = thread->rank,
                                  .cost = idle,
                                  .text = arena_printf(
                                      &findings->arena,
                                      "%s finished last, %s after half of the %s %s had finished.",
                                      who, format_duration(range_length(tail)).text,
                                      format_count(lives->count).text,
                                      by_rank ? "ranks" : "threads of its kind"),
                                  .evidence = {"", NO_ID, last, tail},
                                  .report = "rows",
                                  .view = by_rank ? "rank" : NULL});
}

bool find_finish_skew(const struct analysis_request *request, const struct classes *classes,
                      struct findings *findings, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct range window = request->selection.window;
    uint32_t last = NO_ID;
    for (uint32_t i = 0; i < trace->thread_count; i++)
        if (thread_in_view(trace, &request->selection, i) &&
            (last == NO_ID || trace->threads[i].life.to > trace->threads[last].life.to))
            last = i;
    if (last == NO_ID || trace->threads[last].life.to > window.to ||
        thread_is_scheduled(trace, last) || (trace->rank_count > 1 && !trace->names_ranks))
        return true;

    life_list lives = {0};
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = list_peers(request, reader, last, &lives, err);
    if (ok && lives.count > 2) { /* of two, neither is the odd one */
        ARRAY_SORT(&lives, compare_ends);
        struct range median = lives.items[(lives.count - 1) / 2],
                     latest = lives.items[lives.count - 1];
        struct range time = {median.to, latest.to};
        /* One that also began late may only have another clock. */
        int64_t late = range_length(time) - MAX(latest.from - median.from, 0);
        struct tail tail = {request, classes, last, 0};
        if (late > range_length(window) / RUN_PARTS)
            ok = store_bin_sums(reader, last, time, 1, add_work, &tail, err);
        if (ok && tail.work > range_length(time) / 2)
            add_finding(trace, last, &lives, time, findings);
    }
    store_give_back(reader);
    free(lives.items);
    return ok;
}
