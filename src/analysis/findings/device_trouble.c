/* Slow first launches, idle devices, and communication that compute does not hide. It runs after
 * find_slow_steps(), and leaves out what that has explained. */
#include "analysis/core/in_view.h"
#include "analysis/profile/device_use.h"
#include "analysis/profile/kernel_times.h"
#include "detectors.h"
#include "layup/analysis/state_label.h"

/* What is worth a finding, as shares of a device's time. Warm-up's is of the window. */
enum { WARM_UP_PERCENT = 3, IDLE_PERCENT = 20, EXPOSED_PERCENT = 10 };

/* How much of a stretch lies in the steps that were found to be slow. */
static int64_t in_slow_steps(const struct findings *findings, struct range time)
{
    int64_t inside = 0;
    for (size_t i = 0; i < findings->items.count; i++) {
        const struct finding *found = &findings->items.items[i];
        if (text_is(text_of(found->report), "steps"))
            inside += common_length(found->evidence.time, time);
    }
    return inside;
}

static double percent_of_span(const struct device_use *use, int64_t time)
{
    return 100 * (double)time / (double)range_length(use->span);
}

/* Fit to begin a sentence. */
static const char *subject(const struct trace *trace, uint32_t stream, struct arena *arena)
{
    const struct thread *thread = &trace->threads[stream];
    return trace->rank_count > 1 ? arena_printf(arena, "Rank %s's %s",
                                                trace->ranks[thread->rank].label, thread->device)
                                 : thread->device;
}

/* Drops the warm-ups that make no finding. */
static void report_warm_up(const struct devices *devices, struct kernel_times *times,
                           struct findings *findings)
{
    struct range window = devices->request->selection.window;
    struct warm_up *warm_ups = times->warm_ups.items;
    size_t count = 0;
    int64_t cost = 0;
    for (size_t i = 0; i < times->warm_ups.count; i++) {
        struct range call = warm_ups[i].call.time;
        if (in_slow_steps(findings, call) > 0)
            continue;
        cost = sum_add(cost, MIN(warm_up_cost(&warm_ups[i]), common_length(call, window)));
        warm_ups[count++] = warm_ups[i];
    }
    int64_t length = common_length(window, (struct range){0, devices->trace->span});
    bool matters = cost / (int64_t)devices->all.count >= scale_down(length, WARM_UP_PERCENT, 100);
    times->warm_ups.count = matters ? count : 0;
    if (times->warm_ups.count == 0)
        return;
    const char *text = warm_up_text(devices->trace, warm_ups, &findings->arena);
    if (count > 1)
        text =
            arena_printf(&findings->arena, "%s In all, %zu first launches were slow.", text, count);
    findings_add(findings, (struct finding){
                               .kind = FINDING_WARM_UP,
                               .rank = devices->trace->threads[warm_ups->run.thread].rank,
                               .cost = cost,
                               .text = text,
                               .evidence = warm_ups->call,
                               .report = "kernels",
                           });
}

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
        where = "; the host spent the largest part of that in code that the trace does not record";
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

static bool report_idle(const struct device_uses *uses, const struct kernel_times *times,
                        struct findings *findings, struct error *err)
{
    const struct devices *devices = uses->devices;
    const struct device_use *worst = NULL;
    int64_t cost = 0, most = 0;
    size_t count = 0;
    for (size_t i = 0; i < devices->all.count; i++) {
        const struct device_use *use = &uses->of_device[i];
        /* An engine that only copies is meant to be idle. */
        int64_t idle = use->compute ? unexplained_idle(devices->trace, use, times, findings) : 0;
        if (idle <= 0 || percent_of_span(use, idle) < IDLE_PERCENT)
            continue;
        count++;
        cost = sum_add(cost, idle);
        worst = idle > most ? use : worst;
        most = MAX(most, idle);
    }
    if (!worst)
        return true;
    struct arena *arena = &findings->arena;
    const char *why;
    if (!explain_idle(devices, worst, arena, &why, err))
        return false;
    const char *others =
        count > 1 ? arena_printf(arena, " In all, %zu devices were often idle.", count) : "";
    const char *apart = most < device_idle(worst)
                            ? arena_printf(arena, " Other findings explain %s of the idle time.",
                                           format_duration(device_idle(worst) - most).text)
                            : "";
    const char *text = arena_printf(arena, "%s was idle for %s, %.0f%% of its time.%s%s%s",
                                    subject(devices->trace, worst->stream, arena),
                                    format_duration(device_idle(worst)).text,
                                    percent_of_span(worst, device_idle(worst)), why, apart, others);
    findings_add(findings, (struct finding){
                               .kind = FINDING_IDLE_GPU,
                               .rank = devices->trace->threads[worst->stream].rank,
                               .cost = cost,
                               .text = text,
                               .evidence = device_evidence(worst),
                               .report = "device",
                           });
    return true;
}

/* Only what every device pays counts. Beyond that they wait for a straggler, which is another
 * finding. */
static void report_exposed(const struct device_uses *uses, struct findings *findings)
{
    const struct device_use *least = NULL;
    size_t count = 0;
    for (size_t i = 0; i < uses->devices->all.count; i++) {
        const struct device_use *use = &uses->of_device[i];
        count += use->communication > 0;
        if (use->communication > 0 && (!least || device_exposed(use) < device_exposed(least)))
            least = use;
    }
    if (!least || percent_of_span(least, device_exposed(least)) < EXPOSED_PERCENT)
        return;
    const struct trace *trace = uses->devices->trace;
    struct arena *arena = &findings->arena;
    int64_t exposed = device_exposed(least), cost = 0;
    for (size_t i = 0; i < count; i++)
        cost = sum_add(cost, exposed);
    const char *text = arena_printf(
        arena,
        "%s communicated without computing for %s, %.0f%% of its time; compute hid %.0f%% "
        "of its communication.%s",
        subject(trace, least->stream, arena), format_duration(exposed).text,
        percent_of_span(least, exposed), 100 - 100 * (double)exposed / (double)least->communication,
        count > 1 ? " Every other device that communicates lost at least as much." : "");
    findings_add(findings, (struct finding){
                               .kind = FINDING_EXPOSED_COMMUNICATION,
                               .rank = count > 1 ? NO_ID : trace->threads[least->stream].rank,
                               .cost = cost,
                               .text = text,
                               .evidence = least->longest_exposed,
                               .report = "device",
                           });
}

static bool examine(const struct devices *devices, struct findings *findings, struct error *err)
{
    struct kernel_times times = {0};
    struct device_uses uses = {0};
    bool ok = kernel_times_compute(&times, devices, KERNELS_WARM_UPS_ONLY, err) &&
              device_uses_compute(&uses, devices, false, err);
    if (ok) {
        report_warm_up(devices, &times, findings);
        report_exposed(&uses, findings);
        ok = report_idle(&uses, &times, findings, err);
    }
    device_uses_free(&uses);
    kernel_times_free(&times);
    return ok;
}

bool find_device_trouble(const struct analysis_request *request, const struct classes *classes,
                         struct findings *findings, struct error *err)
{
    struct devices devices;
    devices_find(&devices, request, classes);
    bool ok = (devices.all.count == 0 || examine(&devices, findings, err));
    devices_free(&devices);
    return ok;
}
