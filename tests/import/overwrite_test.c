/* What -o may replace, and what it may not. */
#include "support/testing.h"

static const char *const commands[] = {
    "export a.csv",
    "stats a.csv",
    "stats a.csv --report rows --format csv",
    "info a.csv --format json",
    "findings a.csv --format csv",
    "diff a.csv a.csv",
    "sql a.csv 'SELECT state, begin_ns, end_ns FROM intervals' --format csv",
};

static int make_traces(void **state)
{
    return run_shell(
               "printf 'rank,state,start,end\\n0,work,0,1\\n' >a.csv; mkdir t; cp a.csv t/b.csv;"
               "cp %s t/packed.json; cp -r %s t; $LAYUP import a.csv -o t/imported.stats;"
               "printf PERFILE2 >t/perf.csv; ln -s archive/run.def t/link.json;"
               "{ printf '{\"notes\":\"%%0300000d\",' 0;"
               "  echo '\"traceEvents\":[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1}]}'; } "
               ">t/late.json",
               source_path("sample-logs/training.json.gz"), source_path("tests/faults/archive"))
        .status;
}

static void no_command_replaces_a_trace(void **state)
{
    static const char *const traces[] = {"a.csv",
                                         "t/b.csv",
                                         "t/packed.json",
                                         "t/imported.stats",
                                         "t/perf.csv",
                                         "t/link.json",
                                         "t/late.json",
                                         "t/archive/run.def",
                                         "t/archive/run.otf2",
                                         "t/archive/run/1.evt"};
    const char *sums = "find a.csv t -type f | sort | xargs cksum",
               *before = run_shell("%s", sums).out;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t trace = 0; trace < COUNT_OF(traces); trace++)
            assert_int_equal(run_shell("$LAYUP %s -o %s", commands[i], traces[trace]).status, 2);
    assert_string_equal(run_shell("%s", sums).out, before);
}

/* A copy has lost the label that layup gives its outputs. */
static void a_command_replaces_its_own_output(void **state)
{
    static const char *const endings[] = {"json", "csv", "svg", "folded", "stats"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t ending = 0; ending < (i ? 1 : COUNT_OF(endings)); ending++) {
            struct outcome outcome =
                run_shell("o=out.%s; run() { $LAYUP %s -o $o; }; echo notes >$o; run && run &&"
                          "cat $o >copy && mv copy $o && run",
                          endings[ending], commands[i]);
            assert_int_equal(outcome.status, 0);
        }
}

static void an_open_stream_is_written_to_and_not_replaced(void **state)
{
    static const char *const streams[] = {"/dev/stdout", "/dev/stderr", "/dev/fd/7",
                                          "/proc/self/fd/1", "to-stdout"};
    run_shell("ln -s /dev/stdout to-stdout");
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        assert_string_equal(run_shell("(echo before; $LAYUP sql a.csv 'SELECT 1 AS n' -o %s; "
                                      "$LAYUP stats a.csv --table all/all/count -o %s;"
                                      " echo after) >log 2>&1 7>&1; cut -f1 log",
                                      streams[i], streams[i])
                                .out,
                            "before\nn\n1\nall/all/count\nall\nafter\n");
    assert_string_equal(
        run_shell("echo kept >log; $LAYUP import a.csv -o /dev/stdout >>log; echo $?; cat log").out,
        "1\nkept\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_replaces_a_trace),
        cmocka_unit_test(a_command_replaces_its_own_output),
        cmocka_unit_test(an_open_stream_is_written_to_and_not_replaced),
    };
    return cmocka_run_group_tests(tests, make_traces, NULL);
}
