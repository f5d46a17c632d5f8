/* The report counters, against brute force and SQL on seeded random traces. */
#include "support/made_trace.h"

#include "layup/analysis/context.h"
#include "layup/analysis/counters.h"
#include "layup/analysis/report.h"
#include "layup/store/sql.h"

#include <math.h>

enum { RANKS = 2, THREADS = 2, STATES = 3, NAMES = 3, WHOLE = STATES };
static const char *const states[STATES] = {"a", "b", "c"};
/* The first is a thread's, and the others are a rank's. */
static const char *const names[NAMES] = {"ops/s", "power (W)", "used (bytes)"};

/* The truth for each nanosecond. */
struct world {
    int64_t span;
    uint8_t *open[RANKS][THREADS];         /* a bit for each state */
    double *values[RANKS][THREADS][NAMES]; /* NAN before the first sample */
    int64_t last_sample[RANKS][THREADS][NAMES];
    struct analysis_request request;
    struct arena arena;
};

static void add_intervals(struct world *world, const struct made_trace *made, int rank, int thread,
                          int64_t longest, uint64_t *seed)
{
    uint32_t id = made_trace_thread(made, rank, thread);
    uint8_t *open = world->open[rank][thread] =
        arena_allocate(&world->arena, (size_t)world->span + 1, 1);
    for (int64_t at = 0; at < world->span;
         at += (int64_t)random_below(seed, (uint64_t)longest / 2 + 1)) {
        size_t state = random_below(seed, STATES);
        int64_t end = at + (int64_t)random_below(seed, (uint64_t)longest);
        end = at + longest >= world->span ? world->span : end;
        sink_interval(made->sink, id,
                      sink_named_kind(made->sink, text_of(states[state]), TEXT(""), NO_CPU),
                      (struct range){at, end}, NULL);
        for (int64_t t = at; t < end; t++)
            open[t] |= (uint8_t)(1 << state);
    }
}

static void add_samples(struct world *world, const struct made_trace *made, int rank, int thread,
                        int name, int64_t gap, uint64_t *seed)
{
    uint32_t counter =
        sink_counter(made->sink, sink_rank_process(made->sink, rank),
                     name ? NO_ID : made_trace_thread(made, rank, thread), text_of(names[name]));
    double *values = world->values[rank][thread][name] =
        arena_allocate(&world->arena, (size_t)world->span + 1, sizeof *values);
    int64_t next = (int64_t)random_below(seed, (uint64_t)gap),
            end = world->span - (int64_t)random_below(seed, (uint64_t)gap);
    double value = NAN;
    for (int64_t t = 0; t <= world->span; t++) {
        for (; next == t && t <= end; next += (int64_t)random_below(seed, (uint64_t)gap)) {
            value = (double)random_below(seed, 6) - (name == 2 ? 3 : 0);
            sink_sample(made->sink, counter, t, value);
            world->last_sample[rank][thread][name] = t;
        }
        values[t] = value;
    }
}

static void make_world(struct world *world, int64_t span, int64_t longest, int64_t gap,
                       uint64_t *seed)
{
    *world = (struct world){.span = span};
    struct made_trace made = made_trace_start(1, 0);
    for (int rank = 0; rank < RANKS; rank++)
        for (int thread = 0; thread < THREADS; thread++) {
            add_intervals(world, &made, rank, thread, longest, seed);
            for (int name = 0; name < (thread ? 1 : NAMES); name++)
                add_samples(world, &made, rank, thread, name, gap, seed);
        }
    struct store *store = made_trace_open(&made);
    world->request = (struct analysis_request){
        store, {{0, span}}, .jobs = 2, .digits = -1, .context = analysis_context_new(store)};
}

static void free_world(struct world *world)
{
    analysis_context_free(world->request.context);
    store_close(world->request.store);
    arena_free(&world->arena);
}

struct truth {
    double time, area, change, peak;
    int64_t peak_at;
};

static void add_truth(const struct world *world, int rank, int thread, int name, int state,
                      struct truth *truth)
{
    const double *values = world->values[rank][thread][name];
    struct range window = world->request.selection.window;
    if (name == 0 && values[world->span] == 0)
        window.to = MIN(window.to, world->last_sample[rank][thread][name]);
    for (int64_t t = window.from; t < window.to; t++) {
        unsigned open = world->open[rank][thread][t] | (name ? world->open[rank][1][t] : 0);
        if (isnan(values[t]) || (state != WHOLE && !(open >> state & 1)))
            continue;
        if (truth->time == 0 || values[t] > truth->peak ||
            (values[t] == truth->peak && t < truth->peak_at)) {
            truth->peak = values[t];
            truth->peak_at = t;
        }
        truth->time++;
        truth->area += values[t];
        truth->change += values[t + 1] - values[t];
    }
}

