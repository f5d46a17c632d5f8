/* Runs that end in open calls: each kind of hang, and healthy runs that are merely cut. */
#include "support/made_run.h"

#define NEVER INT64_MAX
enum { RANKS = 4, ROUND = 1000, START = 3 * ROUND, END = 100 * ROUND };

/* Three healthy rounds, which end at START. */
static struct sink *start(int64_t end)
{
    struct sink *sink = run_start(end);
    for (int64_t time = 0; time < START; time += ROUND) {
        for (int rank = 0; rank < RANKS; rank++) {
            run_call(rank, "MPI_Send", time, time + 10, WITH((rank + 1) % RANKS, 5));
            run_call(rank, "MPI_Recv", time + 20, time + 30, WITH((rank + RANKS - 1) % RANKS, 5));
            run_message(rank, time, (rank + 1) % RANKS, time + 20, time + 30);
            run_call(rank, "MPI_Allreduce", time + 900, time + ROUND, ON(rank / 2 + 1));
        }
    }
    return sink;
}

static void block(int rank, const char *name, struct envelope envelope)
{
    run_call(rank, name, START + 100, NEVER, envelope);
}

/* All other ranks wait in a barrier. */
static const char *hang_beside(int odd_rank)
{
    for (int rank = 0; rank < RANKS; rank++)
        if (rank != odd_rank)
            block(rank, "MPI_Barrier", ON(0));
    run_open();
    return run_findings(FINDING_HANG);
}

static void a_deadlock_names_its_cycle(void **state)
{
    start(END);
    block(0, "MPI_Barrier", ON(0));
    block(1, "MPI_Ssend", WITH(3, 1));
    block(3, "MPI_Recv", WITH(2, 1));
    block(2, "MPI_Recv", WITH(1, 1));
    run_open();
    assert_contains(run_findings(FINDING_HANG),
                    "-: A deadlock stopped the run: ranks wait in the cycle 1 -> 3 -> 2 -> 1.");
}

static void a_wrong_tag_or_communicator_is_a_mismatch(void **state)
{
    start(END);
    run_call(0, "MPI_Send", START, START + 10, WITH(1, 5));
    block(1, "MPI_Recv", WITH(0, 6));
    assert_contains(hang_beside(1), "1: A mismatch of messages");
    assert_contains(run_findings(FINDING_HANG),
                    "rank 0 with tag 6, but rank 0 had sent it a message with tag 5.");

    start(END);
    run_call(0, "MPI_Send", START, START + 10, WITH(1, 5));
    run_call(1, "MPI_Irecv", START, START + 10, (struct envelope){1, 0, 5, ABSENT});
    block(1, "MPI_Waitall", NO_ENVELOPE);
    assert_contains(
        hang_beside(1),
        "tag 5 on communicator 1, but rank 0 had sent it a message with tag 5 on communicator 0.");
}

static void a_message_that_has_its_receive_is_no_mismatch(void **state)
{
    start(END);
    run_call(0, "MPI_Send", START, START + 10, WITH(1, 5));
    run_call(1, "MPI_Irecv", START, START + 10, WITH(0, 5));
    block(1, "MPI_Recv", WITH(0, 6));
    assert_contains(hang_beside(1), "1: A deadlock");
}

static void two_collectives_are_a_mismatch_only_on_one_communicator(void **state)
{
    start(END);
    block(2, "MPI_Allreduce", ON(0));
    assert_contains(hang_beside(2), "2: A mismatch of collectives");
    assert_contains(run_findings(FINDING_HANG), "in MPI_Barrier for 96.900 us with 2 other ranks, "
                                                "but rank 2 called MPI_Allreduce instead.");

    start(END);
    block(2, "MPI_Allreduce", ON(2));
    assert_contains(hang_beside(2),
                    "A deadlock stopped the run: ranks wait in the cycle 2 -> 3 -> 2.");
}

static void poll_until_the_end(int rank, const char *name)
{
    for (int64_t time = START + 100; time < END; time += 500)
        run_call(rank, name, time, time + 5, NO_ENVELOPE);
}

