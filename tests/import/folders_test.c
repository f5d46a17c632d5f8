/* Every trace in a folder counts once, and nothing else in it counts or makes it seem changed. */
#include "support/testing.h"

#include <sys/xattr.h>

/* `trace RANK NS` prints a trace of one interval, and `total PATH...` adds up a trace's time. */
#define SHELL                                                                      \
    "trace() { printf 'rank,state,start_ns,end_ns\\n%%s,work,0,%%s\\n' $1 $2; };"  \
    "total() { $LAYUP sql \"$@\" 'SELECT sum(end_ns - begin_ns) FROM intervals' |" \
    "          tail -1 | tr -d ' '; }; "

static int make_folder(void **state)
{
    return run_shell(SHELL
                     "rm -rf d e cache; mkdir d e; trace 0 100 >d/r0.csv; trace 1 11 >d/r1.csv")
        .status;
}

static void outputs_beside_a_trace_are_passed_over(void **state)
{
    struct outcome outcome = run_shell(
        SHELL
        "for n in 1 2; do for name in a.json b.csv c.stats; do $LAYUP export d -o d/$name; done;"
        "  $LAYUP import d -o d/run.layup >&2; $LAYUP stats d -o d/tables.txt;"
        "  $LAYUP sql d 'SELECT * FROM intervals' --format csv >all; mv all d; gzip -f d/a.json;"
        "  total d; total d/*; done");
    assert_string_equal(outcome.out, "111\n111\n111\n111\n");
    assert_contains(RUN_LAYUP("info", "d").out, "a.json.gz and 3 other files: passed over");
    assert_string_equal(run_shell(SHELL
                                  "$LAYUP export d/* -o d/b.csv && total d/b.csv;"
                                  "cp d/b.csv e; echo notes >e/notes; total e; total d/r0.csv e")
                            .out,
                        "111\n111\n211\n");
}

static void a_querys_table_is_passed_over_until_it_is_rewritten(void **state)
{
    if (setxattr(scratch_file("probe", TEXT("")), "user.probe", "1", 1, 0) != 0)
        skip();
    assert_string_equal(
        run_shell(SHELL "for columns in state rank,state; do $LAYUP sql d --format csv -o d/q.csv"
                        " \"SELECT $columns, begin_ns, end_ns FROM intervals\" && total d; done;"
                        "trace 2 1000 >d/q.csv; total d")
            .out,
        "111\n111\n1111\n");
}

static void a_file_with_several_names_counts_once(void **state)
{
    struct outcome outcome =
        run_shell(SHELL "ln -s r1.csv d/latest; ln d/r0.csv d/zero; ln -s ../d/r0.csv e/x.csv;"
                        "total d; total d/*; total d e ./d/r0.csv d/r0.csv;"
                        "$LAYUP sql d 'SELECT file FROM threads' | grep -o '[^/]*$'");
    assert_string_equal(outcome.out, "111\n111\n111\nfile\nr0.csv\nr1.csv\n");
    assert_string_equal(outcome.errors, "");
}

static void a_file_beside_itself_packed_counts_once(void **state)
{
    assert_string_equal(run_shell(SHELL "gzip -k d/r0.csv; zstd -q d/r?.csv; total d; total d/*;"
                                        "rm d/r0.csv; total d;"
                                        "truncate -s -3 d/r1.csv; total d; total d")
                            .out,
                        "111\n111\n111\n111\n111\n");
    struct outcome outcome = run_shell(SHELL "trace 1 22 >d/r1.csv; $LAYUP info d");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "d/r1.csv and d/r1.csv.zst differ");
}

static void a_link_to_nothing_is_pointed_out(void **state)
{
    struct outcome outcome = run_shell(SHELL "total d; ln -s gone d/r2.csv; total d");
    assert_string_equal(outcome.out, "111\n111\n");
    assert_contains(outcome.errors, "r2.csv: passed over: the link leads to no file");
}

