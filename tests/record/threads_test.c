#include "recorded.h"

static void threads_record_side_by_side_until_their_last_destructor(void **state)
{
    record_well("busy", "threads 5000");
    assert_string_equal(counts_by_state("busy"), "late,12\nlife,12\nmain,1\nwork,60000\n");
    assert_string_equal(answer("busy", "SELECT count(DISTINCT thread), max(thread + 0), "
                                       "sum(depth), sum(state = 'main' AND thread + 0 = 0) "
                                       "FROM intervals"),
                        "13,12,60000,1\n");
    assert_string_equal(warnings_about("busy"), "");
}

static void short_threads_are_cheap_and_numbered_from_zero(void **state)
{
    record_well("brief", "short-threads 1000");
    assert_string_equal(
        answer("brief", "SELECT count(*), min(thread + 0), max(thread + 0) FROM intervals"),
        "2000,0,999\n");
    assert_true(bytes_in("brief") <= 1000 * 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_record_side_by_side_until_their_last_destructor),
        cmocka_unit_test(short_threads_are_cheap_and_numbered_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
