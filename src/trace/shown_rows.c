#include "layup/trace/shown_rows.h"

bool rows_show_cpu(const struct trace *trace, enum view view, const bool *shown, uint32_t thread,
                   int32_t cpu)
{
    if (!shown)
        return true;
    uint32_t row = trace_row_of(trace, view, thread, cpu);
    return row != NO_ID && shown[row];
}

static bool rows_show_rank(const struct trace *trace, enum view view, const bool *shown,
                           uint32_t rank)
{
    for (uint32_t i = 0; rank != NO_ID && i < trace->ranks[rank].thread_count; i++)
        if (rows_show_thread(trace, view, shown, trace->ranks[rank].first_thread + i))
            return true;
    return false;
}

bool rows_show_thread(const struct trace *trace, enum view view, const bool *shown, uint32_t thread)
{
    const struct thread *about = &trace->threads[thread];
    if (!shown)
        return true;
    if (thread >= trace->thread_count)
        return rows_show_rank(trace, view, shown, about->rank);
    if (view != VIEW_NODE_CPU)
        return rows_show_cpu(trace, view, shown, thread, NO_CPU);
    for (size_t i = 0; i < about->cpu_count; i++)
        if (rows_show_cpu(trace, view, shown, thread, about->cpus[i]))
            return true;
    return false;
}

bool rows_show_counter(const struct trace *trace, enum view view, const bool *shown,
                       uint32_t counter)
{
    const struct counter *about = &trace->counters[counter];
    if (about->thread != NO_ID)
        return rows_show_thread(trace, view, shown, about->thread);
    return about->rank == NO_ID || rows_show_rank(trace, view, shown, about->rank);
}
