#include "support/reading.h"

#include <inttypes.h>

#define HEADER(end) "#Paraver (01/02/2026 at 10:00):" end ":2(2,2):1:2(1:1,1:2),1\nc:1:1:2:1:2\n"

static const char names[] = "DEFAULT_OPTIONS\n\nUNITS MICROSEC\n\nSTATES\n1    Running\n"
                            "3    Waiting a message\n12 I/O\nSTATES_COLOR\n1 {0,0,255}\n"
                            "EVENT_TYPE\n9 50000001 Point to point\n9\t50000002\tCollective\n"
                            "VALUES\n1 MPI_Send\n2 MPI_Recv\n7 MPI_Bcast\n9 MPI_Reduce\n"
                            "10 MPI_Allreduce\n\nEVENT_TYPE\n0 60000019 Function\n0 8 Phase\n"
                            "VALUES\n0 End\n1 so..ve [solve]\n2 one step\n"
                            "EVENT_TYPE\n7 42000050 PAPI_TOT_INS [Instructions]\n";

static const char *make_trace(const char *records)
{
    scratch_file("run.pcf", text_of(names));
    scratch_file("run.row", TEXT("LEVEL CPU SIZE 1\n1.fir\n\nLEVEL NODE SIZE 2\nfir\noak\n\n"
                                 "LEVEL THREAD SIZE 2\nTHREAD 1.1.1\nhelper\n"));
    return scratch_file("run.prv", text_of(records));
}

static const char exchange[] = HEADER("900_ns") "1:1:1:1:1:0:500:1\n"
                                                "1:4:1:2:1:0:100:1\n"
                                                "1:4:1:2:1:100:700:3\n"
                                                "2:4:1:2:1:100:50000001:2\n"
                                                "2:1:1:1:1:500:50000001:1\n"
                                                "1:1:1:1:1:500:600:4\n"
                                                "3:1:1:1:1:500:600:4:1:2:1:100:700:64:7\n"
                                                "1:1:1:1:1:600:900:15\n"
                                                "2:1:1:1:1:600:50000001:0\n"
                                                "2:4:1:2:1:700:50000001:0\n"
                                                "1:4:1:2:1:700:900:1\n";
static const char exchange_intervals[] =
    "0:0 Running 0 500\n0:0 MPI_Send 500 600\n0:0 state 15 600 900\n"
    "1:0 Running 0 100\n1:0 MPI_Recv 100 700\n1:0 Running 700 900\n";

static const char *csv_of(const char *path, const char *report)
{
    return RUN_LAYUP("stats", path, "--report", report, "--format", "csv", "--digits", "9").out;
}

static void a_call_counts_once_and_waits_for_its_message(void **state)
{
    const char *path = make_trace(exchange);
    struct store *store = open_trace(path);
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->arrow_count, 1);
    assert_string_equal(trace->nodes[1].label, "oak");
    assert_string_equal(trace->threads[1].name, "helper");
    assert_int_equal(trace->threads[1].cpus[0], 1);
    check_read(store, exchange_intervals, NULL);
    assert_contains(csv_of(path, "waits"), "MPI_Recv,0.000000400,");
}

static void a_reduction_matches_though_only_its_root_knows(void **state)
{
    const char *path = make_trace(
        HEADER("900_ns") "2:1:1:1:1:100:50000002:9:50100002:8:50100003:1:50100004:5\n"
                         "2:4:1:2:1:600:50000002:9\n2:4:1:2:1:600:50100001:8:50100004:5\n"
                         "2:4:1:2:1:700:50000002:0\n2:1:1:1:1:900:50000002:0\n");
    assert_contains(csv_of(path, "waits"), "MPI_Reduce,n/a,n/a,0.000000500");
    assert_contains(csv_of(path, "collectives"), "MPI_Reduce, communicator 5");
}

static void old_collectives_nest_and_times_are_microseconds(void **state)
{
    check_read(open_trace(make_trace("#Paraver (26/01/04 at 16:35):9:1:1:1(1:1)\n"
                                     "2:1:1:1:1:1:50000002:10\n4:1:1:1:1:1:91:4:4:11:0\n"
                                     "2:1:1:1:1:2:50000002:9\n4:1:1:1:1:2:91:4:0:10:0\n"
                                     "2:1:1:1:1:5:50000002:9\n2:1:1:1:1:9:50000002:0\n")),
               "0:0 MPI_Allreduce 0 8000\n0:0 MPI_Reduce 1000 4000\n", NULL);
}

static void events_become_functions_phases_counters_and_cpus(void **state)
{
    const char *path = make_trace(
        HEADER("90_ns") "2:0:1:1:1:0:60000019:0:60000019:1:40000033:7:42000050:5:70000001:3\n"
                        "2:0:1:1:1:10:60000019:2:9:18446744073709551615\n"
                        "2:0:1:1:1:20:60000019:0:42000050:40\n2:0:1:1:1:20:42000050:1\n"
                        "2:0:1:1:1:30:60000019:0:8:1\n2:0:1:1:1:40:8:2\n"
                        "2:0:1:1:1:50:8:0:40000003:1\n2:0:1:1:1:90:40000003:0:8:1\n");
    struct store *store = open_trace(path);
    assert_int_equal(store_trace(store)->threads[0].cpus[0], 7);
    assert_int_equal(store_trace(store)->instant_count, 1);
    check_read(store,
               "0:0 solve 0 30\n0:0 one step 10 20\n0:0 solve 30 40\n0:0 one step 40 50\n"
               "0:0 trace buffer flush 50 90\n",
               NULL);
    const char *samples = RUN_LAYUP("sql", path, "SELECT * FROM counters", "--format", "csv").out;
    assert_contains(samples, "PAPI_TOT_INS/s,0,2000000000");
    assert_contains(samples, "PAPI_TOT_INS/s,20,0");
    assert_contains(samples, "event 9,10,-1");
}

