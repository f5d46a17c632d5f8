/* Each limit of docs/limits.md, through the program and under a cap of 1 GB. */
#include "support/testing.h"

#include <stdio.h>

#define CSV "echo thread,state,start_ns,end_ns; "
#define PAJE "grep '^%' " LAYUP_SOURCE_DIR "/tests/fuzz/seeds/paje/small-1; "

/* `lines N ARGUMENTS` runs awk's printf for each i below N; `bytes N C` repeats a character.
 * A sanitizer cannot start under the cap. */
static struct outcome feed(const char *generator, const char *arguments)
{
    return run_shell("lines() { awk \"BEGIN { for (i = 0; i < $1; i++) printf $2 }\"; }\n"
                     "bytes() { head -c \"$1\" /dev/zero | tr '\\0' \"$2\"; }\n"
                     "{ %s; } 2>/dev/null | { %s; $LAYUP %s; }",
                     generator, IS_SANITIZED ? ":" : "ulimit -v 1048576", arguments);
}

static void expect(const char *generator, const char *arguments, int status, const char *words)
{
    struct outcome outcome = feed(generator, arguments);
    assert_contains(outcome.errors, words);
    assert_int_equal(outcome.status, status);
}

static void an_endless_line_ends_the_reading(void **state)
{
    expect(CSV "echo 0,a,1,2; bytes 1T a", "info -", 0, "a record is longer than 32 MB");
    expect("echo @1,10,20; echo @2,10,20; bytes 1T a", "info - --input-format warps", 0,
           "a line of more than 16.0 MB (at line 3)");
    expect("printf '[{\"ph\":\"X\",\"name\":\"'; bytes 40M a", "info -", 1, "longer than 16 MB");
}

static void a_long_name_is_cut(void **state)
{
    struct outcome outcome = feed(CSV "printf 0,; bytes 1M a; echo ,1,2",
                                  "sql - 'SELECT length(state) FROM intervals' --format csv");
    assert_contains(outcome.out, "\n65536");
    assert_contains(outcome.errors, "shortened a name");
}

static void nested_json_needs_no_stack(void **state)
{
    struct outcome outcome =
        feed("printf '[{\"ph\":\"X\",\"ts\":1,\"dur\":1,\"name\":\"a\",\"args\":{\"a\":'; "
             "bytes 1M [; bytes 1M ]; echo '}}]'",
             "sql - 'SELECT json_valid(attributes) AS ok FROM intervals' --format json");
    assert_contains(outcome.out, "[[1]]");
}

static void a_stack_has_a_limit(void **state)
{
    expect(CSV "lines 1e6 '\"7,s,%d,%d\\n\", i, 2e6 - i'", "info -", 1,
           "standard input: thread 7 has more than 262,144 intervals open at once");
    expect(CSV "lines 10001 '\"7,s,%d,%d\\n\", i, 2e6 - i'", "export - -o deep.folded", 1,
           "more than 10,000 deep");
    assert_int_not_equal(run_shell("test -e deep.folded").status, 0);
}

static void many_that_overlap_have_their_depths(void **state)
{
    enum { COUNT = 3000 };
    static int ends[COUNT];
    uint64_t seed = 1;
    struct buffer trace = {0}, wanted = {0};
    buffer_add_string(&trace, "thread,state,start_ns,end_ns\n");
    for (int i = 0; i < COUNT; i++) {
        ends[i] = i + (random_below(&seed, 9) ? (int)random_below(&seed, 2000) : 0);
        buffer_printf(&trace, "0,s,%d,%d\n", i, ends[i]);
        int depth = 0;
        for (int earlier = 0; earlier < i; earlier++)
            depth += ends[earlier] >= ends[i] && ends[earlier] > i;
        buffer_printf(&wanted, "%s[%d]", i ? "," : "[", depth);
    }
    scratch_file("overlaps.csv", buffer_text(&trace));
    assert_contains(run_shell("$LAYUP sql overlaps.csv --format json "
                              "'SELECT depth FROM intervals ORDER BY begin_ns' | tr -d ' \n'")
                        .out,
                    buffer_string(&wanted));
    buffer_free(&trace);
    buffer_free(&wanted);
}

static void counts_have_limits(void **state)
{
    if (IS_SANITIZED)
        skip(); /* it would take minutes */
    expect(CSV "lines 1e9 '\"%d,s,0,1\\n\", i'", "info - -j 16", 1,
           "standard input: the trace has more than 1,000,000 threads");
    expect(CSV "lines 1e9 '\"0,s%d,%d,%d\\n\", i, i, i'", "info -", 1,
           "more than 3,000,000 distinct state names");
    expect(PAJE "lines 1e9 '\"C 0 c P 0 c\\n\"'", "info -", 1, "more than 1,000,000 containers");
}

static void paje_types_and_stored_tables_have_limits(void **state)
{
    expect(PAJE "echo C 0 c P 0 c; lines 1001 '\"+ 1 S%d c x\\n\", i'", "info -", 1,
           "more than 1,000 types of state in one container");
    expect("lines 10001 '\"node/cpu/count\\t0\\n0\\t1\\n\\f\\n\"'", "info -", 1,
           "more than 10,000 tables");
}

static void bins_and_cells_have_limits(void **state)
{
    const char *trace = CSV "lines 3000 '\"%d,s%d,0,9000000\\n\", i, i'";
    expect(trace, "stats - --bins 1000001", 2, "from 1 to 1000000");
    expect(trace, "stats - --table thread/type", 1, "more than 8,388,608 cells");
    expect(trace, "stats - --table bin/type --bins 1000000", 1, "more than 8,388,608 cells");
}

static void time_has_a_limit_and_sums_never_wrap(void **state)
{
    expect("echo thread,state,start_s,end_s; echo 0,a,-3e9,-2e9; echo 0,a,2e9,3e9", "info -", 1,
           "standard input: the trace spans more than 127 years");
    const char *centuries = CSV "lines 5 '\"%d,a,0,3900000000000000000\\n\", i'";
    expect(centuries, "stats - --table type/all", 1, "too large to hold");
    expect(centuries, "sql - 'SELECT sum(end_ns) FROM intervals'", 2, "integer overflow");
    assert_contains(feed(centuries, "stats - --table thread/all").out, "3900000000.000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_endless_line_ends_the_reading),
        cmocka_unit_test(a_long_name_is_cut),
        cmocka_unit_test(nested_json_needs_no_stack),
        cmocka_unit_test(a_stack_has_a_limit),
        cmocka_unit_test(many_that_overlap_have_their_depths),
        cmocka_unit_test(counts_have_limits),
        cmocka_unit_test(paje_types_and_stored_tables_have_limits),
        cmocka_unit_test(bins_and_cells_have_limits),
        cmocka_unit_test(time_has_a_limit_and_sums_never_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
