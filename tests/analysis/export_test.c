#include "support/random_trace.h"

#include "layup/analysis/export.h"
#include "layup/analysis/pivot.h"

#include <unistd.h>

static struct table *durations_of(const struct analysis_request *request)
{
    /* Exports hold recorded intervals, so a selection reads back with other gaps. */
    const struct trace *trace = store_trace(request->store);
    bool *hidden = xcalloc(trace->state_count, sizeof *hidden);
    if (request->selection.hidden_states)
        memcpy(hidden, request->selection.hidden_states, trace->state_count);
    for (uint32_t kind = 0; kind < trace->kind_count; kind++)
        hidden[trace_state_of(trace, kind)] |= trace_is_derived(trace, kind);
    struct analysis_request recorded = *request;
    recorded.selection.hidden_states = hidden;

    struct table *table;
    struct error err;
    require_ok(pivot_compute(&recorded, (const char *[]){"rank:thread/type"}, 1, &table, &err),
               &err);
    free(hidden);
    return table;
}

static struct analysis_request whole_of(struct store *store)
{
    return (struct analysis_request){
        .store = store, .selection.window = {0, store_trace(store)->span}, .jobs = 1, .digits = -1};
}

static size_t find_label(const struct label *labels, size_t count, const char *text)
{
    size_t at = 0;
    while (at < count && strcmp(labels[at].text, text) != 0)
        at++;
    return at;
}

/* A row or column without any time may be missing from the other table. */
static void check_contained(const struct table *part, const struct table *whole)
{
    for (size_t i = 0; i < part->row_count * part->column_count; i++) {
        size_t row =
            find_label(whole->rows, whole->row_count, part->rows[i / part->column_count].text);
        size_t column = find_label(whole->columns, whole->column_count,
                                   part->columns[i % part->column_count].text);
        bool is_there = row < whole->row_count && column < whole->column_count;
        assert_int_equal(is_there ? table_at(whole, row, column)->integer : 0,
                         part->values[i].integer);
    }
}

static void check_reads_back(const struct analysis_request *request, enum export_format format)
{
    const char *path = scratch_path(format == EXPORT_JSON ? "out.json" : "out.csv");
    struct error err;
    require_ok(export_save(request, format, path, &err), &err);
    struct table *before = durations_of(request);
    if (before->row_count > 0) {
        struct analysis_request again = whole_of(open_trace(path));
        struct table *after = durations_of(&again);
        assert_string_equal(warnings_of(again.store), "");
        check_contained(before, after);
        check_contained(after, before);
        table_free(after);
        store_close(again.store);
    }
    table_free(before);
}

static void any_selection_reads_back(void **state)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        struct model *model = model_new(seed, seed == 6 ? 30000 : 1500);
        for (int round = 0; round < (seed == 6 ? 2 : 12); round++) {
            bool hidden[MODEL_STATES + 1], rows[MODEL_THREAD_LIMIT * MODEL_CPUS];
            for (size_t i = 0; i < COUNT_OF(rows); i++)
                rows[i] = random_below(&model->seed, 4) > 0;
            for (size_t i = 0; i < COUNT_OF(hidden); i++)
                hidden[i] = random_below(&model->seed, 3) == 0;
            struct analysis_request request = whole_of(model->store);
            if (round > 1)
                request.selection.window = model_random_window(model);
            request.selection.view = (enum view)random_below(&model->seed, VIEW_COUNT);
            request.selection.hidden_states = round % 2 ? hidden : NULL;
            request.selection.rows = round % 3 == 2 ? rows : NULL;
            check_reads_back(&request, round % 4 == 1 || round % 4 == 2 ? EXPORT_CSV : EXPORT_JSON);
        }
        model_free(model);
    }
}

