/* Replay and its findings, against reruns of simulated programs. */
#include "analysis/context/shared.h"
#include "analysis/replay/replay.h"
#include "layup/analysis/findings.h"
#include "layup/analysis/report.h"

#include "support/simulation.h" /* last, since cmocka has a fail() of its own */

#include <inttypes.h>
#include <stdio.h>

enum { SEEDS = 12, MS = 1000000 };

static struct analysis_request open_run(const struct simulation *program)
{
    struct store *store = simulate_trace(program);
    return (struct analysis_request){.store = store,
                                     .selection.window.to = store_trace(store)->span,
                                     .jobs = 1 + program->seed % 3,
                                     .digits = -1,
                                     .context = analysis_context_new(store)};
}

static void close_run(const struct analysis_request *request)
{
    analysis_context_free(request->context);
    store_close(request->store);
}

/* Any exchange but a pipeline; one without messages has collectives. */
static struct simulation balanced_program(uint64_t seed)
{
    uint64_t state = hash_number(seed, 1);
    struct simulation program = {
        .seed = seed, .exchange = (enum exchange)(seed % EXCHANGE_PIPELINE), .work = 10 * MS};
    program.ranks = SIMULATED_RANKS_PER_NODE * (3 + (int)random_below(&state, 8));
    program.steps = 20 + (int)random_below(&state, 30);
    program.reduces = program.exchange == EXCHANGE_NONE || random_below(&state, 2);
    program.noise = (int)random_below(&state, 6);
    program.latency = 10000 * (1 + (int64_t)random_below(&state, 10));
    program.culprit = (int)random_below(&state, (uint64_t)program.ranks);
    program.severity = 1.5 + (double)random_below(&state, 200) / 100;
    return program;
}

static int64_t replayed_length(const struct analysis_request *request, struct scenario scenario,
                               int64_t *unchanged)
{
    struct error err;
    struct workload workload;
    struct replay replay;
    const struct matching *matching = analysis_matching(request, &err);
    require_ok(matching && workload_compute(request, matching, &workload, &err), &err);
    require_ok(replay_run(request, &workload, (struct scenario[]){scenario, {0}}, 2, &replay, &err),
               &err);
    workload_free(&workload);
    assert_int_equal(replay.lengths[1], replay.length);
    *unchanged = replay.length;
    return replay.lengths[0];
}

/* Half of the runs remember few calls, and go through a file. */
static void replay_is_exact(void **state)
{
    (void)state;
    size_t budget = sweep_history_budget;
    uint64_t least_events = derived_file_least_events;
    for (uint64_t seed = 0; seed < 2 * SEEDS; seed++) {
        struct simulation program = balanced_program(seed);
        program.exchange = (enum exchange)(seed % EXCHANGE_COUNT);
        program.noise = 80;
        program.steps *= 3;
        sweep_history_budget = seed % 2 ? budget : 1;
        derived_file_least_events = seed % 2 ? least_events : 0;
        struct analysis_request request = open_run(&program);
        struct simulation ideal = program;
        ideal.latency = 0;
        int64_t unchanged;
        int64_t length = replayed_length(
            &request, (struct scenario){.is_free = {[COST_TRANSFER] = true}}, &unchanged);
        assert_int_equal(unchanged, simulate_length(&program));
        assert_int_equal(length, simulate_length(&ideal));

        int64_t from = (int64_t)random_below(&program.seed, (uint64_t)unchanged);
        request.selection.window = (struct range){from, from + unchanged / 4};
        length = replayed_length(&request, (struct scenario){.is_balanced = true}, &unchanged);
        assert_in_range(length, 0, unchanged);
        assert_in_range(unchanged, 0, range_length(request.selection.window));
        close_run(&request);
    }
    sweep_history_budget = budget;
    derived_file_least_events = least_events;
}

