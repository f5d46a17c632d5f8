/* Two stacked runs: as one frame, and through a pseudo-terminal. */
#include "layup/base/lines.h"
#include "support/pty_screen.h"

#include <signal.h>

/* After `setup` ms, four steps. Rank 0 solves for `first` ms of each, and rank 1 for `second`. */
static void make_run(const char *name, int setup, int first, int second)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,state,start_ms,end_ms\n");
    for (int rank = 0, length = MAX(first, second) + 10; rank < 2; rank++) {
        if (setup)
            buffer_printf(&csv, "%d,setup,0,%d\n", rank, setup);
        for (int step = 0, begin = setup; step < 4; step++, begin += length) {
            int done = begin + (rank ? second : first), end = begin + length;
            buffer_printf(&csv, "%d,ProfilerStep#%d,%d,%d\n%d,solve,%d,%d\n%d,MPI_Barrier,%d,%d\n",
                          rank, step, begin, end, rank, begin, done, rank, done, end);
        }
    }
    scratch_file(name, buffer_text(&csv));
    buffer_free(&csv);
}

static int make_runs(void **state)
{
    (void)state;
    make_run("uneven.csv", 0, 90, 10);
    make_run("even.csv", 0, 50, 50);
    make_run("late.csv", 1000, 90, 10);
    return 0;
}

/* The first line of rank 0's bars under a title. */
static struct text bars_under(const char *screen, const char *title)
{
    const char *at = strstr(screen, title);
    require(at);
    struct text rest = text_of(at), line = {0};
    for (int i = 0; i < 3; i++)
        require(text_next_line(&rest, &line));
    return line;
}

static void a_frame_has_both_runs_at_one_scale(void **state)
{
    (void)state;
    struct outcome frame = RUN_LAYUP("compare", "uneven.csv", "even.csv", "--size", "80x24");
    assert_int_equal(frame.status, 0);
    assert_contains(frame.out, "40% faster: load balance rose from 56% to 100%.");
    assert_contains(frame.out, "400 ms    80 ms  -320 ms");
    size_t longer = text_trim(bars_under(frame.out, "before: uneven.csv")).size;
    assert_in_range(100 * text_trim(bars_under(frame.out, "after: even.csv")).size / longer, 55,
                    70);
    size_t lines = 0;
    for (const char *at = frame.out; *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 24);
}

/* Alone, late.csv gives the letter S to setup. */
static void a_step_aligns_the_runs_and_states_look_alike(void **state)
{
    (void)state;
    const char *frame = RUN_LAYUP("compare", "uneven.csv", "late.csv", "--step", "2").out;
    assert_contains(frame, "Step 2: The same length.");
    struct text before = bars_under(frame, "before:"), after = bars_under(frame, "after:");
    assert_contains(frame, "SSSSSSSS");
    assert_memory_equal(before.data, after.data, 70);
}

static void any_size_is_drawn_and_bad_arguments_are_refused(void **state)
{
    (void)state;
    static const char *const sizes[] = {"1x1", "2x3", "7x40", "30x6", "110x2", "300x90"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(RUN_LAYUP("compare", "even.csv", "late.csv", "--size", sizes[i]).status,
                         0);
    assert_int_equal(RUN_LAYUP("compare", "even.csv").status, 2);
    assert_int_equal(RUN_LAYUP("compare", "even.csv", "missing.csv").status, 1);
    assert_int_equal(RUN_LAYUP("stats", "even.csv", "-o", "even.stats").status, 0);
    assert_contains(RUN_LAYUP("compare", "even.csv", "even.stats").errors, "no timeline");
}

static void keys_move_both_runs_and_the_pane_follows(void **state)
{
    (void)state;
    struct pty *pty = pty_start(120, 30, "exec \"$LAYUP\" compare even.csv uneven.csv");
    pty_expect(pty, "67% slower: load balance fell from 100% to 56%.");
    pty_expect(pty, "80 ms   400 ms  +320 ms");
    pty_expect(pty, ">before: even.csv");

    /* From 200 to 400 ms, which the first run leaves at 240. */
    pty_type(pty, "$w");
    pty_expect(pty, "20 ms   200 ms  +180 ms");
    pty_expect(pty, "nothing on 0");
    pty_type(pty, "\t0");
    pty_expect(pty, ">after: uneven.csv");
    pty_expect(pty, "60 ms   200 ms  +140 ms");
    pty_expect_no(pty, "nothing on 0");

    pty_type(pty, "Fr");
    pty_expect(pty, "'reload' does nothing in a comparison");
    pty_resize(pty, 80, 24);
    pty_expect(pty, "─────");
    pty_expect(pty, "80 ms   400 ms  +320 ms");
    pty_quit(pty);
}

static void help_search_and_the_prompt_serve_both_runs(void **state)
{
    (void)state;
    struct pty *pty = pty_start(160, 40, "exec \"$LAYUP\" compare even.csv uneven.csv");
    pty_expect(pty, "80 ms   400 ms  +320 ms");
    pty_type(pty, "?");
    pty_expect(pty, "Focus the other run");
    pty_expect(pty, "Any key closes");
    pty_expect_no(pty, "Reload the trace");
    pty_type(pty, "x:range 0 100ms\r");
    pty_expect(pty, "Difference in the range");
    pty_expect(pty, "20 ms   100 ms   +80 ms");
    pty_type(pty, ":cancel\r:filter 1\r");
    pty_expect(pty, "40 ms   360 ms  +320 ms");
    pty_type(pty, ":goto 5ms\rx");
    pty_expect(pty, "Hid solve");
    pty_expect_no(pty, "-160 ms");
    pty_type(pty, "\tX");
    pty_expect(pty, "200 ms    40 ms  -160 ms");
    pty_type(pty, "/Barrier\r");
    pty_expect(pty, "MPI_Barrier   90");
    pty_type(pty, ":sql\r");
    pty_expect(pty, "'sql' does nothing in a comparison");
    pty_quit(pty);
}

static void the_mouse_chooses_a_run_and_the_pane_scrolls(void **state)
{
    (void)state;
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" compare late.csv uneven.csv");
    pty_expect(pty, "1–4 of ");
    pty_expect_no(pty, "Comparing");
    pty_type(pty, "1j");
    pty_expect(pty, ">Difference in the window, 2–5 of ");
    int x, y;
    pty_locate(pty, "Difference", &x, &y);
    pty_wheel(pty, x, y + 1, 1);
    pty_expect(pty, "1–4 of ");
    pty_locate(pty, "after: uneven.csv", &x, &y);
    pty_click(pty, 70, y + 5);
    pty_expect(pty, ">after: uneven.csv");
    pty_expect(pty, "nothing on 1");
    pty_quit(pty);
}

static void a_signal_restores_the_terminal(void **state)
{
    (void)state;
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" compare even.csv uneven.csv");
    pty_expect(pty, "q quit");
    kill(pty_process(pty), SIGTERM);
    assert_int_equal(pty_wait(pty), 128 + SIGTERM);
    assert_true(pty_is_restored(pty));
    pty_free(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_has_both_runs_at_one_scale),
        cmocka_unit_test(a_step_aligns_the_runs_and_states_look_alike),
        cmocka_unit_test(any_size_is_drawn_and_bad_arguments_are_refused),
        cmocka_unit_test(keys_move_both_runs_and_the_pane_follows),
        cmocka_unit_test(help_search_and_the_prompt_serve_both_runs),
        cmocka_unit_test(the_mouse_chooses_a_run_and_the_pane_scrolls),
        cmocka_unit_test(a_signal_restores_the_terminal),
    };
    return cmocka_run_group_tests(tests, make_runs, NULL);
}