static void a_count_is_not_carried_through_another_sets_time(void **state)
{
    const char *path = make_trace(
        HEADER("90_ns") "1:0:1:1:1:0:90:1\n2:0:1:1:1:0:42000050:5\n2:0:1:1:1:10:42000050:40\n"
                        "2:0:1:1:1:50:42000059:9\n2:0:1:1:1:60:42000050:2\n");
    assert_contains(RUN_LAYUP("stats", path, "--report", "counters", "--format", "csv").out,
                    "\nPAPI_TOT_INS/s,700000000,4e+09,/s,42,");
}

static void applications_keep_their_tasks_apart(void **state)
{
    static const char *const separators[] = {",", ",0:", ":"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        struct buffer text = {0};
        buffer_printf(&text,
                      "#paraver (x at 1:2):5_ms:0:2:2(1:0,1:0)%s1(1:0)\n1:0:1:1:1:0:5:1\n"
                      "1:0:2:1:1:0:4:1\n1:0:2:2:1:0:4:1\n",
                      separators[i]);
        check_read(open_trace(make_trace(text.data)),
                   "0:0 Running 0 5000000\n2:0 Running 0 4000000\n",
                   "the header lacks (at line 4)");
        buffer_free(&text);
    }
}

static void the_names_belong_to_the_trace(void **state)
{
    make_trace(exchange);
    struct outcome whole = run_shell("mkdir job && cp run.* job && gzip job/run.prv && "
                                     "$LAYUP stats job --table type/all && $LAYUP info job/*");
    assert_contains(whole.out, "MPI_Send");
    assert_string_equal(whole.errors, "");
    assert_contains(run_shell("sed -i s/MPI_Send/MPI_Ssend/ job/run.pcf && "
                              "$LAYUP stats job --table type/all")
                        .out,
                    "MPI_Ssend");
    struct outcome bare = run_shell("rm job/run.pcf && $LAYUP stats job --table type/all");
    assert_contains(bare.out, "event 50000001: 2");
    assert_contains(bare.errors, "go by their numbers");
    assert_contains(run_shell("cp run.pcf x.mpit && $LAYUP info x.mpit").errors, "mpi2prv");
}

static void a_cut_or_damaged_file_keeps_the_rest(void **state)
{
    struct buffer text = {0};
    buffer_add(&text, exchange, strlen(exchange) - 1);
    check_read(open_trace(make_trace(text.data)), exchange_intervals, NULL);
    text.data[strstr(exchange, "500:600:4\n") + 6 - exchange] = '\0';
    struct store *store = open_trace(make_trace(text.data));
    assert_contains(warnings_of(store), "ends inside a line");
    assert_contains(intervals_of(store), "1:0 Running 0 100\n1:0 MPI_Recv 100 700\n");
    store_close(store);
    buffer_free(&text);

    check_read(open_trace(make_trace(HEADER("900_ns") "1:1:1:1:1:0:5:1\n2:x\n2:1:1:1:1:5:8\n")),
               "0:0 Running 0 5\n", "not a whole record (2 times, first at line 4)");
    check_read(open_trace(make_trace(HEADER("900_ns") "1:1:1:1:1:0:5:1\n")), "0:0 Running 0 5\n",
               "cut short");
    assert_contains(refusal_of(TEXT("#Paraver (01/02/2026 at 10:00):900_ns:2(2,")), "line 1");
}

static void many_blocks_give_what_was_written(void **state)
{
    struct buffer text = {0}, expected[2] = {{0}};
    buffer_add_string(&text, HEADER("0_ns"));
    uint64_t seed = 1, now[2] = {0, 0};
    for (int i = 0; i < 20000; i++) {
        int rank = (int)random_below(&seed, 2);
        bool is_call = random_below(&seed, 2);
        uint64_t from = now[rank], to = now[rank] += 1 + random_below(&seed, 1000000000);
        buffer_printf(&text, "1:0:1:%d:1:%" PRIu64 ":%" PRIu64 ":%d\r\n", rank + 1, from, to,
                      is_call ? 3 : 1);
        for (int end = 0; is_call && end < 2; end++)
            buffer_printf(&text, "2:0:1:%d:1:%" PRIu64 ":50000001:%d\n", rank + 1, end ? to : from,
                          end ? 0 : 2);
        buffer_printf(&expected[rank], "%d:0 %s %" PRIu64 " %" PRIu64 "\n", rank,
                      is_call ? "MPI_Recv" : "Running", from, to);
    }
    buffer_add_text(&expected[0], buffer_text(&expected[1]));
    check_read(open_trace(make_trace(text.data)), expected[0].data, NULL);
    buffer_free(&text);
    buffer_free(&expected[0]);
    buffer_free(&expected[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_counts_once_and_waits_for_its_message),
        cmocka_unit_test(a_reduction_matches_though_only_its_root_knows),
        cmocka_unit_test(old_collectives_nest_and_times_are_microseconds),
        cmocka_unit_test(events_become_functions_phases_counters_and_cpus),
        cmocka_unit_test(a_count_is_not_carried_through_another_sets_time),
        cmocka_unit_test(applications_keep_their_tasks_apart),
        cmocka_unit_test(the_names_belong_to_the_trace),
        cmocka_unit_test(a_cut_or_damaged_file_keeps_the_rest),
        cmocka_unit_test(many_blocks_give_what_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
