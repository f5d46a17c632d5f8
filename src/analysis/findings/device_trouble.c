/* Slow first launches, idle devices, and copies and communication that compute does not hide. It
 * runs after find_slow_steps(), and leaves out what that has explained. */
#include "device_trouble.h"

#include "analysis/device/copy_times.h"

/* What is worth a finding, as shares of a device's time. Warm-up's is of the window. */
enum { WARM_UP_PERCENT = 3, COPY_PERCENT = 15, EXPOSED_PERCENT = 10 };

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
                               .gain = MIN(exposed, least->compute), /* if compute hid it */
                           });
}

static int64_t exposed_copies(const struct device_use *use)
{
    return use->busy - use->compute_or_communication;
}

static const char *copy_text(const struct copy_time *copy, struct arena *arena)
{
    const char *rate = copy->measured ? arena_printf(arena, ", moving %s at %.1f GB/s",
                                                     format_size((uint64_t)copy->bytes).text,
                                                     (double)copy->bytes / (double)copy->measured)
                                      : "";
    return arena_printf(arena, "Most went to %s: %s call%s took %s%s. %s", copy->name,
                        format_count((uint64_t)copy->calls).text, copy->calls == 1 ? "" : "s",
                        format_duration(copy->time).text, rate,
                        strstr(copy->name, "Pageable")
                            ? "Copies from pinned memory are faster, and can run beside compute."
                            : "Copy less, or on a stream of its own while the device computes.");
}

/* A device that never computes may be an engine for copies. */
static bool report_copies(const struct device_uses *uses, struct findings *findings,
                          struct error *err)
{
    const struct devices *devices = uses->devices;
    const struct device_use *worst = NULL;
    int64_t cost = 0, least = INT64_MAX;
    for (const struct device_use *use = uses->of_device; use < uses->of_device + devices->all.count;
         use++) {
        least = use->compute ? MIN(least, exposed_copies(use)) : least;
        if (!use->compute || percent_of_span(use, exposed_copies(use)) < COPY_PERCENT)
            continue;
        cost = sum_add(cost, exposed_copies(use));
        worst = !worst || exposed_copies(use) > exposed_copies(worst) ? use : worst;
    }
    if (!worst)
        return true;
    struct copy_times copies;
    struct arena *arena = &findings->arena;
    bool ok =
        copy_times_compute(&copies, devices, &devices->all.items[worst - uses->of_device], 1, err);
    if (ok && copies.items.count)
        findings_add(findings,
                     (struct finding){
                         .kind = FINDING_COPIES,
                         .rank = devices->trace->threads[worst->stream].rank,
                         .cost = cost,
                         .gain = least >= exposed_copies(worst) / 2 ? least : 0,
                         .text = arena_printf(
                             arena, "%s spent %.0f%% of its time on copies, without computing. %s",
                             subject(devices->trace, worst->stream, arena),
                             percent_of_span(worst, exposed_copies(worst)),
                             copy_text(copies.items.items, arena)),
                         .evidence = copies.items.items->longest,
                         .report = "copies",
                     });
    copy_times_free(&copies);
    return ok;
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
        ok = report_idle(&uses, &times, findings, err) && report_copies(&uses, findings, err);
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