static const struct table *table_named(const table_list *tables, const char *title)
{
    for (size_t i = 0; i < tables->count; i++)
        if (strcmp(tables->items[i]->title, title) == 0)
            return tables->items[i];
    test_stop(__FILE__, __LINE__, "no table %s", title);
}

/* In the row with this label and, unless it is NULL, this state. NULL if there is none. */
static const struct value *cell(const struct table *table, const char *label, const char *state,
                                const char *column)
{
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        size_t row = i / table->column_count;
        if (strcmp(table->rows[row].text, label) == 0 &&
            strcmp(table->columns[i % table->column_count].text, column) == 0 &&
            (!state || strcmp(table_at(table, row, 0)->text, state) == 0))
            return &table->values[i];
    }
    return NULL;
}

static void check_real(const struct value *value, double expected)
{
    require(value && value->type == VALUE_REAL);
    if (fabs(value->real - expected) > 1e-12 * fabs(expected))
        test_stop(__FILE__, __LINE__, "%.17g is not %.17g", value->real, expected);
}

static void check_figures(const struct world *world, const table_list *tables, int name, int state)
{
    struct truth truth = {0};
    for (int rank = 0; rank < RANKS; rank++)
        for (int thread = 0; thread < (name ? 1 : THREADS); thread++)
            add_truth(world, rank, thread, name, state, &truth);
    if (state != WHOLE && truth.time == 0 && !table_named(tables, "counters/means")->row_count)
        return;
    const struct table *table =
        table_named(tables, state == WHOLE ? "counters" : "counters/states");
    const char *label = names[name], *within = state == WHOLE ? NULL : states[state];
    const struct value *mean = cell(table, label, within, "mean");
    if (truth.time == 0) {
        assert_true(!mean || mean->type == VALUE_NONE);
        return;
    }
    check_real(mean, truth.area / truth.time);
    check_real(cell(table, label, within, "peak"), truth.peak);
    assert_int_equal(cell(table, label, within, "time")->integer, truth.time);
    assert_int_equal(cell(table, label, within, "peak at")->integer, truth.peak_at);
    check_real(cell(table, label, within, name == 2 ? "change" : "total"),
               name == 2 ? truth.change : truth.area / 1e9);
    assert_int_equal(cell(table, label, within, name == 2 ? "total" : "change")->type, VALUE_NONE);
    if (within)
        check_real(cell(table_named(tables, "counters/means"), within, NULL, label),
                   truth.area / truth.time);
}

static table_list report_of(const struct analysis_request *request)
{
    table_list tables = {0};
    struct error err;
    require_ok(report_compute(report_named("counters"), request, &tables, &err), &err);
    return tables;
}

static void check_world(const struct world *world)
{
    table_list tables = report_of(&world->request);
    for (int name = 0; name < NAMES; name++)
        for (int state = 0; state <= WHOLE; state++)
            check_figures(world, &tables, name, state);
    table_list_free(&tables);
}

static void figures_agree_with_brute_force(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 30; round++) {
        uint64_t seed = round;
        struct world world;
        make_world(&world, 600, round % 2 ? 12 : 150, round % 3 ? 5 : 120, &seed);
        for (int i = 0; i < 6; i++) {
            check_world(&world);
            int64_t from = (int64_t)random_below(&seed, 600);
            world.request.selection.window = (struct range){
                from, from + 1 + (int64_t)random_below(&seed, (uint64_t)(600 - from))};
        }
        free_world(&world);
    }
}

static void more_than_fits_in_memory_is_read_in_parts(void **state)
{
    (void)state;
    uint64_t seed = 7;
    struct world world;
    make_world(&world, 150000, 4, 6, &seed);
    assert_true(store_trace(world.request.store)->interval_count > 2 << 18);
    check_world(&world);
    free_world(&world);
}

/* Of a rank's level, while any of its threads is in a state. */
static void means_agree_with_sql(void **state)
{
    (void)state;
    static const char query[] =
        "WITH RECURSIVE moments(t) AS (SELECT 0 UNION ALL SELECT t + 1 FROM moments WHERE t < 199),"
        " steps AS MATERIALIZED (SELECT rank, value, time_ns AS since, lead(time_ns, 1, 200) OVER "
        "(PARTITION BY rank ORDER BY time_ns) AS until FROM counters WHERE name = 'power (W)'),"
        " calls AS MATERIALIZED (SELECT rank, state, begin_ns, end_ns FROM intervals),"
        " open AS (SELECT DISTINCT rank, state, t FROM calls JOIN moments ON t >= begin_ns AND t < "
        "end_ns)"
        " SELECT state, avg(value), max(value) FROM open JOIN steps USING (rank) WHERE t >= since "
        "AND t < until GROUP BY state";
    for (uint64_t round = 1; round <= 8; round++) {
        uint64_t seed = round;
        struct world world;
        struct error err;
        make_world(&world, 200, 30, 25, &seed);
        struct table *answer =
            sql_table(&(struct sql_request){world.request.store, .query = query}, 10, &err);
        require_ok(answer, &err);
        table_list tables = report_of(&world.request);
        assert_int_equal(answer->row_count, STATES);
        for (size_t i = 0; i < answer->row_count; i++)
            for (size_t k = 0; k < 2; k++)
                check_real(cell(table_named(&tables, "counters/states"), "power (W)",
                                answer->rows[i].text, k ? "peak" : "mean"),
                           table_at(answer, i, k)->real);
        table_list_free(&tables);
        table_free(answer);
        free_world(&world);
    }
}

