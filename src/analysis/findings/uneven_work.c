/* Ranks that work longer than the rest. A rank that is late only because it waited has no more
 * work than any other, so a chain of waits is charged to its root. */
#include "analysis/core/call_site.h"
#include "analysis/profile/sampled_function.h"
#include "diagnosis.h"

#include "analysis/waits/rank_times.h"
#include "layup/analysis/state_label.h"

/* A share of the run. Some imbalance is ordinary, and harder to cure than a culprit. */
#define LEAST_IMBALANCE 0.1
/* Fewer ranks are named if they give this share of what more would. */
#define MOST_OF_THE_GAIN 0.7
/* A delay this short in so few calls may be chance. */
enum { FEW_CALLS = 8, CHANCE_NS = 100000000 };
enum { SAMPLED_RANKS = 256 };

/* The state in which a rank most exceeds the mean of the others. */
struct state_excess_time {
    uint32_t state;
    int64_t time;
    bool is_derived;
    const char *deed; /* where something broader than a state explains it; else NULL */
};

static bool find_state(const struct diagnosis *diagnosis, uint32_t rank,
                       struct state_excess_time *most, struct error *err)
{
    const struct trace *trace = diagnosis->trace;
    struct analysis_request request = *diagnosis->request;
    request.selection.rows = NULL;
    /* A sample of the ranks stands for thousands. */
    size_t step = trace->rank_count / SAMPLED_RANKS + 1, sampled = 0;
    bool *threads = xcalloc(trace->thread_count, sizeof *threads);
    for (size_t other = 0; other < trace->rank_count; other++) {
        if (other == rank || (step > 1 && hash_number(other, 0) % step))
            continue;
        sampled++;
        memset(threads + trace->ranks[other].first_thread, true, trace->ranks[other].thread_count);
    }
    struct state_spread *all =
        spread_of_states(&request, 0, (uint32_t)trace->rank_count, threads, err);
    struct state_spread *own = all ? spread_of_states(&request, rank, rank + 1, NULL, err) : NULL;
    free(threads);
    *most = (struct state_excess_time){.state = NO_ID};
    /* The others may have spent their time without samples in any function. */
    uint32_t running = trace_find_state(trace, "Running");
    int64_t unseen = own && running != NO_ID
                         ? all[running].sum / (int64_t)MAX(sampled, 1) - own[running].sum
                         : 0;
    for (uint32_t kind = 0; own && kind < trace->kind_count; kind++) {
        uint32_t state = trace_state_of(trace, kind);
        int64_t others = all[state].sum / (int64_t)MAX(sampled, 1);
        others += state_is_sampled(trace, state) ? MAX(unseen, 0) : 0;
        if (own[state].sum - others > most->time && !diagnosis->matching->call_kinds[kind] &&
            !(diagnosis->matching->classes->of_kind[kind] & CLASS_WAIT))
            *most = (struct state_excess_time){state, own[state].sum - others,
                                               trace->kinds[kind].flags & KIND_DERIVED, NULL};
    }
    bool ok = own && (diagnosis->is_mpi ||
                      find_training_deed(diagnosis, rank, most->time, &most->deed, err));
    free(all);
    free(own);
    return ok;
}

/* One span that dwarfs the rest, such as a set-up, is no example of a lasting cause. */
static const struct work_span *telling_span(const struct diagnosis *diagnosis, uint32_t rank,
                                            bool is_once)
{
    const struct rank_load *load = &diagnosis->workload.ranks[rank];
    int64_t second = range_length(load->second_longest.time);
    bool is_outlier = range_length(load->longest.time) / 2 > second &&
                      range_length(load->longest.time) < load->work / 2;
    return is_outlier && !is_once ? &load->second_longest : &load->longest;
}

static struct label evidence_of(const struct diagnosis *diagnosis, uint32_t rank, bool is_once)
{
    return (struct label){"", NO_ID, diagnosis->workload.ranks[rank].thread,
                          telling_span(diagnosis, rank, is_once)->time};
}

static const char *call_text(const struct diagnosis *diagnosis, uint32_t rank, uint32_t kind,
                             int64_t time)
{
    uint32_t state = trace_state_of(diagnosis->trace, kind);
    return arena_printf(diagnosis->arena, "%s%s",
                        state_label(diagnosis->trace, state, diagnosis->arena),
                        site_at(diagnosis->request, diagnosis->workload.ranks[rank].thread, state,
                                time, diagnosis->arena));
}

