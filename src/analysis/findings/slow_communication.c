/* Time that balance would not gain: in transfers, and in ranks that take turns. */
#include "diagnosis.h"

/* Shares of the run. Every program transfers and takes turns a little; a slow link is a fault. */
#define LEAST_LINK_GAIN 0.05
#define LEAST_SHARE 0.25
enum { FEW_CALLS = 8, CALLS_OF_BOUND_RANK = 100 };

/* The node whose ranks most outnumber the cpus that they ran on. */
struct crowd {
    uint32_t node, thread;
    size_t ranks, cpus;
    int32_t cpu; /* one to which several ranks kept, or NO_CPU */
    double work;
};

static struct crowd find_crowd(const struct diagnosis *diagnosis)
{
    const struct trace *trace = diagnosis->trace;
    struct crowd *nodes = xcalloc(trace->node_count, sizeof *nodes), worst = {.node = NO_ID};
    struct map used = {0}; /* by node and cpu: whether a rank kept to it */
    for (uint32_t rank = 0; trace->names_nodes && rank < trace->rank_count; rank++) {
        uint32_t id = diagnosis->workload.ranks[rank].thread;
        const struct thread *thread = &trace->threads[id];
        if (diagnosis->workload.ranks[rank].role == ROLE_ABSENT || !thread->cpu_count)
            continue;
        struct crowd *node = &nodes[thread->node];
        if (node->ranks++ == 0)
            *node = (struct crowd){thread->node, id, 1, 0, NO_CPU, 0};
        node->work += (double)diagnosis->workload.ranks[rank].work;
        bool is_bound =
            thread->cpu_count == 1 && diagnosis->matching->tapes[id].calls >= CALLS_OF_BOUND_RANK;
        for (size_t i = 0; i < thread->cpu_count; i++) {
            uint64_t key = (uint64_t)thread->node << 32 | (uint32_t)thread->cpus[i];
            uint32_t is_kept_to = map_get(&used, key);
            node->cpus += is_kept_to == NO_ID;
            if (is_kept_to == 1 && is_bound)
                node->cpu = thread->cpus[i];
            map_put(&used, key, is_kept_to == 1 || is_bound);
        }
    }
    for (size_t i = 0; i < trace->node_count; i++)
        if (nodes[i].ranks + worst.cpus > worst.ranks + nodes[i].cpus)
            worst = nodes[i];
    map_free(&used);
    free(nodes);
    return worst;
}

static double percent_of_run(const struct diagnosis *diagnosis, int64_t time)
{
    return 100 * (double)time / (double)diagnosis->length;
}

/* Work that is sleep needs no cpu, and sleepers often stay on one. So sharing is blamed only where
 * ranks seem bound, have more work than fits, and get in each other's way; or where transfers are
 * slow, as they are when a peer is off its cpu. */
static bool name_crowd(const struct diagnosis *diagnosis)
{
    struct crowd crowd = find_crowd(diagnosis);
    if (crowd.node == NO_ID)
        return false;
    struct arena *arena = diagnosis->arena;
    const char *who =
        arena_printf(arena, "%s ranks shared %s of %s", format_count(crowd.ranks).text,
                     crowd.cpus == 1 && crowd.cpu != NO_CPU
                         ? arena_printf(arena, "cpu %d", crowd.cpu)
                         : arena_printf(arena, "%zu cpu%s", crowd.cpus, crowd.cpus > 1 ? "s" : ""),
                     node_text(diagnosis, crowd.node));
    int64_t length = diagnosis->length;
    struct finding finding = {
        .kind = FINDING_SHARED_CPU, .rank = NO_ID, .is_estimate = true, .report = "migrations"};
    bool competes = crowd.cpus == 1 || is_worth(diagnosis, diagnosis->split.transfer, LEAST_GAIN);
    if (competes && crowd.cpu != NO_CPU && crowd.work > (double)crowd.cpus * (double)length) {
        finding.gain = length - scale_down(length, (int64_t)crowd.cpus, (int64_t)crowd.ranks);
        finding.cost = scale_down(finding.gain, (int64_t)crowd.ranks, 1);
        finding.text = arena_printf(arena,
                                    "%s. Several never left cpu %d, so check how they are bound. "
                                    "The gain assumes that they would all keep a cpu busy.",
                                    who, crowd.cpu);
        finding.evidence = (struct label){
            "", NO_ID, crowd.thread,
            diagnosis->workload.ranks[diagnosis->trace->threads[crowd.thread].rank].longest.time};
    } else if (is_worth(diagnosis, diagnosis->split.transfer, LEAST_SHARE)) {
        finding.gain = diagnosis->split.transfer;
        finding.cost = diagnosis->replay.costs[COST_TRANSFER];
        finding.text = arena_printf(arena,
                                    "%s. Transfers took %.0f%% of the run, as they do when a "
                                    "rank's peer is off its cpu. Give each rank a cpu of its own.",
                                    who, percent_of_run(diagnosis, finding.gain));
        finding.evidence = diagnosis->replay.costliest_transfer;
    } else {
        findings_note(diagnosis->findings,
                      arena_printf(arena,
                                   "%s, so their work may include time spent waiting for a cpu.",
                                   who));
        return false;
    }
    findings_add(diagnosis->findings, finding);
    return true;
}

