/* Each iteration's length, and what the slow ones spent beyond the median. */
#include "analysis/profile/step_list.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

static void note_inference(struct table *table, const struct trace *trace,
                           const struct iterations *inferred)
{
    size_t count = inferred->edges.count - 1;
    double covered =
        (double)(inferred->edges.items[count] - inferred->edges.items[0]) / (double)trace->span;
    const char *name = trace->states[inferred->state].name;
    table_add_note(
        table,
        "No step is marked, so steps are inferred from the calls of rank %s: each ends with %s. "
        "The %s steps cover %.0f%% of the run. --step names another state.",
        trace->ranks[trace->threads[inferred->thread].rank].label,
        inferred->stride > 1 ? arena_printf(&table->arena, "the last of %zu like calls of %s",
                                            inferred->stride, name)
                             : name,
        format_count(count).text, 100 * covered);
}

static struct table *lengths_table(const struct step_list *list, struct error *err)
{
    bool has_device = false;
    for (size_t i = 0; i < list->steps.count; i++)
        has_device |= list->steps.items[i].device >= 0;
    const char *const columns[] = {
        "length", "of median", "slow", "rank", "spread", has_device ? "device" : NULL, NULL};
    const struct trace *trace = store_trace(list->request->store);
    struct table *table = report_table("steps", list->steps.count, columns, err);
    if (!table)
        return NULL;
    int64_t median = step_length(list->median);
    for (size_t i = 0; i < list->steps.count; i++) {
        const struct step *step = &list->steps.items[i];
        int64_t length = step_length(step);
        table->rows[i] = step->longest;
        table->rows[i].text = step_name(trace, step, &table->arena);
        struct value *cells = table_at(table, i, 0);
        cells[0] = time_value(step->host);
        if (step->device >= 0)
            cells[5] = time_value(step->device);
        cells[1] = share_value((double)length, (double)median);
        cells[2] = text_value(table, step->is_slow ? "yes" : "no");
        if (step->longest.state == NO_ID)
            continue;
        cells[3] = text_value(table, trace->ranks[trace->threads[step->longest.thread].rank].label);
        cells[4] = share_value((double)(length - step->shortest), (double)length);
    }
    table_add_note(table, "The median step, %s, took %s.",
                   step_name(trace, list->median, &table->arena), format_duration(median).text);
    if (list->guide.inferred.edges.count)
        note_inference(table, trace, &list->guide.inferred);
    else
        table_add_note(table, "length: the whole step, on the rank where it took longest. spread: "
                              "(longest - shortest) / longest, over ranks.");
    if (has_device)
        table_add_note(
            table, "device: from the begin of the work that the step launched to its end, less "
                   "the time behind earlier work or waiting for a launch. The host may run ahead, "
                   "so all but length "
                   "count a step from the end of the one before until its device work is done.");
    if (list->is_cut)
        table_add_note(table, "Only each rank's first %s steps count; narrow the window.",
                       format_count(STEP_LIMIT).text);
    return table;
}

/* The longest slow steps, longest first. Gives how many. */
static size_t choose_slowest(const struct step_list *list, const struct step **slowest)
{
    size_t count = 0;
    for (size_t i = 0; i < list->steps.count; i++) {
        const struct step *step = &list->steps.items[i];
        if (!step->is_slow)
            continue;
        size_t at = count;
        for (; at > 0 && step_length(slowest[at - 1]) < step_length(step); at--)
            if (at < EXPLAINED_STEP_LIMIT)
                slowest[at] = slowest[at - 1];
        if (at < EXPLAINED_STEP_LIMIT)
            slowest[at] = step;
        count += count < EXPLAINED_STEP_LIMIT;
    }
    return count;
}

static void fill_cause(struct table *table, size_t row, const struct trace *trace,
                       const struct step *step, const struct step_cause *cause)
{
    for (size_t i = 0; i < cause->state_count; i++, row++) {
        const struct state_excess *excess = &cause->states[i];
        bool is_own = excess->state == NO_ID;
        const char *name = is_own ? "(the step itself)" : trace->states[excess->state].name;
        table->rows[row] = (struct label){arena_copy(&table->arena, text_of(name)), excess->state,
                                          cause->thread, cause->time};
        struct value *cells = table_at(table, row, 0);
        cells[0] = time_value(excess->time - excess->usual);
        cells[1] = time_value(excess->usual);
        cells[2] = text_value(table, step_name(trace, step, &table->arena));
        cells[3] = text_value(table, trace->ranks[trace->threads[cause->thread].rank].label);
    }
}

static bool add_causes(const struct step_list *list, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"beyond", "usual", "step", "rank", NULL};
    const struct step *slowest[EXPLAINED_STEP_LIMIT];
    struct step_cause causes[EXPLAINED_STEP_LIMIT];
    size_t count = choose_slowest(list, slowest), rows = 0;
    for (size_t i = 0; i < count; i++) {
        if (!step_explain(list, slowest[i], &causes[i], err))
            return false;
        rows += causes[i].state_count;
    }
    if (rows == 0)
        return true;
    struct table *table = report_table("steps/slow", rows, columns, err);
    if (!table)
        return false;
    for (size_t i = 0, row = 0; i < count; row += causes[i++].state_count)
        fill_cause(table, row, store_trace(list->request->store), slowest[i], &causes[i]);
    table_add_note(table,
                   "For up to %d of the slowest steps: exclusive time beyond that in the median "
                   "step, on the rank whose time outside waits grew most.",
                   EXPLAINED_STEP_LIMIT);
    return table_list_add(tables, table);
}

static const char *why_no_steps(const struct step_list *list)
{
    if (list->guide.threads.count > 0)
        return "no finished step lies in the window";
    return list->request->step
               ? "no state of a shown host thread matches --step"
               : "there is no ProfilerStep#N, and no MPI calls repeat; name the state that is one "
                 "iteration with --step, or in a step rule";
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct classes *classes = analysis_classes(request, err);
    struct step_list list = {0};
    bool ok = classes && step_list_compute(&list, request, classes, STEPS_MARKED_OR_INFERRED, err);
    if (ok && !list.median)
        ok = report_unavailable(tables, "steps", why_no_steps(&list), err);
    else if (ok)
        ok = table_list_add(tables, lengths_table(&list, err)) && add_causes(&list, tables, err);
    step_list_free(&list);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    (void)trace;
    return classes & (CLASS_STEP | CLASS_COMMUNICATION);
}

const struct report steps_report = {"steps", "each iteration's length, and what a slow one spent",
                                    compute, .applies = applies};
