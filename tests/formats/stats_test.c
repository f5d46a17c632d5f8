#include "support/reading.h"

static const char standard[] = "Time Bin/node/sum(duration)\t0\t1\n"
                               "0.500000\t0.250000\t0.000000\n"
                               "1.000000\t0.125000\t2.000001\n"
                               "\ftype/node/sum(duration)\t0\t1\n"
                               "read/write\t0.375000\t2.000001\n"
                               "cpu/all\t1.000000\t0.000000\n"
                               "\fnode/category/count\t\tmpi\n"
                               "0\t3\t4\n";

static const char *written_again(const char *content)
{
    struct outcome outcome = RUN_LAYUP("stats", scratch_file("tables", text_of(content)));
    assert_string_equal(outcome.errors, "");
    return outcome.out;
}

static void the_standard_layout_is_written_again(void **state)
{
    assert_string_equal(written_again(standard), standard);
}

static void exports_are_written_again(void **state)
{
    static const char *const options[] = {
        "",
        "--digits 0",
        "--from 1ms --to 1001us",
        "--table type/category/count --table 'category/bin' --table 'all/type/sum(inclusive)'",
        "--table bin:rank/category --table rank:type/cpu --digits 9",
        "--hide '*'",
    };
    scratch_file("run.csv", TEXT("rank,state,start,end\n0,a/b,0,2\n0,node/cpu,1,1.5\n"
                                 "1,\"\"\"q\"\", #1\",0.25,3\n"));
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct outcome outcome = run_shell("$LAYUP stats run.csv %s > %zu.stats && "
                                           "$LAYUP stats %zu.stats | cmp - %zu.stats",
                                           options[i], i, i, i);
        assert_string_equal(outcome.errors, "");
        assert_int_equal(outcome.status, 0);
    }
}

static void every_way_of_saving_gives_the_same_tables(void **state)
{
    static const char *const forms[] = {
        "bin/node\t0\r\n0.5\t1.25\r\n\fnode/etype\ta  \r\n0\t2.50\r\n\f",
        "bin/node\t0\n0.5\t1.25\nnode/etype\ta\n0\t2.50",
        "\xef\xbb\xbfRun 7\t\t\n\nbin/node\t\t0\t\n0.5\t\t1.25\t\n\t\t\nnode/etype\ta\n0\t2.50\n",
        "bin/node;0\n0,5;1,25\n;\n\fnode/etype;a\n0;2,50\n",
        "\"bin/node\",\"0\"\n\"0.5\",\"1,25\"\n\nnode/etype,a\n0,2.50\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(written_again(forms[i]),
                            "bin/node\t0\n0.5\t1.25\n\fnode/etype\ta\n0\t2.50\n");
}

static void bins_have_their_times(void **state)
{
    struct store *store =
        open_content(TEXT("bin/all\tall\n0.333333\t1\n0.666667\t1\n1.0\t1.000000\n"
                          "\fall/Time Bin\t7\t9\nall\t0.000000001\t0\n"));
    const struct table *const *tables = store_trace(store)->tables;
    assert_int_equal(tables[0]->rows[0].time.from, 0);
    assert_int_equal(tables[0]->rows[1].time.from, 333333000);
    assert_int_equal(tables[0]->rows[1].time.to, 666667000);
    assert_int_equal(tables[1]->columns[0].time.from, 5 * NS_PER_SECOND);
    assert_int_equal(table_at(tables[1], 0, 0)->type, VALUE_TIME);
    assert_int_equal(table_at(tables[1], 0, 0)->integer, 1);
    store_close(store);
}

static void a_row_of_totals_is_left_out(void **state)
{
    struct store *store = open_content(TEXT("```\nnode/cpu\t0\n0\t1\nTotal\t1\n```\n"));
    assert_int_equal(store_trace(store)->tables[0]->row_count, 1);
    assert_contains(warnings_of(store), "row of totals");
    store_close(store);
}

static void a_bad_row_is_refused_with_its_line(void **state)
{
    assert_contains(refusal_of(TEXT("node/cpu\t0\t1\n0\t1\t2\n1\t3\n")), "line 3 has 1 number");
    assert_contains(refusal_of(TEXT("node/cpu\t0\n0\t1\t2\n")), "line 2 has 2 numbers");
    assert_contains(refusal_of(TEXT("node/cpu\t0\t7\n0\t1\tx\n")), "line 2: the cell under '7'");
}

static void a_cut_file_never_shows_a_wrong_number(void **state)
{
    struct store *whole = open_content(text_of(standard));
    size_t last_count = 0;
    for (size_t size = 0; size < sizeof standard; size++) {
        struct error err;
        struct store *store = open_cut(text_of(standard), size, &err);
        size_t count = 0;
        for (size_t t = 0; store && t < store_trace(store)->table_count; t++) {
            const struct table *table = store_trace(store)->tables[t];
            for (size_t i = 0; i < table->row_count * table->column_count; i++, count++)
                assert_int_equal(table->values[i].integer,
                                 store_trace(whole)->tables[t]->values[i].integer);
        }
        assert_true(count >= last_count);
        last_count = count;
        store_close(store);
    }
    assert_int_equal(last_count, 10);
    store_close(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_standard_layout_is_written_again),
        cmocka_unit_test(exports_are_written_again),
        cmocka_unit_test(every_way_of_saving_gives_the_same_tables),
        cmocka_unit_test(bins_have_their_times),
        cmocka_unit_test(a_row_of_totals_is_left_out),
        cmocka_unit_test(a_bad_row_is_refused_with_its_line),
        cmocka_unit_test(a_cut_file_never_shows_a_wrong_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
