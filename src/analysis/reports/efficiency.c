/* The POP efficiencies, for the window and for each step, and each state's imbalance. */
#include "analysis/context/shared.h"
#include "analysis/replay/replay.h"
#include "analysis/replay/thread_work.h"
#include "analysis/waits/rank_times.h"
#include "analysis/waits/useful.h"

#include "layup/analysis/classes.h"
#include "layup/analysis/report.h"
#include "layup/analysis/steps.h"

enum { FIGURE_COUNT = 3, STEP_LIMIT = 10000 };

static const char *const figure_names[FIGURE_COUNT + 1] = {"parallel", "load balance",
                                                           "communication", NULL};

typedef ARRAY(struct period) period_list;

/* Appends the steps of the first thread that has any, clipped to the window. */
static bool add_steps(const struct analysis_request *request, const struct classes *classes,
                      period_list *periods, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct range window = request->selection.window;
    bool *kinds = step_kinds(request, classes);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    struct call_batch steps = {0};
    bool ok = true;
    for (uint32_t thread = 0; ok && !steps.calls.count && thread < trace->thread_count; thread++) {
        steps = (struct call_batch){kinds, thread, window.from, .calls = steps.calls};
        ok = calls_next(trace, reader, &steps, STEP_LIMIT, err);
    }
    for (size_t i = 0; ok && i < steps.calls.count; i++) {
        struct range time = {MAX(steps.calls.items[i].enter, window.from),
                             MIN(steps.calls.items[i].leave, window.to)};
        window.from = MAX(window.from, time.to);
        if (time.from < time.to)
            ARRAY_PUSH(periods, (struct period){.time = time});
    }
    store_give_back(reader);
    free(steps.calls.items);
    free(kinds);
    return ok;
}

/* In the order of their names. */
static void fill_figures(const struct period *period, size_t ranks, struct value *values)
{
    if (!ranks || period->sum == SUM_OVERFLOW)
        return;
    double mean = (double)period->sum / (double)ranks, length = (double)range_length(period->time);
    values[0] = share_value(mean, length);
    values[1] = share_value(mean, (double)period->most);
    values[2] = share_value((double)period->most, length);
}

/* Sets serialisation and transfer, by a replay of all ranks with an ideal network. */
static bool split_communication(const struct analysis_request *request,
                                const struct matching *matching, struct table *table,
                                struct error *err)
{
    if (matching_lack(matching)) {
        table_add_note(table, "n/a: serialisation and transfer, since %s", matching_lack(matching));
        return true;
    }
    struct workload workload;
    struct replay replay;
    struct scenario ideal = {.is_free = {[COST_TRANSFER] = true}};
    bool ok = workload_compute(request, matching, &workload, err) &&
              replay_run(request, &workload, &ideal, 1, &replay, err);
    int64_t most = 0;
    for (size_t rank = 0; rank < matching->trace->rank_count; rank++)
        most = MAX(most, workload.ranks[rank].work);
    if (ok) {
        int64_t length = range_length(workload.run);
        double ideal_length = (double)(length - replay.length + replay.lengths[0]);
        struct value *values = table->values + FIGURE_COUNT;
        values[0] = share_value((double)most, ideal_length);
        values[1] = share_value(ideal_length, (double)length);
        values[0].is_estimate = values[1].is_estimate =
            matching_estimates(matching) || replay_lacks_causes(&workload);
        table_add_note(
            table, "With I the run's length on an ideal network, serialisation is max(u) / I, and "
                   "transfer I / "
                   "its real length. They are of all ranks, and leave start-up and shutdown out.");
        if (replay.costs[COST_UNEXPLAINED] > 0)
            table_add_note(table, "Calls whose cause the trace lacks keep their length: %s in all.",
                           format_duration(replay.costs[COST_UNEXPLAINED]).text);
    }
    workload_free(&workload);
    return ok;
}

static bool add_window_table(const struct analysis_request *request,
                             const struct matching *matching, const struct period *window,
                             size_t ranks, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"value", NULL}, *const parts[] = {"serialisation",
                                                                            "transfer"};
    struct table *table = report_table("efficiency", FIGURE_COUNT + COUNT_OF(parts), columns, err);
    if (!table_list_add(tables, table))
        return false;
    for (size_t i = 0; i < table->row_count; i++)
        table->rows[i] =
            (struct label){i < FIGURE_COUNT ? figure_names[i] : parts[i - FIGURE_COUNT],
                           NO_ID,
                           window->most_thread,
                           {0, 0}};
    fill_figures(window, ranks, table->values);
    table_add_note(table, "POP, with u the time that a rank's main thread is outside MPI: load "
                          "balance is mean(u) / max(u), communication max(u) / window, parallel "
                          "their product. Above 80%% is good.");
    return split_communication(request, matching, table, err);
}

static struct table *step_table(const struct period *steps, size_t count, size_t ranks,
                                struct error *err)
{
    struct table *table = report_table("efficiency/steps", count, figure_names, err);
    for (size_t i = 0; table && i < count; i++) {
        table->rows[i] = (struct label){arena_printf(&table->arena, "%zu", i + 1), NO_ID,
                                        steps[i].most_thread, steps[i].time};
        fill_figures(&steps[i], ranks, table_at(table, i, 0));
    }
    if (table)
        table_add_note(table,
                       "The window's steps from 1, up to %s, by the first thread that has any.",
                       format_count(STEP_LIMIT).text);
    return table;
}

