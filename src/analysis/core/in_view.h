/* What analyses of the shown threads and rows have in common. */
#ifndef LAYUP_ANALYSIS_CORE_IN_VIEW_H
#define LAYUP_ANALYSIS_CORE_IN_VIEW_H
#include "layup/analysis/selection.h"
#include "layup/base/workers.h"
#include "layup/trace/shown_rows.h"

enum { DEFAULT_BINS = 50 };

#define TOO_MUCH_TIME                                                                            \
    "the threads' times add up to over 292 years, which is too large to hold; check --unit, or " \
    "narrow the window"

/* Whether any of it is in a shown row, whatever the window. */
static inline bool thread_is_shown(const struct trace *trace, const struct selection *selection,
                                   uint32_t thread)
{
    return rows_show_thread(trace, selection->view, selection->rows, thread);
}

/* False where none of the thread's intervals can be selected. */
static inline bool thread_in_view(const struct trace *trace, const struct selection *selection,
                                  uint32_t thread)
{
    struct range life = trace->threads[thread].life;
    if (life.from > selection->window.to || life.to < selection->window.from)
        return false;
    return selection->view == VIEW_NODE_CPU || thread_is_shown(trace, selection, thread);
}

static inline bool row_in_view(const struct selection *selection, size_t row)
{
    return !selection->rows || selection->rows[row];
}

/* Whether a kind of one of the row's threads shows in the row. */
static inline bool kind_in_row(const struct trace *trace, const struct selection *selection,
                               const struct row *row, uint32_t kind)
{
    const struct kind *about = &trace->kinds[kind];
    return (row->cpu == NO_CPU || row->cpu == about->cpu) &&
           !(selection->hidden_states && selection->hidden_states[about->state]);
}

static inline struct range part_in_window(const struct interval *interval, struct range window)
{
    return (struct range){MAX(interval->begin, window.from), MIN(interval->end, window.to)};
}

static inline int64_t common_length(struct range a, struct range b)
{
    return MAX(0, MIN(a.to, b.to) - MAX(a.from, b.from));
}

static inline int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Fails where the threads' times in the window, all together, are too much for an int64. Past this
 * check, no sum of exclusive times or of waits overflows. O(threads). */
static inline bool check_total_time(const struct analysis_request *request, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    int64_t total = 0;
    for (size_t i = 0; i < trace->thread_count; i++)
        total = sum_add(total, common_length(trace->threads[i].life, request->selection.window));
    return total != SUM_OVERFLOW || fail(err, TOO_MUCH_TIME);
}

static inline bool run_in_view(const struct analysis_request *request, size_t items,
                               store_task *task, void *context, struct error *err)
{
    return store_run(request->store, CLAMP(request->jobs, 1, WORKER_LIMIT), request->cancel, items,
                     task, context, err);
}

/* A table's decimals, where times as short as `finest` matter. */
static inline int digits_to_show(const struct analysis_request *request, int64_t finest)
{
    enum { SHORT_NS = 100000 };
    if (request->digits >= 0)
        return request->digits;
    return finest < SHORT_NS ? 9 : 6;
}

/* A scheduler's trace and samples show turns on a cpu, and not when a piece of work is done. */
static inline bool thread_is_scheduled(const struct trace *trace, uint32_t thread)
{
    const struct source *source = &trace->sources[trace->threads[thread].source];
    return (source_has(source, TRAIT_SCHEDULER) && trace->threads[thread].cpu_count > 0) ||
           source_has(source, TRAIT_SAMPLES);
}

#define NO_CPUS_REASON \
    "the trace names no cpus; those of layup record, perf sched, ftrace and SLOG-1 do"
#endif
