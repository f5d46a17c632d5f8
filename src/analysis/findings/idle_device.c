/* Devices that stand idle, and what kept the host from feeding them. */
#include "analysis/device/idle_causes.h"
#include "device_trouble.h"
#include "layup/analysis/state_label.h"

/* Shares of a device's time that are worth a finding: with a cause that can be named, and without.
 */
enum { CAUSE_PERCENT = 10, IDLE_PERCENT = 20 };
enum { FEWEST_LAUNCHES = 20 }; /* to speak of many */

/* Its idle time, less the part that other findings account for. */
static int64_t unexplained_idle(const struct trace *trace, const struct device_use *use,
                                const struct kernel_times *times, const struct findings *findings)
{
    int64_t idle = device_idle(use);
    for (size_t i = 0; i < use->host_waits.count; i++)
        idle -= in_slow_steps(findings, use->host_waits.items[i].time);
    const struct thread *own = &trace->threads[use->stream];
    for (size_t i = 0; i < times->warm_ups.count; i++) {
        const struct warm_up *warm_up = &times->warm_ups.items[i];
        const struct thread *warming = &trace->threads[warm_up->run.thread];
        if (warming->rank == own->rank && strcmp(warming->device, own->device) == 0)
            idle -= common_length(warm_up->call.time, use->span);
    }
    return idle;
}

static bool explain_idle(const struct devices *devices, const struct device_use *use,
                         struct arena *arena, const char **text, struct error *err)
{
    static const char *const causes[GAP_CAUSE_COUNT] = {
        [GAP_HOST] = "it waited for the host to launch work",
        [GAP_KERNEL] = "it was between queued kernels, which are many and short",
        [GAP_OTHER] = "its next work had been launched but did not start",
        [GAP_UNKNOWN] = "no launch is recorded that would tell why",
    };
    enum gap_cause most = GAP_HOST;
    for (enum gap_cause cause = GAP_HOST; cause < GAP_CAUSE_COUNT; cause++)
        most = use->idle.time[cause] > use->idle.time[most] ? cause : most;
    host_state_list states = {0};
    bool ok = most != GAP_HOST || device_host_states(devices, use, 1, &states, err);
    const char *where = "";
    if (ok && states.count > 0 && states.items->state == NO_ID)
        where = "; for the largest part of that, the launching thread's row shows nothing";
    else if (ok && states.count > 0)
        where = arena_printf(arena, "; the host spent the largest part of that in %s",
                             state_label(devices->trace, states.items->state, arena));
    free(states.items);
    *text = use->idle.time[most] == 0
                ? ""
                : arena_printf(arena, " For %s %s%s.", format_duration(use->idle.time[most]).text,
                               causes[most], where);
    return ok;
}

static bool find_causes(const struct devices *devices, const struct device *device,
                        const struct findings *findings, struct idle_causes *causes,
                        struct error *err)
{
    ARRAY(struct range) slow_steps = {0};
    for (size_t i = 0; i < findings->items.count; i++)
        if (text_is(text_of(findings->items.items[i].report), "steps"))
            ARRAY_PUSH(&slow_steps, findings->items.items[i].evidence.time);
    bool ok = idle_causes_compute(causes, devices, device, slow_steps.items, slow_steps.count, err);
    free(slow_steps.items);
    if (causes->of[IDLE_LAUNCH].count < FEWEST_LAUNCHES)
        causes->of[IDLE_LAUNCH].time = 0;
    return ok;
}

static const char *cause_text(const struct trace *trace, const struct device_use *use,
                              const struct idle_causes *causes, enum idle_reason reason,
                              struct arena *arena)
{
    const struct idle_cause *cause = &causes->of[reason];
    const char *who = subject(trace, use->stream, arena);
    double percent = percent_of_span(use, cause->time);
    if (reason == IDLE_LOADER)
        return arena_printf(
            arena,
            "%s waited for the data loader for %.0f%% of its time: %s in %s, for %s "
            "batch%s. Give the loader more workers, and pin its memory.",
            who, percent, format_duration(cause->time).text,
            state_label(trace, cause->example.state, arena),
            format_count((uint64_t)cause->count).text, cause->count == 1 ? "" : "es");
    if (reason == IDLE_SYNC)
        return arena_printf(
            arena,
            "%s lost %.0f%% of its time to synchronisation: the host called %s %s "
            "time%s%s%s, and then had no work queued for %s in all. Keep values on the "
            "device, and read them less often.",
            who, percent, state_label(trace, causes->sync_state, arena),
            format_count((uint64_t)causes->sync_count).text, causes->sync_count == 1 ? "" : "s",
            causes->sync_operator == NO_ID ? "" : ", as from ",
            causes->sync_operator == NO_ID ? "" : state_label(trace, causes->sync_operator, arena),
            format_duration(cause->time).text);
    return arena_printf(arena,
                        "%s is launch-bound: it waited for the next launch for %.0f%% of its time. "
                        "Its %s kernels and copies took %s on average, and %s times it waited, for "
                        "%s on average. Use larger batches, torch.compile or a CUDA graph.",
                        who, percent, format_count((uint64_t)use->work_count).text,
                        format_duration(use->busy / MAX(use->work_count, 1)).text,
                        format_count((uint64_t)cause->count).text,
                        format_duration(cause->time / cause->count).text);
}

