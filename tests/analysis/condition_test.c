/* What conditions mean, and that searches, lists and tables under them agree with SQL. */
#include "support/random_trace.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/instances.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/report.h"
#include "layup/analysis/search.h"
#include "layup/store/sql.h"

#include <inttypes.h>
#include <stdio.h>

/* ---- Examples ---- */

/* Each has a letter for its category, by which the cases name it. */
static const char examples[] =
    "category,rank,thread,node,cpu,start_ns,end_ns,state,bytes,tag,External id,note\n"
    "a,0,0,n1,0,0,2000000000,main,,,,\n"
    "b,0,0,n1,0,1000,10001000,MPI_Wait,1048576,3,5,first try\n"
    "c,0,0,n1,1,20000000,30000001,MPI_Waitall,1000000,30,55,\n"
    "d,0,1,n1,,0,100,operator<,,,,x = 7\n"
    "e,1,0,n2,2,0,200,std::vector<int>,,,,ring\n"
    "f,1,0,n2,2,200,500,a=b,,,,ring2\n"
    "g,1,0,n2,2,500,900,\"gemm<128, 64>\",,,,1.2.3\n"
    "h,2,0,n2,3,0,1500000000,wait for depth>2 && more,,,,\n"
    "i,2,0,n2,3,1500000000,1500000000,thread<T>,,-1,,\n";

static const char *letters_of(struct store *store, const char *text, enum condition_use use)
{
    static char letters[16];
    const struct trace *trace = store_trace(store);
    const struct condition *where = condition_new(trace, text, use);
    if (where->fault)
        test_stop(__FILE__, __LINE__, "%s: %s", text, where->fault);
    struct analysis_request request = {store, {{0, trace->span}, .where = where}, .jobs = 1};
    hit_list hits = {0};
    struct error err;
    require_ok(
        instances_find(&request, (struct instance_order){INSTANCE_ID, false}, 15, &hits, &err),
        &err);
    memset(letters, 0, sizeof letters);
    for (size_t i = 0; i < hits.count; i++)
        letters[i] = *trace->categories[trace->kinds[hits.items[i].interval.kind].category];
    free(hits.items);
    condition_unref(where);
    return letters;
}

static void conditions_mean_what_they_say(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"MPI_Wait", "bc"},
        {"state=MPI_Wait", "b"},
        {"name=MPI_*", "bc"},
        {"^MPI_Wait$", "b"},
        {"state!=MPI_*,main dur>1us", "h"},
        {"dur>10ms", "ach"},
        {"dur>=10ms", "abch"},
        {"dur = 1.5 s", "h"},
        {"DURATION>1.5", "a"},
        {"dur<1e-7", "i"},
        {"self>1.98s", ""},
        {"self>1.97s", "a"},
        {"MPI_Wait dur>10ms", "c"},
        {"dur>10ms MPI_Wait", "c"},
        {"main|Waitall dur>1s", "a"},
        {"MPI and dur>10ms and tag>3", "c"},
        {"MPI && dur>10ms", "c"},
        {"bytes>=1M", "b"},
        {"bytes>=1 MiB", "b"},
        {"bytes=1e6", "c"},
        {"tag=3", "b"},
        {"tag!=3", "ci"},
        {"tag=3,30", "bc"},
        {"tag=-1", "i"},
        {"tag=3.*", "bc"},
        {"tag=3$|tag=-1", "bi"},
        {"tag=", "bci"},
        {"rank=1-2 cpu!=2", "hi"},
        {"rank>1", "hi"},
        {"thread=1", "d"},
        {"node=n1 cpu<1", "ab"},
        {"category=e,g", "eg"},
        {"depth=1 rank=0", "bc"},
        {"begin>=1us end<=20ms", "b"},
        {"\"External id\">5", "c"},
        {"External id=5", "b"},
        {"MPI 'external id'<=5", "b"},
        {"note=ring", "ef"},
        {"note==ring", "e"},
        {"note=\"first try\"", "b"},
        {"note=first try", "b"},
        {"note=1.2", "g"},
        {"x = 7", "d"},
        {"operator<", "d"},
        {"std::vector<int>", "e"},
        {"vector<int> dur>1ns", "e"},
        {"a=b", "f"},
        {"gemm<128, 64>", "g"},
        {"gemm<128", "g"},
        {"thread<T>", "i"},
        {"depth>2 && more", "h"},
        {"wait for dur>1s", "h"},
        {"\"for depth>2\" rank=2", "h"},
        {"\"MPI.Wait\"", ""},
        {"state=\"gemm<128, 64>\"", "g"},
        {"try", "b"},
        {"ir", "b"},
        {"in", "ae"},
    };
    struct store *store = open_content(text_of(examples));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *letters = letters_of(store, cases[i][0], CONDITION_SELECTS);
        if (strcmp(letters, cases[i][1]) != 0)
            test_stop(__FILE__, __LINE__, "%s matches '%s'", cases[i][0], letters);
    }
    assert_string_equal(letters_of(store, "in", CONDITION_SEARCHES), "aef");

    const struct trace *trace = store_trace(store);
    for (size_t i = 0; i < trace->state_count; i++) {
        char pattern[100];
        search_pattern_for(trace->states[i].name, pattern, sizeof pattern);
        assert_int_equal(strlen(letters_of(store, pattern, CONDITION_SEARCHES)),
                         trace->states[i].count);
    }
    store_close(store);
}

