/* What scripts rely on: output, JSON keys and exit statuses. */
#include "support/testing.h"

#include "cli/commands/commands.h"
#include "cli/common/progress.h"

static const char run_csv[] = "node,rank,thread,cpu,state,start,end\n"
                              "a,0,0,0,Running,10,14\n"
                              "a,0,0,0,MPI_Wait,11,12.5\n"
                              "b,1,0,3,solve,10,13\n";

static int write_trace(void **state)
{
    scratch_file("run.csv", text_of(run_csv));
    return 0;
}

static void expect_output(struct outcome outcome, const char *wanted)
{
    assert_string_equal(outcome.errors, "");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, wanted);
}

static void expect_failure(struct outcome outcome, int status, const char *message)
{
    assert_contains(outcome.errors, message);
    assert_int_equal(outcome.status, status);
    assert_string_equal(outcome.out, "");
    if (status == 1)
        assert_string_equal(strchr(outcome.errors, '\n'), "\n");
}

static void info_has_its_keys_in_every_format(void **state)
{
    expect_output(RUN_LAYUP("info", "run.csv", "--format", "json"),
                  "{\"format\":\"csv\",\"files\":1,\"intervals\":3,\"instants\":0,\"arrows\":0,"
                  "\"counters\":0,\"states\":3,\"span_s\":4,\"rows\":{\"rank\":2,\"rank:thread\":2,"
                  "\"node:thread\":2,\"node:cpu\":2,\"node\":2},\"tables\":[],\"warnings\":[]}\n");
    assert_contains(RUN_LAYUP("info", "run.csv").out, "\nintervals  3\n");
    assert_contains(RUN_LAYUP("info", "run.csv", "--format=csv").out, "\nspan_s,4.000000000\n");
    assert_contains(RUN_LAYUP("info", "run.csv", "--format=stats").out, "\nrows node:cpu\t2\n");
    assert_contains(RUN_LAYUP("info", "run.csv", "--format=markdown").out, "| format | csv |\n");
}

static void stats_gives_the_six_tables(void **state)
{
    expect_output(RUN_LAYUP("stats", "run.csv", "--bins", "2", "--digits", "1"),
                  "Time Bin/node/sum(duration)\ta\tb\n2.0\t1.0\t2.0\n4.0\t0.5\t1.0\n"
                  "\fnode:thread/type/sum(duration)\tMPI_Wait\tsolve\tRunning\n"
                  "a:0\t1.5\t0.0\t2.5\nb:0\t0.0\t3.0\t0.0\n"
                  "\ftype/node:thread/sum(duration)\ta:0\tb:0\n"
                  "MPI_Wait\t1.5\t0.0\nsolve\t0.0\t3.0\nRunning\t2.5\t0.0\n"
                  "\fnode/type/sum(duration)\tMPI_Wait\tsolve\tRunning\n"
                  "a\t1.5\t0.0\t2.5\nb\t0.0\t3.0\t0.0\n"
                  "\ftype/node/sum(duration)\ta\tb\n"
                  "MPI_Wait\t1.5\t0.0\nsolve\t0.0\t3.0\nRunning\t2.5\t0.0\n"
                  "\fnode/cpu/sum(duration)\t0\t3\na\t4.0\t0.0\nb\t0.0\t3.0\n");
}

static void options_stand_anywhere_and_select(void **state)
{
    expect_output(
        RUN_LAYUP("--from", "-2ms", "stats", "--to=1500ms", "run.csv", "--view", "rank", "--rows=0",
                  "--hide", "MPI_*", "--table", "type/all", "--format=json"),
        "{\"from_s\":-0.002,\"to_s\":1.5,\"tables\":[{\"spec\":\"type/all/sum(duration)\","
        "\"index\":[\"Running\"],\"columns\":[\"all\"],\"data\":[[1]]}]}\n");
    expect_output(run_shell("gzip <run.csv | $LAYUP stats --table all/all/count -j1 -- -"),
                  "all/all/count\tall\nall\t3\n");
}

static void a_close_zoom_gets_all_digits(void **state)
{
    expect_output(RUN_LAYUP("stats", "run.csv", "--to", "5ms", "--table", "all/all"),
                  "all/all/sum(duration)\tall\nall\t0.010000\n");
    expect_output(RUN_LAYUP("stats", "run.csv", "--to", "2ns", "--table", "bin/all"),
                  "Time Bin/all/sum(duration)\tall\n"
                  "0.000000001\t0.000000001\n0.000000002\t0.000000001\n");
}

static void wrong_usage_is_2_with_advice(void **state)
{
    expect_failure(RUN_LAYUP("stast", "run.csv"), 2, "did you mean 'stats'?");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--form", "1"), 2, "did you mean --from?");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--view", "node:cpus"), 2, "mean 'node:cpu'?");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--from"), 2, "needs a value");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--from", "soon"), 2, "'soon' is not a time");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--from=2", "--to=1"), 2, "is not before");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--from=9"), 2, "lasts from 0 to 4s");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--table", "type"), 2, "ROWS/COLUMNS");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--table", "gpu/all"), 2, "not a dimension");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--table", "cpu/all/x"), 2, "not a measure");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--bins", "0"), 2, "from 1 to");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--rows", "z"), 2, "matches none");
    expect_failure(RUN_LAYUP("show", "run.csv", "--size", "80"), 2, "is not a size");
    expect_failure(RUN_LAYUP("info", "run.csv", "--bins", "3"), 2, "'layup stats' does");
    expect_failure(RUN_LAYUP("info"), 2, "name a trace");
}

