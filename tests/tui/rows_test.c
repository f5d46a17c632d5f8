/* Opening, fitting, sorting, filtering and colouring the rows, through a pseudo-terminal. */
#include "support/pty_screen.h"

static struct pty *open_made(const char *name, struct buffer *content, const char *options)
{
    const char *path = scratch_file(name, buffer_text(content));
    buffer_free(content);
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" %s '%s'", options, path);
    pty_expect(pty, "q quit");
    pty_expect_no(pty, "Looking for findings"); /* the top finding moves the fitted rows */
    return pty;
}

static void press(struct pty *pty, const char *keys, const char *awaited)
{
    pty_type(pty, keys);
    pty_expect(pty, awaited);
}

/* Four steps of 10 ms. One rank computes for 9 ms of each, and the others for about 6. */
static struct pty *open_ranks(int count, int slow)
{
    struct buffer csv = {0};
    uint64_t seed = 1;
    buffer_add_string(&csv, "rank,state,start_ns,end_ns\n");
    for (int rank = 0; rank < count; rank++) {
        for (int begin = 0; begin < 40000000; begin += 10000000) {
            int end = begin + (rank == slow ? 9000000 : 6000000 + (int)random_below(&seed, 50000));
            buffer_printf(&csv, "%d,compute,%d,%d\n%d,MPI_Barrier,%d,%d\n", rank, begin, end, rank,
                          end, begin + 10000000);
        }
    }
    return open_made("ranks.csv", &csv, "--view rank");
}

static void two_keys_find_the_slow_rank(void **state)
{
    (void)state;
    for (int count = 512; count <= 4096; count *= 8) {
        struct pty *pty = open_ranks(count, 317);
        pty_expect(pty, "317 /1 ");
        press(pty, "zz", "Most unusual: rank 317");
        pty_expect(pty, "more in compute");
        pty_expect(pty, "317 /");
        pty_type(pty, "\r");
        pty_expect(pty, " 318 ");
        pty_expect(pty, "rank 317  thread");
        pty_quit(pty);
    }
}

static void no_balanced_rank_is_marked(void **state)
{
    (void)state;
    struct pty *pty = open_ranks(512, -1);
    press(pty, "zz", "None is far off");
    pty_expect_no(pty, "\n!");
    pty_quit(pty);
}

static void workers_are_not_compared_with_main_threads(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,thread,state,start_ns,end_ns\n");
    for (int rank = 0; rank < 512; rank++) {
        int end = (rank == 341 ? 6000 : 4000) + rank % 7;
        buffer_printf(&csv, "%d,0,compute,0,%d\n%d,0,MPI_Barrier,%d,10000\n%d,1,assist,0,4000\n",
                      rank, end, rank, end, rank);
    }
    struct pty *pty = open_made("hybrid.csv", &csv, "");
    press(pty, "z", "z all rows");
    press(pty, "z", "Most unusual: rank 341 thread 0");
    press(pty, "/assist\r", "■ assist   4");
    pty_expect(pty, "512 matches");
    pty_expect(pty, "rows 1–17 of 1,024"); /* the match was on a row that the fit did not show */
    pty_quit(pty);
}

static void a_message_is_drawn_between_cpus(void **state)
{
    (void)state;
    struct pty *pty = pty_start(
        100, 30, "exec \"$LAYUP\" --view node:cpu '%s'",
        scratch_file("wake.txt",
                     TEXT("# tracer: nop\n"
                          "<idle>-0 [000] d... 1.000000: sched_switch: prev_comm=swapper/0 "
                          "prev_pid=0 prev_prio=120 "
                          "prev_state=R ==> next_comm=waker next_pid=10 next_prio=120\n"
                          "waker-10 [000] d... 1.100000: sched_wakeup: comm=sleeper pid=20 "
                          "prio=120 target_cpu=001\n"
                          "<idle>-0 [001] d... 1.300000: sched_switch: prev_comm=swapper/1 "
                          "prev_pid=0 prev_prio=120 "
                          "prev_state=R ==> next_comm=sleeper next_pid=20 next_prio=120\n"
                          "waker-10 [000] d... 1.900000: sched_switch: prev_comm=waker prev_pid=10 "
                          "prev_prio=120 "
                          "prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120\n"
                          "sleeper-20 [001] d... 2.000000: sched_switch: prev_comm=sleeper "
                          "prev_pid=20 prev_prio=120 "
                          "prev_state=S ==> next_comm=swapper/1 next_pid=0 next_prio=120\n")));
    pty_expect(pty, "▾");
    pty_expect(pty, "1 arrow");
    pty_quit(pty);
}