static void a_fault_has_its_place(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"MPI dur>10xs", "10xs", "is not a time"},
        {"dur>=", "", "must be followed by a time"},
        {"bytes>1,000", "1,000", "is not a size"},
        {"bytes=1X tag=3", "1X tag=3", "is not a size"},
        {"rank=one", "one", "a list such as"},
        {"tag>x", "x", "is not a number"},
        {"MPI && state>3", ">3", "takes = or !="},
        {"durr>10ms", "durr>10ms", "did you mean 'dur'"},
        {"tag=1 or tag=2", "or tag=2", "there is no 'or'"},
        {"state=\"a b", "\"a b", "not closed"},
    };
    struct store *store = open_content(text_of(examples));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct condition *bad =
            condition_new(store_trace(store), cases[i][0], CONDITION_SELECTS);
        assert_contains(bad->fault ? bad->fault : cases[i][0], cases[i][2]);
        assert_string_equal(cases[i][0] + bad->fault_at, cases[i][1]);
        condition_unref(bad);
    }
    store_close(store);
}

static void any_text_is_a_condition_or_has_a_fault(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "dur", "tag", "state", "note", "MPI", "and", "or", " ",   " ", " && ", "\"", "'", "=",
        "<",   ">=",  "!=",    "1",    "-",   ",",   "ms", "e30", "|", "\\",   "(",  "*", "\xc3"};
    struct store *store = open_content(text_of(examples));
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        struct buffer text = {0}, advice = {0};
        for (uint64_t count = random_below(&seed, 9); count > 0; count--)
            buffer_add_string(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        const struct condition *condition =
            condition_new(store_trace(store), buffer_string(&text), CONDITION_SEARCHES);
        require(condition->fault_at <= text.size);
        condition_advise(condition, &advice);
        if (!condition->fault)
            letters_of(store, buffer_string(&text), CONDITION_SEARCHES);
        condition_unref(condition);
        buffer_free(&text);
        buffer_free(&advice);
    }
    store_close(store);
}

static void the_command_line_applies_a_condition_or_refuses_it(void **state)
{
    (void)state;
    const char *path = scratch_file("examples.csv", text_of(examples));
    struct outcome run = RUN_LAYUP("stats", path, "--where", "é dur>10xs");
    assert_int_equal(run.status, 2);
    assert_contains(run.errors, "  é dur>10xs\n        ^\nlayup: --where: '10xs' is not a time");

    run = RUN_LAYUP("stats", path, "--report", "instances", "--where", "MPI", "--where", "rank=0",
                    "--sort", "bytes", "--reverse", "--limit", "1", "--format", "csv");
    assert_contains(run.out, "\n1,MPI_Waitall,0.010000,0,0,0.020000,0.010000,1000000,");
    require(!strstr(run.out, "\n2,"));
    run = run_shell("\"$LAYUP\" export %s --where tag=3 -o out.csv && cut -d, -f5 out.csv", path);
    assert_string_equal(run.out, "state\nMPI_Wait\n");
    run = run_shell("\"$LAYUP\" export %s --where tag=3 -o out.json && \"$LAYUP\" sql out.json "
                    "'SELECT state FROM intervals' --format csv",
                    path);
    assert_string_equal(run.out, "state\nMPI_Wait\n");
    assert_contains(RUN_LAYUP("show", path, "--where", "rank=1 dur>1ns").out, "1 of 4 rows");

    static const char *const refused[] = {"findings",
                                          "stats --report waits",
                                          "stats --report calltree",
                                          "export -o out.folded",
                                          "diff examples.csv",
                                          "compare examples.csv"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(run_shell("\"$LAYUP\" %s %s --where tag=3", refused[i], path).status, 2);
    assert_contains(RUN_LAYUP("sql", path, "SELECT 1", "--where", "tag=3").errors, "in the query");
    assert_contains(RUN_LAYUP("stats", path, "--limit", "3").errors, "need --report instances");
}

static void a_mistyped_name_gets_the_nearest(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"--hide", "main,MPI_Wiat", "'MPI_Wiat' matches no state; did you mean 'MPI_Wait'?"},
        {"--state", "mpi_wait", "did you mean 'MPI_Wait' or 'MPI_Waitall'?"},
        {"--where", "vectr dur>1ns", "did you mean 'std::vector<int>'?"},
        {"--where", "state=mian", "did you mean 'main'?"},
        {"--where", "byts>1M", "did you mean 'bytes'?"},
        {"--where", "External id>5 dur>1ns", "put a key with spaces in quotes"},
    };
    const char *path = scratch_file("examples.csv", text_of(examples));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(RUN_LAYUP("stats", path, cases[i][0], cases[i][1]).errors, cases[i][2]);
    assert_string_equal(RUN_LAYUP("stats", path, "--where", "ring").errors, "");
}

