/* What the findings on devices share. */
#ifndef LAYUP_ANALYSIS_FINDINGS_DEVICE_TROUBLE_H
#define LAYUP_ANALYSIS_FINDINGS_DEVICE_TROUBLE_H
#include "analysis/core/in_view.h"
#include "analysis/device/device_use.h"
#include "analysis/device/kernel_times.h"
#include "detectors.h"

/* How much of a stretch lies in the steps that were found to be slow. */
static inline int64_t in_slow_steps(const struct findings *findings, struct range time)
{
    int64_t inside = 0;
    for (size_t i = 0; i < findings->items.count; i++) {
        const struct finding *found = &findings->items.items[i];
        if (text_is(text_of(found->report), "steps"))
            inside += common_length(found->evidence.time, time);
    }
    return inside;
}

static inline double percent_of_span(const struct device_use *use, int64_t time)
{
    return 100 * (double)time / (double)device_time(use);
}

/* Fit to begin a sentence. */
static inline const char *subject(const struct trace *trace, uint32_t stream, struct arena *arena)
{
    const struct thread *thread = &trace->threads[stream];
    return trace->rank_count > 1 ? arena_printf(arena, "Rank %s's %s",
                                                trace->ranks[thread->rank].label, thread->device)
                                 : thread->device;
}

/* `times` has the warm-ups that are a finding already. */
bool report_idle(const struct device_uses *uses, const struct kernel_times *times,
                 struct findings *findings, struct error *err);
#endif
