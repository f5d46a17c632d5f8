#include "layup/analysis/diff.h"
#include "analysis/core/in_view.h"
#include "layup/analysis/condition.h"
#include "layup/analysis/context.h"

#include "analysis/device/operator_times.h"
#include "verdict.h"

#include "layup/analysis/pivot.h"

enum { DIFF_ROW_LIMIT = 100000 };

struct run {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct classes *classes;
    struct step_list list;
    bool *is_step, *is_wait; /* for each state; NULL where that is not asked */
    struct range stepped;    /* from the first step's begin to the last one's end */
    int64_t length, rank_count;
};

struct change {
    const char *name;
    bool is_present[SIDE_COUNT], is_wait;
    int64_t time[SIDE_COUNT], count[SIDE_COUNT];
};

struct changes {
    struct names names;
    ARRAY(struct change) items; /* by the id of the name, until they are sorted */
};

static void count_ranks(struct run *run)
{
    const struct selection *selection = &run->request->selection;
    const struct rows *rows = &run->trace->rows[selection->view];
    bool *is_shown = xcalloc(run->trace->rank_count, sizeof *is_shown);
    for (size_t i = 0; i < rows->count; i++) {
        if (!row_in_view(selection, i))
            continue;
        for (size_t k = 0; k < rows->items[i].thread_count; k++) {
            uint32_t rank = run->trace->threads[rows->items[i].threads[k]].rank;
            run->rank_count += !is_shown[rank];
            is_shown[rank] = true;
        }
    }
    free(is_shown);
}

static bool check_timeline(const struct analysis_request *request, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    return !trace_has_only_tables(trace) ||
           fail(err, "%s holds tables, and no timeline; compare the traces themselves",
                trace->sources[0].path);
}

static int64_t length_of(const struct analysis_request *request)
{
    return common_length(request->selection.window,
                         (struct range){0, store_trace(request->store)->span});
}

static bool run_start(struct run *run, const struct analysis_request *request, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    *run = (struct run){.request = request, .trace = trace, .stepped = {INT64_MAX, 0}};
    run->length = length_of(request);
    run->classes = analysis_classes(request, err);
    if (!run->classes ||
        !step_list_compute(&run->list, request, run->classes, STEPS_MARKED_OR_INFERRED, err))
        return false;
    run->is_step = xcalloc(trace->state_count, sizeof *run->is_step);
    count_ranks(run);
    run->is_wait = xcalloc(trace->state_count, sizeof *run->is_wait);
    for (uint32_t kind = 0; kind < trace->kind_count; kind++) {
        run->is_step[trace_state_of(trace, kind)] |= run->list.guide.kinds[kind];
        run->is_wait[trace_state_of(trace, kind)] |=
            (run->classes->of_kind[kind] & (CLASS_WAIT | CLASS_MPI)) != 0;
    }
    for (size_t i = 0; i < run->list.steps.count; i++) {
        run->stepped.from = MIN(run->stepped.from, run->list.steps.items[i].earliest);
        run->stepped.to = MAX(run->stepped.to, run->list.steps.items[i].latest);
    }
    return true;
}

static void run_free(struct run *run)
{
    free(run->is_step);
    free(run->is_wait);
    step_list_free(&run->list);
}

static struct change *change_named(struct changes *changes, struct text name)
{
    uint32_t id = names_add(&changes->names, name);
    if (id == changes->items.count)
        ARRAY_PUSH(&changes->items, (struct change){.name = changes->names.texts.items[id].data});
    return &changes->items.items[id];
}

static struct change *change_of(struct changes *changes, const struct run *run, uint32_t state)
{
    const char *name = run->trace->states[state].name;
    bool is_step = run->is_step && run->is_step[state];
    struct change *change = change_named(changes, is_step ? step_family(name) : text_of(name));
    change->is_wait |= run->is_wait && run->is_wait[state];
    return change;
}

