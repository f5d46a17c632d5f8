#include "support/random_trace.h"

#include "layup/store/sql.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* A result, whatever the order of its rows. */
struct digest {
    uint64_t rows, hash;
    int64_t first;
};

static bool skip_columns(void *context, const char *const *names, size_t count, struct error *err)
{
    return true;
}

static bool digest_row(void *context, const struct value *values, size_t count, struct error *err)
{
    struct digest *digest = context;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = values[i].type == VALUE_TEXT ? text_hash(text_of(values[i].text), hash)
                                            : hash_number((uint64_t)values[i].integer, hash);
    digest->hash += hash;
    if (digest->rows++ == 0)
        digest->first = values[0].integer;
    return true;
}

static struct digest ask(struct store *store, const struct sql_scope *scope, const char *query)
{
    struct digest digest = {0};
    struct error err;
    if (!sql_run(&(struct sql_request){store, query, scope, NULL},
                 &(struct sql_visitor){skip_columns, digest_row, &digest}, &err))
        test_stop(__FILE__, __LINE__, "%s: %s", query, err.message);
    return digest;
}

/* IS TRUE hides a condition from the planner. */
static void check_condition(struct store *store, const struct sql_scope *scope, const char *select,
                            const char *condition)
{
    char query[1000];
    snprintf(query, sizeof query, "%s WHERE (%s) IS TRUE", select, condition);
    struct digest plain = ask(store, scope, query);
    snprintf(query, sizeof query, "%s WHERE %s", select, condition);
    struct digest pushed = ask(store, scope, query);
    if (plain.rows != pushed.rows || plain.hash != pushed.hash)
        test_stop(__FILE__, __LINE__, "%s: %" PRIu64 " rows, not %" PRIu64, query, pushed.rows,
                  plain.rows);
}

#define PICK(seed, list) (list)[random_below(seed, COUNT_OF(list))]

static void add_condition(struct model *model, struct buffer *out)
{
    static const char *const columns[] = {"begin_ns", "end_ns", "id", "rank", "thread", "cpu"};
    static const char *const operators[] = {"=", "<", "<=", ">", ">="};
    static const char *const wraps[][2] = {{"", ""}, {"", ""}, {"'", "'"}, {"", ".5"}, {"'", "x'"}};
    static const char *const others[] = {"state = 'Running'",   "state = 'RUNNING' COLLATE NOCASE",
                                         "state LIKE 'r%'",     "state GLOB '*i*'",
                                         "category IN ('', 3)", "node = 'n1'",
                                         "cpu = NULL",          "rank IN (0, '1', 1.0)",
                                         "node < 'n10'"};
    size_t column = random_below(&model->seed, COUNT_OF(columns) + 2);
    if (column >= COUNT_OF(columns)) {
        buffer_add_string(out, PICK(&model->seed, others));
        return;
    }
    uint64_t limit = column == 2 ? model->trace->interval_count : 4;
    int64_t value =
        column < 2 ? model_random_time(model) : (int64_t)random_below(&model->seed, limit);
    const char *const *wrap = PICK(&model->seed, wraps);
    buffer_printf(out, "%s %s %s%" PRId64 "%s", columns[column], PICK(&model->seed, operators),
                  wrap[0], value, wrap[1]);
}

static void pushing_conditions_down_changes_nothing(void **state)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct model *model = model_new(seed, 2500);
        for (int round = 0; round < 60; round++) {
            struct sql_scope scope = {.window = model_random_window(model)};
            struct buffer condition = {0};
            add_condition(model, &condition);
            for (uint64_t more = random_below(&model->seed, 3); more > 0; more--) {
                buffer_add_string(&condition, random_below(&model->seed, 4) ? " AND " : " OR ");
                add_condition(model, &condition);
            }
            check_condition(model->store, round % 2 ? &scope : NULL,
                            "SELECT id, depth, begin_ns, end_ns, exclusive_ns FROM intervals",
                            buffer_string(&condition));
            buffer_free(&condition);
        }
        model_free(model);
    }
}

