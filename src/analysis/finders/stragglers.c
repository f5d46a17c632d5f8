/* Ranks and nodes that the others keep waiting for. */
#include "../finders.h"
#include "../waits/blame.h"
#include "../waits/hang.h"
#include "../waits/rank_times.h"

#include <math.h>

/* Shares of the time of all ranks together. */
#define LEAST_COST 0.02
#define LEAST_IMBALANCE 0.2

enum { NAME_WIDTH = 60 };

struct search {
    const struct matching *matching;
    const struct trace *trace;
    struct findings *findings;
    struct blame blame;
    struct account all;
    double own_faults; /* of all ranks */
    size_t shown_ranks;
    double rank_time;             /* how long the shown ranks live in the window */
    struct state_spread *spreads; /* of all ranks; made when first needed */
    bool *is_named;               /* for each node */
};

static bool is_shown(const struct search *search, uint32_t rank)
{
    return rank_is_shown(search->trace, &search->matching->inquiry->selection, rank);
}

/* Among a rank's accounts, or everyone's for NO_ID, the one with most time caused. */
static const struct account *costliest_account(const struct search *search, uint32_t rank)
{
    const struct account *best = NULL;
    for (size_t i = 0; i < search->blame.accounts.count; i++) {
        const struct account *account = &search->blame.accounts.items[i];
        if ((rank == NO_ID || account->rank == rank) && (!best || account->caused > best->caused))
            best = account;
    }
    return best;
}

/* A sentence on the work in which a rank most exceeds the others, or "". NULL on failure. */
static const char *extra_work(struct search *search, uint32_t rank, struct error *err)
{
    const struct trace *trace = search->trace;
    const struct inquiry *inquiry = search->matching->inquiry;
    if (!search->spreads)
        search->spreads = spread_of_states(inquiry, 0, (uint32_t)trace->rank_count, NULL, err);
    struct state_spread *own =
        search->spreads ? spread_of_states(inquiry, rank, rank + 1, NULL, err) : NULL;
    if (!own)
        return NULL;
    int64_t others = (int64_t)MAX(search->shown_ranks, 2) - 1, most = 0;
    uint32_t best = NO_ID;
    for (size_t kind = 0; kind < trace->kind_count; kind++) {
        uint32_t state = trace->kinds[kind].state;
        int64_t extra = own[state].sum - (search->spreads[state].sum - own[state].sum) / others;
        if (extra > most && !(search->matching->classes->of_kind[kind] & CLASS_WAIT)) {
            most = extra;
            best = state;
        }
    }
    free(own);
    /* What explains under a tenth of the others' mean wait would mislead. */
    if (best == NO_ID || most < search->blame.ranks[rank].caused / others / 10)
        return "";
    return arena_printf(
        &search->findings->arena, " Rank %s spent %s more in %.*s than the others did on average.",
        trace->ranks[rank].label, format_duration(most).text, NAME_WIDTH, trace->states[best].name);
}

static const char *node_name(const struct search *search, size_t node)
{
    const char *label = search->trace->nodes[node].label;
    return text_starts_any_case(text_of(label), "node")
               ? label
               : arena_printf(&search->findings->arena, "node %s", label);
}

static void add(struct search *search, const char *kind, uint32_t rank, int64_t cost,
                const struct account *evidence, const char *text)
{
    findings_add(search->findings,
                 (struct finding){kind, rank, cost, search->matching->doubts_clocks, text,
                                  account_evidence(evidence), "--report waits"});
}

/* What a rank caused beyond passing on its own waits. */
static double own_fault(const struct account *rank)
{
    return MAX(0, (double)rank->caused - (double)account_waited(rank));
}

/* A victim that passes a delay on is blamed too, but waits as long as the rest. One that comes
 * last no more often than chance has it, and causes no more than its part, is noise. */
static bool is_straggler(const struct search *search, const struct account *rank)
{
    double caused = (double)rank->caused, all = (double)search->all.caused;
    double waited = (double)account_waited(rank);
    double others_shown = (double)search->shown_ranks - is_shown(search, rank->rank);
    double usual_wait = (all - waited) / MAX(others_shown, 1);
    double usual_caused = (all - caused) / (double)(search->trace->rank_count - 1);
    if (caused < LEAST_COST * search->rank_time || waited > 0.75 * usual_wait)
        return false;
    bool hardly_waits = waited < 0.25 * usual_wait;
    if (caused < 3 * usual_caused)
        return hardly_waits && own_fault(rank) > 0.75 * search->own_faults;
    double chance = rank->last_by_chance;
    bool is_habit = (double)rank->came_last > chance + 3 + 3 * sqrt(chance);
    return is_habit || hardly_waits || caused > 0.75 * all;
}

static bool name_straggler(struct search *search, uint32_t rank, struct error *err)
{
    const struct trace *trace = search->trace;
    struct arena *arena = &search->findings->arena;
    const struct account *total = &search->blame.ranks[rank];
    const struct account *costliest = costliest_account(search, rank);
    const char *extra = extra_work(search, rank, err);
    if (!extra || !costliest)
        return extra != NULL;
    const char *call = trace->states[costliest->state].name, *deed;
    int width = (int)MIN(strcspn(call, "("), NAME_WIDTH);
    if (costliest->collectives)
        deed = arena_printf(arena, "arrived last at %.0f%% of %.*s calls",
                            100.0 * (double)costliest->came_last / (double)costliest->collectives,
                            width, call);
    else if (costliest->worst_caused.type == WAIT_COLLECTIVE)
        deed = arena_printf(arena, "came late to %.*s", width, call);
    else
        deed = arena_printf(arena, "was late to %s, and held others up in %.*s",
                            costliest->worst_caused.type == WAIT_LATE_SENDER ? "send" : "receive",
                            width, call);
    const char *node = trace->names_nodes ? arena_printf(arena, " (%s)",
                                                         node_name(search, trace->ranks[rank].node))
                                          : "";
    add(search, "straggler", rank, total->caused, total,
        arena_printf(arena, "Rank %s%s %s; the others waited %s.%s", trace->ranks[rank].label, node,
                     deed, format_duration(total->caused).text, extra));
    return true;
}