/* Its caller is found by comparing with the rank that is nearest to the median. */
static const char *function_of(const struct diagnosis *diagnosis, uint32_t rank, uint32_t state)
{
    const struct workload *workload = &diagnosis->workload;
    struct function_use use = {state, workload->ranks[rank].thread,
                               diagnosis->request->selection.window, NO_ID, false};
    int64_t nearest = INT64_MAX;
    for (uint32_t other = 0; other < diagnosis->trace->rank_count; other++) {
        int64_t distance = llabs(workload->ranks[other].work - workload->median_work);
        if (other != rank && workload->ranks[other].role != ROLE_ABSENT && distance < nearest) {
            nearest = distance;
            use.usual_thread = workload->ranks[other].thread;
        }
    }
    return function_text(diagnosis->request, use, diagnosis->arena);
}

/* What a rank did instead. A state that explains only a little of it would mislead. */
static const char *deed_of(const struct diagnosis *diagnosis, uint32_t rank,
                           struct state_excess_time excess, bool is_once)
{
    const struct rank *about = &diagnosis->trace->ranks[rank];
    bool is_function = excess.state != NO_ID && state_is_sampled(diagnosis->trace, excess.state);
    if (excess.deed)
        return excess.deed;
    if (!excess.is_derived &&
        excess.time > excess_work(&diagnosis->workload, rank) / (is_function ? 4 : 10))
        return arena_printf(
            diagnosis->arena, " Rank %s%s spent %s%s more in %s than the others did on average.",
            about->label, about->thread_count > 1 ? ", over all its threads," : "",
            is_function ? "an estimated " : "", format_duration(excess.time).text,
            is_function ? function_of(diagnosis, rank, excess.state)
                        : state_label(diagnosis->trace, excess.state, diagnosis->arena));
    const struct work_span *span = telling_span(diagnosis, rank, is_once);
    if (span->after == NO_ID || span->before == NO_ID || !diagnosis->is_mpi)
        return "";
    const char *where = arena_printf(diagnosis->arena, "between %s and %s",
                                     call_text(diagnosis, rank, span->after, span->time.from),
                                     call_text(diagnosis, rank, span->before, span->time.to));
    if (is_once)
        return arena_printf(diagnosis->arena, " It was in its own code, %s.", where);
    return arena_printf(diagnosis->arena,
                        " Rank %s was in its own code, with stretches of up to %s %s.",
                        about->label, format_duration(range_length(span->time)).text, where);
}

/* How much longer than the median rank, on average. */
static const char *how_long(const struct diagnosis *diagnosis, const bool *ranks)
{
    double work = 0, count = 0, median = (double)diagnosis->workload.median_work;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++) {
        work += ranks[rank] ? (double)diagnosis->workload.ranks[rank].work : 0;
        count += ranks[rank];
    }
    work /= count;
    if (work < 2 * median)
        return arena_printf(diagnosis->arena, "%.0f%% longer than the median rank",
                            100 * (work / median - 1));
    if (work < 20 * median)
        return arena_printf(diagnosis->arena, "%.1f times as long as the median rank",
                            work / median);
    return arena_printf(diagnosis->arena, "%s longer than the median rank",
                        format_duration((int64_t)(work - median)).text);
}

int64_t time_lost(const struct diagnosis *diagnosis, const bool *culprits)
{
    const struct rank_load *loads = diagnosis->workload.ranks;
    int64_t least = INT64_MAX, lost = 0;
    for (uint32_t rank = 0; rank < diagnosis->trace->rank_count; rank++)
        least = culprits[rank] ? MIN(least, loads[rank].blocked) : least;
    for (uint32_t rank = 0; rank < diagnosis->trace->rank_count; rank++)
        if (!culprits[rank] &&
            rank_is_shown(diagnosis->trace, &diagnosis->request->selection, rank))
            lost = sum_add(lost, MAX(0, loads[rank].blocked - least));
    return lost;
}

static const char *nodes_text(const struct diagnosis *diagnosis, const bool *ranks)
{
    const struct trace *trace = diagnosis->trace;
    bool *is_slow = xcalloc(trace->node_count, sizeof *is_slow);
    size_t count = 0;
    for (size_t rank = 0; rank < trace->rank_count; rank++) {
        count += ranks[rank] && !is_slow[trace->ranks[rank].node];
        is_slow[trace->ranks[rank].node] |= ranks[rank];
    }
    enum { LISTED = 3 };
    const char *text = "";
    size_t listed = 0;
    for (uint32_t node = 0; node < trace->node_count && listed < LISTED; node++) {
        if (!is_slow[node])
            continue;
        const char *joint = ++listed == count ? " and " : ", ";
        text = arena_printf(diagnosis->arena, "%s%s%s", text, listed == 1 ? "" : joint,
                            node_text(diagnosis, node));
    }
    free(is_slow);
    return count > listed ? arena_printf(diagnosis->arena, "%s and %zu more", text, count - listed)
                          : text;
}

