/* Ranks and nodes that work longer than the rest, and so keep them waiting. */
#include "analysis/core/in_view.h"
#include "analysis/waits/blame.h"
#include "analysis/waits/rank_times.h"
#include "analysis/waits/workload.h"
#include "detectors.h"
#include "layup/analysis/state_label.h"

#include <math.h>

/* Shares of the time of all ranks together. */
#define LEAST_COST 0.02
#define LEAST_IMBALANCE 0.2

/* Fewer calls or ranks than this make no statistics. */
enum { FEW = 8 };
enum { HICCUP_NS = 100000000, NAMED_LIMIT = 4 };

/* A rank, or every rank of a node. */
struct culprit {
    uint32_t rank;       /* the slowest */
    uint32_t rank_count; /* over 1 for a node */
    int64_t extra;       /* of them all */
};

struct search {
    const struct matching *matching;
    const struct trace *trace;
    struct findings *findings;
    struct blame blame;
    struct wait_totals all;
    struct workload workload;
    bool *is_slow; /* for each rank */
    ARRAY(struct culprit) culprits;
    struct state_spread *spreads; /* of all ranks; made when first needed */
};

/* The work in which a rank most exceeds the mean of the others. */
struct excess {
    uint32_t state;
    int64_t time;
};

static bool find_excess(struct search *search, uint32_t rank, struct excess *most,
                        struct error *err)
{
    const struct trace *trace = search->trace;
    struct analysis_request request = *search->matching->request;
    request.selection.rows = NULL;
    if (!search->spreads)
        search->spreads = spread_of_states(&request, 0, (uint32_t)trace->rank_count, NULL, err);
    struct state_spread *own =
        search->spreads ? spread_of_states(&request, rank, rank + 1, NULL, err) : NULL;
    if (!own)
        return false;
    int64_t others = (int64_t)MAX(trace->rank_count, 2) - 1;
    *most = (struct excess){NO_ID, 0};
    for (size_t kind = 0; kind < trace->kind_count; kind++) {
        uint32_t state = trace->kinds[kind].state;
        int64_t time = own[state].sum - (search->spreads[state].sum - own[state].sum) / others;
        if (time > most->time && !(search->matching->classes->of_kind[kind] & CLASS_BLOCKING))
            *most = (struct excess){state, time};
    }
    free(own);
    return true;
}

/* ---- Who is slow ---- */

/* Others wait for it directly, or it meets most of them at collectives. */
static bool holds_others(const struct search *search, uint32_t rank)
{
    const struct wait_totals *totals = &search->blame.ranks[rank];
    return totals->caused >= search->workload.extra[rank] / 2 ||
           totals->last_by_chance * (double)search->trace->rank_count <
               2 * (double)totals->collectives;
}

/* It comes last more often than chance has it; or its extra work causes most of the waiting; or it
 * lies further from the others than noise would put one of so many. */
static bool stands_out(const struct search *search, uint32_t rank)
{
    const struct workload *workload = &search->workload;
    const struct wait_totals *totals = &search->blame.ranks[rank];
    int64_t extra = workload->extra[rank], ranks = (int64_t)search->trace->rank_count;
    double chance = totals->last_by_chance;
    if ((double)totals->came_last > chance + 3 + 3 * sqrt(chance))
        return true;
    if (ranks >= FEW && totals->caused > search->all.caused / 2 &&
        extra >= totals->caused / ranks / 2)
        return true;
    return (double)extra >= (3 + log2((double)ranks) / 2) * (double)workload->spread &&
           extra >= workload->usual_blocked / (ranks < FEW ? 2 : 4);
}

static bool judge_rank(struct search *search, uint32_t rank, size_t shown, struct error *err)
{
    const struct wait_totals *totals = &search->blame.ranks[rank];
    int64_t extra = search->workload.extra[rank];
    size_t victims =
        shown - rank_is_shown(search->trace, &search->matching->request->selection, rank);
    search->is_slow[rank] =
        (double)extra * (double)victims >= LEAST_COST * search->workload.shown_time &&
        holds_others(search, rank) && stands_out(search, rank);
    if (!search->is_slow[rank] || extra >= HICCUP_NS ||
        totals->collectives + totals->late_messages >= FEW)
        return true;
    /* A short delay in a handful of calls may be chance, unless some state accounts for it. */
    struct excess excess;
    if (!find_excess(search, rank, &excess, err))
        return false;
    search->is_slow[rank] = excess.time >= extra / 2;
    return true;
}

/* While all wait for a much slower rank, one that few wait for directly costs nothing. */
static void excuse_the_overshadowed(struct search *search)
{
    const int64_t *extra = search->workload.extra;
    int64_t most = 0;
    for (size_t rank = 0; rank < search->trace->rank_count; rank++)
        most = search->is_slow[rank] ? MAX(most, extra[rank]) : most;
    for (size_t rank = 0; rank < search->trace->rank_count; rank++)
        search->is_slow[rank] &=
            extra[rank] >= most - most / 4 ||
            (double)search->blame.ranks[rank].caused >= LEAST_COST * search->workload.shown_time;
}

