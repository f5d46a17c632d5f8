/* What the finders of trouble with cpus share. */
#ifndef LAYUP_ANALYSIS_FINDINGS_CPU_WORK_H
#define LAYUP_ANALYSIS_FINDINGS_CPU_WORK_H
#include "analysis/core/in_view.h"
#include "detectors.h"

detector find_shared_cpus;

/* False also where an interval is a turn on a cpu, as in SLOG-1: there, moves are ordinary. */
static inline bool thread_has_work_on_cpus(const struct analysis_request *request, uint32_t thread)
{
    const struct trace *trace = store_trace(request->store);
    return trace->threads[thread].cpu_count > 0 &&
           !source_has(&trace->sources[trace->threads[thread].source], TRAIT_CPU_TURNS) &&
           thread_in_view(trace, &request->selection, thread);
}

#endif
