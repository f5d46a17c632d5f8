/* The node view, sorting by a column, the median rank, and what survives a change of view, through
 * a pseudo-terminal. */
#include "support/pty_screen.h"

static void press(struct pty *pty, const char *keys, const char *awaited)
{
    pty_type(pty, keys);
    pty_expect(pty, awaited);
}

/* Nodes a, b and c have four ranks each. In four steps of 10 ms, rank r computes for 5 ms and r
 * times 10 us, but rank 6 for 9 ms. Rank 5 has a second thread, which is idle at the cursor. */
static const char *made_run(void)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "node,rank,thread,state,start_us,end_us\nb,5,1,assist,0,9000\n");
    for (int rank = 0; rank < 12; rank++) {
        for (int begin = 0; begin < 40000; begin += 10000) {
            int end = begin + (rank == 6 ? 9000 : 5000 + 10 * rank);
            buffer_printf(&csv, "%c,%d,0,compute,%d,%d\n%c,%d,0,MPI_Barrier,%d,%d\n",
                          'a' + rank / 4, rank, begin, end, 'a' + rank / 4, rank, end,
                          begin + 10000);
        }
    }
    const char *path = scratch_file("run.csv", buffer_text(&csv));
    buffer_free(&csv);
    return path;
}

static struct pty *open_run(const char *options)
{
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" %s '%s'", options, made_run());
    pty_expect(pty, "E shows it");
    return pty;
}

static void a_node_opens_into_ranks_and_threads(void **state)
{
    (void)state;
    struct pty *pty = open_run("--view node");
    pty_expect(pty, "\n▶b r4-7");
    press(pty, "j\r", "\n▶ r6");
    press(pty, "jj", "rank 5  thread 0");
    press(pty, "mhere\rG", "on c");
    press(pty, "'here\r", "rank 5  thread 0");
    press(pty, "\r", "   5:1");
    press(pty, "y", "clipboard");
    assert_contains(pty_copied(pty), "--view node --open b --open r5\n");
    press(pty, "v", " rank ");
    pty_expect(pty, "rank 5  thread 0");
    pty_quit(pty);

    const char *picture = RUN_LAYUP("show", made_run(), "--view", "node", "--open", "r5").out;
    assert_contains(picture, "   5:1");
    assert_contains(picture, " r7");
}

static void reports_and_filters_go_by_node(void **state)
{
    (void)state;
    assert_contains(RUN_LAYUP("stats", made_run(), "--view", "node", "--report", "rows").out,
                    "\nb\t0.040000\t33\t");
    assert_string_equal(
        RUN_LAYUP("stats", made_run(), "--view=node", "--rows=9", "--table=node/all/count").out,
        "node/all/count\tall\nc\t32\n");
}

static void a_node_with_fewer_ranks_is_not_odd(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, "node,rank,state,start_us,end_us\n");
    for (int rank = 0; rank < 121; rank++)
        buffer_printf(&csv, "n%d,%d,compute,0,%d\n", rank / 4, rank, rank / 4 == 7 ? 900 : 500);
    const char *path = scratch_file("uneven.csv", buffer_text(&csv));
    buffer_free(&csv);
    const char *picture = RUN_LAYUP("show", path, "--view=node", "--size=80x20").out;
    assert_contains(picture, "n7 ");
    assert_contains(picture, " /2");
    assert_null(strstr(picture, "!n30"));
}

static void pins_and_the_cursor_go_through_all_views(void **state)
{
    (void)state;
    struct pty *pty = open_run("--view rank:thread --pin 5:1");
    pty_expect(pty, "nothing on 5:1");
    press(pty, "v", "\n*b:2 ");
    press(pty, "v", "does not say which cpu");
    press(pty, "v", "\n*b r4-7");
    press(pty, "v", "\n*5 ");
    press(pty, "v", "\n* 5:1 ");
    pty_expect(pty, "nothing on 5:1");
    press(pty, "Vp", "5 is back in its place");
    pty_expect_no(pty, "\n*");
    pty_quit(pty);
}

static void a_column_sorts_the_rows_of_every_view(void **state)
{
    (void)state;
    struct pty *pty = open_run("--view rank");
    press(pty, "O", "First choose a column");
    press(pty, ":report waits\r", "caused");
    pty_expect(pty, "6: caused");
    press(pty, "O", "highest waits:caused come first");
    pty_expect(pty, "rank 6  thread");
    press(pty, "V", " node ");
    pty_expect(pty, "\n▶b r4-7");
    press(pty, ":sort rank/type:compute\r", "highest rank/type:compute");
    press(pty, "j", "on c");
    press(pty, ":sort type/all\r", "are not ranks, threads or nodes");
    pty_quit(pty);
}

static void the_order_follows_a_change_of_view(void **state)
{
    (void)state;
    struct pty *pty = open_run("--view rank --sort rank/type:compute");
    int x, first, y;
    pty_locate(pty, "\n▶6 ", &x, &first);
    press(pty, "v", " rank:thread ");
    pty_expect(pty, "\n▶ 6:0");
    do { /* the rows are in their natural order until they have been sorted */
        pty_locate(pty, "\n▶ 6:0", &x, &y);
    } while (y != first && pty_await_output(pty, 60000));
    assert_int_equal(y, first);
    pty_quit(pty);
}

static void the_median_rank_is_pinned_under_the_culprit(void **state)
{
    (void)state;
    struct pty *pty = open_run("--view node");
    press(pty, "D", "rank 6 and 5, the median by time in compute: 36.000 ms, 20.200 ms");
    press(pty, "y", "clipboard");
    assert_contains(pty_copied(pty), "--view rank --pin 6 --pin 5\n");
    /* Without the culprit, it is the cursor's rank. Of 8 to 11, the lower in the middle is 9. */
    press(pty, "&8-11\rGD", "rank 11 and 9, the median by time in compute");
    press(pty, ":filter 3\rD", "no other rank");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_opens_into_ranks_and_threads),
        cmocka_unit_test(a_column_sorts_the_rows_of_every_view),
        cmocka_unit_test(the_order_follows_a_change_of_view),
        cmocka_unit_test(the_median_rank_is_pinned_under_the_culprit),
        cmocka_unit_test(reports_and_filters_go_by_node),
        cmocka_unit_test(a_node_with_fewer_ranks_is_not_odd),
        cmocka_unit_test(pins_and_the_cursor_go_through_all_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
