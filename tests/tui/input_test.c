/* Commands, the mouse, ranges, marks, sharing and the choice of a trace, through a pseudo-terminal.
 */
#include "support/pty_screen.h"

#include <stdio.h>

#define ESC "\033[27u" /* an Escape that needs no pause */

/* Four ranks work for 0.4 s; rank R then waits for R tenths of a second. The run lasts 1 s. */
static const char trace[] = "rank,state,start,end\n0,work,0,400\n1,work,0,400\n2,work,0,400\n"
                            "3,work,0,400\n1,wait,400,500\n2,wait,400,600\n3,wait,400,700\n"
                            "0,write,700,1000\n";

static struct pty *start(const char *name, const char *options)
{
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" \"%s\" --unit ms %s", name, options);
    pty_expect(pty, "Tab pane");
    return pty;
}

static struct pty *open_new(const char *name, const char *options)
{
    scratch_file(name, text_of(trace));
    return start(name, options);
}

static const char *answer(struct pty *pty, const char *keys, const char *expected)
{
    pty_type(pty, keys);
    return pty_expect(pty, expected);
}

static void commands_complete_and_are_recalled(void **state)
{
    (void)state;
    struct pty *pty = open_new("commands.csv", "");
    answer(pty, ":goto 200ms 0.3 s\r", "200.0 ms – 300.0 ms");
    answer(pty, ":gotto 1\r", "did you mean 'goto'?");
    answer(pty, ":goto 9s\r", "outside the run");
    answer(pty, ":goto soon\r", "'soon' is not a time");
    answer(pty, ":zoom\t", " zoom-in  zoom-out");
    answer(pty, "\t\t\r", "150.0 ms – 350.0 ms");
    answer(pty, ":\020\020\020\020\020", ": goto 200ms 0.3 s");
    answer(pty, "\001\033[1;5C\013 800ms\r", "700.0 ms – 900.0 ms");
    answer(pty, "u", "150.0 ms – 350.0 ms");
    answer(pty, "u", "0.000 s – 1.000 s");
    answer(pty, "u", "No earlier place");
    answer(pty, "\022\022", "700.0 ms – 900.0 ms");
    answer(pty, "e\025comm\t", "Export to: commands.csv");
    answer(pty, "\r", "is a trace being read");
    pty_quit(pty);
}

static void a_range_is_measured_fitted_and_exported(void **state)
{
    (void)state;
    struct pty *pty = open_new("range.csv", "--rows 1-2 --view rank --hide work");
    answer(pty, ":goto 300ms\r :goto 550ms\r", " 250.000 ms ");
    answer(pty, " ", "fit the range");
    answer(pty, "e\r",
           "Saved range.stats (--from 0.3s --to 0.55s --view rank --rows 1-2 --hide work)");
    struct outcome stats = run_shell("\"$LAYUP\" stats range.csv --unit ms --rows 1-2 --view rank "
                                     "--hide work --from 300ms --to 550ms");
    assert_string_equal(file_content(scratch_path("range.stats")).data, stats.out);
    answer(pty, "f", "275.0 ms – 575.0 ms");
    pty_type(pty, ESC);
    pty_expect_no(pty, " 250.000 ms ");
    pty_quit(pty);
}

static void a_prompt_is_edited_by_words(void **state)
{
    (void)state;
    struct pty *pty = open_new("words.csv", "");
    answer(pty, ":goto 1ms 2ms 300ms\033b\033b\033d\033f\033\177 900ms", ": goto 1ms   900ms");
    answer(pty, "\r", "1.0 ms – 900.0 ms");
    answer(pty, ":goto\033F", "0.000 s – 1.000 s");
    pty_quit(pty);
}

