#include "support/reading.h"

#include <inttypes.h>

static struct store *open_with(const char *content, struct read_options options, unsigned jobs,
                               struct error *err)
{
    const char *path = scratch_file("table", text_of(content));
    return open_trace_with(
        (struct import_request){.paths = &path, .path_count = 1, .reading = options, .jobs = jobs},
        err);
}

/* `warning` is a part of the warnings, or NULL if there must be none. */
static void check_with(struct read_options options, const char *content, const char *intervals,
                       const char *warning)
{
    struct error err;
    struct store *store = open_with(content, options, 1, &err);
    require_ok(store, &err);
    check_read(store, intervals, warning);
}

static void check(const char *content, const char *intervals, const char *warning)
{
    check_with((struct read_options){0}, content, intervals, warning);
}

static void every_way_of_saving_gives_the_same_intervals(void **state)
{
    static const char *const forms[] = {
        "rank,state,start,end\n3,né,1,2.5\n3,b,3,4\n",
        "rank,state,start,end\r\n3,né,1,2.5\r\n3,b,3,4",
        "rank,state,start,end\r3,né,1,2.5\r3,b,3,4\r",
        "\xef\xbb\xbfsep=;\nRun 7;;;\n;;;\nRANK;State;Start;End\n3;né;1;2,5\n;;;\n3;b;3;4\n",
        "End Time\tName\tPID\tstart_time\n4\tb\t3\t3\n2.5\tn\xe9\t3\t1\n",
        "rank | task | begin | dur\n 3 | né | 1e0 | 1.5 \n 3.0 | b | +3 | 1\n",
        "\"rank\",\"state\",\"start\",\"end\"\n\"3\",\"né\",\"1\",\"2,5\"\n\"3\", \"b\" ,3,4,,\n",
        "# start, end: seconds\nrank,state,start,end\n# a \" here\n3,né,1,2.5\n\n3,b,3,4\n",
        "# rank,state,start,end\n3,né,1,2.5\n3,b,3,4\n",
        "Run\nrank,state,start,end\n3,né,1,2.5\n\xef\xbb\xbfRun\nrank,state,start,end\n3,b,3,4\n",
        "rank,state,Start (ms),dur[µs]\n3,né,1000,1500000\n3,b,3000,1000000\n",
        "rank,state,BeginNs,EndNs\n3,né,1000000000,2500000000\n3,b,3000000000,4000000000\n",
        "rank,state,start_ms,end\n3,né,\"1,000.0\",\"2,500\"\n3,b,3 000,4'000\n",
        "rank;state;start_ms;end_ms\n3;né;1.000,0;2.500\n3;b;3.000;4.000\n",
        "rank,state,start,duration\n3,né,1s,1500 ms\n3,b,3s,1s\n",
        "rank,state,start,end\n3,né,2026-03-01T00:59:59+01:00,2026-03-01 00:00:00.5\n"
        "3,b,2026-03-01T00:00:01Z,2026-02-28T19:00:02-05:00\n",
        "rank|JobName|Start|Elapsed\n3|né|2026-03-01T10:00:01|00:00:01.5\n"
        "3|b|2026-03-01T10:00:03|0-00:00:01\n",
        "rank,state,start,end\n3,né,31.01.2026 23:59:59,01.02.2026 00:00:00.5\n"
        "3,b,01.02.2026 00:00:01,01.02.2026 00:00:02\n",
        "rank,state,start,end\n3,né,1/31/26 11:59:59 PM,2/1/26 12:00:00.5 AM\n"
        "3,b,2/1/26 12:00:01 AM,2/1/26 12:00:02 AM\n",
        "rank,state,start,end\n3,né,28-Feb-26 23:59:59,1 March 2026 0:00:00.5\n"
        "3,b,\"Mar 1, 2026 00:00:01 UTC\",2026/3/1 01:00:02 +0100\n",
        "rank,state,start,end\n,,(ms),[us]\n3.00,né,1000,2500000\n3.0e+00,b,3000,4000000\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        check(forms[i], "3:0 né 0 1500000000\n3:0 b 2000000000 3000000000\n", NULL);
}

static void utf16_is_read(void **state)
{
    struct buffer wide = {0};
    buffer_add_string(&wide, "\xff\xfe");
    for (const char *c = "state\tstart_ns\tend_ns\r\n\xe9\t1\t3\r\n"; *c; c++)
        buffer_add(&wide, (char[]){*c, 0}, 2);
    struct store *store = open_content(buffer_text(&wide));
    assert_string_equal(intervals_of(store), "0:0 é 0 2\n");
    store_close(store);
    buffer_free(&wide);
}

static void quotes_hold_anything_and_a_stray_one_loses_nothing(void **state)
{
    check("state,start_ns,end_ns\n\"a, \"\"b\"\"\",0,1\n\"open,1,2\n5\" disk,2,3\n\"c\",3,4\n",
          "0:0 a, \"b\" 0 1\n0:0 \"open 1 2\n0:0 5\" disk 2 3\n0:0 c 3 4\n", NULL);
}

static void units_are_told_or_guessed_with_a_warning(void **state)
{
    check("start,end\n1767225600000,1767225600002\n", "0:0 task 0 2000000\n",
          "milliseconds since 1970, though they could be nanoseconds since boot; --unit");
    check("start,end\n5000000000,1000000000000\n", "0:0 task 0 995000000000\n", "are nanoseconds");
    check("ts,dur\n1767225600000000,2\n", "0:0 task 0 2000\n", "microseconds");
    check("ts,dur\n1767225600000000001,2\n", "0:0 task 0 2\n", "nanoseconds");
    check("start,end\n0,200000000000\n", "0:0 task 0 200000000000\n", "nanoseconds");
    check("start,end\n1767225600.000000001,1767225600.000000003\n", "0:0 task 0 2\n", NULL);
    check("start,end\n46400.4166666667,46400.4236111111\n", "0:0 task 0 600000000000\n",
          "a spreadsheet's dates");
    check("start,end\n46400.25,46400.412345678\n", "0:0 task 0 162345678\n", NULL);
    check("start_us,duration\n5,2\n", "0:0 task 0 2000\n", "--unit");

    struct read_options micro = {.unit = UNIT_US};
    check_with(micro, "start,end\n1767225600000,1767225600002\n", "0:0 task 0 2000\n", NULL);
    check_with(micro, "start,dur_ms\n7,2\n", "0:0 task 0 2000000\n", NULL);
}

static void rows_go_to_threads_cpus_or_lanes(void **state)
{
    check("thread,start_ns,end_ns\n4,0,9\n4,1,2\n", "0:4 task 0 9\n0:4 task 1 2\n", NULL);
    check("cpu,start_ns,end_ns\n2,0,9\n5,1,2\n", "0:2 task 0 9\n0:5 task 1 2\n", NULL);
    check("rank,start_ns,end_ns\n1,0,9\n1,1,2\n", "1:0 task 0 9\n1:0 task 1 2\n", NULL);
    check("name,start_ns,end_ns\na,0,9\nb,1,2\nc,2,3\n", "0:0 a 0 9\n0:1 b 1 2\n0:1 c 2 3\n", NULL);
    check("host,pid,start_ns,end_ns\nb,1,0,9\na,1,1,2\n", "0:0 task 1 2\n1:0 task 0 9\n", NULL);
}

static void dates_are_exact_and_must_exist(void **state)
{
    check("start,end\n1970-01-01,2000-03-01T02:00:00.000000025+02:00\n2001-02-29,2001-03-02\n",
          "0:0 task 0 951868800000000025\n", "no usable time (at line 3)");
}

static void gpu_profilers_tables_are_read_as_they_are(void **state)
{
    struct store *store = open_content(
        TEXT("Kind,Agent_Id,Queue_Id,Thread_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
             "End_Timestamp\nK,Agent 2,1,70,a,1,1400000000000000,1400000000000009\n"
             "K,Agent 2,2,70,b,2,1400000000000001,1400000000000002\n"
             "K,Agent 2,1.0,71,c,3,1400000000000010,1400000000000011\n"));
    assert_string_equal(store_trace(store)->threads[1].device, "Agent 2");
    assert_string_equal(store_trace(store)->threads[1].name, "stream 2");
    assert_string_equal(attributes_of_first(store), "\"Thread_Id\":70,\"Correlation_Id\":1");
    check_read(store, "0:0 a 0 9\n0:0 c 10 11\n0:1 b 1 2\n", NULL);
    check("Kind,Direction,Correlation_Id,Start_Timestamp,End_Timestamp\nCOPY,TO_HOST,1,5,7\n",
          "0:0 TO_HOST 0 2\n", NULL);

    /* nvprof chooses the units for each process afresh. */
    check("==7== Profiling result:\nStart,Duration,Device,Stream,Name\nms,us,,,\n1,2,,,call\n"
          "1.5,3,V100 (0),7,k\n==8== Profiling result:\nStart,Duration,Device,Stream,Name\n"
          "us,ns,,,\n2000,4,V100 (1),7,k\n",
          "0:0 call 0 2000\n0:1 k 500000 503000\n0:2 k 1000000 1000004\n", NULL);
    check(
        "API Start (ns),API Dur (ns),Kernel Start (ns),Kernel Dur (ns),PID,TID,DevId,Kernel Name\n"
        "1,2,5,9,40,41,0,k\n",
        "40:0 k 0 9\n", NULL);

    scratch_file("9_hip_api_trace.csv",
                 TEXT("Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
                      "launch,9,9,1,10,20\n"));
    scratch_file("9_kernel_trace.csv",
                 TEXT("Agent_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
                      "1,k,1,15,30\n"));
    assert_contains(
        run_shell("$LAYUP sql 9_*.csv 'SELECT count(*) || min(rank) || max(rank) FROM intervals'")
            .out,
        "299");
}

static void nextflows_traces_are_read_in_both_forms(void **state)
{
    const char *both = "0:0 a 0 65000000000\n0:1 a 1000000000 1250000000\n";
    check(
        "task_id\thash\tprocess\tsubmit\tduration\trealtime\n"
        "1\tx\ta\t2026-01-01 10:00:00.000\t1m 5s\t-\n2\tx\ta\t2026-01-01 10:00:01.000\t250ms\t0\n",
        both, NULL);
    check("task_id\tname\tsubmit\tstart\tduration\trealtime\n1\ta\t-\t1767261600000\t99000\t65000\n"
          "2\ta\t-\t1767261601000\t900\t250\n",
          both, NULL);
    check("start,duration\n0,1d 2h 3m 4.5s\n1,2 days 00:00:01\n2,1m 5\n",
          "0:0 task 0 93784500000000\n0:1 task 1000000000 172802000000000\n", "(at line 4)");
}

static bool is_unfinished(struct store *store, const char *name)
{
    const struct trace *trace = store_trace(store);
    for (size_t i = 0; i < trace->kind_count; i++)
        if (trace->kinds[i].state == trace_find_state(trace, name) && trace->kind_intervals[i])
            return trace->kinds[i].flags & KIND_UNFINISHED;
    return false;
}

static void a_running_job_is_unfinished(void **state)
{
    struct store *store =
        open_content(TEXT("State|JobName|Start|End|Elapsed\n"
                          "COMPLETED|a|2026-01-01T10:00:00|2026-01-01T10:00:02|00:00:02\n"
                          "RUNNING|b|2026-01-01T10:00:01|Unknown|00:00:05\n"
                          "PENDING|c|Unknown|Unknown|00:00:00\n"));
    require(is_unfinished(store, "b") && !is_unfinished(store, "a"));
    check_read(store, "0:0 a 0 2000000000\n0:1 b 1000000000 6000000000\n", "(at line 4)");

    store = open_content(TEXT("JobName|Start|End\na|0|2\nb|1|Unknown\n"));
    require(is_unfinished(store, "b"));
    check_read(store, "0:0 a 0 2000000000\n0:1 b 1000000000 2000000000\n", "never ended");
}

static void a_missing_rank_is_a_warning(void **state)
{
    check("rank,start_ns,end_ns\n41.0,0,1\nNaN,1,2\n41,2,3\nNaN,3,4\n",
          "41:0 task 0 1\n41:0 task 2 3\n42:0 task 1 2\n42:0 task 3 4\n",
          "called 'unknown' (2 times, first at line 3)");
}

static void the_last_row_counts_as_much_as_the_first(void **state)
{
    static const struct {
        const char *header, *first, *last;
        int64_t span;
        size_t ranks;
    } cases[] = {
        {"\xef\xbb\xbfstart,end,rank", "0,1,0", "0,7000000000,0", 7000000000, 1},
        {"start,end,rank", "1/2/26,1/2/26,0", "1/2/26,13/2/26,0", 12 * 86400 * NS_PER_SECOND, 1},
        {"start,end,rank", "2000000000000,2000000000001,0", "3000000000000,3000000000001,0",
         1000000000001, 1},
        {"start,end,rank", "1/1/26,1/1/26,0", "1/1/26,13/1/26,0", NS_PER_SECOND * 12 * 86400, 1},
        {"start_ns,end_ns,rank,host", "0,1,5,a", "0,2,5,b", 2, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer table = {0};
        size_t rows = 1;
        buffer_printf(&table, "%s,note\n", cases[i].header);
        for (; table.size < 5 << 18; rows++)
            buffer_printf(&table, "%s,%0200d\n", cases[i].first, 0);
        buffer_printf(&table, "%s,\n", cases[i].last);
        struct store *store = open_content(buffer_text(&table));
        assert_int_equal(store_trace(store)->interval_count, rows);
        assert_int_equal(store_trace(store)->span, cases[i].span);
        assert_int_equal(store_trace(store)->rank_count, cases[i].ranks);
        store_close(store);

        scratch_file("long", buffer_text(&table));
        require(run_shell("test \"$(gzip <long | $LAYUP stats -)\" = \"$($LAYUP stats long)\"")
                    .status == 0);
        buffer_free(&table);
    }
}

static void columns_can_be_named(void **state)
{
    const char *table = "Op,name,T0_us,Took (ns),end\nread,x,1,5,never\n";
    check_with((struct read_options){.columns = "state=op,start=T0,duration=Took"}, table,
               "0:0 read 0 5\n", NULL);

    struct error err;
    require(!open_with(table, (struct read_options){.columns = "start=T1"}, 1, &err));
    assert_contains(err.message, "no column is called 'T1'");
    require(!open_with(table, (struct read_options){.columns = "when=T0"}, 1, &err));
    assert_contains(err.message, "'when=T0'");
    assert_int_equal(err.kind, ERROR_USAGE);
}

static void refusals_name_the_cause(void **state)
{
    const char *message = refusal_of(TEXT("Op;T0;T1\nread;1;2\n"));
    assert_contains(message, "'Op', 'T0', 'T1'");
    assert_contains(message, "--columns");
    assert_contains(refusal_of(TEXT("start,end\n\n01/02/2026 10:00,01/02/2026 11:00\n")),
                    "line 3: the day and month in '01/02/2026 10:00'");
    assert_contains(refusal_of(TEXT("start,end\n5,\"1,234\"\n")), "line 2: the comma in '1,234'");
    assert_contains(refusal_of(TEXT("name,start,end\na,1,2\nname,end,start\nb,4,3\n")),
                    "line 3: a second table");
    assert_contains(refusal_of(TEXT("start_ms,end_ms\n1,2\nstart_us,end_us\n3,4\n")),
                    "line 3: a second table");
}

static void bad_rows_are_counted_with_their_line(void **state)
{
    const char *table = "Title\nstate,start_ns,end_ns,note\na,0,1,\"two\nlines\"\nb,x,2\nc,3\n"
                        "d,5,4\ne,1,2,3,4\n";
    check(table, "0:0 a 0 1\n", "no usable time (2 times, first at line 5)");
    check(table, "0:0 a 0 1\n", "ends before it starts");
    check(table, "0:0 a 0 1\n", "more cells than the header");
    check("host,state,start_ns,end_ns\n#N/A,total,1,2\nTotal,,1,2\n", "0:0 total 0 1\n", "totals");
    check("cpu,thread,start_ns,end_ns\n99.5,0,0,1\n", "0:0 task 0 1\n", "not a cpu's number");
}

static void other_columns_are_attributes(void **state)
{
    struct store *store = open_content(TEXT(";cat;start;end;size;id;empty;say \"hi\"\n"
                                            "1;io;0;1;-2,5;007;;a\\b\n"));
    assert_string_equal(
        attributes_of_first(store),
        "\"column 1\":1,\"size\":-2.5,\"id\":\"007\",\"say \\\"hi\\\"\":\"a\\\\b\"");
    const struct trace *trace = store_trace(store);
    assert_string_equal(trace->categories[trace->states[0].category], "io");
    store_close(store);
}

/* Notes hold what look like rows, so that blocks are often cut inside a quoted cell. */
static void the_result_does_not_depend_on_the_jobs(void **state)
{
    enum { THREADS = 3, ROWS = 30000 };
    struct buffer table = {0}, expected[THREADS] = {0};
    uint64_t seed = 1, line = 2;
    buffer_add_string(&table, "thread,state,start_ns,end_ns,note\n");
    for (uint64_t row = 0; row < ROWS; row++, line++) {
        uint64_t thread = random_below(&seed, THREADS), name = random_below(&seed, 50);
        uint64_t begin = row / 2 * 10; /* pairs of equal times show that file order is kept */
        buffer_printf(&table, "%" PRIu64 ",s%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",\"", thread, name,
                      begin, begin + 5);
        for (uint64_t extra = random_below(&seed, 6); extra > 0; extra--, line++)
            buffer_add_string(&table, "\n7,\"\"ghost\"\",1,2,");
        buffer_add_string(&table, "\"\n");
        buffer_printf(&expected[thread], "0:%" PRIu64 " s%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                      thread, name, begin, begin + 5);
    }
    buffer_add_string(&table, "0,late,never,1,\n");
    for (size_t thread = 1; thread < THREADS; thread++) {
        buffer_add_text(&expected[0], buffer_text(&expected[thread]));
        buffer_free(&expected[thread]);
    }
    struct buffer place = {0};
    buffer_printf(&place, "line %" PRIu64 ")", line);

    for (unsigned jobs = 1; jobs <= 4; jobs += 3) {
        struct error err;
        struct store *store =
            open_with(buffer_string(&table), (struct read_options){0}, jobs, &err);
        require_ok(store, &err);
        require(strcmp(intervals_of(store), buffer_string(&expected[0])) == 0);
        assert_contains(warnings_of(store), buffer_string(&place));
        store_close(store);
    }
    buffer_free(&place);
    buffer_free(&table);
    buffer_free(&expected[0]);
}

static void a_cut_file_keeps_its_whole_rows(void **state)
{
    struct text table =
        TEXT("rank,start_ns,end_ns,state\n0,0,10,a\n0,20,30,\"b,\"\"c\"\n1,40,50,d\n");
    size_t lines = 0;
    for (size_t size = 0; size <= table.size; size++) {
        lines += size > 0 && table.data[size - 1] == '\n';
        struct error err;
        struct store *store = open_cut(table, size, &err);
        require(store || (lines < 2 && err.message[0]));
        if (store)
            assert_in_range(store_trace(store)->interval_count, lines - 1, lines);
        store_close(store);
    }
}

static void the_sample_opens_cleanly(void **state)
{
    struct store *store = open_trace(source_path("sample-logs/heat.csv.gz"));
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->interval_count, 280 * 8 * 7 + 4 * 16);
    assert_int_equal(trace->node_count, 4);
    assert_int_equal(trace->rows[VIEW_NODE_THREAD].count, 16);
    assert_int_equal(trace->rows[VIEW_NODE_CPU].count, 20);
    assert_string_equal(warnings_of(store), "");
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_intervals),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(quotes_hold_anything_and_a_stray_one_loses_nothing),
        cmocka_unit_test(units_are_told_or_guessed_with_a_warning),
        cmocka_unit_test(rows_go_to_threads_cpus_or_lanes),
        cmocka_unit_test(dates_are_exact_and_must_exist),
        cmocka_unit_test(gpu_profilers_tables_are_read_as_they_are),
        cmocka_unit_test(nextflows_traces_are_read_in_both_forms),
        cmocka_unit_test(a_running_job_is_unfinished),
        cmocka_unit_test(a_missing_rank_is_a_warning),
        cmocka_unit_test(the_last_row_counts_as_much_as_the_first),
        cmocka_unit_test(columns_can_be_named),
        cmocka_unit_test(refusals_name_the_cause),
        cmocka_unit_test(bad_rows_are_counted_with_their_line),
        cmocka_unit_test(other_columns_are_attributes),
        cmocka_unit_test(the_result_does_not_depend_on_the_jobs),
        cmocka_unit_test(a_cut_file_keeps_its_whole_rows),
        cmocka_unit_test(the_sample_opens_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
