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

#define CALL(phase, rank, name, microseconds) \
    "{\"ph\":\"" phase "\",\"pid\":" #rank ",\"name\":\"" name "\",\"ts\":" #microseconds "},\n"

static void a_hang_is_told_while_it_lasts(void **state)
{
    (void)state;
    scratch_file("hang.json",
                 TEXT("[" CALL("B", 0, "MPI_Barrier", 0) CALL("B", 1, "MPI_Barrier", 0)
                          CALL("E", 0, "MPI_Barrier", 10) CALL("E", 1, "MPI_Barrier", 10)));
    struct pty *pty = pty_start(160, 24, "exec \"$LAYUP\" hang.json --follow");
    pty_expect(pty, "No findings");
    append("hang.json", TEXT(CALL("B", 0, "MPI_Barrier", 20) CALL("B", 1, "MPI_Allreduce", 20)
                                 CALL("i", 0, "tick", 5000000)));
    pty_expect(pty, "stopped the run");
    append("hang.json",
           TEXT(CALL("E", 0, "MPI_Barrier", 5000010) CALL("E", 1, "MPI_Allreduce", 5000010)));
    pty_expect_no(pty, "stopped the run");
    pty_quit(pty);
}

static void a_last_line_without_its_end_is_read_once_the_file_is_quiet(void **state)
{
    (void)state;
    scratch_file("unended.csv", TEXT(START));
    struct pty *pty = pty_start(130, 24, "exec \"$LAYUP\" unended.csv --follow");
    pty_expect(pty, "following");
    append("unended.csv", TEXT("0,final,4000,6000"));
    pty_expect(pty, "0.000 us – 6.000 us");
    pty_quit(pty);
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

        cmocka_unit_test(a_hang_is_told_while_it_lasts),
        cmocka_unit_test(a_last_line_without_its_end_is_read_once_the_file_is_quiet),
        cmocka_unit_test(a_file_is_waited_for),
        cmocka_unit_test(a_pipe_cannot_be_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
