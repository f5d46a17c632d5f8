/* The viewer on terminals of every kind, and what it leaves behind on them. */
#include "support/pty_screen.h"

#include <unistd.h>

static const char *sample(void)
{
    return source_path("sample-logs/heat.csv.gz");
}

static struct pty *open_with(const char *environment)
{
    struct pty *pty =
        pty_start(100, 30, "ulimit -c 0; exec env %s \"$LAYUP\" '%s'", environment, sample());
    pty_expect(pty, "MPI_Allreduce");
    pty_expect(pty, "q quit");
    pty_expect_no(pty, "working");
    pty_type(pty, "~"); /* its answer comes after the rest of that frame */
    pty_expect(pty, "does nothing");
    pty_type(pty, "k");
    pty_expect(pty, "q quit");
    return pty;
}

static bool is_ascii(const char *text)
{
    while (*text > 0 && *text < 127)
        text++;
    return *text == 0;
}

/* A name with a made-up ending gets a built-in description, as all do where there is no database.
 */
static void each_terminal_gets_its_colours(void **state)
{
    (void)state;
    enum { BAR = 236 };
    static const struct {
        const char *environment;
        int colours;
    } kinds[] = {
        {"TERM=tmux-256color", 256},
        {"TERM=xterm-kitty", 256},
        {"TERM=screen-256color-made-up", 256},
        {"-u TERM", 256},
        {"TERM=xterm", 8},
        {"TERM=screen-made-up", 8},
        {"TERM=tmux-made-up", 8},
        {"TERM=linux-made-up", 8},
        {"TERM=vt100", 0},
        {"TERM=vt100-made-up", 0},
        {"NO_COLOR=1", 0},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        print_message("%s\n", kinds[i].environment);
        struct pty *pty = open_with(kinds[i].environment);
        if (kinds[i].colours == 256)
            pty_expect_background(pty, BAR);
        else
            assert_in_range(pty_count_backgrounds(pty), kinds[i].colours / 4, kinds[i].colours);
        pty_type(pty, "\033OP"); /* F1 */
        pty_expect(pty, "Zoom in");
        pty_type(pty, "q");
        pty_expect_no(pty, "Zoom in");
        pty_quit(pty);
    }
}

static void the_locale_chooses_the_glyphs(void **state)
{
    (void)state;
    static const char *const locales[] = {"LANG=C", "LC_ALL=xx_XX", "LANG=xx_XX.UTF-8"};
    for (size_t i = 0; i < COUNT_OF(locales); i++) {
        struct pty *pty = open_with(locales[i]);
        assert_int_equal(is_ascii(pty_expect(pty, "q quit")), !strstr(locales[i], "UTF"));
        pty_quit(pty);
    }
}

static void wide_names_keep_the_columns(void **state)
{
    (void)state;
    scratch_file("wide.csv", TEXT("rank,state,start,end\n0,計算する,0,7\n0,plain,7,10\n"));
    struct pty *pty = pty_start(160, 30, "exec \"$LAYUP\" wide.csv");
    int wide, plain, y;
    pty_expect(pty, "計算する");
    pty_locate(pty, "70.0%", &wide, &y);
    pty_locate(pty, "30.0%", &plain, &y);
    assert_int_equal(wide, plain);
    pty_quit(pty);
}

static void pasted_text_is_never_a_command(void **state)
{
    (void)state;
    struct pty *pty = open_with("");
    pty_paste(pty, "q\rq");
    pty_type(pty, "e\025");
    pty_paste(pty, "pasted\r.txt");
    pty_expect(pty, "pasted.txt");
    pty_type(pty, "\003");
    pty_quit(pty);
}

static void themes_are_switched_live(void **state)
{
    (void)state;
    struct pty *pty = open_with("");
    pty_type(pty, "\024");
    pty_expect(pty, "Theme: jumpshot");
    pty_expect_background(pty, 252);
    pty_type(pty, "\024\024");
    pty_expect(pty, "Theme: mono");
    while (pty_count_backgrounds(pty) > 0) /* the frame may not be whole yet */
        require(pty_await_output(pty, 60000));
    pty_type(pty, "\024\024");
    pty_expect(pty, "Theme: dark");
    pty_expect_background(pty, 235);
    pty_quit(pty);
}