static void awkward_names_stay_text_and_read_back(void **state)
{
    static const char *const names[] = {"=1+1", "'=1+1",   "'",       " a ", "a '",
                                        "-x",   "-1.5",    "'-",      "@y",  "\tz",
                                        "a\nb", "\"q\",;", "\033[0m", "<é>&"};
    struct buffer json = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        buffer_printf(&json, "%c{\"ph\":\"X\",\"ts\":%zu,\"dur\":1,\"args\":{\"n\":1},\"name\":",
                      i ? ',' : '[', i);
        buffer_add_json(&json, text_of(names[i]));
        buffer_add_byte(&json, '}');
    }
    buffer_add_byte(&json, ']');
    const char *path = scratch_file("names.json", buffer_text(&json));
    struct analysis_request request = whole_of(open_trace(path));
    check_reads_back(&request, EXPORT_JSON);
    assert_int_equal(RUN_LAYUP("export", path, "-o", "out.csv").status, 0);
    const char *listing = "SELECT state, begin_ns FROM intervals";
    assert_string_equal(RUN_LAYUP("sql", "out.csv", listing, "--format=csv").out,
                        RUN_LAYUP("sql", path, listing, "--format=csv").out);
    assert_null(strstr(file_content(scratch_path("out.csv")).data, ",="));
    assert_contains(RUN_LAYUP("sql", "out.csv", "SELECT attributes FROM intervals").out,
                    "\n{\"n\":1}\n");

    assert_int_equal(RUN_LAYUP("export", path, "-o", "out.svg").status, 0);
    assert_contains(file_content(scratch_path("out.svg")).data, "&gt;&amp;");
    assert_int_equal(RUN_LAYUP("export", path, "-o", "out.folded").status, 0);
    assert_contains(file_content(scratch_path("out.folded")).data, "a b 1000\n");
    assert_int_equal(RUN_LAYUP("export", path, "-o", "out.stats").status, 0);
    assert_string_equal(file_content(scratch_path("out.stats")).data, RUN_LAYUP("stats", path).out);
    assert_int_equal(RUN_LAYUP("export", path, "-o", "out.png").status, 2);

    struct error err;
    atomic_bool cancel = true;
    request.cancel = &cancel;
    require(!export_save(&request, EXPORT_CSV, scratch_path("half.csv"), &err));
    require(access(scratch_path("half.csv"), F_OK) != 0);
    store_close(request.store);
    buffer_free(&json);
}

static void chrome_keeps_the_other_events(void **state)
{
    const char *path = scratch_file(
        "events.json",
        TEXT("[{\"ph\":\"X\",\"name\":\"a\",\"tid\":0,\"ts\":0,\"dur\":9},"
             "{\"ph\":\"M\",\"name\":\"thread_name\",\"tid\":0,\"args\":{\"name\":\"io\"}},"
             "{\"ph\":\"i\",\"name\":\"tick\",\"tid\":0,\"ts\":4},"
             "{\"ph\":\"s\",\"name\":\"m\",\"id\":1,\"tid\":0,\"ts\":3},"
             "{\"ph\":\"f\",\"name\":\"m\",\"id\":1,\"tid\":0,\"ts\":5},"
             "{\"ph\":\"C\",\"name\":\"heap\",\"ts\":1,\"args\":{\"value\":2.5}}]"));
    assert_int_equal(RUN_LAYUP("export", path, "--from", "2us", "-o", "slice.json").status, 0);
    assert_string_equal(RUN_LAYUP("sql", "slice.json", "--format", "csv",
                                  "SELECT t.name, i.time_ns AS i, a.end_ns AS a, c.value FROM "
                                  "threads t, instants i, arrows a, counters c")
                            .out,
                        "name,i,a,value\nio,2000,3000,2.5\n");

    const char *launches = source_path("sample-logs/training.json.gz");
    const char *query = "SELECT * FROM arrows";
    assert_int_equal(RUN_LAYUP("export", launches, "-o", "all.json").status, 0);
    assert_string_equal(RUN_LAYUP("sql", "all.json", query).out,
                        RUN_LAYUP("sql", launches, query).out);
}

static void each_ranks_launches_read_back_once(void **state)
{
    const char *count =
        "--format csv 'SELECT from_rank, to_rank, count(*) FROM arrows GROUP BY 1, 2'";
    run_shell("for r in 0 1; do gzip -dc %s | sed \"s/\\\"rank\\\": *0/\\\"rank\\\":$r/\" "
              ">gpu$r.json; done;"
              "$LAYUP export gpu?.json -o both.json",
              source_path("sample-logs/training.json.gz"));
    const char *expected = run_shell("$LAYUP sql gpu?.json %s", count).out;
    assert_contains(expected, "\n1,1,");
    assert_string_equal(run_shell("$LAYUP sql both.json %s", count).out, expected);
}

static const char *answers_of(const char *trace)
{
    struct outcome outcome = run_shell(
        "t='%s'; $LAYUP stats $t --report waits --report messages --report device --table node/cpu"
        " && $LAYUP sql $t 'SELECT * FROM intervals' && $LAYUP sql $t 'SELECT * FROM arrows'",
        trace);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void chrome_keeps_cpus_messages_and_devices(void **state)
{
    static const char *const samples[] = {"sample-logs/solver", "sample-logs/training.json.gz"};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *path = source_path(samples[i]);
        assert_int_equal(RUN_LAYUP("export", path, "-o", "whole.json").status, 0);
        assert_string_equal(answers_of("whole.json"), answers_of(path));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_selection_reads_back),
        cmocka_unit_test(awkward_names_stay_text_and_read_back),
        cmocka_unit_test(chrome_keeps_the_other_events),
        cmocka_unit_test(each_ranks_launches_read_back_once),
        cmocka_unit_test(chrome_keeps_cpus_messages_and_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
