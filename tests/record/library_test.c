#include "recorded.h"

#include <signal.h>

static void nothing_is_recorded_unasked(void **state)
{
    assert_string_equal(run_shell("mkdir calm && cd calm && '%s' everything && ls", SCENES).out,
                        "");
    assert_string_equal(
        run_shell("cd calm && LAYUP_RECORD_DIR=$PWD/run '%s' silent && ls", SCENES).out, "");
}

static void programs_start_it_themselves_and_pair_messages(void **state)
{
    assert_string_equal(run_shell("'%s' own-start 0; '%s' own-start 1", SCENES, SCENES).out,
                        "0101");
    assert_string_equal(answer("own/run", "SELECT rank, thread, state, cpu >= 0 FROM intervals"),
                        "0,0,talk,1\n1,0,talk,1\n");
    assert_string_equal(answer("own/run", "SELECT count(*), sum(bytes) FROM arrows"), "1,64\n");
    assert_string_equal(warnings_about("own/run"), "");

    assert_string_equal(record_scene("asked", "own-start 1").out, "11");
    assert_string_equal(counts_by_state("asked"), "before,1\ntalk,1\n");
}

static void a_pause_keeps_the_nesting(void **state)
{
    record_well("paused", "paused");
    assert_string_equal(answer("paused", "SELECT state, depth FROM intervals ORDER BY begin_ns"),
                        "outer,0\ninner,1\nlast,1\n");
    assert_string_equal(answer("paused", "SELECT count(*) FROM instants"), "0\n");
    assert_string_equal(warnings_about("paused"), "");
}

static void many_long_and_undescribed_states_are_kept(void **state)
{
    record_well("odd", "odd-states");
    assert_string_equal(answer("odd", "SELECT count(*), count(DISTINCT state), max(length(state)), "
                                      "sum(state = 'undescribed') FROM intervals"),
                        "3002,1002,16384,1\n");
}

static void an_interval_takes_few_bytes(void **state)
{
    record_well("many", "plain 100000");
    assert_string_equal(counts_by_state("many"), "work,100000\n");
    assert_true(bytes_in("many") <= 16 * 100000);
}

static void device_work_fills_the_kernels_report(void **state)
{
    record_well("gpu", "kernels");
    assert_string_equal(
        answer("gpu", "SELECT thread, category, count(*), sum(end_ns - begin_ns) FROM intervals "
                      "WHERE state = 'gemm' GROUP BY 1, 2"),
        "1,kernel,5,10000\n2,kernel,5,10000\n");
    const char *report = RUN_LAYUP("stats", "gpu", "--report", "kernels", "--format", "csv").out;
    assert_contains(report, "gemm,0.000002,");
    assert_contains(report, "gemm,0.000020,");
    assert_string_equal(answer("gpu", "SELECT count(*) FROM arrows"), "10\n");
}

static void a_child_has_a_file_only_if_it_records(void **state)
{
    assert_contains(record_scene("forks", "forks").errors, "recorded 3 processes");
    assert_string_equal(counts_by_state("forks"), "between,600\nchild,500\nparent,1\nwork,7\n");
    assert_string_equal(
        answer("forks", "SELECT DISTINCT rank FROM intervals WHERE state = 'child'"), "2\n");
    assert_string_equal(warnings_about("forks"), "");
}

static void a_kill_loses_nothing(void **state)
{
    struct outcome outcome = record_scene("killed", "killed 12345");
    assert_int_equal(outcome.status, 128 + 9);
    assert_contains(outcome.errors, "signal 9");
    assert_string_equal(counts_by_state("killed"), "stuck,1\nwork,12345\n");
    assert_contains(warnings_about("killed"), "never ended");
}

static void a_full_disk_is_one_message(void **state)
{
    struct outcome outcome = record_scene("full", "limited 20000");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "0\n");
    const char *message = strstr(outcome.errors, "the program goes on unrecorded");
    require(message);
    assert_null(strstr(message + 1, "the program goes on unrecorded"));
    assert_contains(warnings_about("full"), "stopped early");
    /* What was open then is not known to have lasted through the sleep that followed. */
    assert_string_equal(answer("full", "SELECT count(*) > 1000, max(end_ns) - max(begin_ns) < 2e8 "
                                       "FROM intervals"),
                        "1,1\n");

    /* Here even the message does not fit. */
    assert_int_equal(record_scene("fuller", "limited 1 >/dev/null 2>errors").status, 0);
    assert_string_equal(record_scene("roomy", "limited 100000000").out, "1\n");
}

static void a_truncated_file_stops_only_the_recording(void **state)
{
    for (const char *const *scene = (const char *[]){"cut-short 0", "cut-short 5000", NULL}; *scene;
         scene++) {
        run_shell("rm -rf cut");
        struct outcome outcome = record_scene("cut", *scene);
        assert_int_equal(outcome.status, 0);
        assert_string_equal(outcome.out, "done\n");
        assert_contains(outcome.errors, "its file was cut short");
    }
    assert_string_equal(answer("cut", "SELECT count(*) > 100 FROM intervals"), "1\n");
}

static void the_programs_bus_errors_are_its_own(void **state)
{
    assert_int_equal(record_scene("bus", "bus-error 0").status, 128 + SIGBUS);
    assert_string_equal(record_scene("handled", "bus-error 1").out, "caught");
}

static void flux_gives_the_rank(void **state)
{
    run_shell("export LAYUP_RECORD_DIR=$PWD/flux FLUX_JOB_SIZE=2; "
              "FLUX_TASK_RANK=1 '%s' plain 5; FLUX_TASK_RANK=0 '%s' plain 3",
              SCENES, SCENES);
    assert_string_equal(answer("flux", "SELECT rank, count(*) FROM intervals GROUP BY 1"),
                        "0,3\n1,5\n");
}

static void the_programs_descriptors_are_its_own(void **state)
{
    assert_string_equal(record_scene("daemon", "closes-all").out, "0\n");
    assert_string_equal(counts_by_state("daemon"), "work,10000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_recorded_unasked),
        cmocka_unit_test(programs_start_it_themselves_and_pair_messages),
        cmocka_unit_test(a_pause_keeps_the_nesting),
        cmocka_unit_test(many_long_and_undescribed_states_are_kept),
        cmocka_unit_test(an_interval_takes_few_bytes),
        cmocka_unit_test(device_work_fills_the_kernels_report),
        cmocka_unit_test(a_child_has_a_file_only_if_it_records),
        cmocka_unit_test(a_kill_loses_nothing),
        cmocka_unit_test(a_full_disk_is_one_message),
        cmocka_unit_test(a_truncated_file_stops_only_the_recording),
        cmocka_unit_test(the_programs_bus_errors_are_its_own),
        cmocka_unit_test(flux_gives_the_rank),
        cmocka_unit_test(the_programs_descriptors_are_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