/* Whether another rank of its node kept to the same cpu, while some rank had one to itself. */
static bool shares_its_cpu(const struct diagnosis *diagnosis, uint32_t rank, const bool *culprits)
{
    const struct trace *trace = diagnosis->trace;
    size_t sharers = 0, others = 0;
    if (!trace->names_nodes || only_cpu(diagnosis, rank) == NO_CPU)
        return false;
    for (uint32_t other = 0; other < trace->rank_count; other++)
        if (trace->ranks[other].node == trace->ranks[rank].node &&
            only_cpu(diagnosis, other) == only_cpu(diagnosis, rank))
            *(culprits[other] ? &sharers : &others) += 1;
    return sharers > 1 && others == 0;
}

static void mention_sharing(const struct diagnosis *diagnosis, uint32_t rank, const bool *culprits,
                            struct finding *finding)
{
    if (!shares_its_cpu(diagnosis, rank, culprits))
        return;
    finding->text = arena_printf(
        diagnosis->arena, "%s Rank %s shared cpu %d of %s with another of them; check the binding.",
        finding->text, diagnosis->trace->ranks[rank].label, only_cpu(diagnosis, rank),
        node_text(diagnosis, diagnosis->trace->ranks[rank].node));
}

static const char *charge_of(const struct diagnosis *diagnosis, enum suspect_sort sort,
                             bool is_once)
{
    const struct trace *trace = diagnosis->trace;
    struct arena *arena = diagnosis->arena;
    const bool *ranks = diagnosis->suspects.ranks[sort];
    uint32_t slowest = diagnosis->suspects.slowest;
    const struct rank_load *load = &diagnosis->workload.ranks[slowest];
    const char *who = ranks_text(diagnosis, ranks, sort != SUSPECT_NODE);
    if (sort == SUSPECT_NODE)
        return arena_printf(arena, "Every rank of %s (%s) worked %s.", nodes_text(diagnosis, ranks),
                            who, how_long(diagnosis, ranks));
    if (sort == SUSPECT_RANK && trace->names_nodes && trace->node_count > 1)
        who = arena_printf(arena, "%s (%s)", who, node_text(diagnosis, trace->ranks[slowest].node));
    if (is_once)
        return arena_printf(arena, "%s took %s too long, once, from %s.", who,
                            format_duration(diagnosis->suspects.hiccup).text,
                            format_duration(load->longest.time.from).text);
    if (sort == SUSPECT_RANK && load->role == ROLE_MASTER)
        return arena_printf(arena,
                            "%s, the master, cannot keep the others busy. Nearly every message is "
                            "to or from it, and it worked %s.",
                            who, how_long(diagnosis, ranks));
    return arena_printf(arena, "%s worked %s.", who, how_long(diagnosis, ranks));
}

/* Ranks that are busier because they take more steps were given a longer job. */
static const char *other_job_text(const struct diagnosis *diagnosis, const bool *busy)
{
    uint64_t least_busy = UINT64_MAX, most_other = 0;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++) {
        const struct rank_load *load = &diagnosis->workload.ranks[rank];
        if (busy[rank])
            least_busy = MIN(least_busy, load->calls);
        else if (load->role == ROLE_PEER)
            most_other = MAX(most_other, load->calls);
    }
    return most_other && least_busy / 2 >= most_other
               ? " They also made far more calls than the rest, so they may have a longer job."
               : "";
}

static enum finding_kind kind_of(const struct diagnosis *diagnosis, enum suspect_sort sort)
{
    const struct suspects *suspects = &diagnosis->suspects;
    size_t count = 0;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++)
        count += suspects->ranks[sort][rank];
    if (sort == SUSPECT_NODE)
        return FINDING_SLOW_NODE;
    if (sort == SUSPECT_SET)
        return 4 * count > diagnosis->workload.peer_count ? FINDING_IMBALANCE : FINDING_STRAGGLER;
    bool is_master = diagnosis->workload.ranks[suspects->slowest].role == ROLE_MASTER;
    return is_master && !suspects->hiccup ? FINDING_SERIALISATION : FINDING_STRAGGLER;
}