static void a_name_says_its_unit(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"PAPI_TOT_INS/s", "/s", ""},
        {"energy:device=0/s on fir", "/s", ""},
        {"energy (uJ/s) on fir", "uJ/s", "uJ"},
        {"read MB/s", "MB/s", "MB"},
        {"power (mW) (pid 7)", "mW", "mJ"},
        {"GPU 0 SMs Active [Throughput %]", "%", NULL},
        {"cpu 3 frequency (kHz)", "kHz", NULL},
        {"queue (host) (2)", "", NULL},
        {"reads/sector", "", NULL},
        {"() []", "", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct counter_unit unit = counter_unit(cases[i][0]);
        assert_string_equal(unit.text, cases[i][1]);
        assert_int_equal(unit.has_total, cases[i][2] != NULL);
        assert_string_equal(unit.of_total, text_of(cases[i][2]).data);
    }
    assert_int_equal(counter_match("idle, active [thr*%", "SMs Active [Throughput %]"), 1);
    assert_int_equal(counter_match(",idle", "SMs Active"), NO_ID);
}

#define CALL(name, at) \
    "{\"ph\":\"X\",\"pid\":0,\"tid\":0,\"name\":\"" name "\",\"ts\":" #at ",\"dur\":10},"
#define SAMPLE(at, members) \
    "{\"ph\":\"C\",\"pid\":0,\"name\":\"\",\"ts\":" #at ",\"args\":{" members "}},"

static void counts_have_ratios_and_levels_do_not(void **state)
{
    (void)state;
    const char *path = scratch_file(
        "counts.json",
        TEXT("[" CALL("fast", 0) CALL("slow", 10)
                 SAMPLE(0, "\"instructions\":0,\"cycles\":0,\"misses/s\":0,\"load\":1") SAMPLE(
                     10, "\"instructions\":300,\"cycles\":100,\"misses/s\":1e6,\"load\":3")
                     SAMPLE(20, "\"instructions\":350,\"cycles\":200,\"misses/s\":0,\"load\":2")));
#define COUNTERS(...) \
    RUN_LAYUP("stats", path, "--report", "counters", "--format", "csv", __VA_ARGS__)
    const char *out = COUNTERS("--jobs", "1").out;
    assert_contains(out, "\ninstructions per cycle,1.75,n/a");
    assert_contains(out, "\nfast,3,");
    assert_contains(out, "\nslow,0.5,");
    out = COUNTERS("--counter", "miss,instr").out;
    assert_contains(out, "misses per instructions");
    assert_contains(out, "\nslow,0.2,");
    assert_contains(COUNTERS("--counter", "instr", "--counter", "miss").out, "\nslow,5,");
    assert_null(strstr(COUNTERS("--counter", "load,cycles").out, " per "));
    assert_null(strstr(COUNTERS("--where", "fast").out, "slow"));
    assert_contains(COUNTERS("--counter", "watts").errors, "no counter has 'watts'");
}

static void a_rate_that_is_seldom_read_gives_estimates(void **state)
{
    (void)state;
    const char *path =
        scratch_file("seldom.json", TEXT("[" CALL("fast", 0) CALL("slow", 10)
                                             SAMPLE(0, "\"ops/s\":5") SAMPLE(20, "\"ops/s\":0")));
    const char *out = RUN_LAYUP("stats", path, "--report", "counters", "--format", "csv").out;
    assert_contains(out, "\nops/s,5,5,");
    assert_contains(out, "\nfast,~5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_agree_with_brute_force),
        cmocka_unit_test(more_than_fits_in_memory_is_read_in_parts),
        cmocka_unit_test(means_agree_with_sql),
        cmocka_unit_test(a_name_says_its_unit),
        cmocka_unit_test(counts_have_ratios_and_levels_do_not),
        cmocka_unit_test(a_rate_that_is_seldom_read_gives_estimates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