static void segments_change_no_result(void **state)
{
    (void)state;
    uint64_t segment_calls = replay_segment_calls;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulation program = balanced_program(seed);
        program.reduces = true;
        program.noise = 80;
        struct analysis_request request = open_run(&program);
        bool *states = states_matching(store_trace(request.store), "solve", &(size_t){0});
        struct scenario scenario = {.is_balanced = true,
                                    .is_free = {true},
                                    .states = seed % 2 ? states : NULL,
                                    .factor = 2};
        int64_t unchanged, whole = replayed_length(&request, scenario, &unchanged);
        replay_segment_calls = 1;
        assert_in_range(replayed_length(&request, scenario, &unchanged), whole - 16, whole + 16);
        assert_int_equal(unchanged, simulate_length(&program));
        replay_segment_calls = segment_calls;
        free(states);
        close_run(&request);
    }
}

static void assert_predicts(const char *what, const struct simulation *program, int64_t gain,
                            const struct simulation *cured)
{
    int64_t length = simulate_length(program), saved = length - simulate_length(cured);
    /* The first seed of each gives the table in docs/analysis.md. */
    bool is_right = imaxabs(gain - saved) <= saved / 10;
    if ((program->seed == EXCHANGE_HALO && program->ranks > 8) || !is_right)
        printf("%s, seed %d, %d ranks: run %s, predicted %s, saved %s\n", what, (int)program->seed,
               program->ranks, format_duration(length).text, format_duration(gain).text,
               format_duration(saved).text);
    require(is_right);
}

/* Gives the culprit. No other cause may be found. */
static uint32_t expect_cause(const struct simulation *program, const struct simulation *cured,
                             const char *kind, const char *words)
{
    struct analysis_request request = open_run(program);
    struct findings findings = {0};
    struct error err;
    require_ok(findings_compute(&request, &findings, &err), &err);
    require(findings.items.count > 0);
    const struct finding *first = findings.items.items;
    assert_contains(first->text, words);
    assert_string_equal(finding_kind_name(first->kind), kind);
    assert_predicts(kind, program, first->gain, cured);
    require(first->evidence.thread != NO_ID && range_length(first->evidence.time) > 0);
    for (size_t i = 1; i < findings.items.count; i++)
        assert_string_equal(findings.items.items[i].text, "");
    uint32_t rank = first->rank;
    findings_free(&findings);
    close_run(&request);
    return rank;
}

static void planted_causes_are_found_with_their_gain(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulation healthy = balanced_program(seed), program = healthy;
        char node[32];
        snprintf(node, sizeof node, "node n%d ", program.culprit / SIMULATED_RANKS_PER_NODE);
        program.fault = FAULT_STRAGGLER;
        assert_int_equal(expect_cause(&program, &healthy, "straggler", " worked "),
                         program.culprit);
        program.fault = FAULT_TWO_STRAGGLERS;
        expect_cause(&program, &healthy, "straggler", " and ");
        program.fault = FAULT_SLOW_NODE;
        expect_cause(&program, &healthy, "slow-node", node);
        program.fault = FAULT_GRADIENT;
        program.severity += 1;
        expect_cause(&program, &healthy, "imbalance", "The work is uneven: ranks ");
        program.fault = FAULT_HICCUP;
        program.severity *= 10;
        assert_int_equal(expect_cause(&program, &healthy, "straggler", "too long, once"),
                         program.culprit);

        program = healthy;
        program.fault = FAULT_MOVING;
        program.severity += 1;
        expect_cause(&program, &healthy, "imbalance", "the busiest rank changes");
        if (program.exchange != EXCHANGE_HALO && program.exchange != EXCHANGE_SHIFT)
            continue;
        program.fault = FAULT_SLOW_LINK;
        program.severity *= (double)program.work / 4 / (double)program.latency;
        expect_cause(&program, &healthy, "network", node);
        program.fault = FAULT_SLOW_PAIR;
        expect_cause(&program, &healthy, "network", "between node n0 and node n1");
    }
}

