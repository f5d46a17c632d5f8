/* The node view, and what survives a change of view, through a pseudo-terminal. */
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_opens_into_ranks_and_threads),
        cmocka_unit_test(reports_and_filters_go_by_node),
        cmocka_unit_test(pins_and_the_cursor_go_through_all_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