struct idleness {
    size_t worst; /* the device that has most */
    int64_t most, least, cost;
    size_t count; /* of devices that are often idle */
};

/* Where others compute, an engine that only copies is meant to be idle. */
static struct idleness survey(const struct device_uses *uses, const struct kernel_times *times,
                              const struct findings *findings)
{
    const struct devices *devices = uses->devices;
    struct idleness all = {.least = INT64_MAX};
    bool any_computes = false;
    for (size_t i = 0; i < devices->all.count; i++)
        any_computes |= uses->of_device[i].compute > 0;
    for (size_t i = 0; i < devices->all.count; i++) {
        const struct device_use *use = &uses->of_device[i];
        if (any_computes ? !use->compute : !use->busy)
            continue;
        int64_t idle = unexplained_idle(devices->trace, use, times, findings);
        all.least = MIN(all.least, idle);
        if (idle <= 0 || percent_of_span(use, idle) < CAUSE_PERCENT)
            continue;
        all.count++;
        all.cost = sum_add(all.cost, idle);
        all.worst = idle > all.most ? i : all.worst;
        all.most = MAX(all.most, idle);
    }
    return all;
}

bool report_idle(const struct device_uses *uses, const struct kernel_times *times,
                 struct findings *findings, struct error *err)
{
    const struct devices *devices = uses->devices;
    const struct trace *trace = devices->trace;
    struct idleness all = survey(uses, times, findings);
    struct idle_causes causes;
    if (all.count == 0)
        return true;
    if (!find_causes(devices, &devices->all.items[all.worst], findings, &causes, err))
        return false;
    const struct device_use *use = &uses->of_device[all.worst];
    enum idle_reason reason = IDLE_LOADER;
    for (enum idle_reason other = IDLE_LOADER; other < IDLE_REASON_COUNT; other++)
        reason = causes.of[other].time > causes.of[reason].time ? other : reason;
    int64_t time = MIN(causes.of[reason].time, all.most);
    bool is_named = time >= all.most / 3 && percent_of_span(use, time) >= CAUSE_PERCENT;
    if (use->compute ? !is_named && percent_of_span(use, all.most) < IDLE_PERCENT
                     : !is_named || reason != IDLE_SYNC)
        return true;

    struct arena *arena = &findings->arena;
    struct finding finding = {.kind = FINDING_IDLE_GPU,
                              .rank = trace->threads[use->stream].rank,
                              .cost = all.cost,
                              .evidence = device_evidence(use),
                              .report = "device"};
    const char *idle = arena_printf(arena, "idle for %s, %.0f%% of its time.",
                                    format_duration(device_idle(use)).text,
                                    percent_of_span(use, device_idle(use))),
               *why;
    if (is_named) {
        finding.text = arena_printf(arena, "%s Altogether it was %s",
                                    cause_text(trace, use, &causes, reason, arena), idle);
        finding.evidence = causes.of[reason].example;
        /* Devices keep pace with each other, so the run gains what the least idle one can. */
        finding.gain = all.least >= time / 2 ? MIN(time, all.least) : 0;
    } else if (explain_idle(devices, use, arena, &why, err)) {
        finding.text =
            arena_printf(arena, "%s was %s%s", subject(trace, use->stream, arena), idle, why);
    } else {
        return false;
    }
    if (all.most < device_idle(use))
        finding.text =
            arena_printf(arena, "%s Other findings explain %s of the idle time.", finding.text,
                         format_duration(device_idle(use) - all.most).text);
    if (all.count > 1)
        finding.text =
            arena_printf(arena, "%s In all, %zu devices were often idle.", finding.text, all.count);
    findings_add(findings, finding);
    return true;
}