static bool may_be_chance(const struct diagnosis *diagnosis, uint32_t rank, int64_t gain,
                          struct state_excess_time excess)
{
    return gain < CHANCE_NS && diagnosis->workload.ranks[rank].calls < FEW_CALLS && !excess.deed &&
           (excess.is_derived || excess.time < excess_work(&diagnosis->workload, rank) / 2);
}

/* Sets the gain to 0 if it names nobody after all. */
static bool name_culprit(const struct diagnosis *diagnosis, enum suspect_sort sort,
                         int64_t balance_gain, int64_t *gain, struct error *err)
{
    const bool *ranks = diagnosis->suspects.ranks[sort];
    uint32_t rank = diagnosis->suspects.slowest;
    struct state_excess_time excess;
    if (!find_state(diagnosis, rank, &excess, err))
        return false;
    if (may_be_chance(diagnosis, rank, *gain, excess)) {
        *gain = 0;
        return true;
    }
    bool is_once = sort == SUSPECT_RANK && diagnosis->suspects.hiccup;
    int64_t cost = time_lost(diagnosis, ranks);
    const char *waited =
        cost ? arena_printf(diagnosis->arena, " The others waited %s for %s.",
                            format_duration(cost).text, sort == SUSPECT_RANK ? "it" : "them")
             : "";
    struct finding finding = {
        .kind = kind_of(diagnosis, sort),
        .rank = rank,
        .cost = cost,
        .gain = *gain,
        .is_estimate = diagnosis->is_estimate,
        .text = arena_printf(diagnosis->arena, "%s%s%s%s", charge_of(diagnosis, sort, is_once),
                             sort == SUSPECT_SET ? other_job_text(diagnosis, ranks) : "", waited,
                             deed_of(diagnosis, rank, excess, is_once)),
        .evidence = evidence_of(diagnosis, rank, is_once),
        .report = "waits",
    };
    if (diagnosis->recorder_gain >= *gain / 2 && excess.state != NO_ID &&
        is_recorders(diagnosis->trace, excess.state))
        return true;
    if (!is_once && finding.kind != FINDING_SERIALISATION && balance_gain > 0 &&
        balance_gain < *gain - *gain / 5)
        finding.text = arena_printf(
            diagnosis->arena, "%s If the extra work can only be shared out, the gain is about %s.",
            finding.text, format_duration(balance_gain).text);
    mention_sharing(diagnosis, rank, ranks, &finding);
    findings_add(diagnosis->findings, finding);
    return true;
}

static int64_t gain_of(const struct diagnosis *diagnosis, size_t trial)
{
    return diagnosis->replay.lengths[TRIAL_BASELINE] - diagnosis->replay.lengths[trial];
}

/* The fewest ranks that give most of the gain. One that does not stand alone must give half of what
 * balance would. SUSPECT_SORT_COUNT if there are none. */
static enum suspect_sort choose_suspect(const struct diagnosis *diagnosis, int64_t balance_gain)
{
    const struct suspects *suspects = &diagnosis->suspects;
    int64_t most = 0;
    for (size_t sort = 0; sort < SUSPECT_SORT_COUNT; sort++)
        most = MAX(most, gain_of(diagnosis, TRIAL_SUSPECTS + sort));
    for (enum suspect_sort sort = SUSPECT_RANK; sort < SUSPECT_SORT_COUNT; sort++) {
        int64_t gain = gain_of(diagnosis, TRIAL_SUSPECTS + sort);
        if (sort == SUSPECT_RANK && suspects->has_twin &&
            (suspects->ranks[SUSPECT_NODE] || suspects->ranks[SUSPECT_SET]))
            continue;
        if (suspects->ranks[sort] && (double)gain >= MOST_OF_THE_GAIN * (double)most &&
            is_worth(diagnosis, MIN(gain, excess_work(&diagnosis->workload, suspects->slowest)),
                     LEAST_GAIN) &&
            (sort != SUSPECT_RANK || suspects->stands_alone || gain >= balance_gain / 2))
            return sort;
    }
    return SUSPECT_SORT_COUNT;
}

