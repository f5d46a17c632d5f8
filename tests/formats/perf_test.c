#include "support/reading.h"

#define MAIN "\t            12e6 main+0x32 (/opt/app)\n"
#define WORK "\t            118f A::f(int, char*)+0x26 (/opt/app (deleted))\n"
#define SWITCH(time, from, to)                                                                  \
    "a " from " [000] " time ": sched:sched_switch: prev_comm=a prev_pid=" from " prev_prio=1 " \
    "prev_state=S ==> next_comm=a next_pid=" to " next_prio=1\n" MAIN "\n"

static const char sleeper[] = "# hostname : fir\n"
                              "io 1 7  5.000000:  1000 cpu-clock:u: \n" WORK MAIN "\n"
                              "swapper 0  5.000000:  1000 cpu-clock:u: \n" MAIN "\n"
                              "io 1 7  5.000001500:  1000 cpu-clock:u: \n" MAIN "\n"
                              "io 1 7  5.000004:  1000 cpu-clock:u: \n" WORK MAIN "\n";
static const char sleeper_intervals[] = "0:7 main 0 2500\n0:7 A::f(int, char*) 0 1500\n"
                                        "0:7 main 4000 5000\n0:7 A::f(int, char*) 4000 5000\n";

static void samples_that_touch_share_frames_and_sleep_is_a_gap(void **state)
{
    struct store *store = open_content(text_of(sleeper));
    assert_string_equal(store_trace(store)->threads[0].name, "io 1");
    assert_string_equal(store_trace(store)->nodes[0].label, "fir");
    check_read(store, sleeper_intervals, NULL);
}

static void times_are_marked_as_estimates(void **state)
{
    const char *path = scratch_file(
        "perf.txt", TEXT("a 7 5.000: 1000000 cpu-clock: \n\t 1 MPI_Recv (/a)\n\t 2 _Z1fv (/a)\n\n"
                         "a 7 5.009: 1000000 cpu-clock: \n\t 2 _Z1fv (/a)\n\n"));
    const char *table = RUN_LAYUP("stats", path, "--table", "type/all").out;
    assert_contains(table, "~0.001000");
    assert_null(strstr(table, "Running"));
    assert_contains(RUN_LAYUP("show", path, "--size", "120x30").out, "~f()");
}