/* ---- Against SQL ---- */

struct trial {
    struct store *store;
    uint64_t seed;
    struct buffer text, sql;
    struct analysis_request request;
};

static struct table *ask(const struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);
static struct table *ask(const struct trial *trial, const char *format, ...)
{
    char query[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(query, sizeof query, format, arguments);
    va_end(arguments);
    struct error err;
    struct table *table =
        sql_table(&(struct sql_request){trial->store, .query = query}, 1000, &err);
    require_ok(table, &err);
    return table;
}

static int64_t only_figure(struct table *table)
{
    int64_t figure = table_at(table, 0, 0)->integer;
    table_free(table);
    return figure;
}

#define ATTRIBUTE(name) "CAST(json_extract(attributes, '$." name "') AS INTEGER)"

static void add_random_term(struct trial *trial)
{
    static const char *const numbers[][3] = {{"dur", "end_ns - begin_ns", "ns"},
                                             {"self", "exclusive_ns", " ns"},
                                             {"begin", "begin_ns", "e-9"},
                                             {"end", "end_ns", "ns"},
                                             {"depth", "depth", ""},
                                             {"rank", "rank", ""},
                                             {"thread", "thread", ""},
                                             {"cpu", "cpu", ""},
                                             {"serial", ATTRIBUTE("serial"), ""},
                                             {"bytes", ATTRIBUTE("bytes"), "B"}};
    static const char *const words[][2] = {
        {"MPI_", "state GLOB 'MPI_*'"},
        {"wait|zero", "state IN ('MPI_Wait', 'wait', 'zero')"},
        {"state=step*,wait", "(state GLOB 'step*' OR state = 'wait')"},
        {"state!=MPI_Send", "state != 'MPI_Send'"},
        {"category!=app", "category != 'app'"},
        {"node!=n1", "node != 'n1'"},
        {"rank=0-1,3", "rank IN (0, 1, 3)"}};
    static const char *const signs[] = {"<", "<=", ">", ">=", "=", "!=", " > "};
    size_t choice = random_below(&trial->seed, COUNT_OF(numbers) + COUNT_OF(words));
    if (choice >= COUNT_OF(numbers)) {
        const char *const *word = words[choice - COUNT_OF(numbers)];
        bool is_text = !strchr(word[0], '=');
        buffer_printf(&trial->text, "%s%s", trial->text.size ? is_text ? CONDITION_AND : " " : "",
                      word[0]);
        buffer_printf(&trial->sql, " AND %s", word[1]);
        return;
    }
    /* Some interval's own value, so that the edges are tried. */
    const char *const *number = numbers[choice];
    const char *sign = signs[random_below(&trial->seed, COUNT_OF(signs))];
    uint64_t id = random_below(&trial->seed, store_trace(trial->store)->interval_count);
    int64_t value = only_figure(
        ask(trial, "SELECT ifnull(%s, 1) FROM intervals WHERE id = %" PRIu64, number[1], id));
    buffer_printf(&trial->text, "%s%s%s%" PRId64 "%s", trial->text.size ? " " : "", number[0], sign,
                  value, number[2]);
    buffer_printf(&trial->sql, " AND %s %s %" PRId64, number[1], sign, value);
}

static void check_figure(const struct trial *trial, const char *what, int64_t got, int64_t wanted)
{
    if (got != wanted)
        test_stop(__FILE__, __LINE__, "%s of %s: %" PRId64 ", not %" PRId64, what,
                  buffer_string(&trial->text), got, wanted);
}

static void check_list(struct trial *trial, enum instance_column column)
{
    static const char *const orders[INSTANCE_COLUMN_COUNT] = {"replace(state, 'step2', 'step02')",
                                                              "end_ns - begin_ns",
                                                              "rank",
                                                              "thread",
                                                              "begin_ns",
                                                              "exclusive_ns",
                                                              ATTRIBUTE("bytes"),
                                                              ATTRIBUTE("peer"),
                                                              ATTRIBUTE("tag"),
                                                              "node",
                                                              "cpu",
                                                              "depth",
                                                              "id"};
    struct analysis_request request = trial->request;
    request.sort = instance_columns[column];
    request.is_reversed = random_below(&trial->seed, 3) == 0;
    request.limit = 1 + random_below(&trial->seed, 40);
    table_list tables = {0};
    struct error err;
    require_ok(report_compute(report_named("instances"), &request, &tables, &err), &err);
    struct table *list = tables.items[0];
    struct table *rows =
        ask(trial,
            "SELECT id, end_ns - begin_ns, exclusive_ns FROM intervals WHERE %s "
            "ORDER BY %s %s NULLS LAST, id LIMIT %zu",
            buffer_string(&trial->sql), orders[column],
            instance_column_falls(column) != request.is_reversed ? "DESC" : "ASC", request.limit);
    check_figure(trial, "rows", (int64_t)list->row_count, (int64_t)rows->row_count);
    static const enum instance_column shown[] = {INSTANCE_ID, INSTANCE_DURATION, INSTANCE_SELF};
    for (size_t row = 0; row < list->row_count; row++) {
        for (size_t i = 0; i < COUNT_OF(shown); i++)
            check_figure(trial, request.sort, table_at(list, row, shown[i])->integer,
                         table_at(rows, row, i)->integer);
        struct hit hit = instance_in_row(trial->store, list, row);
        require(hit.is_found && hit.interval.begin == table_at(list, row, INSTANCE_BEGIN)->integer);
    }
    table_free(rows);
    table_list_free(&tables);
}

static int64_t total_of(const struct analysis_request *request, const char *spec)
{
    struct table *table;
    struct error err;
    require_ok(pivot_compute(request, &spec, 1, &table, &err), &err);
    int64_t total = 0;
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        total += table->values[i].type == VALUE_NONE ? 0 : table->values[i].integer;
    table_free(table);
    return total;
}

static void check_tables(const struct trial *trial, bool is_whole_run)
{
    struct range window = trial->request.selection.window;
    struct table *sums = ask(trial,
                             "SELECT ifnull(sum(begin_ns >= %" PRId64
                             "), 0), ifnull(sum(min(end_ns, %" PRId64 ") - max(begin_ns, %" PRId64
                             ")), 0), ifnull(sum(exclusive_ns), 0) FROM intervals WHERE %s",
                             window.from, window.to, window.from, buffer_string(&trial->sql));
    static const struct {
        const char *spec;
        size_t sum;
    } tables[] = {
        {"type/rank/count", 0},         {"bin/all/count", 0}, {"type/all/sum(inclusive)", 1},
        {"bin/type/sum(inclusive)", 1}, {"type/rank", 2},     {"bin/all", 2}};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i].sum < 2 || is_whole_run)
            check_figure(trial, tables[i].spec, total_of(&trial->request, tables[i].spec),
                         table_at(sums, 0, tables[i].sum)->integer);
    table_free(sums);
}

