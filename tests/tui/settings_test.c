/* The user's settings in the viewer, and the mouse mode that they turn on. */
#include "layup/base/file.h"
#include "support/pty_screen.h"

#include <signal.h>

static struct pty *open_with(const char *config, const char *before, const char *after)
{
    struct error err;
    require_ok(folder_make(scratch_path("config/layup"), 0700, &err), &err);
    scratch_file("config/layup/config", text_of(config));
    struct pty *pty = pty_start(100, 30, "ulimit -c 0; %s \"$LAYUP\" '%s' %s", before,
                                source_path("sample-logs/heat.csv.gz"), after);
    pty_expect(pty, "MPI_Allreduce");
    return pty;
}

static void end(struct pty *pty, int status)
{
    assert_int_equal(pty_wait(pty), status);
    assert_true(pty_is_restored(pty));
    pty_free(pty);
}

static void keys_are_rebound_despite_a_bad_line(void **state)
{
    (void)state;
    struct pty *pty = open_with("bind F5 = theme light\nbind x = fly\nbind Hyper = quit\n"
                                "unbind q\nbind Q = quit\n",
                                "exec", "");
    pty_expect(pty, "config:2: there is no action 'fly'");
    pty_expect(pty, "(and 1 more)");
    pty_type(pty, "q");
    pty_expect(pty, "q does nothing");
    pty_type(pty, "\033[15~");
    pty_expect_background(pty, 254);
    pty_type(pty, ":theme dark\r");
    pty_expect_background(pty, 235);
    pty_type(pty, "w");
    pty_expect(pty, "Q quit");
    pty_type(pty, "Q");
    end(pty, 0);
}

static void a_bad_setting_is_reported_without_its_folder(void **state)
{
    (void)state;
    struct pty *pty = open_with("mouse = maybe\nbind x = fly\n", "exec", "");
    pty_expect(pty, "\n config:1: expected on or off, not 'maybe' (and 1 more)");
    pty_type(pty, "q");
    end(pty, 0);
}

static void plain_settings_apply(void **state)
{
    (void)state;
    struct pty *pty = open_with("mouse = off\nascii = on\ntheme = light\n", "exec", "");
    pty_expect_background(pty, 254);
    for (const char *at = pty_expect(pty, "q quit"); *at; at++)
        assert_in_range((unsigned char)*at, 1, 126);
    pty_type(pty, "M");
    pty_expect(pty, "The mouse is on");
    pty_type(pty, "q");
    end(pty, 0);
}

static void the_mouse_works_under_each_terminal(void **state)
{
    (void)state;
    static const char *const commands[] = {"TERM=xterm-256color exec", "TERM=tmux-256color exec",
                                           "TERM=xterm-kitty exec"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct pty *pty = open_with("", commands[i], "");
        int x, y;
        pty_locate(pty, "node2:1", &x, &y);
        pty_expect(pty, "rank 0");
        pty_click(pty, x + 30, y);
        pty_expect_no(pty, "rank 0");
        pty_expect(pty, "on node2");
        pty_type(pty, "q");
        end(pty, 0);
    }
}

static void the_mouse_is_given_back(void **state)
{
    (void)state;
    static const int signals[] = {SIGTERM, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct pty *pty = open_with("", "exec", "");
        pty_expect_mouse(pty, true);
        kill(pty_process(pty), signals[i]);
        end(pty, 128 + signals[i]);
    }
    struct pty *pty = open_with("", "set -m;", "; echo parked; read -r line; fg");
    pty_expect_mouse(pty, true);
    pty_type(pty, "\032");
    pty_expect(pty, "parked");
    assert_true(pty_is_restored(pty));
    pty_type(pty, "\n");
    pty_expect_mouse(pty, true);
    pty_expect_paste_mode(pty);
    pty_type(pty, "q");
    end(pty, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_rebound_despite_a_bad_line),
        cmocka_unit_test(a_bad_setting_is_reported_without_its_folder),
        cmocka_unit_test(plain_settings_apply),
        cmocka_unit_test(the_mouse_works_under_each_terminal),
        cmocka_unit_test(the_mouse_is_given_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