static void any_choice_of_fields_is_read(void **state)
{
    static const char *const files[] = {
        "4 5.000000: \n\tffffffff81000139 f\n\n4 5.000002: \n\tffffffff81000139 f\n\n",
        "  a/0 3/4 [001] U 5.000000: 7 cycles:P:  401 f+0x1 (/a)\n  a.c:7\n"
        "  a/0 3/4 [001] U 5.000002: 9 cycles:P:  401 f+0x2 (/a)\n",
        "a 4 5.000000: cpu_core/cycles/: \r\n\t 1 f (inlined)\r\n\t 9 [unknown] ([unknown])\r\n\r\n"
        "a 4 5.000002: cpu_atom/cycles/: \r\n\t 1 f (/a)\r\n\r\n",
        "a 0 0.000000: PERF_RECORD_COMM: a:4/4\n"
        "a 4 5.000000: 2000 task-clock/freq=9/:  1234 f (/a)\n"
        "a 4 5.000002: 2000 task-clock/freq=9/:  1234 f (/a)",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        check_read(open_content(text_of(files[i])), "0:4 f 0 4000\n", NULL);
}

static void frames_without_symbols_go_by_their_files(void **state)
{
    check_read(
        open_content(TEXT("a 4 5.000000: 10 cpu-clock: \n\t f [unknown] ([kernel.kallsyms])\n"
                          "\t 1 [unknown] (/lib/c.so)\n\t 2 [unknown] (/lib/c.so)\n\n"
                          "a 4 5.000001: 10 cpu-clock: \n\n")),
        "0:4 [c.so] 0 10\n0:4 [kernel.kallsyms] 0 10\n0:4 [unknown] 1000 1010\n", NULL);
}

static void one_event_is_used_and_the_others_are_counted(void **state)
{
    check_read(open_content(TEXT("a 4 5.000000: 9 cycles:  1 g (/a)\n"
                                 "a 4 5.000001: 10 cpu-clock:  1 f (/a)\n"
                                 "a 4 5.000002: 9 page-faults:  1 g (/a)\n")),
               "0:4 f 0 10\n", "cpu-clock, and left out another event's (2 times");
    check_read(open_content(TEXT("a 4 5.000001: 10 cpu-clock:  1 f (/a)\n"
                                 "a 4 5.000002: PERF_RECORD_LOST lost 3\n")),
               "0:4 f 0 10\n", "lost samples");
    assert_contains(refusal_of(TEXT("a 4 5.000002: 9 page-faults: \n" MAIN "\n")), "-e cpu-clock");
    assert_contains(refusal_of(TEXT("a 4 cpu-clock: \n" WORK MAIN "\n")), "time field");
}

static void the_commoner_events_choose_the_reader(void **state)
{
#define SAMPLE(time) "a 4 [000] " time ": 1000 cpu-clock: \n" MAIN "\n"
    check_read(open_content(TEXT(SWITCH("5.000000", "0", "4") SAMPLE("5.000001")
                                     SWITCH("5.000003", "4", "0"))),
               "0:4 a 0 3000\n", NULL);
    check_read(
        open_content(TEXT(SWITCH("5.000000", "0", "4") SAMPLE("5.000001") SAMPLE("5.000002"))),
        "0:4 main 0 2000\n", "--input-format sched");
}

static void other_text_with_numbers_is_not_claimed(void **state)
{
    assert_contains(refusal_of(TEXT("app 1.250: 100 steps\napp 1.500: 200 steps\n")),
                    "unknown format");
    check_read(open_content(TEXT("\tstart\tend\n\t1\t2\n\t2\t3\n")),
               "0:0 task 0 1000000000\n0:0 task 1000000000 2000000000\n", NULL);
}

static void a_cut_sample_is_left_out(void **state)
{
    struct text whole = text_of(sleeper);
    size_t last = whole.size - strlen("io 1 7  5.000004:  1000 cpu-clock:u: \n" WORK MAIN "\n");
    struct error err;
    for (size_t size = last + 1; size < whole.size; size++) {
        struct store *store = open_cut(whole, size, &err);
        require_ok(store, &err);
        if (size + 2 >= whole.size)
            check_read(store, sleeper_intervals, NULL);
        else
            check_read(store, "0:7 main 0 2500\n0:7 A::f(int, char*) 0 1500\n", "ends inside");
    }
}

/* A function's time is its samples' number times the period, wherever the blocks are cut. */
static void many_blocks_keep_each_function_its_time(void **state)
{
    enum { FUNCTIONS = 5, PERIOD = 1000 };
    struct buffer text = {0};
    int64_t expected[FUNCTIONS] = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        if (random_below(&seed, 4) == 0)
            continue;
        buffer_printf(&text, "a %d 5.%06d: %d cpu-clock: \n", 1 + i % 3, i / 3, PERIOD);
        for (size_t depth = 1 + random_below(&seed, 4), k = 0; k < depth; k++) {
            size_t function = random_below(&seed, FUNCTIONS);
            expected[function] += k == 0 ? PERIOD : 0;
            buffer_printf(&text, "\t %16x f%zu+0x%x (/a)\n", i, function, i % 99);
        }
        buffer_add_byte(&text, '\n');
    }
    struct store *store = open_content(buffer_text(&text));
    const struct trace *trace = store_trace(store);
    for (int i = 0; i < FUNCTIONS; i++) {
        uint32_t function = trace_find_state(trace, (char[]){'f', (char)('0' + i), '\0'});
        assert_int_equal(trace->states[function].exclusive, expected[i]);
    }
    assert_string_equal(warnings_of(store), "");
    store_close(store);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_that_touch_share_frames_and_sleep_is_a_gap),
        cmocka_unit_test(times_are_marked_as_estimates),
        cmocka_unit_test(any_choice_of_fields_is_read),
        cmocka_unit_test(frames_without_symbols_go_by_their_files),
        cmocka_unit_test(one_event_is_used_and_the_others_are_counted),
        cmocka_unit_test(the_commoner_events_choose_the_reader),
        cmocka_unit_test(other_text_with_numbers_is_not_claimed),
        cmocka_unit_test(a_cut_sample_is_left_out),
        cmocka_unit_test(many_blocks_keep_each_function_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