/* `mpi` has the figures of the ranks, or is NULL without MPI. */
static bool add_hybrid_table(const struct analysis_request *request, const struct classes *classes,
                             const struct value *mpi, table_list *tables, struct error *err)
{
    struct thread_work work;
    bool ok = thread_work_compute(request, classes, &work, err);
    struct period all = {
        .time = request->selection.window, .sum = work.useful, .most = work.most_useful};
    size_t workers = work.rank_count ? work.worker_count : 0;
    thread_work_free(&work);
    if (!ok || !workers)
        return ok;
    struct table *table = report_table("efficiency/threads", mpi ? 3 : 1, figure_names, err);
    if (!table_list_add(tables, table))
        return false;
    static const char *const rows[] = {"hybrid", "MPI", "threads"};
    for (size_t i = 0; i < table->row_count; i++)
        table->rows[i].text = rows[mpi ? i : 2];
    fill_figures(&all, workers, table->values);
    for (size_t i = 0; mpi && i < FIGURE_COUNT; i++) {
        *table_at(table, 1, i) = mpi[i];
        *table_at(table, 2, i) = share_value(table_at(table, 0, i)->real, mpi[i].real);
    }
    table_add_note(table, "POP, with u the time that each thread works outside MPI and waits.%s",
                   mpi ? " The hybrid figures are the product of MPI's and the threads'." : "");
    return true;
}

static bool add_efficiencies(const struct analysis_request *request, size_t ranks,
                             table_list *tables, struct error *err)
{
    const struct matching *matching = analysis_matching(request, err);
    if (!matching)
        return false;
    bool has_mpi = false;
    for (size_t i = 0; i < matching->trace->thread_count; i++)
        has_mpi |= matching->tapes[i].has_mpi;
    if (!has_mpi)
        return report_unavailable(tables, "efficiency", "the trace has no MPI calls", err) &&
               add_hybrid_table(request, matching->classes, NULL, tables, err);
    period_list periods = {0};
    ARRAY_PUSH(&periods, (struct period){.time = request->selection.window});
    bool ok =
        add_steps(request, matching->classes, &periods, err) &&
        useful_times(request, matching, periods.items, periods.count, err) &&
        add_window_table(request, matching, periods.items, ranks, tables, err) &&
        add_hybrid_table(request, matching->classes, tables->items[tables->count - 1]->values,
                         tables, err) &&
        (periods.count == 1 ||
         table_list_add(tables, step_table(periods.items + 1, periods.count - 1, ranks, err)));
    free(periods.items);
    return ok;
}

struct imbalance {
    uint32_t state;
    int64_t time;
};

static int compare_largest_first(const void *a, const void *b)
{
    const struct imbalance *x = a, *y = b;
    return x->time != y->time ? COMPARE(y->time, x->time) : COMPARE(x->state, y->state);
}

static struct table *imbalance_table(const struct trace *trace, const struct state_spread *spreads,
                                     size_t ranks, struct error *err)
{
    static const char *const columns[] = {"imbalance", "percent", "most on", NULL};
    struct imbalance *states = xcalloc(trace->state_count, sizeof *states);
    size_t count = 0;
    for (uint32_t state = 0; state < trace->state_count; state++)
        if (spreads[state].sum && spreads[state].sum != SUM_OVERFLOW)
            states[count++] = (struct imbalance){state, spreads[state].most -
                                                            spreads[state].sum / (int64_t)ranks};
    qsort(states, count, sizeof *states, compare_largest_first);
    struct table *table = report_table("efficiency/imbalance", count, columns, err);
    for (size_t i = 0; table && i < count; i++) {
        const struct state_spread *spread = &spreads[states[i].state];
        const struct rank *rank = &trace->ranks[trace->threads[spread->most_thread].rank];
        table->rows[i].text =
            arena_copy(&table->arena, text_of(trace->states[states[i].state].name));
        table->rows[i].state = states[i].state;
        table->rows[i].thread = spread->most_thread;
        *table_at(table, i, 0) = time_value(states[i].time);
        *table_at(table, i, 1) =
            share_value((double)spread->most * (double)ranks - (double)spread->sum,
                        (double)spread->most * (double)(ranks - 1));
        *table_at(table, i, 2) = text_value(table, rank->label);
    }
    if (table)
        table_add_note(table, "CrayPat's formula, on each rank's exclusive time: imbalance is max "
                              "- mean, and percent (max - mean) / max * N / (N - 1).");
    free(states);
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    size_t ranks = shown_rank_count(trace, &request->selection);
    if (!add_efficiencies(request, ranks, tables, err))
        return false;
    if (ranks < 2)
        return report_unavailable(tables, "efficiency/imbalance", "it takes two ranks or more",
                                  err);
    struct state_spread *spreads =
        spread_of_states(request, 0, (uint32_t)trace->rank_count, NULL, err);
    bool ok = spreads && table_list_add(tables, imbalance_table(trace, spreads, ranks, err));
    free(spreads);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    return trace->rank_count > 1 || classes & CLASS_MPI ||
           (trace->thread_count > 1 && !applies_to_devices(trace, classes));
}

const struct report efficiency_report = {"efficiency",
                                         "load balance, communication and parallel efficiency",
                                         compute, .applies = applies};
