/* The sentence of diff, and its gate, on runs whose cause of change is known. */
#include "support/testing.h"

struct plan {
    int ranks, steps;
    int first, others, transfer; /* ms of each step: rank 0's work, the others', and the barrier */
    int jitter;                  /* ms more work in every second step */
};

static const char *made(struct plan plan)
{
    static int serial;
    struct buffer csv = {0}, name = {0};
    buffer_add_string(&csv, "rank,state,start_ms,end_ms\n");
    for (int step = 0, begin = 0; step < plan.steps; step++) {
        int extra = step % 2 * plan.jitter;
        int end = begin + MAX(plan.first, plan.others) + extra + plan.transfer;
        for (int rank = 0; rank < plan.ranks; rank++) {
            int done = begin + (rank ? plan.others : plan.first) + extra;
            buffer_printf(&csv, "%d,ProfilerStep#%d,%d,%d\n%d,solve,%d,%d\n%d,MPI_Barrier,%d,%d\n",
                          rank, step, begin, end, rank, begin, done, rank, done, end);
        }
        begin = end;
    }
    buffer_printf(&name, "run%d.csv", serial++);
    const char *path = scratch_file(buffer_string(&name), buffer_text(&csv));
    buffer_free(&csv);
    buffer_free(&name);
    return path;
}

static void the_sentence_names_what_was_changed(void **state)
{
    (void)state;
    static const struct {
        struct plan before, after;
        const char *sentence;
    } cases[] = {
        {{4, 8, 70, 30, 10, 0},
         {4, 8, 40, 40, 10, 0},
         "38% faster: load balance rose from 57% to 100%."},
        {{4, 8, 70, 10, 10, 0},
         {4, 8, 140, 20, 10, 0},
         "88% slower: the mean time outside MPI rose from 200.000 ms to 400.000 ms; the work that "
         "grew most is solve"},
        {{4, 8, 40, 40, 10, 0},
         {4, 8, 40, 40, 20, 0},
         "20% slower: the busiest rank's communication and waiting rose from 80.000 ms to 160.000 "
         "ms."},
        {{4, 8, 70, 10, 10, 0},
         {4, 8, 50, 50, 10, 0},
         "25% faster: load balance rose from 36% to 100%, although the mean time outside MPI rose"},
        {{4, 8, 40, 40, 10, 0}, {2, 8, 80, 80, 10, 0}, "80% slower, with 2 ranks instead of 4."},
        {{4, 8, 40, 40, 10, 0}, {4, 4, 40, 40, 10, 0}, "50% faster, with 4 steps instead of 8."},
        {{4, 8, 80, 80, 10, 20},
         {4, 8, 83, 83, 10, 20},
         "3.0% slower, within the spread between iterations: 3.000 ms a step, where steps vary by "
         "20.000 ms."},
        {{4, 8, 90, 90, 10, 0},
         {4, 8, 93, 93, 10, 0},
         "3.0% slower: the mean time outside MPI rose"},
        {{1, 8, 40, 40, 10, 0},
         {1, 8, 50, 50, 10, 0},
         "20% slower; the work that grew most is solve, from 320.000 ms to 400.000 ms"},
        {{1, 8, 40, 40, 10, 0}, {1, 8, 40, 40, 20, 0}, "20% slower."},
        {{4, 8, 40, 40, 10, 0}, {4, 8, 40, 40, 10, 0}, "The same length."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            RUN_LAYUP("diff", made(cases[i].before), made(cases[i].after), "--format", "json").out,
            cases[i].sentence);
}

static const char *lasting(int ms)
{
    return made((struct plan){2, 1, ms - 1, ms - 1, 1, 0});
}

static void the_gate_passes_a_change_within_the_spread_between_runs(void **state)
{
    (void)state;
    struct outcome noisy = RUN_LAYUP("diff", lasting(123), lasting(100), lasting(101), "--vs",
                                     lasting(120), lasting(102), lasting(125), "--fail-above=5");
    assert_int_equal(noisy.status, 0);
    assert_contains(noisy.out, "19% slower, within the spread between runs.");
    assert_contains(noisy.out, "median of 3 runs, which last from 100.000 ms to 123.000 ms");

    const char *a = lasting(100), *b = lasting(110), *c = lasting(120), *d = lasting(125);
    assert_int_equal(RUN_LAYUP("diff", a, b, "--vs", c, d, "--fail-above=5").status, 3);
    assert_int_equal(RUN_LAYUP("diff", a, b, "--vs", c, d, "--fail-above=20").status, 0);
    assert_int_equal(RUN_LAYUP("diff", a, b, "--vs", a, b, "--fail-above=-5").status, 3);
    assert_int_equal(RUN_LAYUP("diff", a, b, c).status, 2);
    assert_int_equal(RUN_LAYUP("diff", "--vs", a, b).status, 2);
    assert_int_equal(RUN_LAYUP("diff", a, "--vs", b, "--vs", c).status, 2);
    assert_int_equal(RUN_LAYUP("diff", a, b, "--vs", "missing.csv").status, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sentence_names_what_was_changed),
        cmocka_unit_test(the_gate_passes_a_change_within_the_spread_between_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