static void sums_agree_with_the_model(void **state)
{
    struct model *model = model_new(7, 20000);
    for (int round = 0; round < 12; round++) {
        struct sql_scope scope = {.window = model_random_window(model)};
        int64_t sum = 0;
        for (size_t thread = 0; thread < model->thread_count; thread++) {
            struct model_bin_sums *all_sums = model_bin_sums(model, thread, scope.window, 1);
            for (int kind = 0; kind < MODEL_KINDS; kind++)
                sum += all_sums[kind].exclusive;
            free(all_sums);
        }
        assert_int_equal(ask(model->store, &scope, "SELECT sum(exclusive_ns) FROM intervals").first,
                         sum);
    }
    assert_int_equal(ask(model->store, NULL, "SELECT count(DISTINCT id) FROM intervals").first,
                     model->trace->interval_count);
    model_free(model);
}

static struct store *open_events(void)
{
    struct buffer json = {0};
    buffer_add_string(&json, "[{\"ph\":\"X\",\"name\":\"outer\",\"tid\":0,\"ts\":0,\"dur\":9},"
                             "{\"ph\":\"X\",\"name\":\"=in|ner\",\"tid\":0,\"ts\":2,\"dur\":3,"
                             "\"args\":{\"n\":4}},"
                             "{\"ph\":\"s\",\"name\":\"m\",\"id\":1,\"tid\":0,\"ts\":1},"
                             "{\"ph\":\"f\",\"name\":\"m\",\"id\":1,\"tid\":0,\"ts\":3},"
                             "{\"ph\":\"C\",\"name\":\"heap\",\"ts\":12,\"args\":{\"value\":2.5}}");
    for (int i = 0; i < 20000; i++) /* many at one time, past a batch's end */
        buffer_printf(&json, ",{\"ph\":\"i\",\"name\":\"t%d\",\"tid\":0,\"ts\":%d}", i % 2,
                      i / 5000 - 1);
    buffer_add_byte(&json, ']');
    struct store *store = open_trace(scratch_file("events.json", buffer_text(&json)));
    buffer_free(&json);
    return store;
}

static void every_table_answers(void **state)
{
    static const struct {
        const char *query;
        int64_t answer;
    } cases[] = {
        {"SELECT count(*) FROM instants", 20000},
        {"SELECT count(*) FROM instants WHERE name = 't1' OR time_ns = -1000", 12500},
        {"SELECT end_ns - begin_ns FROM arrows WHERE from_rank = '0' AND type = 'flow'", 2000},
        {"SELECT time_ns FROM counters WHERE name = 'heap' AND value = 2.5", 12000},
        {"SELECT intervals FROM threads WHERE node = 0", 2},
        {"SELECT json_extract(attributes, '$.n') FROM intervals WHERE state REGEXP 'n.n'", 4},
        {"SELECT value FROM intervals, json_each(attributes)", 4},
        {"SELECT count(*) FROM pragma_table_info('intervals');", 12},
        {"SELECT b.id FROM intervals a JOIN intervals b USING (rank, thread) "
         "WHERE b.begin_ns > a.begin_ns AND b.end_ns <= a.end_ns",
         1},
    };
    struct store *store = open_events();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(ask(store, NULL, cases[i].query).first, cases[i].answer);

    struct error err;
    struct sql_request request = {store, "SELECT state, id FROM intervals ORDER BY id DESC"};
    struct table *table = sql_table(&request, 1, &err);
    require_ok(table, &err);
    assert_string_equal(table->rows[0].text, "=in|ner");
    assert_int_equal(table->rows[0].time.from, 2000);
    assert_int_equal(table->notes.count, 1);
    table_free(table);

    atomic_bool cancel = true;
    request.query =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";
    request.cancel = &cancel;
    require(!sql_table(&request, 1, &err) && err.kind == ERROR_CANCELLED);
    store_close(store);
}