static void exports_follow_a_live_filter_and_hiding(void **state)
{
    (void)state;
    struct pty *pty = open_new("live.csv", "--view rank");
    answer(pty, "0x", "Hid work");
    answer(pty, "&1-2\r", "Showing 2 of 4 rows");
    answer(pty, "e\r", "--view rank --rows 1-2 --hide work)");
    struct outcome stats =
        run_shell("\"$LAYUP\" stats live.csv --unit ms --rows 1-2 --view rank --hide work");
    assert_string_equal(file_content(scratch_path("live.stats")).data, stats.out);
    pty_type(pty, "y");
    const char *report = pty_copied(pty);
    assert_non_null(strstr(report, "--rows 1-2 --hide work"));
    assert_null(strstr(report, "write"));
    pty_quit(pty);
}

static void a_copied_report_rebuilds_its_view(void **state)
{
    (void)state;
    struct pty *pty = open_new("it's a run.csv", "--view rank --rows 1-3 --hide write");
    pty_type(pty, ":range 350ms 650ms\ry");
    char *report = strdup(pty_copied(pty));
    require(report);
    pty_expect(pty, "sent to the terminal");
    answer(pty, ":export report.txt\r", "Saved report.txt");
    assert_string_equal(file_content(scratch_path("report.txt")).data, report);
    answer(pty, ":export report.md\r", "Saved report.md");
    assert_contains(file_content(scratch_path("report.md")).data, "\n    layup ");
    pty_quit(pty);
    assert_contains(report, "WWWWWWWW");
    assert_contains(report, "0.550000"); /* 0.1 + 0.2 + 0.25 s of waiting */
    assert_contains(report, "0.150000");

    const char *command = strstr(report, "\nlayup ");
    require(command);
    pty = pty_start(80, 24, "cd /; exec \"$LAYUP\" %s", command + strlen("\nlayup "));
    pty_expect(pty, "350.0 ms – 650.0 ms");
    pty_type(pty, "y");
    assert_string_equal(pty_copied(pty), report);
    pty_quit(pty);
    free(report);
}

static void the_mouse_zooms_pans_and_selects(void **state)
{
    (void)state;
    struct pty *pty = open_new("mouse.csv", "--view rank"); /* the bars are 75 cells from x = 5 */
    pty_drag(pty, 20, 3, 34, 3);
    pty_expect(pty, " 200.000 ms ");
    answer(pty, ESC, "Tab pane");
    pty_click(pty, 40, 19);
    pty_expect(pty, "rank 3");
    pty_wheel(pty, 42, 5, 1);
    pty_expect(pty, "250.0 ms – 750.0 ms");
    pty_drag(pty, 40, 5, 25, 5);
    pty_expect(pty, "350.0 ms – 850.0 ms");
    pty_click(pty, 5, 2);
    pty_expect(pty, "0.0 ms – 500.0 ms");
    answer(pty, "u", "350.0 ms – 850.0 ms");
    pty_type(pty, "M");
    pty_expect_mouse(pty, false);
    pty_type(pty, "M");
    pty_expect_mouse(pty, true);
    pty_quit(pty);
}

static void click_on(struct pty *pty, const char *text)
{
    int x, y;
    pty_locate(pty, text, &x, &y);
    pty_click(pty, x, y);
}

static void tabs_and_the_warning_count_can_be_clicked(void **state)
{
    (void)state;
    scratch_file("warned.csv", TEXT("rank,state,start,end\n0,work,0,4\n0,work,soon,5\n"));
    struct pty *pty = pty_start(140, 24, "exec \"$LAYUP\" warned.csv --unit ms");
    click_on(pty, "Tables");
    pty_expect(pty, "1/6 Time Bin/node");
    pty_expect_no(pty, "no usable time");
    click_on(pty, "1 warning");
    pty_expect(pty, "usable");
    pty_type(pty, ESC);
    pty_expect_no(pty, "usable");
    pty_quit(pty);
}

