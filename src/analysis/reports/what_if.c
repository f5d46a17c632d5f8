/* How long the run would take with a change, by replay. */
#include "analysis/context/shared.h"
#include "analysis/replay/replay.h"
#include "analysis/waits/rank_times.h"

#include "layup/analysis/report.h"

enum { SUGGESTED_STATES = 3, CHANGE_LIMIT = SCENARIO_LIMIT - 2, FACTOR_LIMIT = 1000 };
#define CHANGES "write network, balance, rank:RANKS or state:PATTERN=FACTOR"

struct question {
    const struct analysis_request *request;
    const struct trace *trace;
    struct arena arena;
    size_t count;
    /* Each change, then all of them together, then none. */
    struct scenario scenarios[SCENARIO_LIMIT];
    struct label labels[SCENARIO_LIMIT];
};

static const bool *keep_flags(struct question *question, bool *flags, size_t count)
{
    bool *kept = memcpy(arena_allocate(&question->arena, count, 1), flags, count);
    free(flags);
    return kept;
}

static bool parse_ranks(struct question *question, struct text pattern, struct scenario *scenario,
                        struct label *label, struct error *err)
{
    const struct trace *trace = question->trace;
    const struct rows *rows = &trace->rows[VIEW_RANK];
    size_t count;
    bool *matched = rows_matching(trace, VIEW_RANK, arena_copy(&question->arena, pattern), &count);
    bool *ranks = xcalloc(trace->rank_count, sizeof *ranks);
    for (size_t row = rows->count; row-- > 0;) {
        if (matched[row] && rows->items[row].rank != NO_ID) {
            ranks[rows->items[row].rank] = true;
            label->thread = rows->items[row].threads[0];
        }
    }
    free(matched);
    scenario->ranks = keep_flags(question, ranks, trace->rank_count);
    return count ||
           fail_as(err, ERROR_USAGE, "--what-if: '%.*s' matches no rank", TEXT_ARGS(pattern));
}

static bool parse_states(struct question *question, struct text pattern, struct scenario *scenario,
                         struct label *label, struct error *err)
{
    const struct trace *trace = question->trace;
    const char *equals = memrchr(pattern.data, '=', pattern.size);
    scenario->factor = 0.5;
    if (equals) {
        struct text factor = text_after(pattern, (size_t)(equals + 1 - pattern.data));
        pattern.size = (size_t)(equals - pattern.data);
        if (!parse_real(factor, &scenario->factor) || scenario->factor < 0 ||
            scenario->factor > FACTOR_LIMIT)
            return fail_as(err, ERROR_USAGE,
                           "--what-if: '%.*s' is not a factor from 0 to %d; 0.5 halves the time",
                           TEXT_ARGS(factor), FACTOR_LIMIT);
    }
    size_t count;
    bool *states = states_matching(trace, arena_copy(&question->arena, pattern), &count);
    scenario->states = keep_flags(question, states, trace->state_count);
    for (uint32_t state = 0; count == 1 && state < trace->state_count; state++)
        label->state = scenario->states[state] ? state : label->state;
    if (count)
        return true;
    struct buffer advice = {0};
    suggest_states(trace, pattern, &advice);
    error_set(err, ERROR_USAGE, "--what-if: '%.*s' matches no state%s", TEXT_ARGS(pattern),
              buffer_string(&advice));
    buffer_free(&advice);
    return false;
}

static bool add_change(struct question *question, struct text change, struct error *err)
{
    if (question->count == CHANGE_LIMIT)
        return fail_as(err, ERROR_USAGE, "--what-if: give at most %d changes at once",
                       CHANGE_LIMIT);
    struct scenario *scenario = &question->scenarios[question->count];
    struct label *label = &question->labels[question->count++];
    *label = (struct label){arena_copy(&question->arena, change), NO_ID, NO_ID, {0, 0}};
    scenario->is_free[COST_TRANSFER] = text_is(change, "network");
    scenario->is_balanced = text_is(change, "balance");
    if (text_starts(change, "rank:"))
        return parse_ranks(question, text_after(change, strlen("rank:")), scenario, label, err);
    if (text_starts(change, "state:"))
        return parse_states(question, text_after(change, strlen("state:")), scenario, label, err);
    return scenario->is_free[COST_TRANSFER] || scenario->is_balanced ||
           fail_as(err, ERROR_USAGE, "--what-if: '%.*s' is not a change; " CHANGES,
                   TEXT_ARGS(change));
}