struct node_account {
    struct account sum;
    size_t ranks;
    int64_t longest_waited; /* by one of its ranks */
};

/* Every one of its ranks waits far less than the ranks of other nodes, which wait for it. */
static bool is_slow_node(const struct search *search, const struct node_account *node)
{
    if (node->ranks < 2 || node->ranks >= search->shown_ranks)
        return false;
    double outside = (double)(search->all.caused - account_waited(&node->sum)) /
                     (double)(search->shown_ranks - node->ranks);
    return (double)node->sum.caused_elsewhere >= LEAST_COST * search->rank_time &&
           (double)node->longest_waited < 0.5 * outside;
}

static bool name_slow_nodes(struct search *search, struct error *err)
{
    const struct trace *trace = search->trace;
    struct node_account *nodes = allocate(trace->node_count, sizeof *nodes);
    if (!nodes)
        return fail_memory(err);
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        struct node_account *node = &nodes[trace->ranks[rank].node];
        if (!is_shown(search, rank))
            continue;
        account_add(&node->sum, &search->blame.ranks[rank]);
        node->ranks++;
        node->longest_waited =
            MAX(node->longest_waited, account_waited(&search->blame.ranks[rank]));
    }
    const char *extra = "";
    for (size_t i = 0; extra && i < trace->node_count; i++) {
        const struct account *sum = &nodes[i].sum;
        search->is_named[i] = is_slow_node(search, &nodes[i]);
        if (!search->is_named[i])
            continue;
        uint32_t rank = trace->threads[sum->worst_caused.cause].rank;
        extra = extra_work(search, rank, err);
        if (extra)
            add(search, "slow-node", rank, sum->caused_elsewhere, sum,
                arena_printf(&search->findings->arena,
                             "Every rank of %s, %zu in all, ran late; the others waited %s.%s",
                             node_name(search, i), nodes[i].ranks,
                             format_duration(sum->caused_elsewhere).text, extra));
    }
    free(nodes);
    return extra != NULL;
}

static void name_imbalance(struct search *search)
{
    int64_t cost = search->all.waited[WAIT_COLLECTIVE];
    const struct account *costliest = costliest_account(search, NO_ID);
    if (!costliest || (double)cost < LEAST_IMBALANCE * search->rank_time)
        return;
    add(search, "imbalance", NO_ID, cost, &search->all,
        arena_printf(&search->findings->arena,
                     "Work is uneven, but no one rank is to blame: the ranks waited %s at "
                     "collectives, %.0f%% of their time, for different ones in turn.",
                     format_duration(cost).text, 100 * (double)cost / search->rank_time));
}

static bool name_culprits(struct search *search, struct error *err)
{
    const struct trace *trace = search->trace;
    search->is_named = allocate(trace->node_count, sizeof *search->is_named);
    if (!search->is_named)
        return fail_memory(err);
    if (!blame_compute(search->matching, true, &search->blame, err))
        return false;
    for (size_t rank = 0; rank < trace->rank_count; rank++) {
        account_add(&search->all, &search->blame.ranks[rank]);
        search->own_faults += own_fault(&search->blame.ranks[rank]);
    }
    size_t before = search->findings->items.count;
    bool ok = name_slow_nodes(search, err);
    for (uint32_t rank = 0; ok && rank < trace->rank_count; rank++)
        if (!search->is_named[trace->ranks[rank].node] &&
            is_straggler(search, &search->blame.ranks[rank]))
            ok = name_straggler(search, rank, err);
    if (ok && search->findings->items.count == before)
        name_imbalance(search);
    return ok;
}

static double time_of_ranks(const struct search *search, struct range window)
{
    double sum = 0;
    for (uint32_t rank = 0; rank < search->trace->rank_count; rank++) {
        const struct rank *about = &search->trace->ranks[rank];
        int64_t longest = 0;
        for (uint32_t i = 0; i < about->thread_count; i++) {
            struct range life = search->trace->threads[about->first_thread + i].life;
            longest = MAX(longest, MIN(life.to, window.to) - MAX(life.from, window.from));
        }
        sum += is_shown(search, rank) ? (double)longest : 0;
    }
    return sum;
}

bool find_stragglers(const struct inquiry *inquiry, const struct classes *classes,
                     struct findings *findings, struct error *err)
{
    struct matching *matching = matching_new(inquiry, classes, err);
    if (!matching)
        return false;
    struct search search = {.matching = matching, .trace = matching->trace, .findings = findings};
    search.shown_ranks = shown_rank_count(search.trace, &inquiry->selection);
    search.rank_time = time_of_ranks(&search, inquiry->selection.window);

    const char *lack = matching_lack(matching);
    if (lack && matching->has_calls)
        findings_note(findings, arena_printf(&findings->arena, "n/a: stragglers, since %s", lack));
    bool ok = search.rank_time <= 0 ||
              (find_hang(matching, LEAST_COST * search.rank_time, findings, err) &&
               (lack || name_culprits(&search, err)));
    blame_free(&search.blame);
    free(search.spreads);
    free(search.is_named);
    matching_free(matching);
    return ok;
}