static void marks_are_kept_and_a_newer_file_is_left_alone(void **state)
{
    (void)state;
    struct pty *pty = open_new("marks.csv", "");
    answer(pty, ":goto 600ms 800ms\rmlate\r", "Marked 'late'");
    pty_quit(pty);
    run_shell("echo 0,write,1000,2000 >> marks.csv");
    pty = start("./marks.csv", "");
    pty_expect(pty, "'late");
    answer(pty, "'l\t\r", "600.0 ms – 800.0 ms");
    pty_quit(pty);

    const char *replace = "for f in \"$XDG_DATA_HOME\"/layup/*.marks; do cp";
    run_shell("%s '%s' \"$f\"; done", replace, source_path("tests/tui/version-1.marks"));
    pty = start("marks.csv", "");
    answer(pty, "'slow step\r", "200.0 ms – 300.0 ms");
    pty_expect(pty, "rank 2");
    answer(pty, ":unmark start\r'start\r", "No mark is named 'start'");
    run_shell("%s '%s' \"$f\"; done", replace, scratch_file("newer", TEXT("layup marks 2\n?\n")));
    answer(pty, "mnew\r", "Not kept: a newer layup");
    pty_quit(pty);
    assert_string_equal(run_shell("cat \"$XDG_DATA_HOME\"/layup/*.marks").out,
                        "layup marks 2\n?\n");
}

static void without_a_file_traces_are_offered(void **state)
{
    (void)state;
    pty_quit(open_new("seen before.csv", ""));
    run_shell("mkdir here; cp 'seen before.csv' here/b.csv; cp here/b.csv here/a.csv; "
              "echo hello > here/notes");
    const char *command = "cd here; exec \"$LAYUP\" --unit ms";
    struct pty *pty = pty_start(80, 24, "%s", command);
    assert_null(strstr(pty_expect(pty, "Esc leaves"), "notes"));
    pty_expect(pty, "seen before.csv");
    assert_contains(answer(pty, "\016\r", "Tab pane"), " b.csv");
    pty_quit(pty);

    pty = pty_start(80, 24, "%s", command);
    pty_expect(pty, "here/b.csv");
    answer(pty, "zzz", "No name has that");
    pty_type(pty, ESC);
    assert_int_equal(pty_wait(pty), 0);
    assert_true(pty_is_restored(pty));
    pty_free(pty);
    assert_int_equal(run_shell("%s", command).status, 2);
}

static void the_focused_pane_takes_the_key_that_hides(void **state)
{
    (void)state;
    struct pty *pty = open_new("pane.csv", "");
    answer(pty, "0\t", "share"); /* the rows' cursor is on work, and the pane's goes to write */
    pty_expect(pty, "write");
    answer(pty, "Gx:export pane.stats\r", "--hide write)");
    pty_quit(pty);
}

static void help_scrolls_to_its_end(void **state)
{
    (void)state;
    struct pty *pty = open_new("help.csv", "");
    answer(pty, "?", "Zoom in at the cursor");
    answer(pty, "G", "wheel");
    answer(pty, "g", ":goto");
    answer(pty, "x", "Tab pane");
    pty_quit(pty);
}

static void show_draws_the_table_that_is_named(void **state)
{
    (void)state;
    scratch_file("show.csv", text_of(trace));
    run_shell("\"$LAYUP\" stats show.csv --unit ms -o show.stats");
    assert_contains(RUN_LAYUP("show", "show.stats", "--table", "node/cpu").out, "6/6");
    assert_int_not_equal(RUN_LAYUP("show", "show.stats", "--table", "all/all").status, 0);
    assert_int_equal(RUN_LAYUP("show", "show.csv", "--table", "node/cpu").status, 2);
}

