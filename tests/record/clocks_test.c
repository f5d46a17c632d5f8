/* Recordings whose clocks differ and drift. In truth, all ranks begin a call every 0.1 s. */
#include "recorded.h"

/* The furthest that a call begins from its true time, in nanoseconds. */
#define WORST_ERROR                                                                           \
    "SELECT max(abs(begin_ns - place * 100000000)) FROM (SELECT begin_ns, row_number() OVER " \
    "(PARTITION BY rank ORDER BY begin_ns) - 1 AS place FROM intervals)"
#define BACKWARD "SELECT count(*), sum(end_ns < begin_ns) FROM arrows"

/* The node's name is at byte 88 of a file. */
static void record_ring(const char *scene, const char *node)
{
    require(run_shell("rm -rf ring; for rank in 0 1 2 3; do "
                      "LAYUP_RECORD_DIR=$PWD/ring '%s' %s $rank & wait; printf \"%s\\0\" | "
                      "dd of=\"$(echo ring/*-$!-0.lrec)\" bs=1 seek=88 conv=notrunc; done",
                      SCENES, scene, node)
                .status == 0);
}

static long long worst_error(const char *path, const char *alignment)
{
    const char *out =
        RUN_LAYUP("sql", path, WORST_ERROR, "--format", "csv", "--align", alignment).out;
    require(strchr(out, '\n'));
    return strtoll(strchr(out, '\n'), NULL, 10);
}

static void nodes_agree_over_the_whole_run(void **state)
{
    record_ring("two-way-ring", "node$rank");
    assert_string_equal(answer("ring", BACKWARD), "4000,0\n");
    assert_in_range(worst_error("ring", "clock"), 0, 1000);

    assert_int_equal(RUN_LAYUP("import", "ring", "-o", "ring.layup").status, 0);
    assert_in_range(worst_error("ring.layup", "clock"), 0, 1000);
}

/* A straight line would be up to 40 microseconds off. */
static void clocks_that_change_speed_are_followed(void **state)
{
    record_ring("wandering-ring", "node$rank");
    assert_string_equal(answer("ring", BACKWARD), "4000,0\n");
    assert_in_range(worst_error("ring", "clock"), 0, 15000);
}

/* One way, a message's flight cannot be told from an offset, but the drift still can. */
static void messages_that_go_one_way_show_the_drift(void **state)
{
    record_ring("one-way-ring", "node$rank");
    assert_string_equal(answer("ring", BACKWARD), "4000,0\n");
    assert_in_range(worst_error("ring", "clock"), 0, 10000);
}

/* What is left is the drift: 90 ppm for 50 s, between the two furthest clocks. */
static void parts_are_moved_by_their_offsets(void **state)
{
    record_ring("two-way-ring", "node$rank");
    run_shell("for k in 0 1; do $LAYUP import ring --shard $k/2 -o parts; done");
    assert_in_range(worst_error("parts", "clock"), 0, 6000000);
}

static void ranks_of_one_node_are_moved_only_on_request(void **state)
{
    record_ring("two-way-ring", "node");
    assert_true(worst_error("ring", "clock") > 6900000000);
    const char *report = RUN_LAYUP("stats", "ring", "--report", "clocks", "--format", "json").out;
    assert_contains(report, "rank 1 drifts most: it gains 50");
    assert_contains(report, "with --align messages, 0.");
    assert_in_range(worst_error("ring", "messages"), 0, 1000);
    assert_true(worst_error("ring", "clock") > 6900000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_agree_over_the_whole_run),
        cmocka_unit_test(clocks_that_change_speed_are_followed),
        cmocka_unit_test(messages_that_go_one_way_show_the_drift),
        cmocka_unit_test(parts_are_moved_by_their_offsets),
        cmocka_unit_test(ranks_of_one_node_are_moved_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
