/* Counters and the folded matrix, through a pseudo-terminal. */
#include "support/pty_screen.h"

static void press(struct pty *pty, const char *keys, const char *awaited)
{
    pty_type(pty, keys);
    pty_expect(pty, awaited);
}

static struct pty *open_json(struct buffer *json)
{
    const char *path = scratch_file("run.json", buffer_text(json));
    buffer_free(json);
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" '%s'", path);
    pty_expect(pty, "q quit");
    return pty;
}

/* Socket s draws 100 + s watts in setup and 300 + s in solve. */
static struct pty *open_sensors(void)
{
    static const char *const sensors[] = {"fan_speed", "power_drawn"};
    struct buffer json = {0};
    buffer_add_string(
        &json, "[{\"ph\":\"X\",\"pid\":0,\"tid\":0,\"name\":\"setup\",\"ts\":0,\"dur\":7000},"
               "{\"ph\":\"X\",\"pid\":0,\"tid\":0,\"name\":\"solve\",\"ts\":7000,\"dur\":3000},");
    for (int i = 0; i < 8; i++)
        buffer_printf(&json,
                      "{\"ph\":\"C\",\"pid\":0,\"name\":\"board_sensors:::%s:socket=%d%s\",\"ts\":%"
                      "d,\"args\":{\"value\":%d}},",
                      sensors[i / 4], i / 2 % 2, i / 4 ? " (W)" : "", i % 2 * 7000,
                      i / 4 ? 100 + i % 2 * 200 + i / 2 % 2 : 9);
    return open_json(&json);
}

static void a_functions_mean_power_takes_a_few_keys(void **state)
{
    (void)state;
    struct pty *pty = open_sensors();
    press(pty, "/power\r", "2 of 4 counters");
    pty_expect(pty, "counter board_sensors:::power_drawn:socket=0 (W)");
    pty_expect(pty, "power_drawn…1");
    pty_expect(pty, " 100 W ");
    pty_expect_no(pty, "fan");
    press(pty, "5", "type to narrow");
    press(pty, "cou\r", "mean 160, peak 300");
    press(pty, "t", "counters/means");
    press(pty, "j", "solve: board_sensors:::power_drawn:socket=0 (W) 300");
    press(pty, "y", "clipboard");
    assert_contains(pty_copied(pty), "--counter power");
    pty_quit(pty);
}

static void enter_shows_a_hidden_counter_at_its_peak(void **state)
{
    (void)state;
    struct pty *pty = open_sensors();
    press(pty, "5", "type to narrow");
    press(pty, "cou\r", "mean 9, peak 9");
    press(pty, "jjj", "mean 161, peak 301");
    press(pty, "\r", "counter board_sensors:::power_drawn:socket=1 (W)");
    pty_expect(pty, " 301 W ");
    press(pty, "&counter=fan*1\r", "1 of 4 counters");
    pty_expect_no(pty, "power");
    press(pty, "/counter=volt\r", "No counter has 'volt'");
    pty_quit(pty);
}

static void the_matrix_folds_to_the_pane(void **state)
{
    (void)state;
    struct buffer json = {0};
    buffer_add_string(&json, "[");
    for (int rank = 0; rank < 64; rank++)
        buffer_printf(
            &json,
            "{\"ph\":\"X\",\"pid\":%d,\"tid\":0,\"name\":\"MPI_Sendrecv\",\"ts\":0,\"dur\":99},"
            "{\"ph\":\"s\",\"pid\":%d,\"tid\":0,\"name\":\"message\",\"cat\":\"message\",\"layup\":"
            "{},\"id\":%d,\"ts\":1},"
            "{\"ph\":\"f\",\"bp\":\"e\",\"pid\":%d,\"tid\":0,\"name\":\"message\",\"cat\":"
            "\"message\",\"layup\":{},\"id\":%d,\"ts\":%d},",
            rank, rank, rank, (rank + 1) % 64, rank, rank == 40 ? 90 : 10);
    struct pty *pty = open_json(&json);
    press(pty, "5", "type to narrow");
    press(pty, "mes\r", "48-63");
    pty_resize(pty, 200, 90);
    pty_expect(pty, "0 to 0");
    pty_resize(pty, 80, 24);
    pty_expect(pty, "48-63");
    press(pty, "t", "messages/bytes");
    press(pty, "t", "messages/sizes");
    press(pty, "t", "40 to 41: time 89.000 us");
    press(pty, "\r", "rank 41  thread 0");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_functions_mean_power_takes_a_few_keys),
        cmocka_unit_test(enter_shows_a_hidden_counter_at_its_peak),
        cmocka_unit_test(the_matrix_folds_to_the_pane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
