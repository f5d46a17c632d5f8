/* Records unchanged threaded programs. Only what cannot depend on timing is checked. */
#include "recorded.h"

#include <stdio.h>

#define WHERE_CALLED "json_extract(attributes, '$.caller')"

static bool compile(const char *compiler, const char *program)
{
    return run_shell("test -e %s || '%s' -D_GNU_SOURCE -O2 -g -fopenmp -pthread '%s' -o %s",
                     program, compiler, source_path("tests/record/watch/faults.c"), program)
               .status == 0;
}

static struct outcome record(const char *program, const char *fault)
{
    if (!compile(strcmp(program, "llvm") == 0 ? CLANG : C_COMPILER, program))
        skip();
    struct outcome outcome = run_shell("rm -rf run; $LAYUP record -o run ./%s %s", program, fault);
    assert_int_equal(outcome.status, 0);
    return outcome;
}

static const char *count_of(const char *condition)
{
    char query[256];
    snprintf(query, sizeof query, "SELECT count(*) FROM intervals WHERE %s", condition);
    return answer("run", query);
}

static void the_program_notices_nothing(void **state)
{
    const char *recorded = record("own", "look").out;
    assert_string_equal(recorded, run_shell("./own look").out);
    assert_true(text_starts(text_of(recorded), "1 0 -1 1 1 "));
    assert_string_equal(count_of("state = 'pthread_cond_wait' AND NOT unfinished"), "1\n");
    assert_string_equal(count_of("state = 'thread end'"), "2\n");
}

static void check_openmp(const char *program)
{
    record(program, "loop");
    assert_string_equal(count_of("state = 'omp parallel' AND depth = 0"), "64\n");
    assert_string_equal(count_of("state = 'omp barrier'"), "16\n");
    assert_string_equal(count_of("state = 'thread start' OR unfinished"), "1\n");
    assert_string_equal(
        answer("run", "SELECT count(DISTINCT json_extract(attributes, '$.region')) FROM intervals"),
        "16\n");
    if (HAS_NAMES)
        assert_string_equal(
            count_of("state = 'omp parallel' AND " WHERE_CALLED " LIKE 'uneven_loop%'"), "32\n");

    assert_string_equal(record(program, "tasks").out, "780\n");
    assert_string_equal(count_of("state = 'omp task' AND NOT unfinished"), "40\n");
}

static void regions_and_tasks_of_the_compilers_openmp(void **state)
{
    check_openmp("own");
}

static void regions_and_tasks_through_ompt(void **state)
{
    check_openmp("llvm");
}

static void threads_and_their_barriers(void **state)
{
    record("own", "barrier");
    assert_string_equal(count_of("state = 'pthread_barrier_wait'"), "32\n");
    assert_string_equal(count_of("state = 'pthread_create' OR state = 'pthread_join'"), "8\n");
    assert_string_equal(answer("run", "SELECT count(*) > 0 FROM arrows"), "1\n");
    assert_contains(RUN_LAYUP("stats", "run", "--table", "rank/type").out, "Running");
    if (HAS_NAMES)
        assert_contains(RUN_LAYUP("stats", "run", "--report", "calltree").out,
                        "pthread_barrier_wait in take_uneven_steps at faults.c:");
}

/* layup itself is killed too. */
static void a_killed_deadlock_has_its_names(void **state)
{
    if (!HAS_NAMES || !compile(C_COMPILER, "own"))
        skip();
#define STUCK "FROM intervals WHERE state = 'pthread_mutex_lock' AND unfinished"
#define AWAIT(condition)                                                          \
    "for try in $(seq 600); do $LAYUP sql run \"SELECT count(*) " STUCK condition \
    "\" 2>/dev/null | "                                                           \
    "grep -qx ' *2' && break; sleep 0.1; done; "
    run_shell("rm -rf run; setsid $LAYUP record -o run ./own deadlock >/dev/null 2>&1 & " AWAIT(
        "") "kill -9 -$!; " AWAIT(" AND attributes LIKE '%%object%%'"));
    assert_string_equal(answer("run", "SELECT json_extract(attributes, '$.object'), " WHERE_CALLED
                                      " " STUCK " ORDER BY 1"),
                        "ledger_lock,lock_crosswise\nother_lock,lock_crosswise\n");
}

static void a_stripped_program_gives_module_and_offset(void **state)
{
    if (!compile(C_COMPILER, "own") || run_shell("strip own -o bare").status != 0)
        skip();
    record("bare", "barrier");
    assert_string_equal(count_of("state = 'pthread_barrier_wait' AND json_extract(attributes, "
                                 "'$.source') LIKE 'bare+0x%'"),
                        "32\n");
}

static void slow_io_has_its_file_and_bytes(void **state)
{
    record("own", "io");
    assert_string_equal(count_of("state = 'write' AND json_extract(attributes, '$.bytes') = 64 << "
                                 "20 AND attributes LIKE '%/state.bin%'"),
                        "1\n");
    run_shell("$LAYUP record -o quiet --without io,samples ./own io");
    assert_string_equal(counts_by_state("quiet"), "thread end,1\nthread start,1\n");
}

/* The program burns cpu time, which is also the clock of the samples. */
static void samples_have_whole_stacks(void **state)
{
    if (strstr(record("own", "serial").errors, ", without "))
        skip();
    assert_contains(RUN_LAYUP("stats", "run", "--report", "calltree", "--format", "csv").out,
                    "\"~main;~assemble_matrix;~burn\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_notices_nothing),
        cmocka_unit_test(regions_and_tasks_of_the_compilers_openmp),
        cmocka_unit_test(regions_and_tasks_through_ompt),
        cmocka_unit_test(threads_and_their_barriers),
        cmocka_unit_test(a_killed_deadlock_has_its_names),
        cmocka_unit_test(a_stripped_program_gives_module_and_offset),
        cmocka_unit_test(slow_io_has_its_file_and_bytes),
        cmocka_unit_test(samples_have_whole_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
