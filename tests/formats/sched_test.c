#include "support/reading.h"

#define IN                                                           \
    "prev_comm=swapper/2 prev_pid=0 prev_prio=120 prev_state=R ==> " \
    "next_comm=a-1 [x]:7 next_pid=310 next_prio=-1\n"
#define OUT "a-1 [x]:7:310 [-1] D|K ==> swapper/2:0 [120]\n"

static const char run[] =
    "# tracer: nop\n"
    " <idle>-0 [000] d..2 1.000000: sched_switch: swapper/0:0 [120] R ==> a:5 [120]\n"
    " a-5 [000] d..2 1.000001: sched_waking: comm=b pid=6 prio=120 target_cpu=001\n"
    " a-5 [000] d..2 1.000002: sched_wakeup: b:6 [120] CPU:001\n"
    " <idle>-0 [001] d..2 1.000003: sched_switch: swapper/1:0 [120] R ==> b:6 [120]\n"
    " b-6 [001] d..2 1.000004: sched_migrate_task: comm=a pid=5 orig_cpu=0 dest_cpu=1\n"
    " b-6 [001] d..2 1.000005: cpu_frequency: state=800 cpu_id=3\n"
    " b-6 [001] d..2 1.000006: other: x\n";

static void every_tool_gives_the_same_interval(void **state)
{
    static const char *const forms[] = {
        "<idle>-0 [002] d..3 5.000001: sched_switch: " IN
        "a-1 [x]:7-310 [002] d..3. 5.000003: sched_switch: " OUT,
        "<idle>-0 (-----) [002] d..3 5.000001: sched_switch: " IN
        "<...>-310 (  300) [002] d..3 5.000003: sched_switch: " OUT,
        "cpus=4\nCPU 3 is empty\n<idle>-0 2d..3. 5.000001000: sched_switch:   " IN
        " gid=4\na-310 2d..3. 5.000003000: sched_switch:   " OUT,
        "swapper 0/0 [002] 5.000001: 1 sched:sched_switch: " IN
        "\tffff schedule ([kernel])\n\n:-1 -1 [002] 5.000003: sched:sched_switch: " OUT,
        "swapper 0 [002] 5.000001: sched:sched_switch/call-graph=no,name='a: b'/: " IN
        "a 310 [002] 5.000002: 99 cpu-clock/freq=9/: \na 310 [002] 5.000003: "
        "sched:sched_switch:k: " OUT,
        "[002] 5.000001: sched:sched_switch: " IN "a [002] 5.000003: sched:sched_switch: " OUT,
        "<!DOCTYPE html>\n<title>Android System Trace</title>\n<script class=\"trace-data\">\n"
        "<idle>-0 [002] 5.000001: sched_switch: " IN "a-310 [002] 5.000003: sched_switch: " OUT
        "</script>",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct store *store = open_content(text_of(forms[i]));
        assert_string_equal(intervals_of(store), "0:310 a-1 [x]:7 0 2000\n");
        assert_string_equal(warnings_of(store), "");
        assert_string_equal(attributes_of_first(store), "\"priority\":-1,\"end state\":\"D|K\"");
        assert_string_equal(store_trace(store)->rows[VIEW_NODE_CPU].items[0].label, "0:2");
        store_close(store);
    }
}

static void an_interrupt_wakes_without_an_arrow(void **state)
{
    static const char *const flags[] = {"d..2", "dNh2", "d..h2..", "d.Ls1", "dn.Z.1."};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct buffer text = {0};
        buffer_printf(&text,
                      "<idle>-0 [000] 0.9: sched_switch: swapper/0:0 [120] R ==> a:5 [120]\n"
                      "a-5 [000] %s 1.0: sched_waking: comm=b pid=310 prio=120 target_cpu=002\n"
                      "<idle>-0 [002] d...2.. 1.1: sched_switch: " IN,
                      flags[i]);
        struct store *store = open_content(buffer_text(&text));
        assert_int_equal(store_trace(store)->arrow_count, i == 0);
        store_close(store);
        buffer_free(&text);
    }
}

static void switches_without_a_cpu_are_refused(void **state)
{
    assert_contains(refusal_of(TEXT("swapper 0/0 5.000001: sched:sched_switch: " IN)),
                    "line 1: the sched_switch events lack the cpu field");
}

static void other_events_become_arrows_instants_and_counters(void **state)
{
    struct store *store = open_content(text_of(run));
    const struct trace *trace = store_trace(store);
    assert_string_equal(intervals_of(store), "0:5 a 0 6000\n0:6 b 3000 6000\n");
    assert_string_equal(trace->threads[1].name, "b");
    assert_int_equal(trace->arrow_count, 1);
    assert_int_equal(trace->threads[0].instant_count, 1);
    assert_string_equal(trace->counters[0].name, "cpu 3 frequency (kHz)");
    assert_string_equal(warnings_of(store), "");
    store_close(store);
}

static void losses_and_guesses_are_told(void **state)
{
    struct store *store = open_content(TEXT("# hostname : fir\nx 0 [002] 10: sched_switch: " IN
                                            "CPU:2 [LOST 120 EVENTS]\n"
                                            "x 0 [002] 20: sched_switch: " IN));
    assert_contains(warnings_of(store), "the kernel lost events");
    assert_contains(warnings_of(store), "not known to run");
    assert_contains(warnings_of(store), "--unit");
    assert_string_equal(store_trace(store)->nodes[0].label, "fir");
    store_close(store);
    assert_contains(refusal_of(TEXT("# tracer: nop\n")), "no sched_switch");
}

static void a_cut_file_keeps_its_whole_switches(void **state)
{
    for (size_t size = 0; size < sizeof run; size++) {
        struct error err;
        struct text cut = {run, size};
        struct store *store = open_cut(text_of(run), size, &err);
        assert_int_equal(store ? store_trace(store)->interval_count : 0,
                         !!text_find(cut, "> a:5 [120]") + !!text_find(cut, "> b:6 [120]"));
        store_close(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tool_gives_the_same_interval),
        cmocka_unit_test(an_interrupt_wakes_without_an_arrow),
        cmocka_unit_test(switches_without_a_cpu_are_refused),
        cmocka_unit_test(other_events_become_arrows_instants_and_counters),
        cmocka_unit_test(losses_and_guesses_are_told),
        cmocka_unit_test(a_cut_file_keeps_its_whole_switches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
