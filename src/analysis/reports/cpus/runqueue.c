/* How long threads waited for a cpu, and who held it meanwhile. */
#include "analysis/core/in_view.h"

#include "layup/analysis/report.h"
#include "layup/analysis/run_queue.h"

enum { LISTED_WAITS = 20 };

/* A wait as far as it lies in the window, without its parts. */
struct listed_wait {
    struct cpu_wait wait;
    struct holder holder; /* the main one */
};

struct delays {
    uint32_t waiter;
    int64_t count, woken, preempted;
    struct cpu_wait longest;
    uint32_t holder; /* the main one, over all its waits */
};

struct survey {
    const struct analysis_request *request;
    const struct trace *trace;
    struct cpu_stays *stays;
    struct delays own; /* of the thread that is being read */
    struct holders own_holders, holders;
    ARRAY(struct delays) threads;
    struct listed_wait longest[LISTED_WAITS];
    size_t longest_count, open_count;
    int64_t total;
};

/* A wait belongs to its thread's row, and in node:cpu to that of its cpu. */
static bool is_selected(const struct survey *survey, const struct cpu_wait *wait)
{
    const struct selection *selection = &survey->request->selection;
    bool is_by_thread = selection->view == VIEW_RANK_THREAD || selection->view == VIEW_NODE_THREAD;
    uint32_t row = trace_row_of(survey->trace, selection->view,
                                is_by_thread ? wait->thread : wait->stay_thread, wait->cpu);
    return (!selection->rows || (row != NO_ID && selection->rows[row])) &&
           !wait_is_hidden(selection->hidden_states, wait);
}

static struct holder main_holder(struct holders *holders)
{
    holders_rank(holders);
    return holders->list.count ? holders->list.items[0] : (struct holder){.thread = NO_ID};
}

static void list_if_long(struct survey *survey, const struct cpu_wait *wait)
{
    size_t at = survey->longest_count;
    while (at > 0 && range_length(survey->longest[at - 1].wait.time) < range_length(wait->time))
        at--;
    if (at == LISTED_WAITS)
        return;
    survey->longest_count = MIN(survey->longest_count + 1, LISTED_WAITS);
    for (size_t i = survey->longest_count - 1; i > at; i--)
        survey->longest[i] = survey->longest[i - 1];
    struct holders holders = {0};
    cpu_stays_blame(survey->stays, wait, &holders);
    survey->longest[at] = (struct listed_wait){*wait, main_holder(&holders)};
    holders_free(&holders);
}

static void add_wait(void *context, const struct cpu_wait *whole)
{
    struct survey *survey = context;
    if (!is_selected(survey, whole))
        return;
    struct range window = survey->request->selection.window;
    struct cpu_wait wait = *whole;
    wait.time = (struct range){MAX(wait.time.from, window.from), MIN(wait.time.to, window.to)};
    int64_t length = range_length(wait.time);
    survey->total = sum_add(survey->total, length);
    if (survey->total == SUM_OVERFLOW)
        return;
    struct delays *own = &survey->own;
    *(wait.is_preempted ? &own->preempted : &own->woken) += length;
    if (own->count++ == 0 || length > range_length(own->longest.time))
        own->longest = wait;
    survey->open_count += wait.is_open;
    cpu_stays_blame(survey->stays, &wait, &survey->own_holders);
    list_if_long(survey, &wait);
}

static bool survey_waiter(struct survey *survey, struct run_queue *queue, uint32_t waiter)
{
    survey->own = (struct delays){.waiter = waiter};
    bool ok = run_queue_scan(queue, waiter, survey->request->selection.window, add_wait, survey);
    survey->own.holder = main_holder(&survey->own_holders).thread;
    for (size_t i = 0; i < survey->own_holders.list.count; i++)
        holders_add(&survey->holders, survey->own_holders.list.items[i]);
    holders_free(&survey->own_holders);
    if (survey->own.count)
        ARRAY_PUSH(&survey->threads, survey->own);
    return ok;
}

/* ---- Tables ---- */

static struct table *new_table(const struct survey *survey, const char *title, size_t rows,
                               const char *const *columns, struct error *err)
{
    struct table *table = report_table(title, rows, columns, err);
    if (table)
        table->digits = digits_to_show(survey->request, range_length(survey->longest->wait.time));
    return table;
}

static struct label thread_label(const struct trace *trace, struct table *table, uint32_t thread,
                                 struct range time)
{
    const struct row *rows = trace->rows[VIEW_NODE_THREAD].items;
    const char *text = thread == NO_ID ? "-" : rows[trace->threads[thread].row_in_node].label;
    return (struct label){arena_copy(&table->arena, text_of(text)), NO_ID, thread, time};
}

/* A thread without a row leads to the one that kept it waiting. */
static struct label wait_label(const struct trace *trace, struct table *table,
                               const struct cpu_wait *wait)
{
    struct range time = {wait->time.from, MAX(wait->time.to, wait->time.from + 1)};
    if (wait->thread != NO_ID)
        return thread_label(trace, table, wait->thread, time);
    const char *node = trace->nodes[trace->threads[wait->stay_thread].node].label;
    return (struct label){arena_printf(&table->arena, "%s:%s", node, wait->label), NO_ID,
                          wait->stay_thread, time};
}

static struct value holder_value(const struct trace *trace, struct table *table, uint32_t thread)
{
    return (struct value){.type = VALUE_TEXT, .text = holder_name(trace, thread, &table->arena)};
}