static int compare_slowest_first(const void *a, const void *b)
{
    const struct culprit *x = a, *y = b;
    return x->extra != y->extra ? COMPARE(y->extra, x->extra) : COMPARE(x->rank, y->rank);
}

/* A node stands for its ranks if all of them are slow, and about equally so.
 */
static void list_culprits(struct search *search)
{
    const struct trace *trace = search->trace;
    const int64_t *extra = search->workload.extra;
    struct culprit *nodes = xcalloc(trace->node_count, sizeof *nodes);
    bool *is_mixed = xcalloc(trace->node_count, sizeof *is_mixed);
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        struct culprit *node = &nodes[trace->ranks[rank].node];
        if (node->rank_count++ == 0 || extra[rank] > extra[node->rank])
            node->rank = rank;
        node->extra = sum_add(node->extra, extra[rank]);
    }
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        uint32_t node = trace->ranks[rank].node;
        is_mixed[node] |= !search->is_slow[rank] || extra[rank] < extra[nodes[node].rank] / 2;
    }
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        uint32_t node = trace->ranks[rank].node;
        if (is_mixed[node] && search->is_slow[rank]) {
            ARRAY_PUSH(&search->culprits, (struct culprit){rank, 1, extra[rank]});
        } else if (!is_mixed[node] && rank == nodes[node].rank) {
            ARRAY_PUSH(&search->culprits, nodes[node]);
        }
    }
    ARRAY_SORT(&search->culprits, compare_slowest_first);
    free(nodes);
    free(is_mixed);
}

/* How much longer the other shown ranks were blocked than the slowest. Where no collective ties the
 * ranks together, it is at most the waits that were found. */
static int64_t time_lost(const struct search *search)
{
    const struct matching *matching = search->matching;
    int64_t least = INT64_MAX, lost = 0;
    for (uint32_t rank = 0; rank < search->trace->rank_count; rank++)
        if (search->is_slow[rank])
            least = MIN(least, matching->blocked[rank]);
    for (uint32_t rank = 0; rank < search->trace->rank_count; rank++)
        if (!search->is_slow[rank] &&
            rank_is_shown(search->trace, &matching->request->selection, rank))
            lost = sum_add(lost, MAX(0, matching->blocked[rank] - least));
    return search->all.collectives ? lost : MIN(lost, search->all.caused);
}

/* ---- What is said ---- */

static const char *node_name(const struct search *search, uint32_t rank)
{
    const char *label = search->trace->nodes[search->trace->ranks[rank].node].label;
    return text_starts_any_case(text_of(label), "node")
               ? label
               : arena_printf(&search->findings->arena, "node %s", label);
}

/* In the call in which most waited directly for it, if that tells the story. */
static const char *deed_of(const struct search *search, uint32_t rank)
{
    struct arena *arena = &search->findings->arena;
    int64_t extra = search->workload.extra[rank];
    const struct wait_totals *worst = NULL;
    for (size_t i = 0; i < search->blame.wait_totals.count; i++) {
        const struct wait_totals *totals = &search->blame.wait_totals.items[i];
        if (totals->rank == rank && (!worst || totals->caused > worst->caused))
            worst = totals;
    }
    if (worst && worst->caused >= extra / 2) {
        const char *call = state_label(search->trace, worst->state, arena);
        if (worst->collectives > 1 && 2 * worst->came_last > worst->collectives)
            return arena_printf(arena, "arrived last at %.0f%% of %s calls",
                                100.0 * (double)worst->came_last / (double)worst->collectives,
                                call);
        if (worst->late_messages)
            return arena_printf(arena, "was late to %s, and held others up in %s",
                                worst->worst_caused.type == WAIT_LATE_SENDER ? "send" : "receive",
                                call);
    }
    return arena_printf(arena, "worked %s longer than the median rank",
                        format_duration(extra).text);
}

static const char *charge_of(const struct search *search, const struct culprit *culprit)
{
    struct arena *arena = &search->findings->arena;
    const char *node = node_name(search, culprit->rank);
    if (culprit->rank_count > 1)
        return arena_printf(arena, "Every rank of %s, %u in all, worked longer than the rest", node,
                            culprit->rank_count);
    return arena_printf(arena, "Rank %s%s %s", search->trace->ranks[culprit->rank].label,
                        search->trace->names_nodes ? arena_printf(arena, " (%s)", node) : "",
                        deed_of(search, culprit->rank));
}

