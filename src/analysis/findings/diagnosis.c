/* Replays the run with cures for its likely causes, and says where its time went. */
#include "diagnosis.h"

#include "analysis/context/shared.h"
#include "analysis/waits/rank_times.h"

/* MPI_Init and MPI_Finalize take a second or so on any machine. */
#define LEAST_START_UP_NS (2 * NS_PER_SECOND)
#define LEAST_START_UP_SHARE 0.1
#define MUCH_IN_OTHER_CALLS 0.25
enum { LISTED_RANGES = 8 };

const char *ranks_text(const struct diagnosis *diagnosis, const bool *ranks, bool is_capital)
{
    const struct trace *trace = diagnosis->trace;
    const char *ranges[LISTED_RANGES + 1];
    size_t range_count = 0, count = 0, listed = 0;
    for (uint32_t first = 0, end = 1; first < trace->rank_count; first = end++) {
        if (!ranks[first])
            continue;
        while (end < trace->rank_count && ranks[end] &&
               trace->ranks[end].number == trace->ranks[end - 1].number + 1)
            end++;
        count += end - first;
        if (range_count == LISTED_RANGES)
            continue;
        listed = count;
        ranges[range_count++] =
            end - first == 1 ? trace->ranks[first].label
                             : arena_printf(diagnosis->arena, "%s-%s", trace->ranks[first].label,
                                            trace->ranks[end - 1].label);
    }
    if (count > listed)
        ranges[range_count++] =
            arena_printf(diagnosis->arena, "%s more", format_count(count - listed).text);
    const char *text =
        arena_printf(diagnosis->arena, "%cank%s", is_capital ? 'R' : 'r', count > 1 ? "s" : "");
    for (size_t i = 0; i < range_count; i++)
        text = arena_printf(diagnosis->arena, "%s%s%s", text,
                            i == 0 ? " " : (i + 1 < range_count ? ", " : " and "), ranges[i]);
    return text;
}

const char *node_text(const struct diagnosis *diagnosis, uint32_t node)
{
    const struct trace *trace = diagnosis->trace;
    const char *label = trace->nodes[node].label;
    if (!trace->names_nodes && trace->node_count == trace->rank_count)
        for (size_t rank = 0; rank < trace->rank_count; rank++)
            if (trace->ranks[rank].node == node)
                return arena_printf(diagnosis->arena, "rank %s", trace->ranks[rank].label);
    return text_starts_any_case(text_of(label), "node")
               ? label
               : arena_printf(diagnosis->arena, "node %s", label);
}

int32_t only_cpu(const struct diagnosis *diagnosis, uint32_t rank)
{
    const struct thread *thread =
        &diagnosis->trace->threads[diagnosis->workload.ranks[rank].thread];
    return thread->cpu_count == 1 ? thread->cpus[0] : NO_CPU;
}

static bool try_cures(struct diagnosis *diagnosis, struct error *err)
{
    const struct suspects *suspects = &diagnosis->suspects;
    struct scenario trials[TRIAL_COUNT] = {
        [TRIAL_IDEAL_NETWORK] = {.is_free = {[COST_TRANSFER] = true}},
        [TRIAL_FREE_CALLS] = {.is_free = {true, true, true, true}},
        [TRIAL_FREE_AND_BALANCED] = {.is_free = {true, true, true, true}, .is_balanced = true},
        [TRIAL_BALANCED] = {.is_balanced = true},
    };
    for (size_t sort = 0; sort < SUSPECT_SORT_COUNT; sort++)
        trials[TRIAL_SUSPECTS + sort].ranks = suspects->ranks[sort];
    if (suspects->slowest != NO_ID)
        trials[TRIAL_SUSPECTS + SUSPECT_RANK].ranks_are_idle =
            diagnosis->workload.ranks[suspects->slowest].role == ROLE_MASTER;
    if (suspects->hiccup)
        trials[TRIAL_SUSPECTS + SUSPECT_RANK] =
            (struct scenario){.shortened_rank = suspects->slowest, .shortening = suspects->hiccup};
    bool lacks_causes = replay_lacks_causes(&diagnosis->workload);
    for (size_t i = TRIAL_BASELINE; i < TRIAL_COUNT; i++)
        trials[i].is_free[COST_UNEXPLAINED] = lacks_causes;
    diagnosis->is_estimate = lacks_causes || matching_estimates(diagnosis->matching);
    if (!replay_run(diagnosis->request, &diagnosis->workload, trials, TRIAL_COUNT,
                    &diagnosis->replay, err))
        return false;
    if (lacks_causes)
        findings_note(
            diagnosis->findings,
            arena_printf(diagnosis->arena, LACKS_CAUSES_NOTE,
                         format_duration(diagnosis->replay.costs[COST_UNEXPLAINED]).text));
    return true;
}