static bool add_run(struct changes *changes, const struct run *run, enum diff_side side,
                    struct range window, struct error *err)
{
    static const char *const specs[] = {"type/all/sum(duration)", "type/all/count"};
    struct analysis_request request = *run->request;
    request.selection.window = window;
    struct table *sums[COUNT_OF(specs)];
    if (!pivot_compute(&request, specs, COUNT_OF(specs), sums, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        for (size_t row = 0; row < sums[i]->row_count; row++) {
            struct change *change = change_of(changes, run, sums[i]->rows[row].state);
            int64_t *sum = i == 0 ? &change->time[side] : &change->count[side];
            *sum = sum_add(*sum, table_at(sums[i], row, 0)->integer);
            change->is_present[side] = true;
        }
        table_free(sums[i]);
    }
    return true;
}

static int compare_largest_first(const void *a, const void *b)
{
    const struct change *x = a, *y = b;
    int64_t first = llabs(x->time[AFTER] - x->time[BEFORE]);
    int64_t second = llabs(y->time[AFTER] - y->time[BEFORE]);
    return first != second ? COMPARE(second, first) : strcmp(x->name, y->name);
}

static struct value count_per_step(const struct change *change, const struct run *runs,
                                   enum diff_side side)
{
    return (struct value){.type = VALUE_REAL,
                          .real =
                              (double)change->count[side] / (double)runs[side].list.steps.count};
}

enum diff_part { DIFF_STATES, DIFF_PER_STEP, DIFF_OPERATORS };

static struct table *changes_table(const struct changes *changes, const struct run *runs,
                                   enum diff_part part, struct error *err)
{
    static const char *const titles[] = {"diff/states", "diff/per-step", "diff/ops"};
    static const char *const notes[] = {
        "Exclusive time, added up over threads.",
        ("Exclusive time, added up over threads, from the first step's begin to the last one's "
         "end, "
         "divided by the number of steps."),
        "Device time, by the operator that launched the work, whatever its kernels are called.",
    };
    bool is_per_step = part == DIFF_PER_STEP;
    static const char *const columns[] = {"change",       "growth",      "before", "after",
                                          "count before", "count after", "state",  NULL};
    size_t rows = MIN(changes->items.count, DIFF_ROW_LIMIT);
    struct table *table = report_table(titles[part], rows, columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < rows; i++) {
        const struct change *change = &changes->items.items[i];
        int64_t grown = change->time[AFTER] - change->time[BEFORE];
        table->rows[i].text = arena_copy(&table->arena, text_of(change->name));
        struct value *cells = table_at(table, i, 0);
        if (change->time[BEFORE] != SUM_OVERFLOW && change->time[AFTER] != SUM_OVERFLOW) {
            cells[DIFF_CHANGE] = time_value(grown);
            cells[DIFF_GROWTH] = share_value((double)grown, (double)change->time[BEFORE]);
        }
        for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
            cells[DIFF_TIMES + side] = time_value(change->time[side]);
            cells[4 + side] =
                is_per_step ? count_per_step(change, runs, side) : count_value(change->count[side]);
        }
        cells[6] = text_value(table, !change->is_present[BEFORE]  ? "new"
                                     : !change->is_present[AFTER] ? "vanished"
                                                                  : "both");
    }
    table_add_note(table, "%s", notes[part]);
    if (rows < changes->items.count)
        table_add_note(table, "%s states with smaller changes are left out.",
                       format_count(changes->items.count - rows).text);
    return table;
}

/* Largest first. */
static bool find_changes(const struct run *runs, bool is_per_step, struct changes *changes,
                         struct error *err)
{
    bool ok = true;
    for (enum diff_side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        const struct run *run = &runs[side];
        ok = add_run(changes, run, side,
                     is_per_step ? run->stepped : run->request->selection.window, err);
        for (size_t i = 0; is_per_step && i < changes->items.count; i++)
            if (changes->items.items[i].time[side] != SUM_OVERFLOW)
                changes->items.items[i].time[side] /= (int64_t)run->list.steps.count;
    }
    ARRAY_SORT(&changes->items, compare_largest_first);
    return ok;
}