static void rows_are_sorted_pinned_and_filtered(void **state)
{
    (void)state;
    struct pty *pty = open_ranks(100, 63);
    press(pty, "lllo", "most time in compute");
    pty_expect(pty, "rank 63  thread");
    press(pty, "o", "least time in compute");
    press(pty, "G", "rank 63  thread");
    press(pty, ":sort\r", "natural order");
    press(pty, "p", "63 is pinned");
    press(pty, "gj", "rank 0  thread");
    press(pty, "&70-72\r", "Showing 3 of 100 rows");
    press(pty, "G", "rank 72  thread");
    press(pty, "\to", "most time in compute");
    pty_expect_no(pty, "1 States");
    pty_quit(pty);
}

static void a_pinned_row_stays_in_sight(void **state)
{
    (void)state;
    struct pty *pty = open_ranks(100, 63);
    int x, y;
    press(pty, "zgjjjp", "3 is pinned");
    press(pty, "G", "rank 99  thread");
    pty_locate(pty, "\n*", &x, &y);
    pty_click(pty, 20, y + 1);
    pty_expect(pty, "rank 3  thread");
    pty_expect(pty, "–100 of 100");
    press(pty, "j", "rank 0  thread");
    pty_quit(pty);
}

static void the_cursor_leaves_a_tick_whole(void **state)
{
    (void)state;
    struct pty *pty = open_ranks(4, 1);
    int x, y;
    pty_locate(pty, "│10 ms", &x, &y);
    pty_expect(pty, "▼");
    pty_click(pty, x + 3, y);
    pty_expect_no(pty, "▼");
    pty_expect(pty, "│10 ms");
    pty_quit(pty);
}

static void the_breakdown_follows_a_sorted_row(void **state)
{
    (void)state;
    struct pty *pty = open_ranks(100, 63);
    press(pty, ":sort compute\r", "most time in compute");
    press(pty, "%", "0.036000");
    pty_quit(pty);
}

static void hiding_outlasts_a_reload(void **state)
{
    (void)state;
    struct pty *pty = open_ranks(4, 1);
    press(pty, "lllx", "Hid compute");
    pty_expect(pty, "MPI_Barrier 100.0%");
    press(pty, "r", "Reloaded");
    pty_expect(pty, "MPI_Barrier 100.0%");
    press(pty, "X", "All states are shown");
    pty_expect(pty, "MPI_Barrier 32.");
    pty_quit(pty);
}

/* The new rank 0 gives every other row another number. */
static void opened_rows_and_the_order_outlast_a_reload(void **state)
{
    (void)state;
    static const char first[] = "rank,thread,state,start_ms,end_ms\n"
                                "1,0,work,0,10\n2,0,work,0,90\n2,0,inner,0,40\n2,7,help,0,100\n"
                                "3,0,work,0,20\n";
    struct buffer csv = {0};
    buffer_add_string(&csv, first);
    struct pty *pty = open_made("grows.csv", &csv, "--view rank");
    press(pty, ":sort work\r", "most time in work");
    press(pty, "\r", "2:7");
    press(pty, "j\r", "The stack is 2 deep");
    press(pty, "jj0", "inner   40");

    buffer_printf(&csv, "%s0,0,work,0,30\n2,0,deepest,0,30\n", first);
    scratch_file("grows.csv", buffer_text(&csv));
    buffer_free(&csv);
    press(pty, "r", "Reloaded");
    pty_expect(pty, "2:7");
    pty_expect(pty, "depth 3");
    press(pty, "j", "deepest   30");
    press(pty, "jj", "rank 0  thread");
    press(pty, "j", "rank 3  thread");
    press(pty, "j", "rank 1  thread");
    pty_quit(pty);
}