/* Each part is what one more cure takes off. Balance only caps work, so where ranks take turns it
 * can seem to gain more than the ranks differ; the rest is serialisation. */
static void split_time(struct diagnosis *diagnosis)
{
    const struct workload *workload = &diagnosis->workload;
    const int64_t *lengths = diagnosis->replay.lengths;
    double uneven = 0;
    for (size_t i = 0; i < workload->iteration_count; i++)
        uneven += (double)(workload->iterations[i].most - workload->iterations[i].mean);
    struct time_split *split = &diagnosis->split;
    int64_t left = lengths[TRIAL_FREE_CALLS];
    split->transfer = diagnosis->replay.length - lengths[TRIAL_IDEAL_NETWORK];
    split->other_calls = lengths[TRIAL_IDEAL_NETWORK] - left;
    split->work = MIN(workload->mean_work, left);
    split->imbalance =
        CLAMP(left - lengths[TRIAL_FREE_AND_BALANCED], 0, MIN((int64_t)uneven, left - split->work));
    split->serialisation = left - split->work - split->imbalance;
}

/* The window's parts before and after the run, where MPI_Init and MPI_Finalize bound it. */
static void find_margins(const struct diagnosis *diagnosis, struct range *margins)
{
    struct range window = diagnosis->request->selection.window, run = diagnosis->workload.run;
    bool has_init = false;
    for (size_t i = 0; i < diagnosis->trace->thread_count; i++)
        has_init |= diagnosis->matching->tapes[i].has_init;
    margins[0] = (struct range){has_init ? MIN(MAX(window.from, 0), run.from) : run.from, run.from};
    margins[1] = (struct range){
        run.to, has_init ? MAX(MIN(window.to, diagnosis->trace->span), run.to) : run.to};
}

static void summarise(const struct diagnosis *diagnosis, int64_t margin)
{
    const struct time_split *split = &diagnosis->split;
    int64_t length = diagnosis->length;
    const struct {
        const char *name;
        int64_t time;
    } parts[] = {
        {"work", split->work},
        {"imbalance", split->imbalance},
        {"serialisation", split->serialisation},
        {"transfer", split->transfer},
        {"other calls", split->other_calls + length - diagnosis->replay.length},
        {"start-up and shutdown", margin},
    };
    enum { ALWAYS_SAID = 4 };
    const char *text =
        arena_printf(diagnosis->arena, "Of %s:", format_duration(length + margin).text);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double percent = 100 * (double)parts[i].time / (double)(length + margin);
        if (i < ALWAYS_SAID || percent >= 0.5)
            text = arena_printf(diagnosis->arena, "%s%s %.0f%% %s", text, i ? "," : "", percent,
                                parts[i].name);
    }
    diagnosis->findings->summary = arena_printf(diagnosis->arena, "%s.", text);

    double work = 0, ranks = 0;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++) {
        work += (double)diagnosis->workload.ranks[rank].work;
        ranks += diagnosis->workload.ranks[rank].role != ROLE_ABSENT;
    }
    diagnosis->findings->all_clear = arena_printf(
        diagnosis->arena, "%s Parallel efficiency is %.0f%%%s.",
        is_worth(diagnosis, split->other_calls, MUCH_IN_OTHER_CALLS)
            ? "No cause was found, but much time goes to calls that the trace does not explain."
            : "Nothing stands out.",
        100 * work / ranks / (double)length, margin ? ", start-up and shutdown aside" : "");
}