static bool name_culprit(struct search *search, const struct culprit *culprit, int64_t cost,
                         struct error *err)
{
    const struct trace *trace = search->trace;
    const struct rank *rank = &trace->ranks[culprit->rank];
    struct arena *arena = &search->findings->arena;
    struct excess excess;
    if (!find_excess(search, culprit->rank, &excess, err))
        return false;
    /* What explains only a little of the delay would mislead. */
    const char *where =
        excess.time <= search->workload.extra[culprit->rank] / 10
            ? ""
            : arena_printf(arena, " Rank %s%s spent %s more in %s than the others did on average.",
                           rank->label, rank->thread_count > 1 ? ", over all its threads," : "",
                           format_duration(excess.time).text,
                           state_label(trace, excess.state, arena));
    struct finding finding = {
        .kind = culprit->rank_count > 1 ? FINDING_SLOW_NODE : FINDING_STRAGGLER,
        .rank = culprit->rank,
        .cost = cost,
        .is_estimate = matching_estimates(search->matching) || search->culprits.count > 1 ||
                       !search->all.collectives,
        .text = arena_printf(arena, "%s; the others waited %s for it.%s",
                             charge_of(search, culprit), format_duration(cost).text, where),
        .evidence = wait_totals_evidence(&search->blame.ranks[culprit->rank]),
        .report = "waits",
    };
    if (excess.state != NO_ID && excess.time >= search->workload.extra[culprit->rank] / 2 &&
        strcmp(trace->categories[trace->states[excess.state].category], "measurement") == 0) {
        finding.kind = FINDING_RECORDER;
        finding.text = arena_printf(
            arena,
            "The recorder, not the program, held up rank %s for %s in %s; the others waited %s.",
            rank->label, format_duration(excess.time).text, state_label(trace, excess.state, arena),
            format_duration(cost).text);
    }
    if (finding.evidence.thread == NO_ID)
        finding.evidence.thread = rank->first_thread;
    findings_add(search->findings, finding);
    return true;
}

/* They share the time lost by their extra work. */
static bool name_culprits(struct search *search, struct error *err)
{
    const struct culprit *culprits = search->culprits.items;
    size_t count = search->culprits.count;
    int64_t lost = time_lost(search), extra = 0;
    for (size_t i = 0; i < count; i++)
        extra = sum_add(extra, culprits[i].extra);
    for (size_t i = 0; i < MIN(count, NAMED_LIMIT); i++)
        if (!name_culprit(search, &culprits[i], scale_down(lost, culprits[i].extra, extra), err))
            return false;
    if (count > NAMED_LIMIT)
        findings_note(search->findings,
                      arena_printf(&search->findings->arena,
                                   "Of %zu slow ranks or nodes, the slowest %d are named; the "
                                   "report waits lists all ranks.",
                                   count, NAMED_LIMIT));
    return true;
}

static void name_imbalance(struct search *search, size_t shown)
{
    int64_t cost = search->all.waited[WAIT_COLLECTIVE];
    double share = (double)cost / search->workload.shown_time;
    if (share < LEAST_IMBALANCE || ((size_t)search->all.collectives < FEW * shown &&
                                    cost / (int64_t)MAX(shown, 1) < HICCUP_NS))
        return;
    const char *text = arena_printf(&search->findings->arena,
                                    "The ranks reach collectives at different times, and waited %s "
                                    "there, %.0f%% of their time. No one rank stands out as slow.",
                                    format_duration(cost).text, 100 * share);
    findings_add(search->findings,
                 (struct finding){FINDING_IMBALANCE, NO_ID, cost,
                                  matching_estimates(search->matching), text,
                                  wait_totals_evidence(&search->all), .report = "waits"});
}

static bool examine(struct search *search, struct error *err)
{
    size_t shown = shown_rank_count(search->trace, &search->matching->request->selection);
    search->is_slow = xcalloc(search->trace->rank_count, sizeof *search->is_slow);
    bool ok = blame_compute(search->matching, true, &search->blame, err);
    for (size_t rank = 0; ok && rank < search->trace->rank_count; rank++)
        wait_totals_add(&search->all, &search->blame.ranks[rank]);
    for (uint32_t rank = 0; ok && rank < search->trace->rank_count; rank++)
        ok = judge_rank(search, rank, shown, err);
    excuse_the_overshadowed(search);
    if (ok)
        list_culprits(search);
    ok = ok && name_culprits(search, err);
    if (ok && search->culprits.count == 0)
        name_imbalance(search, shown);
    return ok;
}

static bool detect(const struct matching *matching, struct findings *findings, struct error *err)
{
    struct search search = {.matching = matching, .trace = matching->trace, .findings = findings};
    const char *lack = matching_lack(matching);
    if (lack && matching->has_calls)
        findings_note(findings, arena_printf(&findings->arena, "n/a: stragglers, since %s", lack));
    for (size_t rank = 0; rank < matching->trace->rank_count; rank++)
        if (matching->blocked[rank] == SUM_OVERFLOW) /* calls that overlap can outlast a thread */
            return fail(err, TOO_MUCH_TIME);
    workload_compute(matching, &search.workload);
    bool ok = true;
    if (search.workload.shown_time > 0)
        ok = lack || examine(&search, err);
    blame_free(&search.blame);
    free(search.workload.extra);
    free(search.is_slow);
    free(search.culprits.items);
    free(search.spreads);
    return ok;
}

bool find_stragglers(const struct analysis_request *request, const struct classes *classes,
                     struct findings *findings, struct error *err)
{
    struct matching *matching = matching_new(request, classes, err);
    bool ok = matching && detect(matching, findings, err);
    matching_free(matching);
    return ok;
}
