/* The recording of sample-logs/solver.c, in which only rank 2 has rows that react. */
#include "support/testing.h"
#include <string.h>

static void test_the_first_finding_is_the_flaw_in_the_source(void **state)
{
    struct outcome outcome =
        RUN_LAYUP("findings", source_path("sample-logs/solver"), "--format", "json");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.errors, "");
    const char *first = strstr(outcome.out, "\"kind\"");
    require(first);
    const char *expected = "\"kind\":\"straggler\",\"rank\":\"2\"";
    assert_memory_equal(first, expected, strlen(expected));
    const char *cause = strstr(first, "more in react"), *command = strstr(first, "\"command\"");
    require(cause && command && cause < command);
}

/* 40 steps of 4 ranks of 2 threads, with a row of 2,048 doubles each way over 3 borders. */
static void test_it_holds_what_the_source_does(void **state)
{
    const char *query = "SELECT count(*), sum(bytes), (SELECT count(*) FROM intervals "
                        "WHERE state = 'react' AND node = 'node1') FROM arrows";
    assert_contains(
        RUN_LAYUP("sql", source_path("sample-logs/solver"), query, "--format", "json").out,
        "[240,3932160,320]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_first_finding_is_the_flaw_in_the_source),
        cmocka_unit_test(test_it_holds_what_the_source_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