/* Gives what mending the slowest link would gain, or 0. */
static bool name_slow_link(const struct diagnosis *diagnosis, int64_t *gain, struct error *err)
{
    struct slow_link link;
    struct replay replay;
    *gain = 0;
    if (diagnosis->trace->node_count < 3 || !diagnosis->matching->facts.messages ||
        !is_worth(diagnosis, diagnosis->split.transfer, LEAST_LINK_GAIN))
        return true;
    if (!slow_link_find(diagnosis->request, diagnosis->matching, diagnosis->workload.run, &link,
                        err))
        return false;
    if (link.node == NO_ID)
        return true;
    if (!replay_run(diagnosis->request, &diagnosis->workload,
                    &(struct scenario){.mended_link = &link}, 1, &replay, err))
        return false;
    if (!is_worth(diagnosis, replay.length - replay.lengths[0], LEAST_LINK_GAIN))
        return true;
    *gain = replay.length - replay.lengths[0];
    const char *where =
        link.other_node == NO_ID
            ? arena_printf(diagnosis->arena, "to and from %s", node_text(diagnosis, link.node))
            : arena_printf(diagnosis->arena, "between %s and %s", node_text(diagnosis, link.node),
                           node_text(diagnosis, link.other_node));
    findings_add(diagnosis->findings,
                 (struct finding){
                     .kind = FINDING_NETWORK,
                     .rank = NO_ID,
                     .cost = link.cost - link.usual_cost,
                     .gain = *gain,
                     .is_estimate = true,
                     .text = arena_printf(diagnosis->arena,
                                          "Messages %s are slow. With both ends ready, their calls "
                                          "took %s, where others of those sizes would take %s.",
                                          where, format_duration(link.cost).text,
                                          format_duration(link.usual_cost).text),
                     .evidence = link.evidence,
                     .report = "efficiency",
                 });
    return true;
}

static void name_transfer(const struct diagnosis *diagnosis)
{
    int64_t cost = diagnosis->replay.costs[COST_TRANSFER], gain = diagnosis->split.transfer;
    double percent = percent_of_run(diagnosis, gain);
    /* Between ranks of one node, a peer that is off its cpu looks just like a slow transfer. */
    const char *text =
        diagnosis->trace->names_nodes && diagnosis->trace->node_count == 1
            ? arena_printf(diagnosis->arena,
                           "Large messages, or other programs on the cpus, take %.0f%% of the run. "
                           "Calls took %s after their peers were ready, all within one node. To "
                           "tell which it is, run again on an idle node.",
                           percent, format_duration(cost).text)
            : arena_printf(diagnosis->arena,
                           "Moving data takes %.0f%% of the run. Calls took %s after "
                           "their peers were ready, and no one link stands out. The "
                           "gain is that of an ideal network.",
                           percent, format_duration(cost).text);
    findings_add(diagnosis->findings, (struct finding){
                                          .kind = FINDING_NETWORK,
                                          .rank = NO_ID,
                                          .cost = cost,
                                          .gain = gain,
                                          .is_estimate = diagnosis->is_estimate,
                                          .text = text,
                                          .evidence = diagnosis->replay.costliest_transfer,
                                          .report = "efficiency",
                                      });
}

static void name_serialisation(const struct diagnosis *diagnosis)
{
    const struct time_split *split = &diagnosis->split;
    const struct wait *wait = &diagnosis->replay.longest_wait;
    double ranks = 0;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++)
        ranks += diagnosis->workload.ranks[rank].role != ROLE_ABSENT;
    double busy = ranks * (double)split->work / (double)(split->work + split->serialisation);
    findings_add(diagnosis->findings,
                 (struct finding){
                     .kind = FINDING_SERIALISATION,
                     .rank = NO_ID,
                     .cost = diagnosis->replay.waited,
                     .gain = split->serialisation,
                     .is_estimate = diagnosis->is_estimate,
                     .text = arena_printf(
                         diagnosis->arena,
                         "The ranks take turns: only %.1f of %.0f work at a time. That is with "
                         "equal work and an ideal network, since each waits for another's result, "
                         "as in a wavefront, a pipeline or a token ring%s.",
                         busy, ranks,
                         diagnosis->workload.iteration_count < FEW_CALLS
                             ? ", or since the load moves between them"
                             : ""),
                     .evidence = {"", NO_ID, wait->thread, wait->time},
                     .report = "critical-path",
                 });
}

bool find_slow_communication(struct diagnosis *diagnosis, bool has_named_master, struct error *err)
{
    const struct workload *workload = &diagnosis->workload;
    uint64_t most_calls = 0;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++)
        most_calls = MAX(most_calls, workload->ranks[rank].calls);
    if ((most_calls < FEW_CALLS && diagnosis->length < NS_PER_SECOND / 10) || name_crowd(diagnosis))
        return true;
    int64_t link_gain;
    if (!name_slow_link(diagnosis, &link_gain, err))
        return false;
    if (!link_gain &&
        is_worth(diagnosis, diagnosis->split.transfer - diagnosis->recorder_gain, LEAST_SHARE))
        name_transfer(diagnosis);
    if (!has_named_master && is_worth(diagnosis, diagnosis->split.serialisation, LEAST_SHARE) &&
        diagnosis->replay.longest_wait.cause != NO_ID)
        name_serialisation(diagnosis);
    return true;
}
