/* The report for a ticket, and saved layouts, in the viewer and on the command line. */
#include "support/pty_screen.h"

static void press(struct pty *pty, const char *keys, const char *awaited)
{
    pty_type(pty, keys);
    pty_expect(pty, awaited);
}

/* Two ranks to a host. In four steps of 10 ms, rank 2 works for 9 ms and the others for about 5. */
static void make_run(const char *name, const char *host, const char *work, int ranks)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "node,rank,state,start_us,end_us\n");
    for (int rank = 0; rank < ranks; rank++) {
        for (int begin = 0; begin < 40000; begin += 10000) {
            int end = begin + (rank == 2 ? 9000 : 5000 + 10 * rank);
            buffer_printf(&csv, "%s%d,%d,\"%s\",%d,%d\n%s%d,%d,MPI_Barrier,%d,%d\n", host, rank / 2,
                          rank, work, begin, end, host, rank / 2, rank, end, begin + 10000);
        }
    }
    scratch_file(name, buffer_text(&csv));
    buffer_free(&csv);
}

static struct pty *start(const char *arguments)
{
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" %s", arguments);
    pty_expect(pty, "E shows it");
    return pty;
}

static void a_ticket_has_the_finding_notes_and_units(void **state)
{
    (void)state;
    make_run("run.csv", "a", "compute", 6);
    struct pty *pty = start("run.csv --view rank");
    press(pty, "mon 3:1: ask ops: why?\r", "Marked 'on 3:1'");
    press(pty, "mslow: is it hot?\r", "Marked 'slow'");
    press(pty, "mplain: gone\rmplain:\r", "Marked 'plain'");
    press(pty, "jjmslow\r", "Marked 'slow'"); /* it moves, and keeps its note */
    press(pty, "g:sort waits:caused\r", "highest waits:caused");
    press(pty, "D", "the median by");
    pty_type(pty, "y");
    char *copied = strdup(pty_copied(pty));
    require(copied);
    press(pty, "'slow\r", "slow: is it hot?");
    pty_quit(pty);

    assert_true(text_starts(text_of(copied), "Finding 1. straggler"));
    assert_contains(copied, "- At 0.02s on row 2 of the rank view, \"slow\": is it hot?\n");
    assert_contains(copied, "\"plain\"\n");
    assert_contains(copied, "\"on 3:1\": ask ops: why?\n");
    assert_contains(copied, "all (s)\n");
    const char *command = strstr(copied, "see this again:\n\nlayup ");
    require(command);
    assert_contains(command, "--view rank --sort waits:caused --pin 2 --pin 3\n");
    assert_int_equal(run_shell("\"$LAYUP\" export -o again.txt %s", strchr(command, '/')).status,
                     0);
    assert_string_equal(file_content(scratch_path("again.txt")).data, copied);
    free(copied);
}

static void names_stay_text(void **state)
{
    (void)state;
    make_run("odd.csv", "<b>", "\033[2J[x](y)\n# `rm` $(rm)", 4);
    struct pty *pty = start("odd.csv");
    press(pty, "m# <i>: ![a](b)\r", "Marked");
    press(pty, "llo", "most time in");
    press(pty, "x:save-layout odd\r", "Saved the layout");
    pty_quit(pty);
    assert_null(strstr(file_content(scratch_path("config/layup/layouts/odd.layout")).data, "\n#"));

    assert_int_equal(RUN_LAYUP("export", "odd.csv", "-o", "odd.md").status, 0);
    assert_contains(file_content(scratch_path("odd.md")).data, "\"# \\<i\\>\": !\\[a\\](b)\n");
    assert_null(strchr(file_content(scratch_path("odd.md")).data, '\033'));
    assert_string_equal(run_shell("grep -v '^    ' odd.md | grep -E '^#|(^|[^\\\\])[<`$[]'").out,
                        "");
}

static void a_layout_goes_to_the_next_run(void **state)
{
    (void)state;
    make_run("first.csv", "a", "compute", 6);
    make_run("next.csv", "b", "solve", 4);
    struct pty *pty = start("first.csv --rows 1-5 --pin a2:1 --pin a0:1 --sort compute --reverse");
    press(pty, ":layout usual\r", "no layout is named 'usual'");
    press(pty, ":save-layout ../up\r", "no slash");
    press(pty, ":table rank/all/count\r:save-layout usual\r", "Saved the layout 'usual'");
    press(pty, ":save-layout usual\r", "Replace it?");
    press(pty, "n", "stays as it was");
    pty_quit(pty);

    const char *note = "This trace lacks part of the layout 'usual': sort compute, pin r5";
    pty = start("next.csv --view node --hide solve");
    press(pty, ":layout us\t\r", note);
    pty_expect(pty, "rank/all/count");
    pty_expect(pty, "\n*b0:1 ");
    pty_type(pty, "y");
    assert_contains(pty_copied(pty), "next.csv --view node:thread --rows 1-5 --pin b0:1\n");
    pty_quit(pty);

    pty = start("next.csv --layout usual");
    pty_expect(pty, note);
    pty_quit(pty);

    struct outcome same = RUN_LAYUP("export", "first.csv", "--layout", "usual", "-o", "same.txt");
    assert_string_equal(same.errors, "");
    const char *ticket = file_content(scratch_path("same.txt")).data;
    assert_contains(ticket, "--table rank/all/count\n");
    assert_contains(ticket, "--rows 1-5 --sort compute --reverse --pin a2:1 --pin a0:1\n");
    RUN_LAYUP("export", "first.csv", "--layout=usual", "--view=rank", "--pin=3", "-o", "other.txt");
    assert_contains(file_content(scratch_path("other.txt")).data,
                    "--view rank --rows 1-5 --sort compute --reverse --pin 3\n");
    assert_int_equal(RUN_LAYUP("compare", "first.csv", "next.csv", "--layout", "usual").status, 0);
}

static void a_layout_may_be_written_by_hand(void **state)
{
    (void)state;
    make_run("hand.csv", "a", "compute", 4);
    run_shell("mkdir -p config/layup/layouts");
    scratch_file("config/layup/layouts/hand.layout",
                 TEXT("\xef\xbb\xbf# mine\r\nview=node:cpu\r\nhide = idle,MPI_*\r\nrows = "
                      "x*\r\nwhere = dur>1h\r\n"
                      "color-by = cpu\r\nopen = 9\r\npane = reports\r\ntable = none\r\n"));
    struct outcome shown = RUN_LAYUP("show", "hand.csv", "--layout", "hand");
    assert_int_equal(shown.status, 0);
    assert_contains(shown.errors, "'hand': view node:cpu, table none, hide idle, rows x*, where "
                                  "dur>1h, color-by cpu, open 9\n");
    assert_null(strstr(shown.out, "MPI_Barrier"));

    scratch_file("config/layup/layouts/typo.layout", TEXT("view = rank\nsrot = compute\n"));
    shown = RUN_LAYUP("show", "hand.csv", "--layout", "typo");
    assert_int_equal(shown.status, 1);
    assert_contains(shown.errors, "typo.layout:2: 'srot' is not known; did you mean 'sort'?");
    assert_int_equal(RUN_LAYUP("show", "hand.csv", "--layout", "none").status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ticket_has_the_finding_notes_and_units),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(a_layout_goes_to_the_next_run),
        cmocka_unit_test(a_layout_may_be_written_by_hand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