/* Marks the peers that are over half way from the mean to the busiest, and gives that one. */
static uint32_t find_busiest(const struct diagnosis *diagnosis, const bool *named, bool *busy)
{
    const struct workload *workload = &diagnosis->workload;
    uint32_t busiest = NO_ID;
    for (uint32_t rank = 0; rank < diagnosis->trace->rank_count; rank++) {
        busy[rank] = workload->ranks[rank].role == ROLE_PEER && !(named && named[rank]);
        if (busy[rank] &&
            (busiest == NO_ID || workload->ranks[rank].work > workload->ranks[busiest].work))
            busiest = rank;
    }
    int64_t lead = workload->ranks[busiest].work - workload->mean_work;
    for (uint32_t rank = 0; rank < diagnosis->trace->rank_count; rank++)
        busy[rank] &=
            rank == busiest || workload->ranks[rank].work - workload->mean_work > lead / 2;
    return busiest;
}

/* What balance would gain beyond curing the ranks that are `named` already, which may be NULL. */
static bool name_imbalance(const struct diagnosis *diagnosis, int64_t gain, const bool *named,
                           struct error *err)
{
    const struct workload *workload = &diagnosis->workload;
    struct arena *arena = diagnosis->arena;
    bool *busy = xcalloc(diagnosis->trace->rank_count, sizeof *busy);
    uint32_t busiest = find_busiest(diagnosis, named, busy);
    int64_t lead = workload->ranks[busiest].work - workload->mean_work;
    bool moves = lead < gain / 2;
    struct state_excess_time excess = {.state = NO_ID};
    bool ok = moves || find_state(diagnosis, busiest, &excess, err);
    int64_t waited = diagnosis->replay.waited;
    if (diagnosis->is_estimate)
        waited = sum_add(waited, diagnosis->replay.costs[COST_UNEXPLAINED]);
    struct finding finding = {
        .kind = FINDING_IMBALANCE,
        .rank = NO_ID,
        .cost = named ? MIN(waited, scale_down(gain, (int64_t)workload->peer_count, 1)) : waited,
        .gain = gain,
        .is_estimate = diagnosis->is_estimate || named,
        .evidence = evidence_of(diagnosis, busiest, false),
        .report = "waits",
    };
    if (moves) {
        const struct wait *wait = &diagnosis->replay.longest_wait;
        finding.text = arena_printf(
            arena,
            "The work is uneven%s, and the busiest rank changes as the run goes on. Totals hide "
            "this: in each iteration, all wait for whichever has most.",
            named ? " among the other ranks too" : "");
        if (wait->cause != NO_ID)
            finding.evidence = (struct label){"", NO_ID, wait->cause, wait->time};
    } else {
        finding.text = arena_printf(
            arena, "The work is uneven%s: %s worked up to %s, against a mean of %s.%s%s",
            named ? " among the other ranks too" : "", ranks_text(diagnosis, busy, false),
            format_duration(workload->ranks[busiest].work).text,
            format_duration(workload->mean_work).text, other_job_text(diagnosis, busy),
            deed_of(diagnosis, busiest, excess, false));
        mention_sharing(diagnosis, busiest, busy, &finding);
    }
    const struct wait *longest = &diagnosis->replay.longest_wait;
    if (!diagnosis->is_mpi && longest->cause != NO_ID) {
        const struct trace *trace = diagnosis->trace;
        finding.text = arena_printf(arena, "%s The longest wait, of %s, was for rank %s.",
                                    finding.text, format_duration(range_length(longest->time)).text,
                                    trace->ranks[trace->threads[longest->cause].rank].label);
        finding.evidence = (struct label){"", NO_ID, longest->cause, longest->time};
    }
    if (ok && (gain >= CHANCE_NS || workload->ranks[busiest].calls >= FEW_CALLS))
        findings_add(diagnosis->findings, finding);
    free(busy);
    return ok;
}

bool find_uneven_work(struct diagnosis *diagnosis, bool *names_master, struct error *err)
{
    int64_t balance_gain = MIN(gain_of(diagnosis, TRIAL_BALANCED), diagnosis->split.imbalance);
    enum suspect_sort sort = choose_suspect(diagnosis, balance_gain);
    int64_t gain = sort < SUSPECT_SORT_COUNT ? gain_of(diagnosis, TRIAL_SUSPECTS + sort) : 0;
    if (gain && !name_culprit(diagnosis, sort, balance_gain, &gain, err))
        return false;
    *names_master =
        gain && diagnosis->workload.ranks[diagnosis->suspects.slowest].role == ROLE_MASTER;
    int64_t rest = balance_gain - MAX(gain, diagnosis->recorder_gain);
    return !is_worth(diagnosis, rest, LEAST_IMBALANCE) ||
           name_imbalance(diagnosis, rest, gain ? diagnosis->suspects.ranks[sort] : NULL, err);
}