static void a_straggler_is_found_among_few_ranks_and_in_noise(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2 * SEEDS; seed++) {
        struct simulation program = balanced_program(seed);
        program.ranks = 2 + 2 * (int)(seed % 3);
        program.culprit %= program.ranks;
        program.noise *= 2;
        struct simulation healthy = program;
        program.fault = FAULT_STRAGGLER;
        assert_int_equal(expect_cause(&program, &healthy, "straggler", " worked "),
                         program.culprit);
    }
}

static void a_pipeline_is_serialisation(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulation program = balanced_program(seed);
        program.reduces = true;
        program.exchange = EXCHANGE_NONE;
        struct simulation parallel = program;
        program.exchange = EXCHANGE_PIPELINE;
        expect_cause(&program, &parallel, "serialisation", "The ranks take turns");
    }
}

static void a_network_is_blamed_only_between_nodes(void **state)
{
    (void)state;
    for (int nodes = 1; nodes <= 2; nodes++) {
        struct simulation program = {.ranks = nodes * SIMULATED_RANKS_PER_NODE,
                                     .steps = 20,
                                     .exchange = EXCHANGE_HALO,
                                     .work = 10 * MS,
                                     .latency = 5 * MS};
        struct simulation ideal = program;
        ideal.latency = 1;
        expect_cause(&program, &ideal, "network", nodes == 1 ? "other programs" : "Moving data");
    }
}

static void balanced_programs_have_no_findings(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4 * SEEDS; seed++) {
        struct simulation program = balanced_program(seed);
        program.noise *= 3;
        program.ranks = seed % 3 ? program.ranks : 2 + 2 * (int)(seed % 2);
        struct analysis_request request = open_run(&program);
        struct findings findings = {0};
        struct error err;
        require_ok(findings_compute(&request, &findings, &err), &err);
        assert_string_equal(findings.items.count ? findings.items.items->text : "", "");
        assert_contains(findings.all_clear, "Parallel efficiency is ");
        findings_free(&findings);
        close_run(&request);
    }
}

static void what_if_agrees_with_a_rerun(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulation cured[4] = {balanced_program(seed)}, program = cured[0];
        program.fault = FAULT_STRAGGLER;
        cured[1] = cured[2] = program;
        cured[3] = cured[0];
        cured[1].halves_solve = cured[3].halves_solve = true;
        cured[2].latency = cured[3].latency = 0;
        char changes[64];
        snprintf(changes, sizeof changes, "rank:%d\nstate:sol*=0.5\nnetwork", program.culprit);
        struct analysis_request request = open_run(&program);
        table_list tables = {0};
        struct error err;
        request.what_if = changes;
        require_ok(report_compute(report_named("what-if"), &request, &tables, &err), &err);
        const struct table *table = tables.items[0];
        assert_int_equal(table->row_count, COUNT_OF(cured));
        for (size_t i = 0; i < COUNT_OF(cured); i++)
            assert_predicts(table->rows[i].text, &program, table_at(table, i, 0)->integer,
                            &cured[i]);

        static const char *const wrong[] = {"faster", "rank:999", "state:nothing", "state:solve=-1",
                                            "state:solve=x"};
        request.what_if = wrong[seed % COUNT_OF(wrong)];
        require(!report_compute(report_named("what-if"), &request, &tables, &err) &&
                err.kind == ERROR_USAGE);
        table_list_free(&tables);
        close_run(&request);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_is_exact),
        cmocka_unit_test(segments_change_no_result),
        cmocka_unit_test(planted_causes_are_found_with_their_gain),
        cmocka_unit_test(a_straggler_is_found_among_few_ranks_and_in_noise),
        cmocka_unit_test(a_pipeline_is_serialisation),
        cmocka_unit_test(a_network_is_blamed_only_between_nodes),
        cmocka_unit_test(balanced_programs_have_no_findings),
        cmocka_unit_test(what_if_agrees_with_a_rerun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