/* The network, balance, the busiest rank, and the states of work that have most time. */
static bool suggest(const struct question *question, const struct workload *workload,
                    struct buffer *changes, struct error *err)
{
    const struct trace *trace = question->trace;
    uint32_t busiest = 0;
    for (uint32_t rank = 1; rank < trace->rank_count; rank++)
        busiest = workload->ranks[rank].work > workload->ranks[busiest].work ? rank : busiest;
    buffer_printf(changes, "network\nbalance\nrank:%s", trace->ranks[busiest].label);
    struct state_spread *spreads =
        spread_of_states(question->request, 0, (uint32_t)trace->rank_count, NULL, err);
    if (!spreads)
        return false;
    for (uint32_t kind = 0; kind < trace->kind_count; kind++)
        if (workload->matching->call_kinds[kind] ||
            workload->matching->classes->of_kind[kind] & CLASS_WAIT ||
            strchr(trace->states[trace_state_of(trace, kind)].name, '\n'))
            spreads[trace_state_of(trace, kind)].sum = 0;
    for (size_t i = 0; i < SUGGESTED_STATES; i++) {
        size_t most = 0;
        for (size_t state = 1; state < trace->state_count; state++)
            most = spreads[state].sum > spreads[most].sum ? state : most;
        if (!spreads[most].sum)
            break;
        spreads[most].sum = 0;
        struct buffer pattern = {0};
        pattern_add_name(&pattern, trace->states[most].name);
        buffer_printf(changes, "\nstate:%s=0.5", buffer_string(&pattern));
        buffer_free(&pattern);
    }
    free(spreads);
    return true;
}

/* A scenario has one set of ranks, and one of states. */
static void add_together(struct question *question)
{
    struct scenario all = {0};
    for (size_t i = 0; i < question->count; i++) {
        const struct scenario *part = &question->scenarios[i];
        if ((all.ranks && part->ranks) || (all.states && part->states))
            return;
        all.is_free[COST_TRANSFER] |= part->is_free[COST_TRANSFER];
        all.is_balanced |= part->is_balanced;
        all.ranks = part->ranks ? part->ranks : all.ranks;
        all.factor = part->states ? part->factor : all.factor;
        all.states = part->states ? part->states : all.states;
    }
    question->scenarios[question->count] = all;
    question->labels[question->count++] = (struct label){"together", NO_ID, NO_ID, {0, 0}};
}

static struct table *answer(struct question *question, const struct workload *workload,
                            struct error *err)
{
    static const char *const columns[] = {"gain", "share", "length", NULL};
    bool lacks_causes = replay_lacks_causes(workload);
    for (size_t i = 0; i <= question->count; i++)
        question->scenarios[i].is_free[COST_UNEXPLAINED] = lacks_causes;
    struct replay replay;
    if (!replay_run(question->request, workload, question->scenarios, question->count + 1, &replay,
                    err))
        return NULL;
    struct table *table = report_table("what-if", question->count, columns, err);
    int64_t length = range_length(question->request->selection.window);
    for (size_t i = 0; table && i < question->count; i++) {
        int64_t gain = replay.lengths[question->count] - replay.lengths[i];
        struct value *values = table_at(table, i, 0);
        table->rows[i] = question->labels[i];
        table->rows[i].text = arena_copy(&table->arena, text_of(question->labels[i].text));
        values[0] = time_value(gain);
        values[1] = share_value((double)gain, (double)length);
        values[2] = time_value(sum_add(length, -gain));
        values[0].is_estimate = values[1].is_estimate = values[2].is_estimate = true;
    }
    if (table)
        table_add_note(table, "Predicted by replaying all ranks with: an ideal network; balanced "
                              "work; a rank that works no "
                              "longer than the median; a state that takes a factor times as long.");
    if (table && lacks_causes)
        table_add_note(table, LACKS_CAUSES_NOTE,
                       format_duration(replay.costs[COST_UNEXPLAINED]).text);
    return table;
}

static bool ask(struct question *question, const struct workload *workload, table_list *tables,
                struct error *err)
{
    const char *asked = question->request->what_if;
    struct buffer suggested = {0};
    bool ok = asked || suggest(question, workload, &suggested, err);
    for (struct text rest = asked ? text_of(asked) : buffer_text(&suggested); ok && rest.size;)
        ok = add_change(question, text_split(&rest, '\n'), err);
    buffer_free(&suggested);
    if (ok && asked && question->count > 1)
        add_together(question);
    return ok && table_list_add(tables, answer(question, workload, err));
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct matching *matching =
        check_total_time(request, err) ? analysis_matching(request, err) : NULL;
    if (!matching)
        return false;
    if (!matching->has_calls || matching->trace->rank_count < 2)
        return report_unavailable(tables, "what-if", matching_lack(matching), err);
    struct question question = {.request = request, .trace = matching->trace};
    struct workload workload;
    bool ok = workload_compute(request, matching, &workload, err);
    if (ok && range_length(workload.run) == 0)
        ok = report_unavailable(tables, "what-if", "the window holds only start-up or shutdown",
                                err);
    else if (ok)
        ok = ask(&question, &workload, tables, err);
    workload_free(&workload);
    arena_free(&question.arena);
    return ok;
}

const struct report what_if_report = {"what-if", "what a change would save", compute,
                                      .applies = applies_to_waits};