static void polling_for_ever(void **state)
{
    start(END);
    run_call(1, "MPI_Irecv", START, START + 10, WITH(3, 6));
    poll_until_the_end(1, "MPI_Test");
    assert_contains(
        hang_beside(1),
        "Rank 1 had polled with MPI_Test for 96.900 us, waiting for rank 3 with tag 6.");

    start(END);
    for (int rank = 0; rank < RANKS; rank++)
        poll_until_the_end(rank, "MPI_Iprobe");
    run_open();
    assert_contains(run_findings(FINDING_HANG), "polls for something that never comes");
}

static void a_silent_rank_needs_a_long_pause_or_a_failed_job(void **state)
{
    start(END);
    assert_contains(hang_beside(3), "3: Rank 3 made no MPI call for 97.000 us after MPI_Allreduce; "
                                    "its longest pause before was 870 ns.");
    start(START + 2 * ROUND);
    assert_string_equal(hang_beside(3), "");
    sink_set_failure(start(START + 2 * ROUND), 139);
    assert_contains(hang_beside(3), "3: The job failed with status 139. Rank 3 probably died");
    start(START + 200);
    block(3, "MPI_Abort", ON(0));
    assert_contains(hang_beside(3), "3: Rank 3 aborted the job");
}

static void a_rank_that_left_a_reduction_is_not_blamed(void **state)
{
    start(END);
    block(0, "MPI_Reduce", ON(0));
    for (int rank = 1; rank <= 2; rank++) {
        run_call(rank, "MPI_Reduce", START, START + 10, ON(0));
        block(rank, "MPI_Barrier", ON(0));
    }
    run_open();
    assert_contains(run_findings(FINDING_HANG), "3: Rank 3 made no MPI call");
}

/* Each round is uneven work, a ring of sends that block until their receives are posted, and
 * sometimes a collective. */
static void make_healthy_run(uint64_t *seed)
{
    enum { MOST_RANKS = 8, ROUNDS = 20, WORK = 1000000000 };
    int ranks = 2 + (int)random_below(seed, MOST_RANKS - 1);
    int64_t now[MOST_RANKS] = {0}, left[MOST_RANKS];
    run_start(6LL * WORK + (int64_t)random_below(seed, 14ULL * WORK));
    for (int round = 0; round < ROUNDS; round++) {
        int64_t latest = 0;
        for (int rank = 0; rank < ranks; rank++)
            now[rank] += WORK + (int64_t)random_below(seed, WORK);
        for (int rank = 0; rank < ranks; rank++) {
            int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
            int64_t sent = MAX(now[rank], now[next]) + WORK / 10;
            left[rank] = MAX(sent, now[previous] + WORK / 10) + 10;
            run_call(rank, "MPI_Irecv", now[rank], now[rank] + 1, WITH(previous, round));
            run_call(rank, "MPI_Send", now[rank] + 2, sent, WITH(next, round));
            run_call(rank, "MPI_Wait", sent + 1, left[rank], WITH(previous, round));
            run_message(previous, now[previous] + 2, rank, now[rank], left[rank]);
            latest = MAX(latest, left[rank]);
        }
        bool has_collective = round == 0 || random_below(seed, 2);
        for (int rank = 0; rank < ranks; rank++) {
            now[rank] = has_collective ? latest + 100 : left[rank];
            if (has_collective)
                run_call(rank, "MPI_Allreduce", left[rank] + 1, now[rank], ON(0));
        }
    }
}

static void a_healthy_run_is_no_hang_wherever_it_is_cut(void **state)
{
    for (uint64_t i = 1, seed = 1; i <= 150; i++) {
        make_healthy_run(&seed);
        run_open();
        assert_string_equal(run_findings(FINDING_HANG), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deadlock_names_its_cycle),
        cmocka_unit_test(a_wrong_tag_or_communicator_is_a_mismatch),
        cmocka_unit_test(a_message_that_has_its_receive_is_no_mismatch),
        cmocka_unit_test(two_collectives_are_a_mismatch_only_on_one_communicator),
        cmocka_unit_test(polling_for_ever),
        cmocka_unit_test(a_silent_rank_needs_a_long_pause_or_a_failed_job),
        cmocka_unit_test(a_rank_that_left_a_reduction_is_not_blamed),
        cmocka_unit_test(a_healthy_run_is_no_hang_wherever_it_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, run_close);
}
