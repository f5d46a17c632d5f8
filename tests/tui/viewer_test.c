/* The viewer as its user meets it, through a pseudo-terminal. */
#include "support/pty_screen.h"
#include "tui/actions/keymap.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const char *sample(void)
{
    return source_path("sample-logs/heat.csv.gz");
}

static struct pty *open_sample(int width, int height, const char *environment)
{
    struct pty *pty =
        pty_start(width, height, "ulimit -c 0; exec env %s \"$LAYUP\" '%s'", environment, sample());
    pty_expect(pty, "q quit");
    pty_expect(pty, "rank 0");
    pty_expect(pty, "MPI_Allreduce");
    return pty;
}

static void the_whole_visit(void **state)
{
    (void)state;
    struct pty *pty = open_sample(160, 44, "");
    pty_expect(pty, "view node:thread");
    pty_expect(pty, "16 rows");
    pty_expect_no(pty, "working");
    assert_true(pty_count_backgrounds(pty) >= 4);

    pty_type(pty, "wwwsddav");
    pty_expect(pty, "view node:cpu");
    pty_type(pty, "%");
    pty_expect(pty, "node:cpu/type");
    pty_type(pty, "e");
    pty_expect(pty, "Export to: heat.stats");
    pty_type(pty, "\r");
    pty_expect(pty, "Saved heat.stats");
    char from[40], to[40];
    const char *said = strstr(pty_expect(pty, "s)"), "(--from");
    require(said && sscanf(said, "(--from %39s --to %39[^)]", from, to) == 2);

    /* A quarter of the run, a little past its middle, whatever the view. */
    struct store *store = open_trace(sample());
    int64_t span = store_trace(store)->span, begin, end;
    store_close(store);
    require(parse_time(text_of(from), &begin) && parse_time(text_of(to), &end));
    assert_in_range(end - begin, span / 4 - 2, span / 4 + 2);
    assert_in_range(begin, span * 42 / 100, span * 45 / 100);
    struct outcome stats =
        RUN_LAYUP("stats", "--format", "stats", "--from", from, "--to", to, sample());
    assert_string_equal(file_content(scratch_path("heat.stats")).data, stats.out);

    /* The pane has the same figures. */
    pty_type(pty, "2T");
    pty_expect(pty, "6/6 node/cpu/sum(duration)");
    char figure[40];
    require(sscanf(strchr(strrchr(stats.out, '\f'), '\n'), "%*s %39s", figure) == 1);
    pty_expect(pty, figure);
    pty_quit(pty);
}

static void export_asks_before_it_replaces(void **state)
{
    (void)state;
    const char *path = scratch_file("kept.stats", TEXT("precious"));
    struct pty *pty = open_sample(100, 30, "");
    pty_type(pty, "e\025kept.stats\r");
    pty_expect(pty, "kept.stats exists. Replace it?");
    pty_type(pty, "\rn");
    pty_expect(pty, "Export to: kept.stats");
    pty_type(pty, "\033");
    pty_expect(pty, "q quit");
    assert_string_equal(file_content(path).data, "precious");

    pty_type(pty, "e\025no/such/folder.stats\r");
    pty_expect(pty, "Not saved");
    pty_type(pty, "e\025kept.stats\ry");
    pty_quit(pty);
    assert_contains(file_content(path).data, "Time Bin/node/sum(duration)");
}

static void a_small_screen_has_everything(void **state)
{
    (void)state;
    struct pty *pty = open_sample(80, 24, "");
    pty_type(pty, "\t");
    pty_expect(pty, "share");
    pty_type(pty, "t");
    pty_expect(pty, "1/6 Time Bin/node");
    pty_expect(pty, "↓");
    pty_type(pty, "G");
    pty_expect(pty, "↑");
    pty_type(pty, "tt");
    pty_expect(pty, "›");
    pty_type(pty, "$");
    pty_expect(pty, "‹");
    pty_type(pty, "\033");
    pty_expect_no(pty, "Tables");
    pty_type(pty, "?");
    pty_expect(pty, "Zoom in at the cursor");
    pty_type(pty, "xG");
    pty_expect(pty, "rank 7");
    pty_quit(pty);
}