static void changes_free(struct changes *changes)
{
    names_free(&changes->names);
    free(changes->items.items);
}

/* Only where both runs have operators that launch work. */
static bool add_operators(const struct run *runs, table_list *tables, struct error *err)
{
    struct changes changes = {0};
    bool ok = true, has_owners = true;
    for (enum diff_side side = BEFORE; ok && has_owners && side < SIDE_COUNT; side++) {
        struct devices devices;
        struct operator_times times;
        devices_find(&devices, runs[side].request, runs[side].classes);
        ok = operator_times_compute(&times, &devices, false, err);
        const struct operator_list *list = &times.lists[BY_OPERATOR];
        has_owners = list->has_owners;
        for (size_t i = 0; i < list->items.count; i++) {
            struct change *change = change_named(&changes, text_of(list->items.items[i].name));
            change->is_present[side] = true;
            change->time[side] = list->items.items[i].device;
            change->count[side] = list->items.items[i].calls;
        }
        operator_times_free(&times);
        devices_free(&devices);
    }
    ARRAY_SORT(&changes.items, compare_largest_first);
    ok = ok && (!has_owners ||
                table_list_add(tables, changes_table(&changes, runs, DIFF_OPERATORS, err)));
    changes_free(&changes);
    return ok;
}

static void summarise(struct table *table, size_t row, const char *label, struct value before,
                      struct value after)
{
    table->rows[row].text = label;
    struct value *cells = table_at(table, row, 0);
    cells[0] = before;
    cells[1] = after;
    if (before.type == VALUE_NONE || after.type == VALUE_NONE)
        return;
    cells[2] = (struct value){.type = before.type, .integer = after.integer - before.integer};
    cells[3] = share_value((double)cells[2].integer, (double)before.integer);
}

static struct value median_step(const struct run *run)
{
    return run->list.median ? time_value(step_length(run->list.median)) : (struct value){0};
}

static struct table *summary_table(const struct run *before, const struct run *after,
                                   struct error *err)
{
    static const char *const columns[] = {"before", "after", "change", "growth", NULL};
    int64_t steps[] = {(int64_t)before->list.steps.count, (int64_t)after->list.steps.count};
    bool has_steps = steps[BEFORE] > 0 || steps[AFTER] > 0;
    struct table *table = report_table("diff", has_steps ? 4 : 2, columns, err);
    if (!table)
        return NULL;
    summarise(table, 0, "length", time_value(before->length), time_value(after->length));
    summarise(table, 1, "ranks", count_value(before->rank_count), count_value(after->rank_count));
    if (has_steps) {
        summarise(table, 2, "steps", count_value(steps[BEFORE]), count_value(steps[AFTER]));
        summarise(table, 3, "median step", median_step(before), median_step(after));
    }
    return table;
}

static void add_warnings(const struct run *before, const struct run *after, struct table *table)
{
    if (before->rank_count != after->rank_count)
        table_add_note(table, "Warning: the runs differ in their number of ranks, so times that "
                              "are added up over ranks do not compare.");
    if (steps_differ(&before->list, &after->list, 100))
        table_add_note(table, "Warning: the runs differ in their number of steps, so their "
                              "lengths and totals do not compare.");
    if (before->list.is_cut || after->list.is_cut)
        table_add_note(table, "Warning: only each rank's first %s steps count.",
                       format_count(STEP_LIMIT).text);
}

struct timed_run {
    int64_t length;
    size_t index;
};

static int compare_lengths(const void *a, const void *b)
{
    const struct timed_run *x = a, *y = b;
    return x->length != y->length ? COMPARE(x->length, y->length) : COMPARE(x->index, y->index);
}