static void a_migrating_thread_is_followed_across_cpus(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, "node,rank,thread,cpu,state,start_ns,end_ns\n"
                            "a,0,0,0,steady,0,1000\na,0,1,1,early,0,700\na,0,1,5,late,700,1000\n");
    struct pty *pty = open_made("cpus.csv", &csv, "--view node:thread");
    press(pty, "c", "by cpu");
    pty_expect(pty, "■ cpu 0  ■ cpu 1  ■ cpu 5");
    press(pty, "jv", " node:cpu ");
    pty_expect(pty, "■ early");
    press(pty, "V$v", "■ late");
    pty_expect(pty, "a:5");
    press(pty, ":colour-by thread\r", "■ 0:0  ■ 0:1");
    pty_quit(pty);
}

static void a_rank_opens_into_threads_and_stacks(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,thread,state,start_ns,end_ns\n0,0,other,0,1000\n"
                            "0,1,outer,0,1000\n0,1,first,100,600\n0,1,second,400,900\n");
    struct pty *pty = open_made("stack.csv", &csv, "--view rank");
    press(pty, "\r", " 0:1");
    press(pty, "jj\r", "also 2");
    press(pty, "j", "■ outer   1");
    press(pty, "j", "■ first   500");
    press(pty, "j", "■ second   500");
    pty_type(pty, "\r");
    pty_expect_no(pty, "depth 1");
    pty_quit(pty);
}

static void a_very_deep_stack_scrolls(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,state,start_ns,end_ns\n");
    for (int depth = 1; depth <= 10000; depth++)
        buffer_printf(&csv, "0,call%d,%d,%d\n", depth, depth, 30000 - depth);
    struct pty *pty = open_made("deep.csv", &csv, "");
    press(pty, "\r", "10,000 deep");
    press(pty, "Gk", "■ call9999   10");
    pty_quit(pty);
}

static void counters_are_charted_but_do_not_crowd(void **state)
{
    (void)state;
    struct buffer json = {0};
    buffer_add_string(&json,
                      "[{\"ph\":\"X\",\"name\":\"work\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":100}");
    for (int i = 0; i < 100; i++)
        buffer_printf(
            &json,
            ",{\"ph\":\"C\",\"name\":\"heap%d\",\"pid\":1,\"ts\":%d,\"args\":{\"value\":%d}}",
            i / 2, i % 2 * 80, i % 2 ? 7654 : 1234);
    buffer_add_string(&json, "]");
    struct pty *pty = open_made("counters.json", &json, "");
    press(pty, "j", "counter heap0");
    pty_expect(pty, " 1234 ");
    press(pty, "$", " 7654 ");
    pty_expect_no(pty, "heap2");
    press(pty, "\r", "heap2");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_keys_find_the_slow_rank),
        cmocka_unit_test(no_balanced_rank_is_marked),
        cmocka_unit_test(workers_are_not_compared_with_main_threads),
        cmocka_unit_test(a_message_is_drawn_between_cpus),
        cmocka_unit_test(rows_are_sorted_pinned_and_filtered),
        cmocka_unit_test(a_pinned_row_stays_in_sight),
        cmocka_unit_test(the_cursor_leaves_a_tick_whole),
        cmocka_unit_test(the_breakdown_follows_a_sorted_row),
        cmocka_unit_test(hiding_outlasts_a_reload),
        cmocka_unit_test(opened_rows_and_the_order_outlast_a_reload),
        cmocka_unit_test(a_migrating_thread_is_followed_across_cpus),
        cmocka_unit_test(a_rank_opens_into_threads_and_stacks),
        cmocka_unit_test(a_very_deep_stack_scrolls),
        cmocka_unit_test(counters_are_charted_but_do_not_crowd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