static void any_size_will_do(void **state)
{
    (void)state;
    struct pty *pty = open_sample(160, 44, "");
    pty_resize(pty, 90, 12);
    pty_expect(pty, "rows 1–6 of 16");
    pty_resize(pty, 12, 2);
    pty_type(pty, "wjv\tt?xe\025xyz");
    pty_expect(pty, "Export to");
    pty_resize(pty, 130, 40);
    pty_expect(pty, "Export to: xyz");
    pty_type(pty, "\003");
    pty_expect(pty, "1/6 Time Bin/node");
    pty_quit(pty);
}

static void every_way_out_restores_the_terminal(void **state)
{
    (void)state;
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct pty *pty = open_sample(80, 24, "");
        assert_false(pty_is_restored(pty));
        kill(pty_process(pty), signals[i]);
        assert_int_equal(pty_wait(pty), 128 + signals[i]);
        assert_true(pty_is_restored(pty));
        pty_free(pty);
    }
    struct pty *pty = open_sample(80, 24, "");
    assert_int_equal(pty_hang_up(pty), 128 + SIGHUP);
    pty_free(pty);
}

static void it_can_be_suspended(void **state)
{
    (void)state;
    struct pty *pty =
        pty_start(80, 24, "set -m; \"$LAYUP\" '%s'; echo parked; read -r line; fg", sample());
    pty_expect(pty, "q quit");
    pty_type(pty, "\032");
    pty_expect(pty, "parked");
    assert_true(pty_is_restored(pty));
    pty_type(pty, "\n");
    pty_expect(pty, "q quit");
    pty_type(pty, "v");
    pty_expect(pty, "node:cpu");
    pty_quit(pty);
}

static void pastes_and_clicks_are_not_keys(void **state)
{
    (void)state;
    struct pty *pty = open_sample(120, 30, "");
    pty_type(pty, "\033[200~qvv\033[201~\033[<0;12;5Mve\025\033[200~a b\r\033[201~!");
    pty_expect(pty, "Export to: a b!");
    pty_expect(pty, "view node:cpu");
    pty_type(pty, "\033"); /* with the q behind it, as Alt-q is sent */
    pty_quit(pty);
}

static void odd_terminals_task(void **state)
{
    (void)state;
    static const struct {
        const char *environment;
        bool has_colour, has_letters;
    } cases[] = {
        {"TERM=xterm-unheard-of", true, false},
        {"TERM=xterm", true, false},
        {"LANG=xx_XX.UTF-8", true, false},
        {"LANG=C", true, true},
        {"NO_COLOR=1", false, true},
        {"TERM=vt100", false, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pty *pty = open_sample(100, 24, cases[i].environment);
        pty_expect_no(pty, "working");
        pty_type(pty, "~"); /* its answer comes after the rest of that frame */
        const char *screen = pty_expect(pty, "does nothing");
        assert_int_equal(strstr(screen, "sssss") != NULL, cases[i].has_letters);
        assert_int_equal(pty_count_backgrounds(pty) > 0, cases[i].has_colour);
        pty_quit(pty);
    }
}

static void a_piped_trace_without_cpus(void **state)
{
    (void)state;
    struct pty *pty = pty_start(120, 30, "cat '%s' | \"$LAYUP\" - --view node:thread",
                                source_path("sample-logs/training.json.gz"));
    pty_expect(pty, "q quit");
    pty_type(pty, "v");
    pty_expect(pty, "does not say which cpu");
    pty_type(pty, "jlfGvv");
    pty_expect(pty, "view rank ");
    pty_type(pty, "r");
    pty_expect(pty, "is a pipe");
    pty_quit(pty);
}

static void a_chart_is_one_key_away(void **state)
{
    (void)state;
    struct pty *pty = open_sample(160, 30, "");
    pty_type(pty, "bt");
    pty_expect(pty, "2/6 node:thread/type");
    pty_type(pty, "Z");
    pty_expect_no(pty, "rank 0");
    pty_expect(pty, "node1:0  ■ stencil");
    pty_type(pty, "jl");
    pty_expect(pty, "node1:1  ■ omp_barrier");
    pty_type(pty, "i");
    pty_expect(pty, "□ omp_barrier");
    pty_type(pty, "tt");
    pty_expect(pty, "4/6 node/type");
    pty_expect(pty, "□ omp_barrier");
    pty_type(pty, "Z");
    pty_expect(pty, "rank 0");
    pty_quit(pty);
}

static void a_file_of_tables_gets_the_whole_screen(void **state)
{
    (void)state;
    static const char tables[] = "node/type/sum(duration)\tMPI_Wait\tRunning\n"
                                 "0\t1.000000\t7.000000\n1\t2.000000\t3.000000\n"
                                 "\fTime Bin/node/sum(duration)\t0\t1\n"
                                 "5.000000\t0.250000\t1.500000\n10.000000\t0.750000\t0.500000\n";
    scratch_file("two.stats", text_of(tables));
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" two.stats");
    pty_expect(pty, "2 tables, no timeline");
    pty_expect(pty, "7.000000 s  87.5% of 8.000 s");
    pty_type(pty, "i");
    pty_expect(pty, "switched off");
    pty_expect_no(pty, "8.000 s");
    pty_type(pty, "Ib");
    pty_expect(pty, "3.000000");
    pty_type(pty, "w");
    pty_expect(pty, "finished tables, and no timeline");
    pty_type(pty, "bt");
    pty_expect(pty, "▲");
    pty_type(pty, "lj");
    pty_expect(pty, "to 10.000000 s  ■ node 1  0.500000 s");
    pty_type(pty, "e\r");
    pty_expect(pty, "Saved two-2.stats");
    pty_quit(pty);
    assert_string_equal(file_content(scratch_path("two-2.stats")).data, tables);
}

