/* Counters' figures for the window, and for each state. Those of one name are taken together. */
#include "analysis/core/in_view.h"
#include "analysis/profile/counter_sums.h"

#include "layup/analysis/report.h"

#include <math.h>

enum { PAIR_LIMIT = 1 << 18 }; /* of a state and a name */

/* What one name counted for each that another did. */
struct ratio {
    const char *name;
    uint32_t above, below;
};

struct counting {
    const struct analysis_request *request;
    const struct trace *trace;
    ARRAY(uint32_t) counters, name_ids, states; /* a state's place is its slot */
    struct names names;
    uint32_t *slots;
    struct counter_survey survey;
    struct counter_sums *of_name;
    ARRAY(struct ratio) ratios;
    struct arena arena;
};

static const char *name_at(const struct counting *counting, size_t name)
{
    return counting->names.texts.items[name].data;
}

static void choose_counters(struct counting *counting)
{
    const struct trace *trace = counting->trace;
    const struct selection *selection = &counting->request->selection;
    for (uint32_t i = 0; i < trace->counter_count; i++) {
        const char *name = trace->counters[i].name;
        if (!rows_show_counter(trace, selection->view, selection->rows, i) ||
            counter_match(counting->request->counter, name) == NO_ID)
            continue;
        ARRAY_PUSH(&counting->counters, i);
        ARRAY_PUSH(&counting->name_ids, names_add(&counting->names, text_of(name)));
    }
}

/* Leaves `slots` NULL if there are too many. */
static void choose_states(struct counting *counting)
{
    const struct trace *trace = counting->trace;
    const char *pattern = counting->request->state;
    const bool *hidden = counting->request->selection.hidden_states;
    size_t matches;
    bool *wanted = pattern ? states_matching(trace, pattern, &matches) : NULL;
    for (uint32_t i = 0; i < trace->state_count; i++)
        if ((!wanted || wanted[i]) && !(hidden && hidden[i]))
            ARRAY_PUSH(&counting->states, i);
    free(wanted);
    if (counting->states.count * counting->names.texts.count > PAIR_LIMIT)
        return;
    counting->slots = xcalloc(trace->state_count, sizeof *counting->slots);
    memset(counting->slots, 0xff, trace->state_count * sizeof *counting->slots);
    for (uint32_t i = 0; i < counting->states.count; i++)
        counting->slots[counting->states.items[i]] = i;
}

/* A rate is a mean between two readings, and so says little about a shorter call. */
static bool is_blurred(const char *name, const struct counter_sums *sums)
{
    return sums->shared > sums->time / 2 && counter_unit(name).is_rate;
}

static struct value figure(double number, bool is_estimate)
{
    return (struct value){VALUE_REAL, is_estimate, .real = number};
}

/* ---- Ratios ---- */

/* A rate counts its total, and a level that never falls its change. NAN for any other. */
static double amount_of(const struct counting *counting, const struct counter_sums *row,
                        uint32_t name)
{
    if (counter_unit(name_at(counting, name)).has_total)
        return row[name].area / NS_PER_SECOND;
    return counting->of_name[name].falls || counting->of_name[name].change == 0 ? NAN
                                                                                : row[name].change;
}

/* `row` has sums for each name. The two must have been counted for the same time. */
static struct value ratio_value(const struct counting *counting, const struct counter_sums *row,
                                const struct ratio *ratio)
{
    double above = amount_of(counting, row, ratio->above),
           below = amount_of(counting, row, ratio->below);
    double time = row[ratio->below].time;
    if (fabs(row[ratio->above].time - time) > time / 100 || !(below > 0) || isnan(above))
        return (struct value){0};
    return figure(above / below,
                  row[ratio->above].shared > time / 2 || row[ratio->below].shared > time / 2);
}

static uint32_t find_name(const struct counting *counting, const char *const *choices)
{
    for (; *choices; choices++)
        for (uint32_t i = 0; i < counting->names.texts.count; i++) {
            struct text name = counting->names.texts.items[i];
            const char *remark = text_find(name, " (");
            name.size =
                remark ? (size_t)(remark - name.data) : name.size - (text_ends(name, "/s") ? 2 : 0);
            if (text_is_any_case(name, *choices))
                return i;
        }
    return NO_ID;
}

static void add_ratio(struct counting *counting, struct ratio ratio)
{
    if (ratio.above != NO_ID && ratio.below != NO_ID &&
        !isnan(amount_of(counting, counting->of_name, ratio.above) +
               amount_of(counting, counting->of_name, ratio.below)))
        ARRAY_PUSH(&counting->ratios, ratio);
}

static const char *without_per_second(struct counting *counting, uint32_t name)
{
    struct text text = counting->names.texts.items[name];
    text.size -= text_ends(text, "/s") ? 2 : 0;
    return arena_copy(&counting->arena, text);
}