static void files_of_one_size_and_date_are_told_apart(void **state)
{
    assert_string_equal(
        run_shell(
            SHELL
            "for n in 1 2 3 4 5; do trace 0 111 >e/x; trace 0 222 >e/y;"
            "for f in x y; do ln -sf e/$f now; total now; done; done | sort | uniq -c | tr -d ' '")
            .out,
        "5111\n5222\n");
}

static void only_traces_decide_whether_to_import_again(void **state)
{
    const char *imports = "ls -i cache";
    run_shell(SHELL "echo started >d/job.log; total d");
    const char *before = run_shell("%s", imports).out;
    struct outcome outcome =
        run_shell(SHELL "echo more >>d/job.log; echo notes >d/notes; touch d/late; total d 2>&-;"
                        "for n in 1 2; do echo '{\"loss\": 1}' >>d/log.jsonl; printf "
                        "'step,loss\\n1,2\\n' >>d/loss.csv;"
                        "$LAYUP export d -o d/x.json 2>&-; total d; done");
    assert_string_equal(outcome.out, "111\n111\n111\n");
    assert_contains(outcome.errors, "late: the file is empty");
    assert_contains(outcome.errors, "not traces, such as job.log");
    assert_string_equal(run_shell("%s", imports).out, before);

    outcome = run_shell(SHELL "trace 2 1000 >d/late; total d; trace 3 2000 >d/notes; total d;"
                              "ls cache | wc -l; $LAYUP cache clear >&2; ls -A cache");
    assert_string_equal(outcome.out, "1111\n3111\n1\n");
}

static void the_cache_may_be_in_the_folder(void **state)
{
    struct outcome outcome =
        run_shell(SHELL "export LAYUP_CACHE_DIR=d; total d; total d; total d/* 2>&-");
    assert_string_equal(outcome.out, "111\n111\n111\n");
    assert_string_equal(outcome.errors, "");
}

static void parts_of_two_runs_are_not_joined(void **state)
{
    const char *import = "$LAYUP import d -o e/parts >&2 --shard";
    struct outcome outcome = run_shell(SHELL "%s 0/2; echo started >d/job.log; $LAYUP export d -o "
                                             "d/r2.csv; mv d/r2.csv d/x.csv; %s 1/2; total e/parts;"
                                             "trace 0 1000 >d/r0.csv; trace 1 222 >d/r1.csv; %s "
                                             "0/2; $LAYUP info e/parts; %s 1/2; total e/parts",
                                       import, import, import, import);
    assert_string_equal(outcome.out, "111\n1222\n");
    assert_contains(outcome.errors, "come from different imports");
    assert_string_equal(
        run_shell(SHELL "mv d/x.csv d/r2.csv; %s 0/2; %s 1/2; total e/parts", import, import).out,
        "1222\n");
}

static void a_long_path_is_no_obstacle(void **state)
{
    struct outcome outcome = run_shell(SHELL "deep=e/$(printf '%%0200d/' 1 2 3 4); mkdir -p $deep; "
                                             "$LAYUP import d -o $deep/x.layup >/dev/null;"
                                             "total $deep/x.layup; LAYUP_CACHE_DIR=$deep total d");
    assert_string_equal(outcome.errors, "");
    assert_string_equal(outcome.out, "111\n111\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(outputs_beside_a_trace_are_passed_over, make_folder),
        cmocka_unit_test_setup(a_querys_table_is_passed_over_until_it_is_rewritten, make_folder),
        cmocka_unit_test_setup(a_file_with_several_names_counts_once, make_folder),
        cmocka_unit_test_setup(a_file_beside_itself_packed_counts_once, make_folder),
        cmocka_unit_test_setup(a_link_to_nothing_is_pointed_out, make_folder),
        cmocka_unit_test_setup(files_of_one_size_and_date_are_told_apart, make_folder),
        cmocka_unit_test_setup(only_traces_decide_whether_to_import_again, make_folder),
        cmocka_unit_test_setup(the_cache_may_be_in_the_folder, make_folder),
        cmocka_unit_test_setup(parts_of_two_runs_are_not_joined, make_folder),
        cmocka_unit_test_setup(a_long_path_is_no_obstacle, make_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