/* The frame that `layup show` draws with the options of a copied report's last command. */
static const char *frame_of_copy(struct pty *pty, char **report)
{
    pty_type(pty, "y");
    *report = strdup(pty_copied(pty));
    require(*report);
    const char *command = strstr(*report, "see this again:\n\nlayup ");
    require(command);
    command = strstr(command, "layup ") + strlen("layup ");
    struct outcome shown = run_shell("cd /; \"$LAYUP\" show --size 100x40 %s", command);
    assert_int_equal(shown.status, 0);

    struct pty *again = pty_start(80, 24, "cd /; exec \"$LAYUP\" %s", command);
    pty_expect(again, "Tab pane");
    pty_type(again, "y");
    const char *copy = pty_copied(again);
    assert_string_equal(strstr(copy, "\n\ntype/all"), strstr(*report, "\n\ntype/all"));
    answer(again, "r", "Reloaded");
    pty_quit(again);
    return shown.out;
}

/* The labels of a frame's rows, from the top. */
static void expect_labels(const char *frame, const char *expected)
{
    struct buffer labels = {0};
    struct text rest = text_of(frame);
    for (int number = 0; rest.size; number++) {
        struct text line = text_split(&rest, '\n');
        struct text label = text_trim((struct text){line.data, MIN(line.size, 9)});
        if (text_starts(label, "▼") || text_starts(label, "*"))
            label = text_trim(text_after(label, *label.data == '*' ? 1 : strlen("▼")));
        if (number > 2 && label.size && is_digit(*label.data))
            buffer_printf(&labels, "%.*s ", (int)strspn(label.data, "0123456789:"), label.data);
    }
    assert_string_equal(buffer_string(&labels), expected);
    buffer_free(&labels);
}

static void a_copied_command_sorts_pins_and_opens(void **state)
{
    (void)state;
    scratch_file("arranged.csv", TEXT("rank,thread,state,start,end\n0,0,a b,0,100\n1,0,a b,0,300\n"
                                      "2,0,a b,0,200\n2,1,outer,0,900\n2,1,inner,600,700\n"
                                      "3,0,a b,0,400\n0,0,a b,950,1000\n"));
    struct pty *pty = start("arranged.csv", "--view rank");
    answer(pty, ":sort a b\r", "most time in a b");
    answer(pty, "Gp", "0 is pinned");
    answer(pty, ":sort a b\r", "least time in a b");
    answer(pty, "gj\r", "2:1");
    answer(pty, "jj\r", "The stack is 2 deep");
    answer(pty, ":goto 500ms 1s\r", "0.5000 s");
    char *report;
    const char *frame = frame_of_copy(pty, &report);
    assert_contains(report,
                    "--sort 'a b' --reverse --sort-window 0s,1s --pin 0 --open 2 --open 2:1\n");
    expect_labels(report, "0 2 2:0 2:1 1 3 ");
    expect_labels(frame, "0 2 2:0 2:1 1 3 ");
    assert_contains(frame, "[inner]");
    free(report);
    pty_quit(pty);

    static const char *const refused[][2] = {{"--sort", "none"},
                                             {"--pin", "9"},
                                             {"--open", "9:9"},
                                             {"--sort-window", "1s,2s"},
                                             {"--color-by", "cpu"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(
            RUN_LAYUP("show", "arranged.csv", "--unit", "ms", refused[i][0], refused[i][1]).status,
            2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copied_command_sorts_pins_and_opens),
        cmocka_unit_test(commands_complete_and_are_recalled),
        cmocka_unit_test(a_range_is_measured_fitted_and_exported),
        cmocka_unit_test(a_prompt_is_edited_by_words),
        cmocka_unit_test(exports_follow_a_live_filter_and_hiding),
        cmocka_unit_test(a_copied_report_rebuilds_its_view),
        cmocka_unit_test(the_mouse_zooms_pans_and_selects),
        cmocka_unit_test(tabs_and_the_warning_count_can_be_clicked),
        cmocka_unit_test(marks_are_kept_and_a_newer_file_is_left_alone),
        cmocka_unit_test(without_a_file_traces_are_offered),
        cmocka_unit_test(the_focused_pane_takes_the_key_that_hides),
        cmocka_unit_test(help_scrolls_to_its_end),
        cmocka_unit_test(show_draws_the_table_that_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
