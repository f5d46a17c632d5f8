/* Costly moves and shared cpus are found where they are planted, and nowhere else. */
#include "support/testing.h"

#include <inttypes.h>

enum { THREADS = 4, STEPS = 200, WORK_US = 1000, STEP_US = 3000, MOVE_EVERY = 4 };

struct plan {
    int cpus[THREADS];
    bool moves;         /* thread 2 does, to and from cpu 7 */
    int64_t penalty_us; /* just after a move */
    int64_t stall_us;   /* just after one of the moves */
    bool takes_turns;
    const char *state;
};

static const char *findings_of(struct plan plan)
{
    struct buffer log = {0};
    uint64_t seed = 5;
    buffer_add_string(&log, "node,rank,thread,cpu,state,start_us,end_us\n");
    for (int thread = 0; thread < THREADS; thread++) {
        for (int step = 0; step < STEPS; step++) {
            bool is_mover = plan.moves && thread == 2;
            int64_t begin = (int64_t)step * STEP_US;
            int64_t length = WORK_US + (int64_t)random_below(&seed, WORK_US / 2);
            if (plan.takes_turns)
                begin += (int64_t)(thread % 2) * STEP_US / 2;
            else if (!plan.moves)
                length += WORK_US;
            if (is_mover && step % MOVE_EVERY == 0)
                length += step == STEPS / 2 ? plan.penalty_us + plan.stall_us : plan.penalty_us;
            buffer_printf(&log, "n1,0,%d,%d,%s,%" PRId64 ",%" PRId64 "\n", thread,
                          is_mover && step / MOVE_EVERY % 2 ? 7 : plan.cpus[thread],
                          plan.state ? plan.state : "solve", begin, begin + length);
        }
    }
    struct outcome outcome =
        RUN_LAYUP("findings", scratch_file("cpus.csv", buffer_text(&log)), "--format", "csv");
    buffer_free(&log);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void expect_none(struct plan plan)
{
    assert_null(strstr(findings_of(plan), "migration"));
}

static void slow_work_after_moves_is_found(void **state)
{
    const char *out = findings_of((struct plan){{0, 1, 2, 3}, .moves = true, .penalty_us = 1250});
    assert_contains(out, "migration,0,~0.06"); /* 49 moves of 1.25 ms */
    assert_contains(out,
                    "Thread 2 of rank 0 moved between cpus 49 times, and solve took about 2.0");
}

static void harmless_moves_are_not(void **state)
{
    expect_none((struct plan){{0, 1, 2, 3}, .moves = true});
    expect_none((struct plan){{0, 1, 2, 3}, .moves = true, .penalty_us = 100});
    expect_none((struct plan){{0, 1, 2, 3}, .moves = true, .stall_us = 100000});
    expect_none((struct plan){{0, 1, 2, 3}, true, .penalty_us = 1250, .state = "MPI_Wait"});
}

static void a_shared_cpu_is_found(void **state)
{
    const char *out = findings_of((struct plan){{0, 1, 1, 3}});
    assert_contains(out, "migration,0,~0.1");
    assert_contains(out, "2 threads competed for cpu 1 of node n1, while cpu 2 had little");
    assert_contains(findings_of((struct plan){{0, 0, 0, 0}}),
                    "4 threads competed for cpu 0 of node n1, and no other cpu was used");
}

static void fair_sharing_is_not(void **state)
{
    expect_none((struct plan){{0, 1, 2, 3}});
    expect_none((struct plan){{0, 0, 1, 1}});
    expect_none((struct plan){{0, 0, 2, 2}, .takes_turns = true});
    expect_none((struct plan){{0, 1, 1, 3}, .state = "MPI_Wait"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_work_after_moves_is_found),
        cmocka_unit_test(harmless_moves_are_not),
        cmocka_unit_test(a_shared_cpu_is_found),
        cmocka_unit_test(fair_sharing_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
