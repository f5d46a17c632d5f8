#include "task_log.h"

typedef ARRAY(uint32_t) kind_stack;

void task_log_add(struct task_log *log, struct task_run run, const task_steps *steps)
{
    pthread_mutex_lock(&log->lock);
    run.first_step = log->steps.count;
    run.step_count = (uint32_t)steps->count;
    for (size_t i = 0; i < steps->count; i++)
        ARRAY_PUSH(&log->steps, steps->items[i]);
    ARRAY_PUSH(&log->runs, run);
    pthread_mutex_unlock(&log->lock);
}

static int compare_runs(const void *a, const void *b)
{
    const struct task_run *x = a, *y = b;
    int order = COMPARE(x->task, y->task);
    order = order ? order : COMPARE(x->time.from, y->time.from);
    order = order ? order : COMPARE(x->time.to, y->time.to);
    order = order ? order : COMPARE(x->is_complete, y->is_complete);
    order = order ? order : COMPARE(x->thread, y->thread);
    return order ? order : COMPARE(x->first_step, y->first_step);
}

static void write_piece(struct sink *sink, const struct task_run *run, uint32_t kind,
                        unsigned flags, int64_t end, size_t depth)
{
    sink_nested_interval(sink, run->thread, sink_flagged_kind(sink, kind, flags),
                         (struct range){run->time.from, end}, run->depth + depth, NULL);
}

/* A run's Leaves come before the regions that it keeps open. */
static void follow_run(const struct task_log *log, const struct task_run *run, kind_stack *open,
                       struct sink *sink)
{
    size_t at = run->first_step, end = at + run->step_count;
    for (; at < end && log->steps.items[at].is_leave; at++) {
        const struct task_step *leave = &log->steps.items[at];
        if (open->count > 0 && open->items[open->count - 1] == leave->kind)
            write_piece(sink, run, leave->kind, KIND_CONTINUED, leave->time, --open->count);
        else
            sink_warn(sink, AT_NOWHERE, 0, "dropped a Leave that had no Enter");
    }
    for (size_t depth = 0; depth < open->count; depth++)
        write_piece(sink, run, open->items[depth], KIND_CONTINUED | KIND_CONTINUES, run->time.to,
                    depth);
    for (; at < end; at++)
        ARRAY_PUSH(open, log->steps.items[at].kind);
}

void task_log_finish(struct task_log *log, struct sink *sink)
{
    kind_stack open = {0};
    ARRAY_SORT(&log->runs, compare_runs);
    for (size_t i = 0; i < log->runs.count && !sink_stopped(sink); i++) {
        const struct task_run *run = &log->runs.items[i];
        follow_run(log, run, &open, sink);
        if (!run->is_complete && i + 1 < log->runs.count && run[1].task == run->task)
            continue;
        if (open.count > 0)
            sink_warn(sink, AT_NOWHERE, 0,
                      "a task never left its regions; they end where it last ran");
        open.count = 0;
    }
    free(open.items);
    free(log->runs.items);
    free(log->steps.items);
    pthread_mutex_destroy(&log->lock);
}