static int longest_first(const void *left, const void *right)
{
    const struct delays *a = left, *b = right;
    int order = COMPARE(range_length(b->longest.time), range_length(a->longest.time));
    return order ? order : COMPARE(a->waiter, b->waiter);
}

static bool has_lost_events(const struct trace *trace)
{
    for (size_t i = 0; i < trace->warning_count; i++)
        if (strstr(trace->warnings[i], "lost events") ||
            strstr(trace->warnings[i], "events were lost"))
            return true;
    return false;
}

static struct table *threads_table(struct survey *survey, struct error *err)
{
    static const char *const columns[] = {"name",  "longest",   "total",   "count", "mean",
                                          "woken", "preempted", "held by", NULL};
    struct table *table = new_table(survey, "runqueue", survey->threads.count, columns, err);
    if (!table)
        return NULL;
    ARRAY_SORT(&survey->threads, longest_first);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct delays *own = &survey->threads.items[i];
        int64_t total = own->woken + own->preempted;
        const struct value values[] = {
            text_value(table, own->longest.name),
            time_value(range_length(own->longest.time)),
            time_value(total),
            count_value(own->count),
            time_value(total / own->count),
            time_value(own->woken),
            time_value(own->preempted),
            holder_value(survey->trace, table, own->holder),
        };
        table->rows[i] = wait_label(survey->trace, table, &own->longest);
        memcpy(table_at(table, i, 0), values, sizeof values);
    }
    table_add_note(table, "held by is the thread that had the cpu longest during these waits.");
    if (has_lost_events(survey->trace))
        table_add_note(table,
                       "Events were lost, and the waits that they leave in doubt are left out.");
    if (survey->open_count)
        table_add_note(table, "%zu still waited when the trace ended.", survey->open_count);
    return table;
}

static struct table *longest_table(const struct survey *survey, struct error *err)
{
    static const char *const columns[] = {"name",  "delay", "held by", "share",
                                          "after", "cpu",   "begin",   NULL};
    struct table *table =
        new_table(survey, "runqueue/longest", survey->longest_count, columns, err);
    for (size_t i = 0; table && i < table->row_count; i++) {
        const struct cpu_wait *wait = &survey->longest[i].wait;
        const struct holder *holder = &survey->longest[i].holder;
        const struct value values[] = {
            text_value(table, wait->name),
            time_value(range_length(wait->time)),
            holder_value(survey->trace, table, holder->thread),
            share_value((double)holder->time, (double)range_length(wait->time)),
            text_value(table, wait->is_preempted ? "preemption" : "wakeup"),
            count_value(wait->cpu),
            time_value(wait->time.from),
        };
        table->rows[i] = wait_label(survey->trace, table, wait);
        memcpy(table_at(table, i, 0), values, sizeof values);
    }
    return table;
}

static struct table *holders_table(struct survey *survey, struct error *err)
{
    static const char *const columns[] = {"name", "caused", "share", NULL};
    const struct trace *trace = survey->trace;
    struct table *table =
        new_table(survey, "runqueue/holders", survey->holders.list.count, columns, err);
    if (!table)
        return NULL;
    holders_rank(&survey->holders);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct holder *holder = &survey->holders.list.items[i];
        table->rows[i] = thread_label(trace, table, holder->thread, holder->longest);
        *table_at(table, i, 0) = text_value(
            table, holder->thread == NO_ID ? NO_HOLDER : trace->threads[holder->thread].name);
        *table_at(table, i, 1) = time_value(holder->time);
        *table_at(table, i, 2) = share_value((double)holder->time, (double)survey->total);
    }
    table_add_note(table, "caused is the time that others waited while it held their cpu. A cpu is "
                          "idle while it wakes up, or while a cgroup's quota is used up.");
    return table;
}

static bool add_tables(struct survey *survey, table_list *tables, struct error *err)
{
    if (survey->total == SUM_OVERFLOW)
        return fail(err, TOO_MUCH_TIME);
    if (survey->threads.count == 0)
        return report_unavailable(
            tables, "runqueue", "no thread is seen to wait for a cpu in these rows and times", err);
    return table_list_add(tables, threads_table(survey, err)) &&
           table_list_add(tables, longest_table(survey, err)) &&
           table_list_add(tables, holders_table(survey, err));
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    struct survey survey = {request, .trace = store_trace(request->store)};
    if (!trace_may_have_run_queue(survey.trace))
        return report_unavailable(tables, "runqueue",
                                  "the trace has no scheduler's events; record with `perf sched "
                                  "record` or `trace-cmd record -e sched`",
                                  err);
    survey.stays = cpu_stays_new(request->store, request->selection.window, request->cancel, err);
    struct run_queue *queue =
        survey.stays ? run_queue_new(request->store, request->cancel, err) : NULL;
    bool ok = queue != NULL;
    for (uint32_t i = 0; ok && i < run_queue_waiter_count(queue); i++)
        ok = survey_waiter(&survey, queue, i);
    ok = ok && add_tables(&survey, tables, err);
    run_queue_free(queue);
    cpu_stays_free(survey.stays);
    holders_free(&survey.holders);
    free(survey.threads.items);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    (void)classes;
    return trace_may_have_run_queue(trace);
}

const struct report runqueue_report = {"runqueue", "waits for a cpu, and who held it", compute,
                                       .applies = applies};