static void check_search(const struct trial *trial)
{
    struct analysis_request request = trial->request;
    request.selection.where = NULL;
    struct error err;
    uint64_t count;
    struct search *search = search_new(&request, buffer_string(&trial->text), SEARCH_ALL, &err);
    require_ok(search && search_count(search, &count, &err), &err);
    check_figure(trial, "matches", (int64_t)count,
                 only_figure(ask(trial, "SELECT count(*) FROM intervals WHERE %s",
                                 buffer_string(&trial->sql))));
    search_free(search);
}

/* SQL has no derived Running, so that is hidden. */
static void try_random_condition(struct store *store, struct range window, uint64_t seed,
                                 bool is_brief)
{
    const struct trace *trace = store_trace(store);
    struct trial trial = {store, .seed = seed};
    buffer_printf(&trial.sql,
                  "begin_ns < %" PRId64 " AND (end_ns > %" PRId64 " OR begin_ns >= %" PRId64 ")",
                  window.to + (window.to == trace->span), window.from, window.from);
    for (uint64_t terms = random_below(&trial.seed, is_brief ? 2 : 4); terms > 0; terms--)
        add_random_term(&trial);
    const struct condition *where =
        condition_new(trace, buffer_string(&trial.text), CONDITION_SELECTS);
    require(!where->fault);
    bool *hidden = xcalloc(trace->state_count, sizeof *hidden);
    if (trace_find_state(trace, "Running") != NO_ID) {
        hidden[trace_find_state(trace, "Running")] = true;
        buffer_add_string(&trial.sql, " AND state != 'Running'");
    }
    trial.request = (struct analysis_request){store,
                                              {window, VIEW_RANK, NULL, hidden, where},
                                              .jobs = 1 + (unsigned)(seed % 3),
                                              .bins = 7,
                                              .digits = -1};

    bool is_whole_run = window.from == 0 && window.to == trace->span;
    check_list(&trial, INSTANCE_DURATION);
    check_list(&trial, (enum instance_column)(seed % INSTANCE_COLUMN_COUNT));
    if (!is_brief)
        check_tables(&trial, is_whole_run);
    if (is_whole_run)
        check_search(&trial);
    condition_unref(where);
    free(hidden);
    buffer_free(&trial.text);
    buffer_free(&trial.sql);
}

