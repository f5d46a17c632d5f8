/* Waits for a cpu and a thread's moves, through a pseudo-terminal. */
#include "support/pty_screen.h"

static void press(struct pty *pty, const char *keys, const char *awaited)
{
    pty_type(pty, keys);
    pty_expect(pty, awaited);
}

/* The worker waits on cpu 0 behind the hog, is moved to cpu 1, and comes back. */
static const char *made_run(void)
{
    return scratch_file(
        "run.txt",
        TEXT("i-0 [000] 1.000: sched_switch: i:0 [120] R ==> worker:6 [120]\n"
             "i-0 [001] 1.000: sched_switch: i:0 [120] R ==> other:7 [120]\n"
             "w-6 [000] 1.010: sched_switch: worker:6 [120] R ==> hog:5 [120]\n"
             "o-7 [001] 1.040: sched_migrate_task: comm=worker pid=6 orig_cpu=0 dest_cpu=1\n"
             "o-7 [001] 1.050: sched_switch: other:7 [120] S ==> worker:6 [120]\n"
             "w-6 [001] 1.060: sched_switch: worker:6 [120] S ==> i:0 [120]\n"
             "h-5 [000] 1.080: sched_switch: hog:5 [120] S ==> worker:6 [120]\n"
             "w-6 [000] 1.100: sched_switch: worker:6 [120] S ==> i:0 [120]\n"));
}

static struct pty *open_run(void)
{
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" '%s'", made_run());
    pty_expect(pty, "No findings");
    pty_expect(pty, "5 reports");
    return pty;
}

static void the_longest_wait_and_its_cause_take_a_few_keys(void **state)
{
    struct pty *pty = open_run();
    press(pty, "5", "type to narrow");
    press(pty, "runq", "Reports: runq");
    pty_expect_no(pty, "migrations");
    press(pty, "\r", "held by hog (5)");
    press(pty, "\r", "40.000 ms waiting for cpu 0, preempted; held by hog (5) 75%");
    pty_expect(pty, "node:thread");
    pty_expect(pty, "░░░░");
    press(pty, "3", "other (7)  10.000 ms");
    pty_quit(pty);
}

static void one_key_lights_a_thread_and_walks_its_moves(void **state)
{
    struct pty *pty = open_run();
    press(pty, "0", "thread 6");
    press(pty, ">", "Thread 6 worker is lit");
    pty_expect(pty, "3 matches");
    press(pty, ">", "from cpu 0 to cpu 1");
    press(pty, ">", "from cpu 1 to cpu 0");
    press(pty, ">", "no later move");
    press(pty, "<", "from cpu 0 to cpu 1");
    press(pty, "<", "no earlier move");
    pty_quit(pty);
}

static void only_a_threads_own_row_is_shaded(void **state)
{
    static const char *const views[] = {"node:thread", "rank:thread", "node:cpu", "rank"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *picture =
            run_shell("LC_ALL=C.UTF-8 \"$LAYUP\" show '%s' --view %s", made_run(), views[i]).out;
        assert_contains(picture, "hog");
        assert_int_equal(strstr(picture, "░░░░") != NULL, i < 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_wait_and_its_cause_take_a_few_keys),
        cmocka_unit_test(one_key_lights_a_thread_and_walks_its_moves),
        cmocka_unit_test(only_a_threads_own_row_is_shaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