#define GROWING "rank,state,start_ns,end_ns\n1,work,0,4000\n2,rest,0,4000\n"

static void reloading_keeps_the_place(void **state)
{
    (void)state;
    const char *path = scratch_file("grows.csv", TEXT(GROWING));
    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" grows.csv --view rank");
    pty_expect(pty, "q quit");
    pty_type(pty, "jwC");
    pty_expect(pty, "no call in pieces");
    pty_expect(pty, "1.000 us – 3.000 us of 4.000 us");
    scratch_file("grows.csv", TEXT(GROWING "0,fresh,0,8000\n"));
    pty_type(pty, "r");
    pty_expect(pty, "Reloaded: 3 intervals");
    pty_expect(pty, "1.000 us – 3.000 us of 8.000 us");
    pty_expect(pty, "fresh");
    pty_expect(pty, "rank 2");

    unlink(path);
    pty_type(pty, "r");
    pty_expect(pty, "Not opened again");
    pty_expect(pty, "fresh");
    pty_quit(pty);
}

static void a_large_file_is_shown_before_it_is_read(void **state)
{
    (void)state;
    struct buffer rows = {0};
    buffer_add_string(&rows, "rank,state,start_ns,end_ns,note\n");
    for (int i = 0; i < 40000; i++)
        buffer_printf(&rows, "0,early,%d,%d,x%01000d\n", 1000 + i, 1001 + i, 0);
    buffer_add_string(&rows, "1,last,0,50000,\n");
    scratch_file("large.csv", buffer_text(&rows));
    buffer_free(&rows);

    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" large.csv");
    pty_expect(pty, "Read: 40,001 intervals");
    pty_expect_no(pty, "PARTIAL");
    pty_expect(pty, "last");
    pty_expect(pty, "50.00 us");
    struct text sent = pty_output(pty);
    assert_non_null(memmem(sent.data, sent.size, "PARTIAL", 7));
    pty_quit(pty);
}

static void reloading_is_safe_beside_other_task(void **state)
{
    (void)state;
    struct pty *pty = open_sample(160, 44, "");
    pty_type(pty, "r\033[27u"); /* an Escape that needs no pause is taken before any result */
    pty_expect(pty, "Cancelled");
    for (int i = 0; i < 12; i++) {
        pty_type(pty, "?");
        pty_expect(pty, "key closes");
        pty_type(pty, i % 2 ? "xwrdvb" : "xsratv");
        pty_expect_no(pty, "key closes");
    }
    pty_type(pty, "r");
    pty_expect(pty, "Reloaded: 15,744 intervals");
    pty_type(pty, "wre\025raced.stats\r");
    pty_quit(pty);
    assert_contains(file_content(scratch_path("raced.stats")).data, "node/cpu");
}

/* In this SLOG-1 file, rank 0 has a recv in three pieces: 0 to 20, 40 to 60 and 80 to 100 us. */
static void pieces_are_named_and_can_be_joined(void **state)
{
    (void)state;
    struct pty *pty =
        pty_start(120, 24, "exec \"$LAYUP\" '%s'", source_path("tests/tui/pieces.slog"));
    pty_expect(pty, "20.000 us (middle piece)");
    pty_type(pty, "0");
    pty_expect(pty, "(begin piece)");
    pty_type(pty, "$");
    pty_expect(pty, "(final piece)");
    pty_type(pty, "C");
    pty_expect(pty, "joined: 1 interval");
    pty_expect(pty, "node:thread connected");
    pty_expect(pty, "recv   100.000 us");
    pty_type(pty, "C");
    pty_expect(pty, "in pieces: 3 intervals");
    pty_expect(pty, "(final piece)");
    pty_quit(pty);
}

