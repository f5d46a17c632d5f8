/* Worked examples of concurrency, rows, call trees, histograms and percentiles. */
#include "support/random_trace.h"

#include "layup/analysis/pivot.h"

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
    assert_contains(stats_of(log, "--report rows"),
                    "0:0,0.000000033,2,0.000000000,0.000000038,0.000000008\n0:1,0.000000025,1,");
    assert_contains(stats_of(log, "--report rows --view rank"), "0,0.000000038,3,");
    assert_contains(stats_of(log, "--report histogram"), "12 ns - 16 ns,1,");
    assert_contains(stats_of("@0:105\n@1:100\n@0:130\n", "--report rows"),
                    ",0.000000030,0.000000030\n0:1,");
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
    assert_contains(out, "0:0,1,5.000000000\n0:1,0,4.000000000\n");
    assert_contains(out, "0:1,~2.000000000,5.000000000\n0:0,0.000000000,2.000000000\n");
}

static int compare_lengths(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void check_spread(struct model *model, struct range window)
{
    ARRAY(int64_t) lengths = {0};
    int64_t sum = 0;
    for (size_t t = 0; t < model->thread_count; t++) {
        for (size_t i = 0; i < model->threads[t].intervals.count; i++) {
            const struct model_interval *one = &model->threads[t].intervals.items[i];
            int64_t length = overlap_of((struct range){one->begin, one->end}, window);
            sum += length;
            require(!model_in_window(model, one, window) || ARRAY_PUSH(&lengths, length));
        }
    }
    ARRAY_SORT(&lengths, compare_lengths);
    static const char *const specs[] = {"all/all/min(inclusive)", "all/all/p50(inclusive)",
                                        "all/all/p90(inclusive)", "all/all/p99(inclusive)",
                                        "all/all/max(inclusive)", "all/all/mean(inclusive)"};
    static const int64_t percents[] = {0, 50, 90, 99, 100};
    struct inquiry inquiry = {.store = model->store, .selection.window = window, .jobs = 2};
    struct table *tables[COUNT_OF(specs)];
    struct error err;
    require_ok(pivot_compute(&inquiry, specs, COUNT_OF(specs), tables, &err), &err);
    int64_t count = (int64_t)lengths.count;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        assert_int_equal(tables[i]->values->type, count ? VALUE_TIME : VALUE_NONE);
        if (count && i < COUNT_OF(percents))
            assert_int_equal(tables[i]->values->integer,
                             lengths.items[MAX((count * percents[i] + 99) / 100, 1) - 1]);
        else if (count)
            assert_int_equal(tables[i]->values->integer, (sum + count / 2) / count);
        table_free(tables[i]);
    }
    free(lengths.items);
}

static void spreads_equal_brute_force(void **state)
{
    static const size_t sizes[] = {3, 300, 20000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct model *model = model_new(7 + i, sizes[i]);
        check_spread(model, (struct range){0, model->span});
        for (size_t window = 0; window < 10; window++)
            check_spread(model, model_random_window(model));
        model_free(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_give_the_worked_figures),
        cmocka_unit_test(partial_overlaps_are_siblings),
        cmocka_unit_test(a_late_warp_is_found),
        cmocka_unit_test(moves_and_shared_cpus_are_counted),
        cmocka_unit_test(spreads_equal_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