static void the_command_only_reads_and_keeps_names_text(void **state)
{
    static const char *const refused[][2] = {
        {"ATTACH 'made.db' AS other", "only read"},
        {"VACUUM INTO 'made.db'", "only read"},
        {"PRAGMA temp_store_directory = '.'", "only read"},
        {"CREATE TEMP TABLE t(a)", "only read"},
        {"DELETE FROM intervals", "only read"},
        {"SELECT load_extension('made.db')", "only read"},
        {"SELECT 1; SELECT 2", "one statement"},
        {"SELECT length FROM intervals",
         "intervals(id, node, rank, thread, cpu, state, category, "
         "depth, begin_ns, end_ns, exclusive_ns, attributes, unfinished)"},
    };
    static const char *const written[][2] = {
        {"json", "{\"columns\":[\"state\",\"n\"],\"data\":[[\"=a|\\u001b\",-5]]}\n"},
        {"csv", "state,n\n'=a| ',-5\n"},
        {"stats", "state\tn\n=a| \t-5\n"},
        {"markdown", "| state | n |\n| --- | --- |\n| =a\\|  | -5 |\n"},
        {"text", "state   n\n=a|    -5\n"},
    };
    const char *path = scratch_file("one.csv", TEXT("state,begin_ns,end_ns\n=a|\033,0,5\nb,5,6\n"));
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        struct outcome outcome = RUN_LAYUP("sql", path, refused[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, refused[i][1]);
    }
    require(access(scratch_path("made.db"), F_OK) != 0);
    for (size_t i = 0; i < COUNT_OF(written); i++)
        assert_string_equal(RUN_LAYUP("sql", path, "--format", written[i][0], "--hide", "b",
                                      "SELECT state, -end_ns AS n FROM intervals")
                                .out,
                            written[i][1]);
}

static void a_list_is_compared_as_in_a_plain_table(void **state)
{
    static const char *const queries[] = {
        "SELECT count(*) FROM intervals WHERE node IN (SELECT rank FROM intervals)",
        "SELECT count(*) FROM intervals WHERE state IN (SELECT 'send' COLLATE NOCASE)",
        "SELECT count(*) FROM intervals WHERE state = 'SEND' COLLATE NOCASE OR state = 'x'",
        "SELECT count(*) FROM intervals WHERE rank IN (SELECT node FROM intervals)",
    };
    struct store *store =
        open_content(TEXT("node,rank,state,start,end\n01,1,Send,0,1\n2,2,send,0,1\n"));
    struct sql_scope scope = {.window = store_trace(store)->extent};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        assert_int_equal(ask(store, &scope, queries[i]).first, 2);
    store_close(store);
}

static void unfinished_intervals_can_be_told(void **state)
{
    scratch_file("cut.json", TEXT("[{\"ph\":\"B\",\"name\":\"open\",\"ts\":0},"
                                  "{\"ph\":\"B\",\"name\":\"inner\",\"ts\":1,\"args\":{\"n\":2}},"
                                  "{\"ph\":\"X\",\"name\":\"done\",\"ts\":2,\"dur\":1}]"));
    const char *sql = "$LAYUP sql --format csv";
    assert_string_equal(run_shell("%s cut.json 'SELECT state, unfinished FROM intervals'", sql).out,
                        "state,unfinished\nopen,1\ninner,1\ndone,0\n");
    assert_true(
        text_ends(text_of(run_shell("%s cut.json 'SELECT * FROM intervals LIMIT 0'", sql).out),
                  ",exclusive_ns,attributes\n"));
    assert_string_equal(
        run_shell("$LAYUP export cut.json -o cut.csv; grep -o '[\"]*{.*' cut.csv").out,
        "\"{\"\"unfinished\"\":1}\"\n\"{\"\"n\"\":2,\"\"unfinished\"\":1}\"\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushing_conditions_down_changes_nothing),
        cmocka_unit_test(sums_agree_with_the_model),
        cmocka_unit_test(a_list_is_compared_as_in_a_plain_table),
        cmocka_unit_test(unfinished_intervals_can_be_told),
        cmocka_unit_test(every_table_answers),
        cmocka_unit_test(the_command_only_reads_and_keeps_names_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