static void no_key_or_name_is_used_twice(void **state)
{
    (void)state;
    for (size_t i = 0; action_at(i); i++) {
        assert_ptr_equal(action_named(action_at(i)->name), action_at(i));
        for (struct text keys = text_of(action_at(i)->keys); keys.size;) {
            char name[32];
            struct text key = text_split(&keys, ' ');
            snprintf(name, sizeof name, "%.*s", TEXT_ARGS(key));
            assert_ptr_equal(keymap_action(name), action_at(i));
        }
    }
}

static void a_suspended_viewer_can_be_killed(void **state)
{
    (void)state;
    struct pty *pty =
        pty_start(80, 24,
                  "exec bash -c 'set -m; \"$LAYUP\" \"$0\"; job=$(jobs -p); kill %%1; "
                  "while kill -0 $job; do sleep 0.1; done; echo it has ended' '%s'",
                  sample());
    pty_expect(pty, "q quit");
    pty_type(pty, "\032");
    pty_expect(pty, "it has ended");
    assert_true(pty_is_restored(pty));
    pty_wait(pty);
    pty_free(pty);
}

static void the_screen_can_be_redrawn(void **state)
{
    (void)state;
    struct pty *pty = open_sample(120, 30, "");
    pty_expect_no(pty, "working");
    run_shell("printf '\\033[1;40Hstray' > /proc/%d/fd/1", (int)pty_process(pty));
    pty_expect(pty, "stray");
    pty_type(pty, "\014");
    pty_expect_no(pty, "stray");
    pty_quit(pty);
}

static void gnu_screen_gets_a_copy_in_short_pieces(void **state)
{
    (void)state;
    struct pty *pty = pty_start(120, 30, "unset TMUX; STY=1.a exec \"$LAYUP\" '%s'", sample());
    pty_expect(pty, "q quit");
    pty_type(pty, "y");
    pty_expect(pty, "sent to the terminal");
    struct text rest = pty_output(pty);
    size_t pieces = 0;
    assert_non_null(text_find(rest, "\033P\033]52;c;"));
    for (const char *at; (at = text_find(rest, "\033P")) != NULL; pieces++) {
        rest = text_after(rest, (size_t)(at + 2 - rest.data));
        assert_in_range(text_find(rest, "\033\\") - rest.data, 1, 767);
    }
    assert_true(pieces > 4);
    pty_quit(pty);
}

static void a_pin_follows_its_row_through_a_reload(void **state)
{
    (void)state;
    scratch_file("pinned.csv", TEXT(GROWING));
    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" pinned.csv --view rank --pin 2");
    pty_expect(pty, "*  2");
    scratch_file("pinned.csv", TEXT(GROWING "0,work,0,4000\n"));
    pty_type(pty, "r");
    pty_expect(pty, "Reloaded: 3 intervals");
    pty_expect(pty, "*  2");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pin_follows_its_row_through_a_reload),
        cmocka_unit_test(gnu_screen_gets_a_copy_in_short_pieces),
        cmocka_unit_test(the_screen_can_be_redrawn),
        cmocka_unit_test(a_suspended_viewer_can_be_killed),
        cmocka_unit_test(the_whole_visit),
        cmocka_unit_test(export_asks_before_it_replaces),
        cmocka_unit_test(a_small_screen_has_everything),
        cmocka_unit_test(any_size_will_do),
        cmocka_unit_test(every_way_out_restores_the_terminal),
        cmocka_unit_test(it_can_be_suspended),
        cmocka_unit_test(pastes_and_clicks_are_not_keys),
        cmocka_unit_test(odd_terminals_task),
        cmocka_unit_test(a_piped_trace_without_cpus),
        cmocka_unit_test(a_chart_is_one_key_away),
        cmocka_unit_test(a_file_of_tables_gets_the_whole_screen),
        cmocka_unit_test(reloading_keeps_the_place),
        cmocka_unit_test(a_large_file_is_shown_before_it_is_read),
        cmocka_unit_test(reloading_is_safe_beside_other_task),
        cmocka_unit_test(pieces_are_named_and_can_be_joined),
        cmocka_unit_test(no_key_or_name_is_used_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