static void lists_tables_and_searches_agree_with_sql(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct model *model = model_new(seed, 3000);
        for (uint64_t round = 0; round < 26; round++) {
            struct range window =
                round % 2 ? model_random_window(model) : (struct range){0, model->span};
            if (range_length(window) > 0)
                try_random_condition(model->store, window, seed * 26 + round, false);
        }
        model_free(model);
    }
}

/* Long enough to be read in slices, with lengths that grow and tie. */
static void so_do_lists_of_a_long_thread(void **state)
{
    (void)state;
    enum { COUNT = 140000 };
    struct buffer csv = {0};
    uint64_t seed = 7;
    buffer_add_string(&csv, "rank,state,start_ns,end_ns,bytes,tag\n0,wait,0,14000000,,\n");
    for (int i = 0; i < COUNT; i++)
        buffer_printf(&csv, "%d,%s,%d,%d,%d,%d\n", i % 50 == 0, i % 3 ? "MPI_Wait" : "step2",
                      i * 100, i * 100 + (int)random_below(&seed, 3) + i / 50000,
                      (int)random_below(&seed, 5000), i % 7);
    struct store *store = open_content(buffer_text(&csv));
    for (uint64_t round = 0; round < 9; round++)
        try_random_condition(
            store, round % 2 ? (struct range){1000050, 13000000} : (struct range){0, 14000000},
            round, true);
    store_close(store);
    buffer_free(&csv);
}

static int64_t total_where(struct analysis_request request, const char *text)
{
    request.selection.where = condition_new(store_trace(request.store), text, CONDITION_SELECTS);
    int64_t total = total_of(&request, "type/rank");
    condition_unref(request.selection.where);
    return total;
}

/* This covers Running, and exclusive times that a window cuts. */
static void a_condition_and_its_opposite_make_the_whole(void **state)
{
    (void)state;
    static const char *const halves[][2] = {
        {"dur>20ns", "dur<=20ns"}, {"self<9ns", "self>=9ns"}, {"rank=0", "rank!=0"}};
    struct store *store =
        open_content(TEXT("rank,state,start_ns,end_ns\n0,MPI_Init,0,5\n0,MPI_Send,30,60\n0,MPI_"
                          "Send,64,65\n1,MPI_Recv,1,40\n1,MPI_Recv,90,100\n"));
    struct analysis_request request = {store, {.window = {20, 80}}, .jobs = 2};
    assert_int_equal(total_where(request, "Running dur>20ns"), 10 + 40);
    for (uint64_t seed = 0; seed <= 6; seed++) {
        struct model *model = seed ? model_new(seed, 3000) : NULL;
        if (model)
            request = (struct analysis_request){
                model->store, {.window = {model->span / 3, model->span}}, .jobs = 2};
        for (size_t i = 0; i < COUNT_OF(halves); i++)
            assert_int_equal(total_where(request, halves[i][0]) +
                                 total_where(request, halves[i][1]),
                             total_of(&request, "type/rank"));
        if (model)
            model_free(model);
    }
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_mean_what_they_say),
        cmocka_unit_test(a_fault_has_its_place),
        cmocka_unit_test(any_text_is_a_condition_or_has_a_fault),
        cmocka_unit_test(the_command_line_applies_a_condition_or_refuses_it),
        cmocka_unit_test(a_mistyped_name_gets_the_nearest),
        cmocka_unit_test(lists_tables_and_searches_agree_with_sql),
        cmocka_unit_test(so_do_lists_of_a_long_thread),
        cmocka_unit_test(a_condition_and_its_opposite_make_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