static void any_size_will_do(void **state)
{
    (void)state;
    static const int sizes[][2] = {{1, 1}, {2, 40}, {200, 1}, {7, 3}, {20, 6}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct pty *pty = pty_start(sizes[i][0] + 1, sizes[i][1] + 1,
                                    "stty cols %d rows %d; exec \"$LAYUP\" '%s'", sizes[i][0],
                                    sizes[i][1], sample());
        pty_expect_paste_mode(pty);
        pty_type(pty, "wjl\tj2\t?");
        pty_resize(pty, 120, 60);
        pty_expect(pty, "Zoom in");
        pty_type(pty, "q");
        pty_quit(pty);
    }
}

/* Over all threads. Negative unless every one is asleep. */
static long context_switches(const struct pty *pty)
{
    const char *out = run_shell("cat /proc/%d/task/*/status | awk '/^State:/ && $2 != \"S\" {b = 1}"
                                " /ctxt_switches/ {n += $2} END {print b ? -1 : n + 0}'",
                                (int)pty_process(pty))
                          .out;
    return strtol(out, NULL, 10);
}

/* The pause only gives a timer the chance to show itself: no speed is asserted. */
static void idle_it_is_blocked_and_silent(void **state)
{
    (void)state;
    enum { TRIES = 20, PAUSE_US = 600000 };
    struct pty *pty = open_with("");
    bool is_still = false;
    for (int i = 0; i < TRIES && !is_still; i++) {
        long switches = context_switches(pty);
        size_t sent = pty_catch_up(pty);
        usleep(PAUSE_US);
        is_still = switches >= 0 && context_switches(pty) == switches && pty_catch_up(pty) == sent;
    }
    assert_true(is_still);
    pty_quit(pty);
}

/* The link has delivered one frame, and is stuck. The pauses are those of a key that repeats. */
static void a_held_key_builds_no_backlog(void **state)
{
    (void)state;
    struct pty *pty = open_with("");
    pty_hold_answers(pty, true);
    pty_type(pty, "w");
    pty_expect_question(pty);
    size_t sent = pty_catch_up(pty);
    for (int i = 0; i < 12; i++) {
        pty_type(pty, i % 2 ? "s" : "w");
        usleep(20000);
    }
    pty_type(pty, "?");
    assert_int_equal(pty_catch_up(pty), sent);
    pty_hold_answers(pty, false);
    pty_expect(pty, "Zoom in");
    pty_type(pty, "q");
    pty_quit(pty);
}

static void a_terminal_need_not_answer(void **state)
{
    (void)state;
    struct pty *pty = pty_start(100, 30, "exec \"$LAYUP\" '%s'", sample());
    pty_hold_answers(pty, true);
    for (int i = 0; i < 20; i++) {
        pty_type(pty, "?");
        pty_expect(pty, "Zoom in");
        pty_type(pty, "q");
        pty_expect_no(pty, "Zoom in");
    }
    pty_quit(pty);
}

static void no_answer_is_left_for_the_shell(void **state)
{
    (void)state;
    struct pty *pty =
        pty_start(100, 30, "\"$LAYUP\" '%s'; echo ready; read -r line; echo \"[$line]\"", sample());
    pty_expect(pty, "MPI_Allreduce");
    pty_hold_answers(pty, true);
    pty_type(pty, "?");
    pty_expect_question(pty);
    pty_type(pty, "qq");
    usleep(100000);
    pty_hold_answers(pty, false);
    pty_expect(pty, "ready");
    pty_type(pty, "typed\r");
    pty_expect(pty, "[typed]");
    assert_int_equal(pty_wait(pty), 0);
    pty_free(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_terminal_gets_its_colours),
        cmocka_unit_test(the_locale_chooses_the_glyphs),
        cmocka_unit_test(wide_names_keep_the_columns),
        cmocka_unit_test(pasted_text_is_never_a_command),
        cmocka_unit_test(themes_are_switched_live),
        cmocka_unit_test(any_size_will_do),
        cmocka_unit_test(a_held_key_builds_no_backlog),
        cmocka_unit_test(a_terminal_need_not_answer),
        cmocka_unit_test(no_answer_is_left_for_the_shell),
        cmocka_unit_test(idle_it_is_blocked_and_silent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