/* The usual one, and that of the two counters that the user has named one after the other. */
static void choose_ratios(struct counting *counting)
{
    static const char *const instructions[] = {"PAPI_TOT_INS", "instructions",
                                               "instructions completed", NULL};
    static const char *const cycles[] = {"PAPI_TOT_CYC", "cycles", "cpu-cycles", "total cycles",
                                         NULL};
    struct ratio usual = {"instructions per cycle", find_name(counting, instructions),
                          find_name(counting, cycles)};
    add_ratio(counting, usual);
    if (counting->names.texts.count != 2)
        return;
    uint32_t first = counter_match(counting->request->counter, name_at(counting, 0));
    uint32_t second = counter_match(counting->request->counter, name_at(counting, 1));
    struct ratio asked = {NULL, first > second, first < second};
    if (first == second || (asked.above == usual.above && asked.below == usual.below))
        return;
    asked.name =
        arena_printf(&counting->arena, "%s per %s", without_per_second(counting, asked.above),
                     without_per_second(counting, asked.below));
    add_ratio(counting, asked);
}

/* ---- Tables ---- */

enum { MEAN, PEAK, UNIT, TOTAL, TOTAL_UNIT, CHANGE, TIME, PEAK_AT };
#define FIGURES "mean", "peak", "unit", "total", "total unit", "change", "time", "peak at", NULL

static struct value mean_of(const char *name, const struct counter_sums *sums)
{
    return sums->time > 0 ? figure(MIN(sums->area / sums->time, sums->peak), is_blurred(name, sums))
                          : (struct value){0};
}

/* The figures are the table's last columns. */
static void fill_row(struct table *table, size_t row, const char *name,
                     const struct counter_sums *sums)
{
    struct counter_unit unit = counter_unit(name);
    struct value *cells = table_at(table, row, table->column_count - PEAK_AT - 1);
    table->rows[row].text = arena_copy(&table->arena, text_of(name));
    cells[UNIT] = text_value(table, unit.text);
    cells[TOTAL_UNIT] = text_value(table, unit.of_total);
    cells[TIME] = time_value(sums->time < 0x1p63 ? (int64_t)sums->time : SUM_OVERFLOW);
    if (sums->time == 0)
        return;
    cells[MEAN] = mean_of(name, sums);
    cells[PEAK] = figure(sums->peak, cells[MEAN].is_estimate);
    if (unit.has_total)
        cells[TOTAL] = figure(sums->area / NS_PER_SECOND, cells[MEAN].is_estimate);
    else
        cells[CHANGE] = real_value(sums->change);
    cells[PEAK_AT] = time_value(sums->peak_time.from);
    table->rows[row].thread = sums->peak_thread;
    table->rows[row].time = sums->peak_time;
}

static struct table *window_table(const struct counting *counting, struct error *err)
{
    static const char *const columns[] = {FIGURES};
    size_t ratios = counting->ratios.count, names = counting->names.texts.count;
    struct table *table = report_table("counters", names + ratios, columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < names; i++)
        fill_row(table, i, name_at(counting, i), &counting->of_name[i]);
    for (size_t i = 0; i < ratios; i++) {
        const struct ratio *ratio = &counting->ratios.items[i];
        table->rows[names + i].text = arena_copy(&table->arena, text_of(ratio->name));
        *table_at(table, names + i, UNIT) = *table_at(table, names + i, TOTAL_UNIT) =
            text_value(table, "");
        *table_at(table, names + i, MEAN) = ratio_value(counting, counting->of_name, ratio);
    }
    table_add_note(table, "The next tables give them by state. The mean is over time. Only a rate "
                          "or a power has a total.");
    if (names < counting->counters.count)
        table_add_note(
            table, "Mean and peak are those of one thread or rank; the rest are sums over all.");
    return table;
}

static struct table *owners_table(const struct counting *counting, struct error *err)
{
    static const char *const columns[] = {"of", FIGURES};
    const struct trace *trace = counting->trace;
    struct table *table = report_table("counters/ranks", counting->counters.count, columns, err);
    for (size_t i = 0; table && i < table->row_count; i++) {
        const struct counter *counter = &trace->counters[counting->counters.items[i]];
        const char *rank = counter->rank == NO_ID ? "-" : trace->ranks[counter->rank].label;
        fill_row(table, i, counter->name, &counting->survey.of_counter[i]);
        *table_at(table, i, 0) = text_value(
            table, counter->thread == NO_ID ? rank
                                            : arena_printf(&table->arena, "%s:%s", rank,
                                                           trace->threads[counter->thread].label));
    }
    return table;
}

struct state_row {
    uint32_t state;
    double time; /* the longest for which any name has a value in it */
    const struct counter_sums *sums;
};

typedef ARRAY(struct state_row) state_rows;

static int longer_first(const void *a, const void *b)
{
    const struct state_row *x = a, *y = b;
    int order = COMPARE(y->time, x->time);
    return order ? order : COMPARE(x->state, y->state);
}

static void note_estimates(struct table *table)
{
    bool has_any = false;
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        has_any |= table->values[i].is_estimate;
    if (has_any)
        table_add_note(
            table, "~: the counter is read too seldom to tell the state from what is around it.");
}

