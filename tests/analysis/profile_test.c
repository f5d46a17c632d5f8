/* Worked examples of concurrency, rows, call trees, histograms and migrations. */
#include "support/testing.h"

static const char *stats_of(const char *log, const char *options)
{
    return run_shell("\"$LAYUP\" stats '%s' --format csv --digits 9 %s",
                     scratch_file("log.txt", text_of(log)), options)
        .out;
}

static void warps_give_the_worked_figures(void **state)
{
    const char *log = "@0,0,15\n@1,5,30\n@0,20,38\n";
    assert_contains(
        stats_of(log, "--report concurrency --bins 4 --to 40ns"),
        "0.000000010,1.5,0.75\n0.000000020,1.5,0.75\n0.000000030,2,1\n0.000000040,0.8,0.4\n");
    assert_contains(
        stats_of(log, "--report rows"),
        "0:0,0.000000033,2,0.000000000,0.000000038,0.000000008,warp 0\n0:1,0.000000025,1,");
    assert_contains(stats_of(log, "--report rows --view rank"), "0,0.000000038,3,");
    assert_contains(stats_of(log, "--report histogram"), "12 ns - 16 ns,1,");
    assert_contains(stats_of("@0:105\n@1:100\n@0:130\n", "--report rows"),
                    ",0.000000030,0.000000030,SM 0\n0:1,");
}

static void partial_overlaps_are_siblings(void **state)
{
    const char *log = "@0,0,10\n@0,5,15\n@0,6,7\n";
    assert_contains(stats_of(log, "--report calltree"),
                    "task,0.000000020,0.000000014,2\n\"task;task\",0.000000001,0.000000001,1\n");
    assert_contains(stats_of(log, "--report calltree --state task"),
                    "task,0.000000020,0.000000015,3\n");
    assert_contains(stats_of(log, "--report concurrency --bins 1"), ",1,1\n");
}

static void a_late_warp_is_found(void **state)
{
    const char *late = scratch_file("late.txt", TEXT("@0,0,100\n@1,0,101\n@2,0,200\n@3,0,99\n"));
    assert_contains(RUN_LAYUP("findings", late, "--format", "json").out,
                    "warp 2 finished last, 100 ns");
    const char *even = scratch_file("even.txt", TEXT("@0,0,100\n@1,0,101\n@2,0,104\n@3,0,99\n"));
    assert_contains(RUN_LAYUP("findings", even, "--format", "json").out, "\"findings\":[]");
}

static void moves_and_shared_cpus_are_counted(void **state)
{
    const char *out =
        stats_of("rank,thread,cpu,state,begin,end\n0,0,0,a,0,2\n0,0,1,a,2,5\n0,1,1,a,0,4\n",
                 "--report migrations --unit s");
    assert_contains(out, "0:0,1,5.000000000,\n0:1,0,4.000000000,\n");
    assert_contains(out, "0:1,~2.000000000,5.000000000\n0:0,0.000000000,2.000000000\n");
}

static void a_window_counts_just_its_own_moves(void **state)
{
    const char *log = "thread,cpu,state,begin,end\n0,0,main,0,9\n0,3,a,1,2\n0,3,a,4,5\n0,5,a,7,8\n";
    assert_contains(stats_of(log, "--report migrations --from 3 --to 6"), "\n0:0,0,");
    log = "thread,cpu,state,begin,end\n0,0,a,0,1\n0,3,a,4,5\n";
    assert_contains(stats_of(log, "--report migrations --from 3"), "\n0:0,1,");
}

static void every_report_heeds_digits(void **state)
{
    const char *out = RUN_LAYUP("stats", source_path("sample-logs/solver"), "--report", "waits",
                                "--digits", "2", "--format", "csv")
                          .out;
    assert_contains(out, "\n2,1.20,0.02,");
}

static void too_much_time_is_an_error(void **state)
{
    struct buffer log = {0};
    buffer_add_string(&log, "rank,state,begin_s,end_s\n0,work,0,2900000000\n");
    for (int rank = 0; rank < 8; rank++)
        buffer_printf(&log, "%d,MPI_Barrier,%d,3000000000\n", rank, rank ? 0 : 2000000000);
    const char *path = scratch_file("ages.csv", buffer_text(&log));
    buffer_free(&log);
    struct outcome outcomes[] = {RUN_LAYUP("findings", path),
                                 RUN_LAYUP("stats", path, "--report", "waits"),
                                 RUN_LAYUP("stats", path, "--report", "critical-path")};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_int_equal(outcomes[i].status, 1);
        assert_contains(outcomes[i].errors, "over 292 years");
    }
    assert_int_equal(RUN_LAYUP("findings", path, "--to", "1000").status, 0);
}

static void notes_of_csv_go_to_standard_error(void **state)
{
    const char *path = scratch_file("warps.txt", TEXT("@0,0,15\n"));
    struct outcome outcome = RUN_LAYUP("stats", path, "--report", "migrations", "--format", "csv");
    assert_string_equal(outcome.out, "migrations\n");
    assert_contains(outcome.errors, "note on migrations: n/a: the trace names no cpus");
}

static void ten_thousand_calls_may_nest(void **state)
{
    struct buffer log = {0};
    for (int depth = 0; depth < 10000; depth++)
        buffer_printf(&log, "@0,%d,%d\n", depth, 20000 - depth);
    const char *out = stats_of(buffer_string(&log), "--report calltree");
    assert_contains(out, "\ntask,0.000020000,0.000000002,1\n");
    assert_contains(out, "task;(others)\",0.000018000,0.000018000,1\n");
    assert_contains(stats_of(buffer_string(&log), "--report calltree --state task"),
                    "\ntask,0.000020000,0.000020000,10000\n");
    buffer_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_give_the_worked_figures),
        cmocka_unit_test(partial_overlaps_are_siblings),
        cmocka_unit_test(a_late_warp_is_found),
        cmocka_unit_test(moves_and_shared_cpus_are_counted),
        cmocka_unit_test(a_window_counts_just_its_own_moves),
        cmocka_unit_test(every_report_heeds_digits),
        cmocka_unit_test(too_much_time_is_an_error),
        cmocka_unit_test(notes_of_csv_go_to_standard_error),
        cmocka_unit_test(ten_thousand_calls_may_nest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