static void bad_input_is_1_and_one_line(void **state)
{
    scratch_file("empty", TEXT(""));
    scratch_file("prose", TEXT("Nothing to see here.\n"));
    expect_failure(RUN_LAYUP("info", "absent.json"), 1, "absent.json");
    expect_failure(RUN_LAYUP("stats", "empty"), 1, "empty");
    expect_failure(RUN_LAYUP("info", "prose"), 1, "prose");
    expect_failure(RUN_LAYUP("info", "a\033[2J\n.csv"), 1, "a [2J .csv");
    expect_failure(run_shell("$LAYUP info run.csv >/dev/full"), 1, "standard output");
}

static void damage_is_a_warning(void **state)
{
    scratch_file("cut.csv", TEXT("state,start,end\na,0,1\nb,2,oops\n"));
    struct outcome outcome = RUN_LAYUP("stats", "cut.csv", "--table", "type/all/count");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "type/all/count\tall\na\t1\n");
    assert_contains(outcome.errors, "layup: warning: cut.csv");
}

static void limits_are_errors_not_wrong_numbers(void **state)
{
    scratch_file("long.csv", TEXT("thread,state,start_s,end_s\n0,a,0,3900000000\n"
                                  "1,a,0,3900000000\n2,a,0,3900000000\n"));
    expect_failure(RUN_LAYUP("stats", "long.csv", "--table", "all/all"), 1, "too large");
    expect_failure(RUN_LAYUP("stats", "run.csv", "--table", "bin/bin", "--bins", "5000"), 1,
                   "cells; narrow it");
}

static void output_is_whole_and_never_over_a_trace(void **state)
{
    expect_output(RUN_LAYUP("stats", "run.csv", "-o", "all.stats"), "");
    const char *whole = RUN_LAYUP("stats", "run.csv").out;
    assert_string_equal(file_content(scratch_path("all.stats")).data, whole);

    expect_failure(run_shell("ulimit -f 1; $LAYUP stats run.csv --bins 900 -o all.stats"), 1,
                   "all.stats");
    assert_string_equal(file_content(scratch_path("all.stats")).data, whole);
    expect_output(run_shell("ls -A | grep all.stats"), "all.stats\n");

    expect_failure(run_shell("ln -sf run.csv link; $LAYUP stats run.csv -o link"), 2, "a trace");
    expect_failure(run_shell("$LAYUP info - -o run.csv <run.csv"), 2, "a trace");
    assert_string_equal(file_content(scratch_path("run.csv")).data, run_csv);
}

static void a_closed_pipe_ends_quietly(void **state)
{
    expect_output(run_shell("trap '' PIPE; $LAYUP stats run.csv --bins 20000 | head -c 4"), "Time");
}

static void every_command_has_help(void **state)
{
    for (size_t i = 0; i < command_count; i++) {
        struct outcome outcome = run_shell("$LAYUP %s --help", commands[i].name);
        assert_int_equal(outcome.status, 0);
        require(commands[i].examples[0].line);
        assert_contains(outcome.out, commands[i].examples[0].line);
        for (struct text rest = text_of(outcome.out); rest.size > 0;)
            assert_in_range(text_split(&rest, '\n').size, 0, 80);
    }
    assert_true(text_starts(text_of(RUN_LAYUP("--version").out), "layup "));
}

static void progress_tells_bytes_rate_and_time_left(void **state)
{
    struct import_progress progress = {1 << 28, 1 << 30, -1, 2 * NS_PER_SECOND};
    struct buffer line = {0};
    progress_describe(&progress, 80, &line);
    assert_contains(buffer_string(&line), "[#####---------------]  25%");
    assert_contains(buffer_string(&line), "MB/s  6 s left");
    buffer_clear(&line);
    progress_describe(&progress, 20, &line);
    assert_int_equal(line.size, 19);
    buffer_free(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(info_has_its_keys_in_every_format),
        cmocka_unit_test(stats_gives_the_six_tables),
        cmocka_unit_test(options_stand_anywhere_and_select),
        cmocka_unit_test(a_close_zoom_gets_all_digits),
        cmocka_unit_test(wrong_usage_is_2_with_advice),
        cmocka_unit_test(bad_input_is_1_and_one_line),
        cmocka_unit_test(damage_is_a_warning),
        cmocka_unit_test(limits_are_errors_not_wrong_numbers),
        cmocka_unit_test(output_is_whole_and_never_over_a_trace),
        cmocka_unit_test(a_closed_pipe_ends_quietly),
        cmocka_unit_test(every_command_has_help),
        cmocka_unit_test(progress_tells_bytes_rate_and_time_left),
    };
    return cmocka_run_group_tests(tests, write_trace, NULL);
}