/* Starts the run of median length: the shorter of two. */
static bool side_start(struct diff_runs side, struct run *run, struct side_facts *facts,
                       size_t *median, struct error *err)
{
    for (size_t i = 0; i < side.count; i++)
        if (!check_timeline(&side.items[i], err))
            return false;
    struct timed_run *timed = xcalloc(side.count, sizeof *timed);
    for (size_t i = 0; i < side.count; i++)
        timed[i] = (struct timed_run){length_of(&side.items[i]), i};
    qsort(timed, side.count, sizeof *timed, compare_lengths);
    *median = timed[(side.count - 1) / 2].index;
    bool ok = run_start(run, &side.items[*median], err);
    *facts = (struct side_facts){.list = &run->list,
                                 .length = run->length,
                                 .rank_count = run->rank_count,
                                 .run_count = side.count,
                                 .shortest = timed[0].length,
                                 .longest = timed[side.count - 1].length};
    free(timed);
    return ok;
}

static bool add_verdict(const struct run *runs, const struct changes *changes,
                        struct side_facts *facts, struct table *summary, struct verdict *verdict,
                        struct error *err)
{
    const char *state = NULL;
    for (size_t i = 0; !state && i < changes->items.count; i++) {
        const struct change *change = &changes->items.items[i];
        const int64_t *time = change->time;
        if (change->is_wait || time[BEFORE] == SUM_OVERFLOW || time[AFTER] == SUM_OVERFLOW ||
            (time[AFTER] > time[BEFORE]) != (facts[AFTER].length > facts[BEFORE].length))
            continue;
        state = change->name;
        facts[BEFORE].state_time = time[BEFORE];
        facts[AFTER].state_time = time[AFTER];
    }
    if (!verdict_compute(facts, state, verdict, err))
        return false;
    table_add_note(summary, "%s", verdict->sentence);
    add_warnings(&runs[BEFORE], &runs[AFTER], summary);
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++)
        if (facts[side].run_count > 1)
            table_add_note(summary, "%s is the median of %zu runs, which last from %s to %s.",
                           side == BEFORE ? "Before" : "After", facts[side].run_count,
                           format_duration(facts[side].shortest).text,
                           format_duration(facts[side].longest).text);
    return true;
}

bool diff_compute(struct diff_runs before, struct diff_runs after, table_list *tables,
                  struct verdict *verdict, struct error *err)
{
    struct run runs[SIDE_COUNT] = {0};
    struct side_facts facts[SIDE_COUNT];
    struct changes changes = {0}, per_step = {0};
    size_t median[SIDE_COUNT] = {0};
    bool ok = refuse_condition(&before.items->selection, "a comparison", err) &&
              side_start(before, &runs[BEFORE], &facts[BEFORE], &median[BEFORE], err) &&
              side_start(after, &runs[AFTER], &facts[AFTER], &median[AFTER], err) &&
              table_list_add(tables, summary_table(&runs[BEFORE], &runs[AFTER], err)) &&
              find_changes(runs, false, &changes, err) &&
              add_verdict(runs, &changes, facts, tables->items[tables->count - 1], verdict, err) &&
              table_list_add(tables, changes_table(&changes, runs, DIFF_STATES, err));
    if (ok && runs[BEFORE].list.median && runs[AFTER].list.median)
        ok = find_changes(runs, true, &per_step, err) &&
             table_list_add(tables, changes_table(&per_step, runs, DIFF_PER_STEP, err));
    ok = ok && add_operators(runs, tables, err);
    memcpy(verdict->median, median, sizeof median);
    changes_free(&changes);
    changes_free(&per_step);
    run_free(&runs[BEFORE]);
    run_free(&runs[AFTER]);
    return ok;
}

struct table *diff_states(const struct analysis_request *before,
                          const struct analysis_request *after, struct error *err)
{
    struct run runs[] = {{.request = before, .trace = store_trace(before->store)},
                         {.request = after, .trace = store_trace(after->store)}};
    struct changes changes = {0};
    struct table *table = find_changes(runs, false, &changes, err)
                              ? changes_table(&changes, runs, DIFF_STATES, err)
                              : NULL;
    changes_free(&changes);
    return table;
}
