/* Steps that are inferred from the MPI calls of programs that mark none. */
#include "support/made_run.h"

#include "layup/analysis/steps.h"

static uint64_t seed = 1;
static int64_t now;

static int64_t between(int64_t low, int64_t high)
{
    return low + (int64_t)(hash_number(random_next(&seed), 0) % (uint64_t)(high - low + 1));
}

/* About `work` nanoseconds of work, and then the call. */
static void call(int64_t work, const char *name, int64_t peer, int64_t bytes)
{
    now += between(work * 8 / 10, work * 12 / 10);
    int64_t end = now + between(10, 100);
    run_call(0, name, now, end, (struct envelope){0, peer, ABSENT, bytes});
    now = end;
}

static void exchange(int64_t work)
{
    call(work, "MPI_Irecv", 1, ABSENT);
    call(10, "MPI_Send", 1, between(1, 1000));
    call(10, "MPI_Wait", 1, ABSENT);
}

static void start(void)
{
    run_start(INT64_MAX);
    now = 0;
    call(0, "MPI_Init", ABSENT, ABSENT);
    for (int64_t i = between(0, 20); i > 0; i--)
        call(10, "MPI_Bcast", ABSENT, 4);
}

/* Returns the number of steps, and the end of the last in `*end`. */
static size_t count_steps(int64_t *end)
{
    const struct analysis_request *request = run_open();
    struct error err;
    struct classes *classes = classes_new(store_trace(request->store), &err);
    struct step_guide guide;
    require_ok(step_guide_start(&guide, request, classes, STEPS_MARKED_OR_INFERRED, &err), &err);
    size_t count = guide.inferred.edges.count ? guide.inferred.edges.count - 1 : 0;
    *end = count ? guide.inferred.edges.items[count] : 0;
    step_guide_free(&guide);
    classes_free(classes);
    return count;
}

/* `body` makes one iteration. It gets the iteration's number, and a size that is fixed for a run.
 */
static void check_program(void (*body)(int64_t step, int64_t size))
{
    for (int run = 0; run < 25; run++) {
        int64_t steps = between(40, 120), size = between(1, 4), end;
        start();
        for (int64_t step = 1; step <= steps; step++)
            body(step, size);
        int64_t last = now;
        call(1000, "MPI_Barrier", ABSENT, ABSENT);
        assert_int_equal(count_steps(&end), steps);
        assert_in_range(end, last - 50000, last);
    }
}

static void stencil(int64_t step, int64_t size)
{
    for (int64_t i = 0; i < size; i++)
        exchange(10000);
    call(step == 7 ? 1000000 : 1000, "MPI_Allreduce", ABSENT, 8);
    if (step % (4 + size) == 0)
        call(20000, "MPI_Gather", ABSENT, 800);
}

static void a_collective_ends_the_step_despite_rarer_output(void **state)
{
    check_program(stencil);
}

static void solver(int64_t step, int64_t size)
{
    for (int64_t i = between(4, 10 * size); i > 0; i--) {
        exchange(10000);
        call(1000, "MPI_Allreduce", ABSENT, 8);
        call(1000, "MPI_Allreduce", ABSENT, 8);
    }
    call(20000, "MPI_Allreduce", ABSENT, 24);
}

static void an_inner_loop_of_varying_length_is_part_of_a_step(void **state)
{
    check_program(solver);
}

static void particles(int64_t step, int64_t size)
{
    for (int64_t i = 0; i < size; i++)
        exchange(i == 0 ? 100000 : 100);
    if (step % 10 == 0)
        call(100, "MPI_Allreduce", ABSENT, 8);
}

static void like_messages_are_grouped_by_the_rhythm_of_the_work(void **state)
{
    check_program(particles);
}

static void writer(int64_t step, int64_t size)
{
    for (int64_t i = 0; i < 20 * size; i++)
        call(10, "MPI_File_write_at", ABSENT, 64);
    call(1000, "MPI_Allreduce", ABSENT, 8);
}

static void a_loop_of_one_call_is_part_of_a_step(void **state)
{
    check_program(writer);
}

static void calls_in_no_order_give_no_steps(void **state)
{
    static const char *const names[] = {"MPI_Send", "MPI_Recv", "MPI_Allreduce", "MPI_Barrier"};
    for (int run = 0; run < 50; run++) {
        int64_t end;
        start();
        for (int64_t i = between(20, 500); i > 0; i--)
            call(between(100, 100000), names[between(0, 3)], ABSENT, 8);
        assert_int_equal(count_steps(&end), 0);
    }
}

/* Rank 1 is late in the third of five steps. */
static void commands_take_inferred_steps(void **state)
{
    scratch_file("run.csv", TEXT("rank,state,start,end\n0,MPI_Init,0,1\n1,MPI_Init,0,1\n"
                                 "0,MPI_Barrier,2,3\n0,MPI_Barrier,4,5\n0,MPI_Barrier,6,12\n0,MPI_"
                                 "Barrier,13,14\n0,MPI_Barrier,15,16\n"
                                 "1,MPI_Barrier,2,3\n1,MPI_Barrier,4,5\n1,MPI_Barrier,11,12\n1,MPI_"
                                 "Barrier,13,14\n1,MPI_Barrier,15,16\n"));
    struct outcome steps = RUN_LAYUP("stats", "run.csv", "--report", "steps", "--digits", "0");
    assert_contains(steps.out, "step 3\t7\t3.5\tyes");
    assert_contains(steps.out, "\t5\t1\tstep 3\t1\n");
    assert_contains(steps.errors, "each ends with MPI_Barrier. The 5 steps cover 94% of the run.");
    assert_contains(RUN_LAYUP("stats", "run.csv", "--step", "3", "--format", "json").out,
                    "{\"from_s\":5,\"to_s\":12,");
    assert_contains(RUN_LAYUP("diff", "run.csv", "run.csv").out, "diff/per-step");
    struct outcome beyond = RUN_LAYUP("show", "run.csv", "--step", "6");
    assert_int_equal(beyond.status, 2);
    assert_contains(beyond.errors, "there is no step 6; choose one from 1 to 5");
    assert_int_equal(RUN_LAYUP("show", "run.csv", "--step", "3", "--to", "1").status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collective_ends_the_step_despite_rarer_output),
        cmocka_unit_test(an_inner_loop_of_varying_length_is_part_of_a_step),
        cmocka_unit_test(like_messages_are_grouped_by_the_rhythm_of_the_work),
        cmocka_unit_test(a_loop_of_one_call_is_part_of_a_step),
        cmocka_unit_test(calls_in_no_order_give_no_steps),
        cmocka_unit_test(commands_take_inferred_steps),
    };
    return cmocka_run_group_tests(tests, NULL, run_close);
}