static void find_slow_start(const struct diagnosis *diagnosis, const struct range *margins)
{
    int64_t before = range_length(margins[0]), after = range_length(margins[1]);
    int64_t gain = before + after, run = diagnosis->length;
    if (gain < LEAST_START_UP_NS || (double)gain < LEAST_START_UP_SHARE * (double)(gain + run))
        return;
    uint32_t rank = 0;
    while (diagnosis->workload.ranks[rank].role == ROLE_ABSENT)
        rank++;
    size_t shown = shown_rank_count(diagnosis->trace, &diagnosis->request->selection);
    findings_add(diagnosis->findings,
                 (struct finding){
                     .kind = FINDING_START_UP,
                     .rank = NO_ID,
                     .cost = scale_down(gain, (int64_t)shown, 1),
                     .gain = gain,
                     .text = arena_printf(diagnosis->arena,
                                          "Start-up took %s and shutdown %s. Between MPI_Init and "
                                          "MPI_Finalize, the program ran for %s.",
                                          format_duration(before).text, format_duration(after).text,
                                          format_duration(run).text),
                     .evidence = {"", NO_ID, diagnosis->workload.ranks[rank].thread,
                                  margins[after > before]},
                     .table = "rank/type",
                 });
}

static bool diagnose(struct diagnosis *diagnosis, struct error *err)
{
    const struct workload *workload = &diagnosis->workload;
    if (workload->peer_count < 2 || range_length(workload->run) == 0)
        return true;
    diagnosis->is_mpi = true;
    for (size_t rank = 0; rank < diagnosis->trace->rank_count; rank++) {
        const struct rank_load *load = &workload->ranks[rank];
        if (load->blocked == SUM_OVERFLOW) /* calls that overlap can outlast a thread */
            return fail(err, TOO_MUCH_TIME);
        diagnosis->is_mpi &=
            load->role == ROLE_ABSENT || diagnosis->matching->tapes[load->thread].has_mpi;
    }
    diagnosis->suspects = suspects_find(workload);
    if (!try_cures(diagnosis, err))
        return false;
    diagnosis->length = diagnosis->matching->facts.doubts_clocks ? MAX(diagnosis->replay.length, 1)
                                                                 : range_length(workload->run);
    split_time(diagnosis);
    bool names_master = false;
    if (!find_recorder_pauses(diagnosis, err) || !find_uneven_work(diagnosis, &names_master, err))
        return false;
    if (!diagnosis->is_mpi)
        return true;
    struct range margins[2];
    find_margins(diagnosis, margins);
    summarise(diagnosis, range_length(margins[0]) + range_length(margins[1]));
    find_slow_start(diagnosis, margins);
    return find_slow_communication(diagnosis, names_master, err);
}

bool find_by_replay(const struct analysis_request *request, const struct classes *classes,
                    struct findings *findings, struct error *err)
{
    (void)classes;
    const struct matching *matching = analysis_matching(request, err);
    if (!matching || !matching->has_calls)
        return matching != NULL;
    if (matching->trace->rank_count < 2) {
        findings_note(findings, arena_printf(&findings->arena, "n/a: stragglers, since %s",
                                             matching_lack(matching)));
        return true;
    }
    struct diagnosis diagnosis = {request, matching, matching->trace, findings,
                                  .arena = &findings->arena};
    bool ok =
        workload_compute(request, matching, &diagnosis.workload, err) && diagnose(&diagnosis, err);
    suspects_free(&diagnosis.suspects);
    workload_free(&diagnosis.workload);
    return ok;
}