static struct table *means_table(const struct counting *counting, const state_rows *rows,
                                 struct error *err)
{
    size_t ratios = counting->ratios.count, names = counting->names.texts.count;
    struct table *table = table_new("counters/means", rows->count, ratios + names, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < ratios + names; i++) {
        const char *name =
            i < ratios ? counting->ratios.items[i].name : name_at(counting, i - ratios);
        table->columns[i].text = arena_copy(&table->arena, text_of(name));
    }
    for (size_t i = 0; i < rows->count; i++) {
        const struct state_row *row = &rows->items[i];
        table->rows[i].state = row->state;
        table->rows[i].text =
            arena_copy(&table->arena, text_of(counting->trace->states[row->state].name));
        for (size_t k = 0; k < ratios + names; k++)
            *table_at(table, i, k) =
                k < ratios ? ratio_value(counting, row->sums, &counting->ratios.items[k])
                           : mean_of(name_at(counting, k - ratios), &row->sums[k - ratios]);
    }
    table_add_note(table, "Each counter's mean while the state is open, with all that it calls.");
    note_estimates(table);
    return table;
}

static struct table *states_table(const struct counting *counting, const state_rows *rows,
                                  struct error *err)
{
    static const char *const columns[] = {"state", FIGURES};
    size_t names = counting->names.texts.count, count = 0;
    for (size_t i = 0; i < rows->count * names; i++)
        count += rows->items[i / names].sums[i % names].time > 0;
    struct table *table = report_table("counters/states", count, columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0, line = 0; i < rows->count * names; i++) {
        const struct state_row *row = &rows->items[i / names];
        if (row->sums[i % names].time == 0)
            continue;
        fill_row(table, line, name_at(counting, i % names), &row->sums[i % names]);
        *table_at(table, line++, 0) = text_value(table, counting->trace->states[row->state].name);
    }
    table_add_note(table,
                   "States nest and share a rank's counters, so their totals do not add up.");
    note_estimates(table);
    return table;
}

static bool add_state_tables(const struct counting *counting, table_list *tables, struct error *err)
{
    if (!counting->slots)
        return report_unavailable(
            tables, "counters/means",
            "too many states and counters; choose some with --counter, --state or the filter", err);
    size_t names = counting->names.texts.count;
    state_rows rows = {0};
    for (size_t i = 0; i < counting->states.count; i++) {
        struct state_row row = {counting->states.items[i], 0,
                                &counting->survey.of_state[i * names]};
        for (size_t k = 0; k < names; k++)
            row.time = MAX(row.time, row.sums[k].time);
        if (row.time > 0)
            ARRAY_PUSH(&rows, row);
    }
    if (!rows.count)
        return report_unavailable(tables, "counters/means",
                                  "no counter has a value during a chosen state", err);
    qsort(rows.items, rows.count, sizeof *rows.items, longer_first);
    bool ok = table_list_add(tables, means_table(counting, &rows, err)) &&
              table_list_add(tables, states_table(counting, &rows, err));
    free(rows.items);
    return ok;
}

static void sum_names(struct counting *counting)
{
    const struct trace *trace = counting->trace;
    counting->of_name = xcalloc(counting->names.texts.count, sizeof *counting->of_name);
    for (size_t i = 0; i < counting->counters.count; i++) {
        const struct counter *counter = &trace->counters[counting->counters.items[i]];
        struct counter_sums *sums = &counting->survey.of_counter[i];
        sums->peak_thread = counter_thread(trace, counter);
        counter_sums_add(&counting->of_name[counting->name_ids.items[i]], sums);
    }
}

static bool add_tables(struct counting *counting, table_list *tables, struct error *err)
{
    choose_states(counting);
    counting->survey = (struct counter_survey){
        counting->counters.items, counting->name_ids.items,
        counting->counters.count, counting->names.texts.count,
        counting->slots,          .slot_count = counting->slots ? counting->states.count : 0};
    if (!counter_survey_run(counting->request, &counting->survey, err))
        return false;
    sum_names(counting);
    choose_ratios(counting);
    bool has_namesakes = counting->names.texts.count < counting->counters.count;
    return table_list_add(tables, window_table(counting, err)) &&
           add_state_tables(counting, tables, err) &&
           (!has_namesakes || table_list_add(tables, owners_table(counting, err)));
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    struct counting counting = {request, .trace = store_trace(request->store)};
    choose_counters(&counting);
    bool ok = counting.counters.count
                  ? add_tables(&counting, tables, err)
                  : report_unavailable(tables, "counters",
                                       counting.trace->counter_count
                                           ? "no counter of the shown rows is chosen"
                                           : "the trace has no counters",
                                       err);
    free(counting.counters.items);
    free(counting.name_ids.items);
    free(counting.states.items);
    free(counting.slots);
    free(counting.survey.of_counter);
    free(counting.survey.of_state);
    free(counting.of_name);
    free(counting.ratios.items);
    names_free(&counting.names);
    arena_free(&counting.arena);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    (void)classes;
    return trace->counter_count > 0;
}

const struct report counters_report = {"counters",
                                       "power, cycles and the like: mean, peak, total, by function",
                                       compute, applies, .takes_condition = true};
