/* Following a growing file, through a pseudo-terminal. */
#include "support/pty_screen.h"
#include "support/testing.h"

#include <stdio.h>

#define START "rank,state,start_ns,end_ns\n0,work,0,4000\n"

static void append(const char *name, struct text text)
{
    FILE *file = fopen(scratch_path(name), "a");
    require(file);
    assert_int_equal(fwrite(text.data, 1, text.size, file), text.size);
    assert_int_equal(fclose(file), 0);
}

static void the_window_keeps_to_the_end_until_it_is_moved(void **state)
{
    (void)state;
    scratch_file("end.csv", TEXT(START));
    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" end.csv --follow");
    pty_expect(pty, "following");
    append("end.csv", TEXT("0,more,4000,6000\n"));
    pty_expect(pty, "0.000 us – 6.000 us");
    pty_type(pty, "w$");
    pty_expect(pty, "3.000 us – 6.000 us");
    append("end.csv", TEXT("0,more,6000,8000\n"));
    pty_expect(pty, "5.000 us – 8.000 us");
    pty_type(pty, "0");
    pty_expect(pty, "0.000 us – 3.000 us");
    append("end.csv", TEXT("0,more,8000,9000\n"));
    pty_expect(pty, "0.000 us – 3.000 us of 9.000 us");
    pty_quit(pty);
}

static void a_replaced_file_is_read_again(void **state)
{
    (void)state;
    scratch_file("new.csv", TEXT(START));
    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" new.csv");
    pty_expect(pty, "q quit");
    pty_type(pty, "W");
    pty_expect(pty, "following");
    scratch_file("new.csv", TEXT(""));
    pty_expect(pty, "Not refreshed");
    pty_expect(pty, "work");
    scratch_file("new.csv", TEXT("rank,state,start_ns,end_ns\n0,again,0,2000\n"));
    pty_expect(pty, "again");
    pty_expect_no(pty, "Not refreshed");
    pty_quit(pty);
}

static void lines_cut_anywhere_are_all_there_in_the_end(void **state)
{
    (void)state;
    enum { ROWS = 200, PIECES = 4 };
    struct buffer rest = {0};
    for (int i = 0; i < ROWS; i++)
        buffer_printf(&rest, "1,piece,%d,%d\n", 40 * i, 40 * i + 40);
    scratch_file("cut.csv", TEXT(START));
    struct pty *pty = pty_start(160, 24, "exec \"$LAYUP\" cut.csv --follow");
    pty_expect(pty, "following");

    uint64_t seed = 1;
    struct text left = buffer_text(&rest);
    for (int piece = 1; piece < PIECES; piece++) {
        size_t size = random_below(&seed, left.size / 2);
        append("cut.csv", (struct text){left.data, size});
        left = text_after(left, size);
        while (pty_await_output(pty, 700))
            continue;
    }
    append("cut.csv", left);
    pty_expect(pty, "201 intervals");
    pty_expect(pty, "0.000 us – 8.000 us");
    pty_expect_no(pty, "warning");
    pty_quit(pty);
    buffer_free(&rest);
}

static void a_file_is_waited_for(void **state)
{
    (void)state;
    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" late.csv --follow");
    pty_expect(pty, "waiting for more");
    scratch_file("late.csv", TEXT(START));
    pty_expect(pty, "0.000 us – 4.000 us");
    pty_quit(pty);
}

static void a_pipe_cannot_be_followed(void **state)
{
    (void)state;
    struct pty *pty = pty_start(130, 24, "echo | \"$LAYUP\" - --follow");
    pty_expect(pty, "is a pipe");
    assert_int_equal(pty_wait(pty), 2);
    pty_free(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_window_keeps_to_the_end_until_it_is_moved),
        cmocka_unit_test(a_replaced_file_is_read_again),
        cmocka_unit_test(lines_cut_anywhere_are_all_there_in_the_end),
        cmocka_unit_test(a_file_is_waited_for),
        cmocka_unit_test(a_pipe_cannot_be_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
